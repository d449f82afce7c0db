//! How many of the ledger's pages SQLite keeps in memory.

use rusqlite::{Connection, Result};

use super::Ledger;

/// In SQLite's terms, where a negative size is in kilobytes.
const SMALL: i64 = -160;
const DEFAULT: i64 = -2000;
/// Some 700,000 calls. It is filled only as far as a scan needs.
const FOR_WRITING: i64 = -32_000;

/// Brings back the default size when it is dropped.
pub struct SmallCache<'a>(&'a Connection);

impl Ledger {
    /// For reading whole tables from front to back. That needs no page twice, and getting fresh
    /// memory for the cache is a twentieth of a report's time. A writer keeps the cache that it has.
    pub fn use_small_cache(&self) -> Result<Option<SmallCache<'_>>> {
        if self.db.pragma_query_value(None, "cache_size", |row| row.get::<_, i64>(0))? != DEFAULT {
            return Ok(None);
        }
        resize(&self.db, SMALL).map(|()| Some(SmallCache(&self.db)))
    }

    pub(super) fn use_large_cache(&self) -> Result<()> {
        resize(&self.db, FOR_WRITING)
    }
}

impl Drop for SmallCache<'_> {
    fn drop(&mut self) {
        let _ = resize(self.0, DEFAULT);
    }
}

fn resize(db: &Connection, size: i64) -> Result<()> {
    db.pragma_update(None, "cache_size", size)
}
