//! Opens the ledger when it is needed, and makes it whole again when it proves damaged.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rusqlite::ErrorCode;

use super::{FILE, Ledger, Replaced, damage, inode};

pub struct LedgerHandle {
    state_dir: PathBuf,
    open: Option<Ledger>,
    is_for_one_report: bool,
}

impl LedgerHandle {
    pub fn new(state_dir: &Path) -> Self {
        Self { state_dir: state_dir.to_owned(), open: None, is_for_one_report: false }
    }

    /// SQLite's log has every page written twice, which is a twentieth of a first scan. So a first
    /// ledger that this handle makes gets its log only when it is closed, or the scan proves long.
    pub fn for_one_report(state_dir: &Path) -> Self {
        Self { is_for_one_report: true, ..Self::new(state_dir) }
    }

    /// If `work` finds damage, the file is set aside and `work` runs again on a rebuilt ledger.
    pub fn with<T>(&mut self, mut work: impl FnMut(&Ledger) -> Result<T>) -> Result<T> {
        const ATTEMPTS: usize = 4;
        let path = self.state_dir.join(FILE);
        let mut attempts = 0;
        loop {
            let inode = inode(&path);
            let error = match self.attempt(&mut work) {
                Ok(result) => return Ok(result),
                Err(error) => error,
            };
            attempts += 1;
            let is_damaged = damage::is_cause_of(&error);
            // A failure may have left the connection in mid-transaction.
            self.open.take().filter(|_| is_damaged).inspect(Ledger::leave_files_as_they_are);
            if attempts == ATTEMPTS || !is_damaged && !error.is::<Replaced>() {
                return Err(match is_damaged || is_from_the_disk(&error) {
                    true => error.context(format!("cannot use {}", path.display())),
                    false => error,
                });
            }
            if is_damaged {
                tracing::warn!("the usage ledger is damaged: {error:#}");
                damage::set_aside(&self.state_dir, inode)
                    .with_context(|| format!("cannot set {} aside", path.display()))?;
            }
        }
    }

    /// As [`Self::with`], for a report. If the ledger cannot be written, as on a full disk, `work`
    /// gets one in memory, and the second value says why.
    pub fn with_or_in_memory<T>(
        &mut self,
        mut work: impl FnMut(&Ledger) -> Result<T>,
    ) -> Result<(T, Option<String>)> {
        match self.with(&mut work) {
            Err(error) if is_from_the_disk(&error) => {
                let why = format!("{error:#}; this report is whole, but nothing new was saved");
                Ok((work(&Ledger::in_memory(&self.state_dir)?)?, Some(why)))
            }
            result => Ok((result?, None)),
        }
    }

    /// Frees the pages that a scan has left in memory.
    pub fn close(&mut self) {
        self.open = None;
    }

    fn attempt<T>(&mut self, work: &mut impl FnMut(&Ledger) -> Result<T>) -> Result<T> {
        self.open.take_if(|ledger| ledger.is_replaced());
        let ledger = match &mut self.open {
            Some(open) => open,
            none => none.insert(Ledger::connect(&self.state_dir, self.is_for_one_report)?),
        };
        ledger.prepare()?;
        work(ledger)
    }
}

fn is_from_the_disk(error: &anyhow::Error) -> bool {
    use ErrorCode::{CannotOpen, DiskFull, PermissionDenied, ReadOnly, SystemIoFailure};
    let code = error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
    matches!(code, Some(DiskFull | SystemIoFailure | CannotOpen | ReadOnly | PermissionDenied))
        || error.is::<std::io::Error>()
}
