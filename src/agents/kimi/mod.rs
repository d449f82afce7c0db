//! Kimi Code. A subagent's `Stop` and `Interrupt` look just like the session's own, so only the
//! main agent's `wire.jsonl` can say that a turn has ended.

mod agent;
mod hook;
mod usage;
mod wire;

use std::path::PathBuf;

use crate::platform::paths::{Paths, env_path};

const NAME: &str = "kimi";
const HOME_VARIABLE: &str = "KIMI_CODE_HOME";
const QUESTION_TOOL: &str = "AskUserQuestion";

pub struct Kimi;

fn home(paths: &Paths) -> PathBuf {
    env_path(HOME_VARIABLE).unwrap_or_else(|| paths.home.join(".kimi-code"))
}
