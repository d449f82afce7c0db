//! States and the rules between them.

mod state;

pub use state::{State, Urgency};
