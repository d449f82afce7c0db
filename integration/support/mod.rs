//! What the end-to-end tests and the benchmark share.

// Each of the two programs uses a part.
#![allow(dead_code)]

pub mod agent;
pub mod asking;
pub mod collector;
pub mod corpus;
pub mod daemon;
pub mod dashboard;
pub mod histories;
pub mod injuries;
pub mod iterm;
pub mod kitty;
pub mod pty;
pub mod resumable;
pub mod sandbox;
#[cfg(target_os = "linux")]
pub mod screen;
pub mod services;
pub mod spending;
pub mod sshd;
pub mod tmux;
pub mod top;
pub mod wait;
pub mod watch;
