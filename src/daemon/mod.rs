//! The supervisor and its actors.

mod actor;
