//! The item in the menu bar or tray.
//!
//! `headsup tray run` is a process beside the daemon, and outlives it. It works out each menu, has
//! `headsup-notifier` draw it, and runs a command for each click.

mod actions;
mod figures;
pub mod instance;
mod menu;
#[path = "../../notifier-app/src/tray/protocol.rs"]
mod protocol;
mod runner;
#[cfg(test)]
mod tests;
mod words;

pub use runner::run;
