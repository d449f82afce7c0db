//! The record of the day: each session's transitions, when it worked and waited, and its entry
//! under the bell. The daemon keeps it even while the dashboard is off, so that the day is whole.

mod lane;
mod log;
mod record;
#[cfg(test)]
mod tests;

pub use lane::{Lane, Notice, Phase};
pub use log::{append, compact, restore};
pub use record::{Logged, Timeline};
