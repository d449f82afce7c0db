//! Reading SQLite files without changing them.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::{Connection, OpenFlags};
use url::Url;

/// Short, since only a writer without a write-ahead log blocks a reader, and the next scan retries.
const TIMEOUT: Duration = Duration::from_millis(250);

pub fn open_theirs(path: &Path) -> Result<Connection> {
    const WAL_MODE: [u8; 1] = [2];
    let mut mode = [0];
    File::open(path)?.read_at(&mut mode, 18)?;
    // Even a read-only connection would make the log of a closed database, and leave it behind.
    open_read_only(path, mode == WAL_MODE && !log_of(&path.canonicalize()?).exists())
}

/// An immutable database is read without its log, and with no lock.
pub fn open_read_only(path: &Path, is_immutable: bool) -> Result<Connection> {
    let mut url =
        Url::from_file_path(path.canonicalize()?).ok().context("its path is not valid")?;
    url.set_query(is_immutable.then_some("immutable=1"));
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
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
