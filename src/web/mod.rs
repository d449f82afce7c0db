//! The dashboard: a web server on the loopback address, and the page that it serves.
//!
//! It runs on a thread of its own, so that nothing a browser does can delay a tab's colour. Pages
//! are given the latest of each kind of message, never a queue.

mod access;
mod assets;
mod board;
mod card;
mod debug;
mod exclusion;
mod hook;
mod inbox;
mod mirror;
mod recent;
mod refusal;
mod routes;
mod server;
mod shared;
mod socket;
mod sources;
mod switch;
pub mod timeline;
mod today;
mod usage;
mod wire;

pub use server::Server;
pub use shared::{Daemon, Inputs, Labels};
pub use switch::{Address, Switch, random_word, write_redirect};
