//! Which sessions exist, where they run, and what each should show.
//!
//! The [`Collector`] reads what agents leave on disk and queues it in the [`Roster`]. Settling a
//! seat applies its queue and gives a [`SeatView`]. None of it needs the daemon, so a command can
//! work out the true state while that is down.

mod checkpoint;
mod collector;
mod roster;
mod source;
#[cfg(test)]
mod trace_tests;
mod view;

pub use collector::{Collector, refusal};
pub use roster::{Facts, Role, Roster, Seat, Tracked};
pub use view::{SeatView, SessionView, Views};
