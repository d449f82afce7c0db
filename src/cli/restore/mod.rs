//! `headsup restore` and `headsup resume`: bringing ended sessions back.

mod checks;
mod command;
mod hosts;
mod open;
mod panes;
mod questions;
pub mod resume;
mod start;

pub use command::{Args, run};
