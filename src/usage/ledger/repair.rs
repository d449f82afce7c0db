//! Keeping the ledger and its second copy whole, each from the other.

use std::path::Path;

use anyhow::Result;
use rusqlite::OptionalExtension;

use super::copy::SecondCopy;
use super::export::export;
use super::merge::Merger;
use super::{FILE, Ledger, WriteLock, Writer, damage, open_to_read};
use crate::domain::text::counted;
use crate::platform::files;
use crate::usage::calendar::{self, DAY};

impl Ledger {
    /// A ledger that needs no disk, with all that the files of `state_dir` hold.
    pub(super) fn in_memory(state_dir: &Path) -> Result<Self> {
        let ledger = Self { db: rusqlite::Connection::open_in_memory()?, files: None };
        ledger.upgrade(&WriteLock::default())?;
        let (mut writer, write_lock) = (Writer::begin(&ledger.db, None)?, WriteLock::default());
        merge_copies(&mut writer, &write_lock, state_dir)?;
        salvage(&mut writer, &write_lock, &state_dir.join(FILE))?;
        writer.commit()?;
        drop(writer);
        Ok(ledger)
    }

    pub(super) fn matches_copy(&self, state_dir: &Path) -> Result<bool> {
        let mut select = self.db.prepare_cached("SELECT copy_mark FROM state")?;
        let mark: Option<i64> = select.query_one([], |row| row.get(0))?;
        Ok(mark == Some(SecondCopy::new(state_dir).mark()))
    }

    /// Adds what the second copy and the damaged ledgers hold, then writes the copy afresh.
    pub(super) fn merge_with_copy(&self, state_dir: &Path, write_lock: &WriteLock) -> Result<()> {
        // Otherwise every pass of the daemon would do all the reading, and fail at the end.
        files::check_writable(state_dir)?;
        let mut writer = Writer::begin(&self.db, None)?;
        merge_copies(&mut writer, write_lock, state_dir)?;
        if writer.calls_added > 0 && !write_lock.follows_unfinished_write() {
            self.note_repair(&format!(
                "the usage ledger had lost {}, which came back from its second copy",
                counted(writer.calls_added as usize, "call")
            ))?;
        }
        writer.commit()?;
        self.rewrite_copy(state_dir, write_lock)?;
        write_lock.set_writing(false);
        Ok(())
    }

    fn rewrite_copy(&self, state_dir: &Path, write_lock: &WriteLock) -> Result<()> {
        let copy = SecondCopy::new(state_dir);
        if self.call_count()? == 0 {
            files::remove(&copy.path())?;
        } else {
            self.check_thoroughly()?;
            write_lock.show_progress();
            copy.rewrite(|write| {
                export(&self.db, write)?.map_or(Ok(()), |fault| Err(fault.into()))
            })?;
        }
        let update = "UPDATE state SET copy_mark = ?, copied_at = ?";
        self.db.execute(update, (copy.mark(), calendar::now()))?;
        Ok(())
    }

    /// Once a day, checks the whole ledger and writes the copy afresh. That finds decay in files
    /// that nothing has touched, drops the copy's outdated rows, and gives it the prompts.
    pub fn renew_copy_if_due(&self) -> Result<()> {
        let copied_at: i64 =
            self.db.query_one("SELECT copied_at FROM state", [], |row| row.get(0))?;
        match self.state_dir().filter(|_| (calendar::now() - copied_at).abs() > DAY) {
            Some(state_dir) => self.rewrite_copy(state_dir, &self.lock_for_writing(|| {})?),
            None => Ok(()),
        }
    }

    /// Waits until the second copy is on the disk.
    pub fn sync_copy(&self) -> Result<()> {
        Ok(self.state_dir().map_or(Ok(()), |state_dir| SecondCopy::new(state_dir).sync())?)
    }

    /// The first notice stands, since it names the cause. A damaged file has a notice of its own.
    pub(super) fn note_repair(&self, notice: &str) -> Result<()> {
        tracing::warn!("{notice}");
        self.db.execute("UPDATE state SET notice = coalesce(notice, ?)", [notice])?;
        Ok(())
    }

    /// What the user should know of repairs. A notice with no file behind it is given once.
    pub fn take_notices(&self) -> Result<Vec<String>> {
        let notices = self.state_dir().map_or(Vec::new(), |dir| notices_of(Some(self), dir));
        if !notices.is_empty() {
            self.db.execute("UPDATE state SET notice = NULL WHERE notice IS NOT NULL", [])?;
        }
        Ok(notices)
    }
}

/// As [`Ledger::take_notices`], for a command that must change nothing.
pub fn notices(state_dir: &Path) -> Vec<String> {
    notices_of(Ledger::open_existing(state_dir).as_ref(), state_dir)
}

fn notices_of(ledger: Option<&Ledger>, state_dir: &Path) -> Vec<String> {
    let of_file = |path: &std::path::PathBuf| {
        format!(
            "the usage ledger was damaged, and has been rebuilt from its second copy, its readable \
             rows and the transcripts. The damaged file is {}; delete it to end this notice",
            path.display()
        )
    };
    let damaged = damage::files_set_aside(state_dir);
    if !damaged.is_empty() {
        return damaged.iter().map(of_file).collect();
    }
    let stored = |ledger: &Ledger| {
        let query = "SELECT notice FROM state WHERE notice IS NOT NULL";
        ledger.db.query_one(query, [], |row| row.get(0)).optional().ok()?
    };
    ledger.and_then(stored).into_iter().collect()
}

fn merge_copies(writer: &mut Writer, write_lock: &WriteLock, state_dir: &Path) -> Result<()> {
    let mut merger = Merger::new(writer, write_lock);
    SecondCopy::new(state_dir).read(|batch| merger.add(batch))?;
    damage::files_set_aside(state_dir).iter().try_for_each(|file| salvage(writer, write_lock, file))
}

/// Adds the rows that can still be read in `file`.
fn salvage(writer: &mut Writer, write_lock: &WriteLock, file: &Path) -> Result<()> {
    let Ok(db) = open_to_read(file) else { return Ok(()) };
    let mut merger = Merger::new(writer, write_lock);
    export(&db, &mut |batch| merger.add(batch)).map(drop)
}
