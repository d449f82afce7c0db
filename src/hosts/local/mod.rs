//! Which sessions exist, where they run, and what each should show.
//!
//! The [`Collector`] reads what agents leave on disk and queues it in the [`SessionRegistry`]. Settling a
//! seat applies its queue and gives a [`TargetView`]. None of it needs the daemon, so a command can
//! work out the true state while that is down.

mod checkpoint;
mod collector;
pub mod registry;
mod source;
#[cfg(test)]
mod trace_tests;

pub use collector::{Collector, refusal};
