//! The rows of `calls` and `sums`, as values.

use rusqlite::{Connection, OptionalExtension, Result, Row, params};

use crate::usage::call::{Call, CallId, Counts, Evidence, Millis};

/// Every time zone's days begin on a quarter of an hour, so no sum lies in two days.
pub const QUARTER: Millis = 15 * 60_000;

pub type StoredCall = Call<i64, i64>;

pub fn quarter_of(at: Millis) -> i64 {
    at.div_euclid(QUARTER)
}

/// Returns false, and changes nothing, if the id is taken.
pub fn insert_call(statement: &mut rusqlite::Statement, call: &StoredCall) -> Result<bool> {
    let Call { id, at, origin, tariff, counts, evidence } = call;
    let evidence = u8::from(evidence.main_thread)
        | u8::from(evidence.finished) << 1
        | u8::from(evidence.unique_id) << 2;
    let changed = statement.execute(params![
        at,
        id.0,
        origin,
        tariff,
        counts.input,
        counts.output,
        counts.cache_read,
        counts.cache_write_5m,
        counts.cache_write_1h,
        counts.web_searches,
        evidence
    ])?;
    Ok(changed > 0)
}

pub const INSERT_CALL: &str =
    "INSERT OR IGNORE INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";

pub fn find_call(db: &Connection, id: CallId) -> Result<StoredCall> {
    db.prepare_cached("SELECT * FROM calls WHERE id = ?")?.query_row([id.0], call)
}

pub fn call(row: &Row) -> Result<StoredCall> {
    let bits: u8 = row.get(10)?;
    Ok(Call {
        at: row.get(0)?,
        id: CallId(row.get(1)?),
        origin: row.get(2)?,
        tariff: row.get(3)?,
        counts: counts(row)?,
        evidence: Evidence {
            main_thread: bits & 1 != 0,
            finished: bits & 2 != 0,
            unique_id: bits & 4 != 0,
        },
    })
}

/// Both tables have the counts in the same columns.
fn counts(row: &Row) -> Result<Counts> {
    Ok(Counts {
        input: row.get(4)?,
        output: row.get(5)?,
        cache_read: row.get(6)?,
        cache_write_5m: row.get(7)?,
        cache_write_1h: row.get(8)?,
        web_searches: row.get(9)?,
    })
}

/// Calls of one origin and tariff, within one quarter of an hour.
#[derive(Clone, Copy)]
pub struct Sum {
    pub origin: i64,
    pub tariff: i64,
    pub calls: i64,
    pub counts: Counts,
    pub first_at: Millis,
    pub last_at: Millis,
    pub shortest_prompt: i64,
    pub longest_prompt: i64,
}

impl Sum {
    pub fn of(call: &StoredCall) -> Self {
        let &Call { at, origin, tariff, counts, .. } = call;
        let (shortest_prompt, longest_prompt) = (counts.prompt(), counts.prompt());
        let (first_at, last_at) = (at, at);
        Self {
            origin,
            tariff,
            calls: 1,
            counts,
            first_at,
            last_at,
            shortest_prompt,
            longest_prompt,
        }
    }

    pub fn key(&self) -> (i64, i64, i64) {
        (quarter_of(self.first_at), self.origin, self.tariff)
    }

    pub fn add(&mut self, other: &Self) {
        self.calls += other.calls;
        self.counts += other.counts;
        self.first_at = self.first_at.min(other.first_at);
        self.last_at = self.last_at.max(other.last_at);
        self.shortest_prompt = self.shortest_prompt.min(other.shortest_prompt);
        self.longest_prompt = self.longest_prompt.max(other.longest_prompt);
    }

    pub fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            calls: row.get(1)?,
            origin: row.get(2)?,
            tariff: row.get(3)?,
            counts: counts(row)?,
            first_at: row.get(10)?,
            last_at: row.get(11)?,
            shortest_prompt: row.get(12)?,
            longest_prompt: row.get(13)?,
        })
    }

    /// Adds this to what the table holds already.
    pub fn save(mut self, db: &Connection) -> Result<()> {
        let mut find =
            db.prepare_cached("SELECT * FROM sums WHERE (quarter, origin, tariff) = (?, ?, ?)")?;
        if let Some(stored) = find.query_row(self.key(), Self::from_row).optional()? {
            self.add(&stored);
        }
        let sql = "REPLACE INTO sums VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        db.prepare_cached(sql)?.execute([
            quarter_of(self.first_at),
            self.calls,
            self.origin,
            self.tariff,
            self.counts.input,
            self.counts.output,
            self.counts.cache_read,
            self.counts.cache_write_5m,
            self.counts.cache_write_1h,
            self.counts.web_searches,
            self.first_at,
            self.last_at,
            self.shortest_prompt,
            self.longest_prompt,
        ])?;
        Ok(())
    }
}
