//! Adding calls and prompts. What one commit holds lands whole or not at all.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::{CachedStatement, Connection, OptionalExtension};

use super::copy::SecondCopy;
use super::cursors::{Checksum, Cursor, Moves};
use super::hours::{Change, Changes};
use super::rows::{self, Batch, CallRow, OriginRow, StoredCall};
use crate::usage::call::{Call, CallId, Millis, Origin, Tariff};

/// Calls are written in batches and in order of id, which visits each page of the table once.
pub const BATCH_CALLS: usize = 8192;

pub struct Writer<'a> {
    pub(super) db: &'a Connection,
    /// These run for every call or file, so they are looked up in the cache only once.
    insert: CachedStatement<'a>,
    insert_origin: CachedStatement<'a>,
    insert_home: CachedStatement<'a>,
    /// The last one that was put in `homes`.
    listed_home: Option<Vec<u8>>,
    tariffs: HashMap<Tariff, i64>,
    /// A hash of each origin's session, which unlike its row number is the same in every ledger.
    sessions: HashMap<i64, [u8; 8]>,
    batch: Vec<StoredCall>,
    hours: Changes,
    cursors: Moves,
    copy: Option<SecondCopy>,
    /// What the second copy still lacks, and whether any of it is new to the ledger.
    uncopied: Batch,
    has_news: bool,
    pub(super) calls_added: u64,
}

/// Where a call belongs in the table.
enum Slot {
    Known(StoredCall),
    Free(CallId),
}

impl<'a> Writer<'a> {
    /// Every change to the calls is also appended to `copy`.
    pub(super) fn begin(db: &'a Connection, copy: Option<SecondCopy>) -> Result<Self> {
        let [insert, insert_origin, insert_home] = [
            "INSERT OR IGNORE INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            "INSERT OR IGNORE INTO origins VALUES (NULL, ?, ?, ?, ?, 0)",
            "INSERT OR IGNORE INTO origin_homes VALUES (?, ?)",
        ]
        .map(|statement| db.prepare_cached(statement));
        let (insert, insert_origin, insert_home) = (insert?, insert_origin?, insert_home?);
        let mark = db.query_one("SELECT copy_mark FROM state", [], |row| row.get(0))?;
        let copy = copy.map(|copy| copy.in_step_at(mark));
        db.execute_batch("BEGIN IMMEDIATE")?;
        Ok(Self {
            db,
            insert,
            insert_origin,
            insert_home,
            listed_home: None,
            tariffs: HashMap::default(),
            sessions: HashMap::default(),
            batch: Vec::new(),
            hours: Changes::default(),
            cursors: Moves::default(),
            copy,
            uncopied: Batch::default(),
            has_news: false,
            calls_added: 0,
        })
    }

