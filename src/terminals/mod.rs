//! One module a terminal, behind [`Terminal`]. Nothing here knows an agent or an actor.

mod detector;
mod dialect;
pub mod escapes;
mod ghostty;
pub mod iterm2;
mod kitty;
mod list;
mod opener;
mod paint;
pub mod plan;
mod repaint;
pub mod screen;
pub mod splits;
mod ssh;
mod terminal;
mod titles;
pub mod tmux;
pub mod tty;
mod watched;
mod wezterm;
mod windows_terminal;

pub use iterm2::Link;
pub use list::{Instance, current_pane, locate, of, painters, pane_of_process};
pub use opener::{NewTab, Opener};
pub use paint::{Paint, PaintChange};
pub use repaint::repaint_once;
pub use terminal::{
    Check, Connections, Input, LoadPainter, Mirror, Painter, Terminal, Unsupported,
};
pub use titles::{Title, TitleNeed, Titles};
pub use tmux::{HostTerminals, TmuxVisibility, with_outer_panes};
pub use watched::set_watched;
