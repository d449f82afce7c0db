//! `[tmux]`.

use serde::Deserialize;
use smart_default::SmartDefault;

#[derive(Clone, Debug, SmartDefault, PartialEq, Deserialize)]
#[serde(default)]
pub struct Tmux {
    /// Whether the daemon sets up each server in which it finds a session.
    #[default(true)]
    pub set_up: bool,
}
