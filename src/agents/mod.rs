//! One module for each agent, and the list of them.

mod agent;
mod antigravity;
// Public for the status line, which is Claude Code's own feature.
pub mod claude;
mod codex;
mod copilot;
mod cursor;
mod decoder;
mod dialog_server;
pub mod discovery;
mod droid;
mod gemini;
pub mod histories;
pub mod hook_list;
mod hook_payload;
mod kimi;
mod list;
mod loose;
mod opencode;
mod pi;
pub mod plain;
pub mod probe;
mod qwen;
mod resume;
pub mod shell;
mod tool_text;
pub mod vitals;
pub mod wiring;
mod workbuddy;

pub use agent::{Agent, DefaultAgent, Finding, LoggedPrompt, TitleFile};
pub use decoder::{Caller, Decoder};
pub use dialog_server::{DialogServer, ServedRequest};
pub use list::{AGENTS, DECODERS, DEFAULT, decoder, discovery, named};
pub use resume::Resume;
