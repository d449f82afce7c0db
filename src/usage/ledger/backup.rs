//! The user's own backups, and deleting the history.

use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use rusqlite::Connection;

use super::export::export;
use super::merge::Merger;
use super::{FILE, Ledger, WriteLock, inode, open_to_read, version_of, write_lock};
use crate::platform::database::has_table;
use crate::platform::files::{self, STAGING_PREFIX, Stamp};

pub struct Imported {
    pub calls_added: u64,
    /// What stopped a part of the file from being read.
    pub damage: Option<String>,
}

/// A ledger other than the one in use.
pub struct Backup(pub Ledger);

impl Backup {
    pub fn open(file: &Path, state_dir: &Path) -> Result<Self> {
        fs::metadata(file)?;
        ensure!(inode(file) != inode(&state_dir.join(FILE)), "it is the ledger in use");
        let is_ledger = |db: &Connection| has_table(db, "origin_homes").unwrap_or(false);
        let db = open_to_read(file).ok().filter(is_ledger).context("it is not a headsup ledger")?;
        version_of(&db)?;
        Ok(Self(Ledger { db, files: None }))
    }
}

impl Ledger {
    /// Writes a ledger that is whole in one file, and returns how many calls it has.
    /// It replaces an earlier backup, but no other file.
    pub fn back_up(&self, file: &Path, state_dir: &Path) -> Result<i64> {
        self.check_thoroughly()?;
        let write = || {
            let file = files::link_target(&path::absolute(file)?)?;
            if Stamp::of(&file).is_some_and(|stamp| stamp.len > 0) {
                Backup::open(&file, state_dir).context("it exists")?;
            }
            let dir = file.parent().context("it names no file")?;
            let staged = tempfile::Builder::new().prefix(STAGING_PREFIX).tempfile_in(dir)?;
            let name = staged.path().to_str().context("its path is not valid text")?;
            self.db.execute("VACUUM INTO ?", [name])?;
            let calls =
                Connection::open(name)?
                    .query_one("SELECT count(*) FROM calls", [], |row| row.get(0))?;
            staged.as_file().sync_all()?;
            staged.persist(file)?;
            anyhow::Ok(calls)
        };
        // As text, so that a fault of that file is not taken for one of the ledger.
        write().map_err(|error| anyhow!("cannot write {}: {error:#}", file.display()))
    }

    pub fn import_backup(&self, Backup(other): &Backup) -> Result<Imported> {
        let write_lock = self.lock_for_writing(|| {})?;
        self.write(&write_lock, |writer| {
            let mut merger = Merger::new(writer, &write_lock);
            let fault = export(&other.db, &mut |batch| merger.add(batch))?;
            Ok(Imported { calls_added: writer.calls_added, damage: fault.map(|it| it.to_string()) })
        })
    }
}

/// The ledger, its second copy and whatever else is kept with them.
pub fn stored_files(state_dir: &Path) -> Vec<PathBuf> {
    let is_ours = |name: &str| name.starts_with("ledger.") && name != write_lock::FILE;
    let entries = fs::read_dir(state_dir).into_iter().flatten().flatten();
    let ours = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_ours));
    ours.map(|entry| entry.path()).collect()
}

/// Deletes all of [`stored_files`]. A running daemon begins a new ledger.
pub fn forget(state_dir: &Path) -> Result<()> {
    let _write_lock = WriteLock::wait(state_dir, || {})?;
    for file in stored_files(state_dir) {
        files::remove(&file).with_context(|| format!("cannot delete {}", file.display()))?;
    }
    Ok(())
}
