//! `[tmux]`.

use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct Tmux {
    /// Whether the daemon sets up each server in which it finds a session.
    pub set_up: bool,
}

impl Default for Tmux {
    fn default() -> Self {
        Self { set_up: true }
    }
}
