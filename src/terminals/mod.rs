//! How each terminal is painted, read and focused. Nothing here knows an agent or an actor.

pub mod escapes;
pub mod iterm2;
pub mod kitty;
mod paint;
pub mod plan;
pub mod screen;
mod titles;
pub mod tmux;
pub mod tty;
pub mod wezterm;

pub use paint::Paint;
pub use titles::{Title, Titles};
