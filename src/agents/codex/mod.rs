//! Codex CLI.
//!
//! Its hooks usually run in a background server that all its TUIs share, with the environment of
//! whichever came first. They report neither a failed turn nor an approval.

mod agent;
mod database;
mod dialogs;
mod files;
mod fork;
mod limits;
mod review;
mod rollout;
mod server;

const NAME: &str = "codex";

pub struct Codex;
