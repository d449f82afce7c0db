//! Zellij. Before 0.44 nothing can be asked of a tab or a pane that lacks the focus.

mod before_0_44;
mod connection;
mod listing;
mod mirror;
mod opener;
mod session;
mod tabs;
mod terminal;
mod wire;

pub use terminal::{DETECTOR, TERMINAL};

use crate::domain::{PaneId, ServerId};
use crate::platform::process;

const NAME: &str = "zellij";

fn pane(server: &ServerId, id: u32) -> PaneId {
    PaneId::local(NAME, Some(server.clone()), id.to_string())
}

/// Nix wraps it as `.zellij-wrapped`.
fn is_program(name: &str) -> bool {
    name.trim_start_matches('.').starts_with(NAME)
}

fn is_zellij(pid: u32) -> bool {
    process::name(pid).is_some_and(|name| is_program(&name))
}
