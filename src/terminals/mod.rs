//! One module a terminal, behind [`Terminal`]. Nothing here knows an agent or an actor.

mod alacritty;
mod capture;
mod confirm;
mod desktop;
mod detector;
mod dialect;
pub mod escapes;
mod foot;
mod freeze_checks;
mod ghostty;
mod gnome_terminal;
mod gnu_screen;
pub mod iterm2;
mod kitty;
mod konsole;
mod list;
mod opener;
mod other;
mod outer;
mod paint;
pub mod plan;
mod repaint;
pub mod screen;
pub mod splits;
mod ssh;
mod tab_names;
#[cfg(test)]
mod table;
mod terminal;
mod terminal_app;
mod titles;
pub mod tmux;
pub mod tty;
mod tty_only;
mod viewers;
mod vscode;
mod warp;
mod watched;
mod wezterm;
mod windows_terminal;
mod zellij;

pub use confirm::{confirm, current_pane, pane_of_process};
pub use freeze_checks::FreezeChecks;
pub use iterm2::Link;
pub use list::{Instance, is_multiplexer, locate, of, painters};
pub use opener::{NewTab, Opener};
pub use outer::{HostTerminals, replace_hosts, with_outer_panes};
pub use paint::{Paint, PaintChange};
pub use repaint::repaint_once;
#[cfg(test)]
use terminal::Summary;
pub use terminal::{
    Check, Connections, Input, LoadPainter, Mirror, Painter, Terminal, Unsupported,
};
pub use titles::{Title, TitleNeed, Titles};
pub use tmux::TmuxVisibility;
pub use watched::set_watched;
