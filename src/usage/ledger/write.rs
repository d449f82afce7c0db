//! Adding calls. What one commit holds lands whole or not at all.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;

use rusqlite::{Connection, Result, Statement, params};

use super::Cursor;
use super::rows::{self, QUARTER, StoredCall, Sum, quarter_of};
use crate::usage::call::{Call, Origin, Tariff};

pub struct Writer<'a> {
    db: &'a Connection,
    insert: Statement<'a>,
    tariffs: HashMap<Arc<Tariff>, i64>,
    /// New calls, not yet added to `sums`.
    added: BTreeMap<(i64, i64, i64), Sum>,
    /// Quarters in which a call has changed, and which must be added up afresh.
    stale: BTreeSet<i64>,
}

impl<'a> Writer<'a> {
    pub(super) fn begin(db: &'a Connection) -> Result<Self> {
        let insert = db.prepare(rows::INSERT_CALL)?;
        db.execute_batch("BEGIN IMMEDIATE")?;
        Ok(Self {
            db,
            insert,
            tariffs: HashMap::new(),
            added: BTreeMap::new(),
            stale: BTreeSet::new(),
        })
    }

    /// Adds calls that were found under `home`. One that is already known is not added again.
    pub fn add(&mut self, home: &Path, calls: Vec<Call>) -> Result<()> {
        for run in calls.chunk_by(|a, b| a.origin == b.origin) {
            let origin = self.origin_id(&run[0].origin, home)?;
            for &Call { id, at, ref tariff, counts, evidence, .. } in run {
                let tariff = self.tariff_id(tariff)?;
                self.record(Call { id, at, origin, tariff, counts, evidence })?;
            }
        }
        Ok(())
    }

    pub fn move_cursor(&mut self, path: &Path, cursor: Cursor) -> Result<()> {
        let Cursor { offset, landmark, stamp } = cursor;
        let values = params![path.as_os_str().as_bytes(), offset as i64, landmark, stamp];
        self.db
            .prepare_cached("REPLACE INTO cursors VALUES (?, ?, ?, ?)")?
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
        self.added.retain(|(quarter, ..), _| !self.stale.contains(quarter));
        let db = self.db;
        for quarter in std::mem::take(&mut self.stale) {
            db.prepare_cached("DELETE FROM sums WHERE quarter = ?")?.execute([quarter])?;
            let mut calls = db.prepare_cached("SELECT * FROM calls WHERE at >= ? AND at < ?")?;
            for call in calls.query_map([quarter * QUARTER, (quarter + 1) * QUARTER], rows::call)? {
                self.count(&call?);
            }
        }
        std::mem::take(&mut self.added).into_values().try_for_each(|sum| sum.save(db))?;
        db.execute_batch("COMMIT")
    }

    fn record(&mut self, call: StoredCall) -> Result<()> {
        if rows::insert_call(&mut self.insert, &call)? {
            self.count(&call);
            return Ok(());
        }
        let stored = rows::find_call(self.db, call.id)?;
        if stored.is_namesake_of(&call) {
            return self.record(Call { id: call.id.and_counts(&call.counts), ..call });
        }
        let mut merged = stored.clone();
        merged.absorb(call);
        if merged != stored {
            self.db.prepare_cached("DELETE FROM calls WHERE id = ?")?.execute([stored.id.0])?;
            rows::insert_call(&mut self.insert, &merged)?;
            self.stale.extend([quarter_of(stored.at), quarter_of(merged.at)]);
        }
        Ok(())
    }

    fn count(&mut self, call: &StoredCall) {
        let one = Sum::of(call);
        self.added.entry(one.key()).and_modify(|sum| sum.add(&one)).or_insert(one);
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
