//! The permanent record of API calls and prompts: an SQLite file that the daemon and the CLI share.

mod damage;
mod hours;
mod prompts;
mod read;
mod write;

use std::cell::Cell;
use std::collections::HashMap;
use std::fs::{File, OpenOptions, TryLockError};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, bail};
use rusqlite::{Connection, OpenFlags};

use crate::platform::files::Stamp;
use crate::platform::paths::create_private_dir;
pub use damage::set_aside_notices;
pub use prompts::{Debit, SCORED_WITHIN, Typed, Unscored};
pub use read::{Filter, Spend};
pub use write::Writer;

const FILE: &str = "ledger.sqlite";
/// Each makes its format from the one before.
const FORMATS: [&str; 2] = [include_str!("format-1.sql"), include_str!("format-2.sql")];
const VERSION: i64 = FORMATS.len() as i64;
/// How long another process may hold the ledger without a sign of work.
const PATIENCE: Duration = Duration::from_secs(15);

/// How far a history file has been read.
pub struct Cursor {
    /// The end of the last whole line.
    pub offset: u64,
    /// Tells a file that grew from one that was replaced.
    pub landmark: i64,
    /// The state of the file when it was read to its end, if it was.
    pub stamp: Option<i64>,
    /// What its parser needs in order to go on.
    pub memo: String,
}

/// The sole right to write. SQLite alone would keep writers apart, but both would do the reading.
pub struct Turn {
    pub had_to_wait: bool,
    lock: File,
}

impl Turn {
    /// Tells whoever waits that the holder is still at work.
    pub fn show_progress(&self) {
        let _ = self.lock.set_modified(SystemTime::now());
    }
}

pub struct Ledger {
    db: Connection,
    state_dir: PathBuf,
    /// Until its first writer has begun.
    is_new: Cell<bool>,
}

/// Opens the ledger when it is needed, and replaces it when it proves damaged.
pub struct Keeper {
    state_dir: PathBuf,
    /// With the file's inode, since another process may set it aside.
    open: Option<(Ledger, Option<u64>)>,
}

impl Keeper {
    pub fn new(state_dir: &Path) -> Self {
        Self { state_dir: state_dir.to_owned(), open: None }
    }

    /// If `work` finds damage, the file is set aside and `work` runs again on an empty ledger.
    pub fn with<T>(&mut self, mut work: impl FnMut(&Ledger) -> Result<T>) -> Result<T> {
        let path = self.state_dir.join(FILE);
        let inode = inode(&path);
        let result = match self.attempt(&mut work) {
            Err(error) if damage::is_cause_of(&error) => {
                tracing::warn!("the usage ledger is damaged: {error:#}");
                damage::set_aside(&self.state_dir, self.open.take().map(|open| open.0), inode)
                    .and_then(|()| self.attempt(&mut work))
            }
            other => other,
        };
        // A failure may have left the connection in mid-transaction.
        self.open.take_if(|_| result.is_err());
        result.with_context(|| format!("cannot use {}", path.display()))
    }

    /// Frees the pages that a scan has left in memory.
    pub fn close(&mut self) {
        self.open = None;
    }

    fn attempt<T>(&mut self, work: &mut impl FnMut(&Ledger) -> Result<T>) -> Result<T> {
        let path = self.state_dir.join(FILE);
        self.open.take_if(|(_, opened)| *opened != inode(&path));
        let (ledger, _) = match &mut self.open {
            Some(open) => open,
            none => none.insert((Ledger::open(&self.state_dir)?, inode(&path))),
        };
        if ledger.version()? < VERSION {
            ledger.upgrade()?;
        }
        work(ledger)
    }
}

fn inode(path: &Path) -> Option<u64> {
    Stamp::of(path).map(|stamp| stamp.inode)
}

impl Ledger {
    /// The ledger as it stands, for a command that must change nothing. Its calls can be read in
    /// any format so far.
    pub fn open_existing(state_dir: &Path) -> Option<Self> {
        let ledger = Self::connect(state_dir, OpenFlags::SQLITE_OPEN_READ_ONLY).ok()?;
        (ledger.version().ok()? > 0).then_some(ledger)
    }

    fn open(state_dir: &Path) -> Result<Self> {
        create_private_dir(state_dir)?;
        Self::connect(state_dir, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)
    }

