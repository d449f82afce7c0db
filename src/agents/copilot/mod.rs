//! GitHub Copilot CLI. Its hooks report neither Esc, an approval nor a failed turn.

mod agent;
mod events;
mod hook;
mod usage;

use std::path::PathBuf;

use crate::platform::paths::{Paths, env_path};

const NAME: &str = "copilot";
const HOME_VARIABLE: &str = "COPILOT_HOME";
/// Its payloads do not name their event, so each of our entries sets this.
const EVENT_VARIABLE: &str = "COPILOT_HOOK_EVENT_FOR_HEADSUP";

pub struct Copilot;

fn home(paths: &Paths) -> PathBuf {
    env_path(HOME_VARIABLE).unwrap_or_else(|| paths.home.join(".copilot"))
}
