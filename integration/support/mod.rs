//! What the end-to-end tests and the benchmark share.

// Each of the two programs uses a part.
#![allow(dead_code)]

pub mod sandbox;
pub mod wait;
