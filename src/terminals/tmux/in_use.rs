//! `tmux.json`: options outlast the daemon, so the next one has to know where to clear them.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::domain::ServerId;
use crate::platform::stored::Stored;

#[derive(Default, Serialize, Deserialize)]
struct InUse {
    servers: Vec<ServerId>,
}

impl Stored for InUse {
    const FILE: &'static str = "tmux.json";
    const VERSION: u32 = 1;
}

pub fn servers_in_use(state_dir: &Path) -> Result<Vec<ServerId>> {
    Ok(InUse::load(state_dir)?.servers)
}

pub fn save_servers_in_use(state_dir: &Path, servers: Vec<ServerId>) {
    InUse { servers }.save_or_log(state_dir);
}
