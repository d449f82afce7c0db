//! An append-only file of lines, from many short-lived writers to one reader.
//!
//! The kernel orders the appends. Writers hold a shared lock for their one `write`, so that the
//! reader can tell when a file it has renamed away will get no more.

mod append;
mod overflow;
mod reader;
pub mod record;
#[cfg(test)]
mod tests;

pub use append::{append, refusal};
pub use reader::{Position, Reader};

const CURRENT: &str = "current";
/// Renamed away by the reader, and perhaps not yet read to its end.
const RETIRED: &str = "retired";

/// A longer record is refused.
const MAX_RECORD_BYTES: usize = 32 << 10;
/// About 150,000 events, reached only with no daemon. Further records go to the overflow.
const MAX_JOURNAL_BYTES: u64 = 64 << 20;
