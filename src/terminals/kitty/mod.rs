//! kitty, through its remote control. The user has to set `allow_remote_control` and `listen_on`.

mod client;
mod painter;
mod terminal;

pub use terminal::{DETECTOR, TERMINAL};

const NAME: &str = "kitty";
