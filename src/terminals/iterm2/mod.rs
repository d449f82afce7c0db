//! iTerm2, through its websocket API. Only this module knows protobuf.

mod client;
mod connect;
mod layout;
mod look;
mod painter;

mod wire {
    include!(concat!(env!("OUT_DIR"), "/iterm2.rs"));
}

pub use client::Client;
pub use connect::{Refusal, connect, socket_path};
pub use painter::{Painter, Wishes};
