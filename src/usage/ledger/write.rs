//! Adding calls and prompts. What one commit holds lands whole or not at all.

use std::collections::HashMap;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;

use rusqlite::{Connection, Result, Row, Statement, params};

use super::Cursor;
use super::hours::{Change, Changes};
use crate::usage::call::{Call, CallId, Counts, Evidence, Millis, Origin, Tariff};

type StoredCall = Call<i64, i64>;

/// Calls are written in batches and in order of id, which visits each page of the table once.
const BATCH_CALLS: usize = 8192;

pub struct Writer<'a> {
    db: &'a Connection,
    insert: Statement<'a>,
    tariffs: HashMap<Arc<Tariff>, i64>,
    batch: Vec<StoredCall>,
    hours: Changes,
}

impl<'a> Writer<'a> {
    pub(super) fn begin(db: &'a Connection) -> Result<Self> {
        let insert =
            db.prepare("INSERT OR IGNORE INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
        db.execute_batch("BEGIN IMMEDIATE")?;
        let (tariffs, batch, hours) = Default::default();
        Ok(Self { db, insert, tariffs, batch, hours })
    }

    /// Adds calls that were found under `home`. One that is already known is not added again.
    pub fn add(&mut self, home: &Path, calls: Vec<Call>) -> Result<()> {
        for run in calls.chunk_by(|a, b| a.origin == b.origin) {
            let origin = self.origin_id(&run[0].origin, home)?;
            for &Call { id, at, ref tariff, counts, evidence, .. } in run {
                let tariff = self.tariff_id(tariff)?;
                self.batch.push(Call { id, at, origin, tariff, counts, evidence });
            }
        }
        if self.batch.len() >= BATCH_CALLS {
            self.flush()?;
        }
        Ok(())
    }

    /// `place` is the file, offset and memo with which a prompt that is to be scored can be found.
    pub fn add_prompt(
        &mut self,
        id: CallId,
        agent: &str,
        at: Millis,
        is_plan: bool,
        place: Option<(&Path, u64, &str)>,
    ) -> Result<()> {
        let mut upsert = self.db.prepare_cached(
            "INSERT INTO prompts VALUES (?1, ?2, ?3, ?4, NULL, ?5, ?6, ?7)
             ON CONFLICT DO UPDATE SET at = min(at, ?3), is_plan = is_plan OR ?4
             WHERE ?3 < at OR ?4 > is_plan",
        )?;
        let path = place.map(|(path, ..)| path.as_os_str().as_bytes());
        let (offset, memo) = place.map(|(_, offset, memo)| (offset as i64, memo)).unzip();
        upsert.execute((id.0, agent, at, is_plan, path, offset, memo)).map(drop)
    }

    pub fn move_cursor(&mut self, path: &Path, cursor: Cursor) -> Result<()> {
        let Cursor { offset, landmark, stamp, memo } = cursor;
        let values = params![path.as_os_str().as_bytes(), offset as i64, landmark, stamp, memo];
        self.db
            .prepare_cached("REPLACE INTO cursors VALUES (?, ?, ?, ?, ?)")?
            .execute(values)
            .map(drop)
    }

    pub fn mark_read(&mut self, path: &Path, stamp: i64) -> Result<()> {
        let mut update = self.db.prepare_cached("UPDATE cursors SET stamp = ? WHERE path = ?")?;
        update.execute((stamp, path.as_os_str().as_bytes())).map(drop)
    }

    pub fn forget_cursor(&mut self, path: &Path) -> Result<()> {
        let mut delete = self.db.prepare_cached("DELETE FROM cursors WHERE path = ?")?;
        delete.execute([path.as_os_str().as_bytes()]).map(drop)
    }

    pub fn commit_and_continue(&mut self) -> Result<()> {
        self.commit()?;
        self.db.execute_batch("BEGIN IMMEDIATE")
    }

    pub fn commit(&mut self) -> Result<()> {
        self.flush()?;
        self.db.execute_batch("COMMIT")
    }

    fn flush(&mut self) -> Result<()> {
        let mut batch = std::mem::take(&mut self.batch);
        // Stable, since of two equal sightings the first counts.
        batch.sort_by_cached_key(|call| call.id.0);
        batch.drain(..).try_for_each(|call| self.record(call))?;
        self.batch = batch;
        self.hours.save(self.db)
    }

    fn record(&mut self, call: StoredCall) -> Result<()> {
        if self.insert(&call)? {
            return Ok(());
        }
        let mut find = self.db.prepare_cached("SELECT * FROM calls WHERE id = ?")?;
        let stored = find.query_row([call.id.0], from_row)?;
        if stored.is_namesake_of(&call) {
            return self.record(Call { id: call.id.and_counts(&call.counts), ..call });
        }
        let mut merged = stored.clone();
        merged.absorb(call);
        if merged != stored {
            self.db.prepare_cached("DELETE FROM calls WHERE id = ?")?.execute([stored.id.0])?;
            self.hours.note(Change::Remove, &stored);
            self.insert(&merged)?;
        }
        Ok(())
    }

    /// Returns false, and changes nothing, if the id is taken.
    fn insert(&mut self, call: &StoredCall) -> Result<bool> {
        let is_new = self.insert.execute(to_row(call))? > 0;
        if is_new {
            self.hours.note(Change::Add, call);
        }
        Ok(is_new)
    }

    fn origin_id(&self, origin: &Origin, home: &Path) -> Result<i64> {
        let Origin { agent, session, project, directory } = origin;
        let mut upsert = self.db.prepare_cached(
            "INSERT INTO origins VALUES (NULL, ?1, ?2, ?3, ?4)
             ON CONFLICT DO UPDATE SET directory = coalesce(directory, ?4) RETURNING id",
        )?;
        let id = upsert.query_one((agent, session, project, directory), |row| row.get(0))?;
        let mut note =
            self.db.prepare_cached("INSERT OR IGNORE INTO origin_homes VALUES (?, ?)")?;
        note.execute((id, home.as_os_str().as_bytes()))?;
        Ok(id)
    }

    fn tariff_id(&mut self, tariff: &Arc<Tariff>) -> Result<i64> {
        if let Some(&id) = self.tariffs.get(tariff) {
            return Ok(id);
        }
        let mut upsert = self.db.prepare_cached(
            "INSERT INTO tariffs VALUES (NULL, ?, ?, ?)
             ON CONFLICT DO UPDATE SET model = model RETURNING id",
        )?;
        let id =
            upsert.query_one((&tariff.model, tariff.fast, tariff.us_only), |row| row.get(0))?;
        self.tariffs.insert(Arc::clone(tariff), id);
        Ok(id)
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        if !self.db.is_autocommit() {
            let _ = self.db.execute_batch("ROLLBACK");
        }
    }
}

fn to_row(&Call { id, at, origin, tariff, counts, evidence }: &StoredCall) -> [i64; 11] {
    [
        id.0,
        at,
        origin,
        tariff,
        counts.input,
        counts.output,
        counts.cache_read,
        counts.cache_write_5m,
        counts.cache_write_1h,
        counts.web_searches,
        i64::from(evidence.main_thread)
            | i64::from(evidence.finished) << 1
            | i64::from(evidence.unique_id) << 2,
    ]
}

fn from_row(row: &Row) -> Result<StoredCall> {
    let bits: u8 = row.get(10)?;
    Ok(Call {
        id: CallId(row.get(0)?),
        at: row.get(1)?,
        origin: row.get(2)?,
        tariff: row.get(3)?,
        counts: Counts {
            input: row.get(4)?,
            output: row.get(5)?,
            cache_read: row.get(6)?,
            cache_write_5m: row.get(7)?,
            cache_write_1h: row.get(8)?,
            web_searches: row.get(9)?,
        },
        evidence: Evidence {
            main_thread: bits & 1 != 0,
            finished: bits & 2 != 0,
            unique_id: bits & 4 != 0,
        },
    })
}
