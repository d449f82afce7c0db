//! Claude Code.

pub mod homes;
