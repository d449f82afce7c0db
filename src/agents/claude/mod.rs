//! Claude Code.

pub mod account;
pub mod activity;
mod agent;
pub mod billing;
mod calls;
mod command_line;
pub mod configured;
mod content;
mod description;
mod dialogs;
pub mod history;
pub mod homes;
mod hook;
mod overrides;
mod plan_mode;
mod prompt_box;
mod prompt_log;
mod prompts;
mod repeats;
mod status_file;
pub mod status_payload;
mod transcript;
pub mod wiring;

pub(super) const NAME: &str = "claude";

pub(super) struct Claude;

/// `claude -p` and the SDKs, whether nested in a session or not.
fn is_headless(entrypoint: &str) -> bool {
    entrypoint.starts_with("sdk")
}

/// `rate_limit` as people would say it.
fn error_kind(code: Option<String>) -> String {
    code.filter(|code| code != "unknown").map_or("API error".into(), |code| code.replace('_', " "))
}
