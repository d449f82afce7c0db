//! Claude Code.

pub mod account;
pub mod activity;
pub mod billing;
pub mod calls;
pub mod command_line;
pub mod configured;
pub mod history;
pub mod homes;
mod hook;
pub mod overrides;
mod plan_mode;
mod prompts;
mod repeats;
pub mod status_file;
pub mod status_payload;
pub mod transcript;
pub mod wiring;

use super::Agent;

pub const AGENT: Agent = Agent {
    name: "claude",
    title: "Claude",
    pid_variable: Some("CLAUDE_PID"),
    reduce: hook::reduce,
    read_history: transcript::events,
    ..Agent::BASE
};

/// `claude -p` and the SDKs, whether nested in a session or not.
fn is_headless(entrypoint: &str) -> bool {
    entrypoint.starts_with("sdk")
}

/// `rate_limit` as people would say it.
fn error_kind(code: Option<String>) -> String {
    code.filter(|code| code != "unknown").map_or("API error".into(), |code| code.replace('_', " "))
}
