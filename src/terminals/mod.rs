//! How each terminal is painted, read and focused. Nothing here knows an agent or an actor.

pub mod escapes;
pub mod iterm2;
mod paint;
mod pane;
pub mod tmux;
pub mod tty;

pub use paint::Paint;
pub use pane::{Pane, TmuxServer};
