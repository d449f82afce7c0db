//! pi. It has no hooks, so an extension of ours runs the hook, with the journal's own kinds.

mod agent;
mod sessions;

const NAME: &str = "pi";

pub struct Pi;
