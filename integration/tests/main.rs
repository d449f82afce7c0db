//! End-to-end tests of the real programs, each in a scratch HOME.

#[path = "../support/mod.rs"]
mod support;

mod manners;
