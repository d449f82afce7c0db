//! The prompts that a person typed, and what each was charged.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use chrono::NaiveDate;
use rusqlite::{Result, Row};

use super::Ledger;
use crate::usage::calendar::DAY;
use crate::usage::call::{CallId, Millis};

/// Only today's prompts are scored, and this covers today in whichever zone it is.
pub const SCORED_WITHIN: Millis = 2 * DAY;

pub struct Typed {
    pub agent: String,
    pub at: Millis,
    /// `None` unless it has been charged.
    pub points: Option<f64>,
}

/// A prompt that waits for its score, and where in the agent's history to find it.
pub struct Unscored {
    pub id: CallId,
    pub at: Millis,
    pub is_plan: bool,
    pub path: PathBuf,
    pub offset: u64,
    pub memo: String,
}

/// A charge of headroom's.
pub struct Debit {
    pub event: String,
    /// At UTC+8.
    pub day: NaiveDate,
    pub agent: String,
    pub points: f64,
    /// When headroom last wrote to its ledger.
    pub until: Millis,
}

impl Ledger {
    pub fn prompts_since(&self, since: Millis) -> Result<Vec<Typed>> {
        // One file may show a prompt to be of plan mode after another has had it scored.
        let mut select = self.db.prepare_cached(
            "SELECT agent, at, points * (NOT is_plan) FROM prompts WHERE at >= ?",
        )?;
        let typed =
            |row: &Row| Ok(Typed { agent: row.get(0)?, at: row.get(1)?, points: row.get(2)? });
        select.query_map([since], typed)?.collect()
    }

    /// Changes when one is added or charged.
    pub fn mark_of_prompts_since(&self, since: Millis) -> Result<(i64, i64)> {
        let mut select =
            self.db.prepare_cached("SELECT count(*), count(path) FROM prompts WHERE at >= ?")?;
        select.query_one([since], |row| row.try_into())
    }

    /// Oldest first.
    pub fn unscored_since(&self, since: Millis) -> Result<Vec<Unscored>> {
        let mut select = self.db.prepare_cached(
            "SELECT id, is_plan, path, offset, memo, at FROM prompts
             WHERE at >= ? AND path IS NOT NULL ORDER BY at",
        )?;
        let unscored = |row: &Row| {
            Ok(Unscored {
                id: CallId(row.get(0)?),
                is_plan: row.get(1)?,
                path: OsStr::from_bytes(row.get_ref(2)?.as_blob()?).into(),
                offset: row.get::<_, i64>(3)? as u64,
                memo: row.get(4)?,
                at: row.get(5)?,
            })
        };
        select.query_map([since], unscored)?.collect()
    }

    /// Ends a prompt's wait for good.
    pub fn settle(&self, id: CallId, points: f64) -> Result<()> {
        let mut update = self.db.prepare_cached(
            "UPDATE prompts SET points = ?, path = NULL, offset = NULL, memo = NULL
             WHERE id = ? AND path IS NOT NULL",
        )?;
        update.execute((points, id.0)).map(drop)
    }

    pub fn has_imported(&self, path: &Path) -> Result<bool> {
        let mut select = self.db.prepare("SELECT 1 FROM imported_ledgers WHERE path = ?")?;
        select.exists([path.as_os_str().as_bytes()])
    }

    pub fn import(&self, path: &Path, debits: &[Debit]) -> Result<()> {
        let db = self.db.unchecked_transaction()?;
        db.execute("REPLACE INTO imported_ledgers VALUES (?)", [path.as_os_str().as_bytes()])?;
        for Debit { event, day, agent, points, until } in debits {
            db.prepare_cached("INSERT OR IGNORE INTO imported_debits VALUES (?, ?, ?, ?, ?)")?
                .execute((event, day.to_string(), agent, points, until))?;
        }
        db.commit()
    }

    pub fn debits_since(&self, day: NaiveDate) -> Result<Vec<Debit>> {
        let mut select = self.db.prepare_cached("SELECT * FROM imported_debits WHERE day >= ?")?;
        let debit = |row: &Row| {
            Ok(Debit {
                event: row.get(0)?,
                day: row.get_ref(1)?.as_str()?.parse().unwrap_or_default(),
                agent: row.get(2)?,
                points: row.get(3)?,
                until: row.get(4)?,
            })
        };
        select.query_map([day.to_string()], debit)?.collect()
    }
}
