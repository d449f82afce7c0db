//! iTerm2, through its websocket API. Only this module knows protobuf.

mod client;
mod connect;
mod contents;
mod geometry;
mod hosts;
mod layout;
mod look;
mod mirror;
mod painter;

mod wire {
    include!(concat!(env!("OUT_DIR"), "/iterm2.rs"));
}

pub use client::{Client, Prompt};
pub use connect::{Refusal, connect, socket_path};
pub use hosts::{Hosts, Sight};
pub use mirror::Mirror;
pub use painter::{Painter, Wishes};
