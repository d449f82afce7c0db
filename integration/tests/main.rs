//! End-to-end tests of the real programs, each in a scratch HOME.

#[path = "../support/mod.rs"]
mod support;

mod hook;
mod iterm2;
mod manners;
mod resilience;
mod sessions;
mod tmux;
mod traces;
