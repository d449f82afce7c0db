//! kitty, through its remote control. The user has to set `allow_remote_control` and `listen_on`.

mod client;
mod painter;

pub use client::{focus, set_tab_color};
pub use painter::Painter;
