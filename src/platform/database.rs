//! Reading SQLite files without changing them.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use url::Url;

use super::wsl;

/// Short, since only a writer without a write-ahead log blocks a reader, and the next scan retries.
const TIMEOUT: Duration = Duration::from_millis(250);

/// SQLite takes a lock at each allocation, for statistics that nothing here reads.
/// To be called before any database is opened, and before any other thread starts.
pub fn skip_memory_statistics() {
    // SAFETY: this option takes one int, and no other thread is using SQLite.
    unsafe { rusqlite::ffi::sqlite3_config(rusqlite::ffi::SQLITE_CONFIG_MEMSTATUS, 0) };
}

pub fn open_theirs(path: &Path) -> Result<Connection> {
    const WAL_MODE: [u8; 1] = [2];
    let mut mode = [0];
    File::open(path)?.read_at(&mut mode, 18)?;
    let path = &path.canonicalize()?;
    let has_log = log_of(path).exists();
    if has_log && wsl::windows_home().is_some_and(|home| path.starts_with(home)) {
        return open_without_locks(path);
    }
    // Even a read-only connection would make the log of a closed database, and leave it behind.
    open_read_only(path, mode == WAL_MODE && !has_log)
}

/// WSL can share neither the locks nor the memory of a database that Windows has open. This takes
/// no lock, and indexes the log in its own memory. After a write, the next scan reads it again.
fn open_without_locks(path: &Path) -> Result<Connection> {
    let db = open_with(path, Some("vfs=unix-none"))?;
    // Or closing would take this for the last connection, and try to move the log into the database.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    db.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
    Ok(db)
}

/// An immutable database is read without its log, and with no lock.
pub fn open_read_only(path: &Path, is_immutable: bool) -> Result<Connection> {
    open_with(path, is_immutable.then_some("immutable=1"))
}

fn open_with(path: &Path, option: Option<&str>) -> Result<Connection> {
    let mut url =
        Url::from_file_path(path.canonicalize()?).ok().context("its path is not valid")?;
    url.set_query(option);
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
        | OpenFlags::SQLITE_OPEN_URI
        | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let db = Connection::open_with_flags(url.as_str(), flags)?;
    db.busy_timeout(TIMEOUT)?;
    Ok(db)
}

/// Where a database in use has its latest changes.
pub fn log_of(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}

/// The database that `path` is the log of, or else `path`.
pub fn owner_of(path: &Path) -> &Path {
    path.to_str().and_then(|path| path.strip_suffix("-wal")).map_or(path, Path::new)
}

pub fn has_table(db: &Connection, name: &str) -> Result<bool> {
    Ok(db.prepare("SELECT 1 FROM sqlite_schema WHERE name = ?")?.exists([name])?)
}
