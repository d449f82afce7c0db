//! Looking for damage that no query has run into.

use anyhow::Result;

use super::damage::found;
use super::{Ledger, hours};

impl Ledger {
    /// Fails if rows that reports read have gone. It is quick enough to run before each.
    pub fn check_totals(&self) -> Result<()> {
        let query = "SELECT hours_bytes = (SELECT total(length(entries)) FROM hours) FROM state";
        match self.db.query_one(query, [], |row| row.get(0))? {
            true => Ok(()),
            false => Err(found("some hours have gone").into()),
        }
    }

    /// Reads the whole file, and fails at any damage.
    pub(super) fn check_thoroughly(&self) -> Result<()> {
        let _one_view_for_all_queries = self.db.unchecked_transaction()?;
        let verdict: String = self.db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        if verdict != "ok" {
            return Err(found(&verdict).into());
        }
        let calls = |row: &rusqlite::Row| {
            Ok(hours::entries(row)?.iter().filter(|entry| entry.begins_a_call).count() as i64)
        };
        let mut select = self.db.prepare("SELECT * FROM hours")?;
        let in_hours = select.query_map([], calls)?.sum::<Result<i64, _>>()?;
        if in_hours != self.call_count()? {
            return Err(found("its calls and its hours disagree").into());
        }
        self.check_totals()
    }

    pub(super) fn call_count(&self) -> Result<i64> {
        Ok(self.db.query_one("SELECT count(*) FROM calls", [], |row| row.get(0))?)
    }
}