    /// Adds calls that were found under `home`. One that is already known is not added again.
    pub fn add(&mut self, home: &Path, calls: &[Call]) -> Result<()> {
        for of_a_session in calls.chunk_by(|a, b| a.origin == b.origin) {
            let origin = self.origin_id(&of_a_session[0].origin, home.as_os_str().as_bytes())?;
            for of_a_model in of_a_session.chunk_by(|a, b| a.tariff == b.tariff) {
                let tariff = self.tariff_id(&of_a_model[0].tariff)?;
                for call @ &Call { id, at, counts, evidence, .. } in of_a_model {
                    let (later_requests, lines) = (call.later_requests.clone(), call.lines.clone());
                    self.push(Call {
                        id,
                        at,
                        origin,
                        tariff,
                        counts,
                        evidence,
                        later_requests,
                        lines,
                    })?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn push(&mut self, call: StoredCall) -> Result<()> {
        self.batch.push(call);
        // Smaller at first, so that a short scan's writing neither starts late nor ends long after it.
        let limit = (self.calls_added as usize / 6).clamp(BATCH_CALLS / 4, BATCH_CALLS);
        if self.batch.len() >= limit { self.flush() } else { Ok(()) }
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
        upsert.execute((id.0, agent, at, is_plan, path, offset, memo))?;
        Ok(())
    }

    /// Deletes the call or prompt of this id and time that earlier rules counted, if there is one.
    pub fn remove_miscount(&mut self, id: CallId, at: Millis) -> Result<()> {
        let mut note = self.db.prepare_cached(
            "INSERT INTO miscounts VALUES (?1, ?2) ON CONFLICT DO UPDATE SET at = ?2 WHERE ?2 < at",
        )?;
        if note.execute((id.0, at))? > 0 {
            self.uncopied.miscounts.push((id.0, at));
            self.has_news = true;
        }
        self.db
            .prepare_cached("DELETE FROM prompts WHERE id = ? AND at = ?")?
            .execute((id.0, at))?;
        match self.find(id)? {
            Some(call) if call.at == at && !call.evidence.by_current_rules => self.delete(&call),
            _ => Ok(()),
        }
    }

    pub fn move_cursor(&mut self, path: &Path, cursor: Cursor) {
        self.cursors.note(path, cursor);
    }

    pub fn mark_read(&mut self, path: &Path, stamp: i64, checksum: Option<Checksum>) -> Result<()> {
        self.cursors.mark_read(self.db, path, stamp, checksum)
    }

    pub fn forget_cursor(&mut self, path: &Path) -> Result<()> {
        let mut delete = self.db.prepare_cached("DELETE FROM cursors WHERE path = ?")?;
        delete.execute([path.as_os_str().as_bytes()])?;
        Ok(())
    }

    pub fn commit_and_continue(&mut self) -> Result<()> {
        self.commit()?;
        super::use_log(self.db)?;
        Ok(self.db.execute_batch("BEGIN IMMEDIATE")?)
    }

    pub fn commit(&mut self) -> Result<()> {
        self.flush()?;
        if let Some(mark) = self.copy.as_mut().and_then(SecondCopy::take_new_mark) {
            self.db.prepare_cached("UPDATE state SET copy_mark = ?")?.execute([mark])?;
        }
        Ok(self.db.execute_batch("COMMIT")?)
    }

    pub fn flush(&mut self) -> Result<()> {
        let mut batch = std::mem::take(&mut self.batch);
        // Stable, since of two equal sightings the first counts.
        batch.sort_by_cached_key(|call| call.id.0);
        batch.drain(..).try_for_each(|call| self.record(call))?;
        self.batch = batch;
        self.hours.save(self.db)?;
        self.cursors.save(self.db)?;
        if std::mem::take(&mut self.has_news) {
            let uncopied = std::mem::take(&mut self.uncopied);
            self.copy.as_mut().map(|copy| copy.append(&uncopied)).transpose()?;
        }
        Ok(())
    }

    fn record(&mut self, call: StoredCall) -> Result<()> {
        let is_added = if call.lines.is_empty() && self.insert(&call)? {
            true
        } else {
            match self.slot_for(&call)? {
                Slot::Free(id) => self.insert(&Call { id, ..call })?,
                Slot::Known(stored) => return self.update(stored, call),
            }
        };
        self.calls_added += u64::from(is_added);
        Ok(())
    }

    /// Calls that share an id are stored under ids made from it and from what tells them apart.
    fn slot_for(&self, call: &StoredCall) -> Result<Slot> {
        for &line in &call.lines {
            if let Some(stored) = self.find_by_line(line)?
                && !stored.differs_by_counts(call)
            {
                return Ok(Slot::Known(stored));
            }
        }
        let in_session = call.id.and(&self.sessions[&call.origin]);
        // An unfinished reply's counts will change.
        let by_counts = |id: CallId| call.evidence.finished.then(|| id.and_counts(&call.counts));
        let ids = [Some(call.id), by_counts(call.id), Some(in_session), by_counts(in_session)];
        let mut free = None;
        for id in ids.into_iter().flatten() {
            match self.find(id)? {
                Some(it) if it.differs_by_counts(call) || it.differs_by_session(call) => {}
                Some(same) => return Ok(Slot::Known(same)),
                None => free = free.or(Some(id)),
            }
        }
        Ok(Slot::Free(free.unwrap_or_else(|| in_session.and(&call.at.to_le_bytes()))))
    }

    fn update(&mut self, stored: StoredCall, mut call: StoredCall) -> Result<()> {
        if stored.may_precede(&call) {
            return Ok(());
        }
        let mut is_known = self.db.prepare_cached("SELECT 1 FROM lines WHERE id = ?")?;
        call.lines.retain(|line| !is_known.exists([line.0]).unwrap_or(false));
        let mut merged = stored.clone();
        merged.absorb(call);
        if merged != stored {
            self.delete(&stored)?;
            self.insert(&merged)?;
        }
        Ok(())
    }

    fn find(&self, id: CallId) -> Result<Option<StoredCall>> {
        let mut select = self.db.prepare_cached("SELECT * FROM calls WHERE id = ?")?;
        let Some(mut row) = select.query_row([id.0], CallRow::read).optional()? else {
            return Ok(None);
        };
        if row.has_later_requests() {
            let mut select =
                self.db.prepare_cached("SELECT counts FROM later_requests WHERE id = ?")?;
            let counts: Vec<u8> = select.query_row([id.0], |row| row.get(0))?;
            row.later_requests = rows::from_blob(&counts)?.0;
        }
        Ok(Some(row.into_call()))
    }

    fn find_by_line(&self, line: CallId) -> Result<Option<StoredCall>> {
        let mut select = self.db.prepare_cached("SELECT call FROM lines WHERE id = ?")?;
        let id = select.query_row([line.0], |row| row.get(0)).optional()?;
        id.map_or(Ok(None), |id| self.find(CallId(id)))
    }

    /// Returns false, and changes nothing, if the id is taken.
    fn insert(&mut self, call: &StoredCall) -> Result<bool> {
        let row = CallRow::of(call);
        if self.insert.execute(row.columns)? == 0 {
            return Ok(false);
        }
        if row.has_later_requests() {
            let mut replace =
                self.db.prepare_cached("REPLACE INTO later_requests VALUES (?, ?)")?;
            replace.execute((row.id(), rows::to_blob(&row.later_requests)?))?;
        }
        for line in &row.lines {
            self.db
                .prepare_cached("REPLACE INTO lines VALUES (?, ?)")?
                .execute((line, row.id()))?;
        }
        self.hours.note(Change::Add, call);
        self.uncopied.calls.push(row);
        self.has_news = true;
        Ok(true)
    }

    fn delete(&mut self, call: &StoredCall) -> Result<()> {
        self.db.prepare_cached("DELETE FROM calls WHERE id = ?")?.execute([call.id.0])?;
        self.hours.note(Change::Remove, call);
        Ok(())
    }

    pub(super) fn origin_id(&mut self, origin: &Origin, home: &[u8]) -> Result<i64> {
        let Origin { agent, session, project, directory } = origin.clone();
        let columns = (&agent, &session, &project, &directory);
        // Tried first, since `RETURNING` makes a statement several times as slow.
        let id = if self.insert_origin.execute(columns)? > 0 {
            self.db.last_insert_rowid()
        } else {
            self.id_in_known_session(origin, home)?
        };
        self.has_news |= self.insert_home.execute((id, home))? > 0;
        if self.listed_home.as_deref() != Some(home) {
            self.db.prepare_cached("INSERT OR IGNORE INTO homes VALUES (?)")?.execute([home])?;
            self.listed_home = Some(home.to_vec());
        }
        self.sessions.insert(id, CallId::new(&agent, &session).0.to_le_bytes());
        let home = home.to_vec();
        self.uncopied.origins.push(OriginRow { id, agent, session, project, directory, home });
        Ok(id)
    }

    /// The folder that the session was first found in, if it is known.
    pub(super) fn home_of(&self, origin: &Origin) -> Result<Option<Vec<u8>>> {
        let mut select = self.db.prepare_cached(
            "SELECT home FROM origins CROSS JOIN origin_homes ON origin = id
             WHERE (agent, session, project) = (?, ?, ?) ORDER BY copy",
        )?;
        let names = (&origin.agent, &origin.session, &origin.project);
        Ok(select.query_row(names, |row| row.get(0)).optional()?)
    }

    /// The session's row for `home`, which is made if it is new there.
    fn id_in_known_session(&self, origin: &Origin, home: &[u8]) -> Result<i64> {
        const IS_IT: &str = "(agent, session, project) = (?1, ?2, ?3)";
        let Origin { agent, session, project, directory } = origin;
        let prepare = |query: String| self.db.prepare_cached(&query);
        // A folder that a host has too goes by its path here.
        prepare(format!(
            "UPDATE origins SET directory =
             iif(?4 LIKE '/%' AND directory NOT LIKE '/%', ?4, coalesce(directory, ?4)) WHERE {IS_IT}"
        ))?
        .execute((agent, session, project, directory))?;
        let known = prepare(format!(
            "SELECT id FROM origins CROSS JOIN origin_homes ON origin = id WHERE {IS_IT} AND home = ?4"
        ))?
        .query_row((agent, session, project, home), |row| row.get(0));
        if let Some(id) = known.optional()? {
            return Ok(id);
        }
        let mut add = prepare(format!(
            "INSERT INTO origins SELECT NULL, agent, session, project, directory, copy + 1
             FROM origins WHERE {IS_IT} ORDER BY copy DESC LIMIT 1"
        ))?;
        Ok(add.insert((agent, session, project))?)
    }

    pub(super) fn tariff_id(&mut self, tariff: &Tariff) -> Result<i64> {
        if let Some(&id) = self.tariffs.get(tariff) {
            return Ok(id);
        }
        let mut upsert = self.db.prepare_cached(
            "INSERT INTO tariffs VALUES (NULL, ?, ?, ?)
             ON CONFLICT DO UPDATE SET model = model RETURNING id",
        )?;
        let columns = (tariff.model.clone(), tariff.fast, tariff.us_only);
        let id = upsert.query_one(columns.clone(), |row| row.get(0))?;
        self.uncopied.tariffs.insert(id, columns);
        self.tariffs.insert(tariff.clone(), id);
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
