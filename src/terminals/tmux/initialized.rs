//! `tmux-init.json`: the servers in which `headsup tmux init` has run. The daemon knows only those
//! that have sessions, and `disable`, `enable` and `uninstall` have to reach them all.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::domain::ServerId;
use crate::platform::stored::Stored;

#[derive(Default, Serialize, Deserialize)]
struct Initialized {
    servers: Vec<ServerId>,
}

impl Stored for Initialized {
    const FILE: &'static str = "tmux-init.json";
    const VERSION: u32 = 1;
}

/// Those that still run.
pub fn initialized_servers(state_dir: &Path) -> Result<Vec<ServerId>> {
    Ok(Initialized::load(state_dir)?.servers.into_iter().filter(ServerId::is_running).collect())
}

pub fn add_initialized_server(state_dir: &Path, server: &ServerId) -> Result<()> {
    let mut servers = initialized_servers(state_dir)?;
    servers.retain(|other| other != server);
    servers.push(server.clone());
    Initialized { servers }.save(state_dir)
}
