//! `dashboard.json`: whether the dashboard is on, and where. It holds the token, and like every
//! stored file it is readable by its owner alone.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::domain::ServerId;
use crate::platform::files;
use crate::platform::stored::Stored;
use crate::settings::language::Language;

const REDIRECT_FILE: &str = "dashboard.html";

#[derive(Default, Serialize, Deserialize)]
pub struct Switch {
    pub on: Option<Address>,
    /// The servers in which `headsup dashboard` was run. They are mirrored with or without agents.
    #[serde(default)]
    pub tmux_servers: BTreeSet<ServerId>,
    /// For a page whose address names none.
    pub language: Option<Language>,
    /// From the latest `--allow-answers`. The token in `on` only looks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer_token: Option<String>,
}

impl Stored for Switch {
    const FILE: &'static str = "dashboard.json";
    const VERSION: u32 = 1;
}

impl Switch {
    /// Forgets the tokens too. Returns whether the dashboard was on.
    pub fn turn_off(state_dir: &Path) -> Result<bool> {
        let was_on = Self::load(state_dir)?.on.is_some();
        files::remove(&state_dir.join(Self::FILE))?;
        files::remove(&state_dir.join(REDIRECT_FILE))?;
        Ok(was_on)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Address {
    pub port: u16,
    pub token: String,
}

impl Address {
    pub fn with_new_token(port: u16) -> Result<Self> {
        Ok(Self { port, token: random_word()? })
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.port, self.token)
    }
}

/// Writes a page that leads to `url`, for a browser to be started with. Every user of the machine
/// can read a command line, and only its owner can read this file.
pub fn write_redirect(state_dir: &Path, url: &str) -> Result<PathBuf> {
    let url = url.replace('&', "&amp;").replace('"', "&quot;");
    let page = format!(
        "<!doctype html>\n<title>headsup</title>\n\
         <meta http-equiv=\"refresh\" content=\"0; url={url}\">\n\
         <a href=\"{url}\">Open the dashboard</a>\n"
    );
    let path = std::path::absolute(state_dir.join(REDIRECT_FILE))?;
    files::replace(&path, page.as_bytes())?;
    Ok(path)
}

/// 128 random bits, in hex.
pub fn random_word() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}
