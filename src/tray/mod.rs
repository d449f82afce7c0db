//! The item in the menu bar or tray, and the floating orb.
//!
//! `headsup tray run` is a process beside the daemon, and outlives it. It works out all that is shown,
//! has `headsup-notifier` draw it, and runs a command for each click. The orb is the same process in
//! another mode.

mod actions;
mod card;
mod figures;
pub mod instance;
mod menu;
mod place;
#[path = "../../notifier-app/src/tray/protocol.rs"]
mod protocol;
mod runner;
#[cfg(test)]
mod tests;
mod words;

pub use runner::run;
