//! One module for each agent, which turns what it writes into our events.

pub mod claude;
