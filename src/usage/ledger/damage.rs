//! A damaged ledger may hold the only record of old calls, so it is kept under another name.

use std::fs;
use std::path::Path;

use anyhow::Result;
use rusqlite::config::DbConfig;
use rusqlite::{Error, ErrorCode};

use super::{FILE, Ledger, inode, wait_for_turn};
use crate::platform::files::if_present;

const PREFIX: &str = "ledger.damaged-";

/// Whether the file's contents are to blame, rather than the disk, a lock or a permission.
pub fn is_cause_of(error: &anyhow::Error) -> bool {
    match error.downcast_ref::<Error>() {
        Some(Error::SqliteFailure(failure, _)) => {
            // `Unknown` is SQLite's plain error, which our fixed statements get from a lost table.
            matches!(
                failure.code,
                ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown
            )
        }
        // The rest are rows and columns that are not as the schema promises.
        Some(_) => true,
        None => false,
    }
}

/// Renames the file whose inode is `damaged`, unless another process has done so already.
pub fn set_aside(state_dir: &Path, ledger: Option<Ledger>, damaged: Option<u64>) -> Result<()> {
    if let Some(ledger) = ledger {
        // Closing would otherwise copy the log into the damaged file.
        ledger.db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    }
    let _turn = wait_for_turn(state_dir, || {})?;
    if inode(&state_dir.join(FILE)) != damaged {
        return Ok(());
    }
    let name = format!("{PREFIX}{}.sqlite", chrono::Utc::now().format("%Y%m%dT%H%M%S%.3fZ"));
    // The log goes first: left behind by a crash, it would be applied to the new ledger.
    for suffix in ["-wal", "-shm", ""] {
        let [from, to] = [FILE, &name].map(|name| state_dir.join(format!("{name}{suffix}")));
        if_present(fs::rename(from, to))?;
    }
    Ok(())
}

/// A message for each damaged ledger that the user has not yet dealt with.
pub fn set_aside_notices(state_dir: &Path) -> Vec<String> {
    let entries = fs::read_dir(state_dir).into_iter().flatten().flatten();
    let is_set_aside = |name: &str| name.starts_with(PREFIX) && name.ends_with(".sqlite");
    let notice = |entry: fs::DirEntry| {
        format!(
            "the usage ledger was damaged and has been rebuilt from the transcripts that remain, \
             so older calls may be missing. The damaged file is {}; move or delete it to end \
             this notice",
            entry.path().display()
        )
    };
    entries
        .filter(|entry| entry.file_name().to_str().is_some_and(is_set_aside))
        .map(notice)
        .collect()
}