    fn connect(state_dir: &Path, access: OpenFlags) -> Result<Self> {
        let flags = access | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let db = Connection::open_with_flags(state_dir.join(FILE), flags)?;
        db.busy_timeout(PATIENCE)?;
        db.set_prepared_statement_cache_capacity(32);
        Ok(Self { db, state_dir: state_dir.to_owned(), is_new: Cell::new(false) })
    }

    /// 0 for an empty file. A newer format is an error.
    fn version(&self) -> Result<i64> {
        let version = self.db.pragma_query_value(None, "user_version", |row| row.get(0))?;
        if version > VERSION {
            bail!(
                "it was written by a newer headsup (format {version}, this one reads {VERSION}); \
                 upgrade headsup"
            );
        }
        Ok(version)
    }

    fn upgrade(&self) -> Result<()> {
        let _turn = self.wait_for_turn(|| {})?;
        let version = self.version()?.max(0);
        self.is_new.set(version == 0);
        let sync = sync_mode(self.is_new.get());
        Ok(self.db.execute_batch(&format!(
            "PRAGMA synchronous = {sync}; PRAGMA journal_mode = WAL; BEGIN IMMEDIATE;
             {} PRAGMA user_version = {VERSION}; COMMIT; PRAGMA synchronous = NORMAL",
            FORMATS[version as usize..].concat()
        ))?)
    }

    /// Calls `waiting` now and then while another process has the turn.
    pub fn wait_for_turn(&self, waiting: impl FnMut()) -> Result<Turn> {
        wait_for_turn(&self.state_dir, waiting)
    }

    pub fn writer(&self, turn: &Turn) -> Result<Writer<'_>> {
        // The cache holds some 700,000 calls. It is filled only as far as a scan needs.
        self.db.execute_batch(&format!(
            "PRAGMA synchronous = {}; PRAGMA cache_size = -32000;
             PRAGMA journal_size_limit = 4194304",
            sync_mode(self.is_new.take() && !turn.had_to_wait)
        ))?;
        Ok(Writer::begin(&self.db)?)
    }

    pub fn has_read_under(&self, folder: &Path) -> Result<bool> {
        let folder = folder.as_os_str().as_bytes();
        let mut select =
            self.db.prepare_cached("SELECT 1 FROM cursors WHERE path > ? AND path < ?")?;
        Ok(select.exists([[folder, b"/"].concat(), [folder, b"0"].concat()])?)
    }

    /// The cursors of the file `top`, or of all files under the folder `top`.
    pub fn cursors_under(&self, top: &Path) -> Result<HashMap<Vec<u8>, Cursor>> {
        let top = top.as_os_str().as_bytes();
        let mut select = self.db.prepare_cached(
            "SELECT path, offset, landmark, stamp, memo FROM cursors
             WHERE path >= ?1 AND path < ?3 AND (path = ?1 OR path > ?2)",
        )?;
        // "0" is the character after "/".
        let rows = select.query_map((top, [top, b"/"].concat(), [top, b"0"].concat()), |row| {
            let offset = row.get::<_, i64>(1)? as u64;
            let (landmark, stamp, memo) = (row.get(2)?, row.get(3)?, row.get(4)?);
            Ok((row.get(0)?, Cursor { offset, landmark, stamp, memo }))
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }
}

/// A new ledger holds only what is still in the agents' files, so a power cut can cost it nothing.
fn sync_mode(is_new: bool) -> &'static str {
    if is_new { "OFF" } else { "NORMAL" }
}

fn wait_for_turn(state_dir: &Path, mut waiting: impl FnMut()) -> Result<Turn> {
    let mut options = OpenOptions::new();
    let lock = options.append(true).create(true).mode(0o600).open(state_dir.join("ledger.lock"))?;
    let (mut last_progress, mut quiet_since, mut had_to_wait) = (None, Instant::now(), false);
    loop {
        match lock.try_lock() {
            Ok(()) => return Ok(Turn { had_to_wait, lock }),
            Err(TryLockError::Error(error)) => return Err(error.into()),
            Err(TryLockError::WouldBlock) => had_to_wait = true,
        }
        let progress = Some(lock.metadata()?.modified()?);
        if progress != last_progress {
            (last_progress, quiet_since) = (progress, Instant::now());
        } else if quiet_since.elapsed() > PATIENCE {
            bail!("another headsup process holds it and has stalled; try `headsup restart`");
        }
        waiting();
        std::thread::sleep(Duration::from_millis(10));
    }
}
