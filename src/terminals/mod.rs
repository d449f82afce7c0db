//! One module a terminal, behind [`Terminal`]. Nothing here knows an agent or an actor.

mod detector;
pub mod escapes;
mod ghostty;
pub mod iterm2;
pub mod kitty;
mod list;
mod paint;
pub mod plan;
pub mod screen;
mod ssh;
mod terminal;
mod titles;
pub mod tmux;
pub mod tty;
mod wezterm;

pub use list::{Instance, current_pane, locate, of, pane_of_process, repaint_once};
pub use paint::Paint;
pub use terminal::{Check, Connections, Mirror, Terminal, Unsupported};
pub use titles::{Title, Titles};
