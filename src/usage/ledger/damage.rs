//! Telling damage from other errors. A damaged ledger is kept under another name, for whatever it may still hold.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::{Error, ErrorCode, ffi};

use super::{FILE, SUFFIXES, WriteLock, inode};
use crate::platform::files::if_present;

const PREFIX: &str = "ledger.damaged-";

/// The error for damage that SQLite itself cannot see.
pub fn found(what: &str) -> Error {
    Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_CORRUPT), Some(what.into()))
}

/// Whether the file's contents are to blame, rather than the disk, a lock or a permission.
pub fn is_cause_of(error: &anyhow::Error) -> bool {
    use ErrorCode::{ConstraintViolation, DatabaseCorrupt, NotADatabase, Unknown};
    match error.downcast_ref::<Error>() {
        Some(Error::SqliteFailure(failure, _)) => {
            // `Unknown` is SQLite's plain error, which our fixed statements get from a lost table.
            matches!(failure.code, DatabaseCorrupt | NotADatabase | Unknown | ConstraintViolation)
                || failure.extended_code.get() == ffi::SQLITE_IOERR_SHORT_READ
        }
        // The rest are rows and columns that are not as the schema promises.
        Some(_) => true,
        None => false,
    }
}

/// Renames the file whose inode is `damaged`, unless another process has done so already.
pub fn set_aside(state_dir: &Path, damaged: Option<u64>) -> Result<()> {
    let _write_lock = WriteLock::wait(state_dir, || {})?;
    if inode(&state_dir.join(FILE)) != damaged {
        return Ok(());
    }
    let name = format!("{PREFIX}{}.sqlite", chrono::Utc::now().format("%Y%m%dT%H%M%S%.3fZ"));
    for suffix in SUFFIXES {
        let [from, to] = [FILE, &name].map(|name| state_dir.join(format!("{name}{suffix}")));
        if_present(fs::rename(from, to))?;
    }
    Ok(())
}

/// Oldest first.
pub fn files_set_aside(state_dir: &Path) -> Vec<PathBuf> {
    let is_set_aside = |name: &str| name.starts_with(PREFIX) && name.ends_with(".sqlite");
    let entries = fs::read_dir(state_dir).into_iter().flatten().flatten();
    let named = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_set_aside));
    let mut files: Vec<_> = named.map(|entry| entry.path()).collect();
    files.sort();
    files
}
