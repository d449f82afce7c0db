//! Looking for damage that no query has run into.

use anyhow::Result;

use super::damage::found;
use super::{Ledger, hours};

impl Ledger {
    /// Fails if rows that reports read have gone, or an index no longer leads to them. SQLite would
    /// pass over those in silence. It is quick enough to run before each report.
    pub fn check_totals(&self) -> Result<()> {
        // A sum of the keys stands in for SQLite's own check, which looks up every row. The table's
        // must equal the stored size plus each index's. Both indexes have origin and rowid, hence the 2.
        let query = "
            SELECT (SELECT total(length(entries) + hour + 2 * (origin + rowid)) FROM hours NOT INDEXED)
                 = hours_bytes
                 + (SELECT total(hour + origin + rowid) FROM hours INDEXED BY sqlite_autoindex_hours_1)
                 + (SELECT total(origin + rowid) FROM hours INDEXED BY hours_by_origin)
            FROM state";
        match self.db.query_one(query, [], |row| row.get(0))? {
            true => self.ask_sqlite("PRAGMA integrity_check(tariffs)"),
            false => Err(found("some hours have gone").into()),
        }
    }

    fn ask_sqlite(&self, check: &str) -> Result<()> {
        let verdict: String = self.db.query_row(check, [], |row| row.get(0))?;
        if verdict == "ok" { Ok(()) } else { Err(found(&verdict).into()) }
    }

    /// Reads the whole file, and fails at any damage.
    pub(super) fn check_thoroughly(&self) -> Result<()> {
        let _one_view_for_all_queries = self.db.unchecked_transaction()?;
        self.ask_sqlite("PRAGMA integrity_check(1)")?;
        let calls = |row: &rusqlite::Row| {
            Ok(hours::entries(row)?.iter().filter(|entry| entry.begins_a_call).count() as i64)
        };
        let mut select = self.db.prepare("SELECT * FROM hours")?;
        let in_hours = select.query_map([], calls)?.sum::<Result<i64, _>>()?;
        if in_hours != self.call_count()? {
            return Err(found("its calls and its hours disagree").into());
        }
        // This fails if the path of one has been damaged.
        self.homes()?;
        self.check_totals()
    }

    pub(super) fn call_count(&self) -> Result<i64> {
        Ok(self.db.query_one("SELECT count(*) FROM calls", [], |row| row.get(0))?)
    }
}
