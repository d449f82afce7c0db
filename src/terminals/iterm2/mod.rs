//! iTerm2, through its websocket API. Only this module knows protobuf.

mod client;
mod color;
mod connect;
mod contents;
mod desired;
mod geometry;
mod hosts;
mod layout;
mod link;
mod look;
mod mirror;
mod new_panes;
mod opener;
mod painter;
mod terminal;
mod undo;

mod wire {
    include!(concat!(env!("OUT_DIR"), "/iterm2.rs"));
}

use crate::domain::PaneId;
use crate::platform::process::ProcessId;
pub use client::{Client, Prompt};
pub use connect::{Refusal, connect, socket_path};
pub use hosts::Hosts;
pub use link::{BackOff, Link};
use mirror::Mirror;
pub use painter::Painter;
pub use terminal::{DETECTOR, TERMINAL};

pub const NAME: &str = "iterm2";

pub fn pane(session: impl Into<String>) -> PaneId {
    PaneId::local(NAME, None, session)
}

/// The process that stands for a session with this first one. On macOS that is `login`, which belongs
/// to root and cannot be watched, so the daemon stands in for it.
pub fn session_process(first: Option<u32>) -> Option<ProcessId> {
    first.and_then(ProcessId::of).or_else(|| ProcessId::of(std::process::id()))
}
