//! The permanent record of API calls and prompts: an SQLite file that the daemon and the CLI share.

mod backup;
mod cache;
mod check;
mod copy;
mod cursors;
mod damage;
mod export;
mod handle;
mod homes;
mod hosts;
mod hours;
mod merge;
mod origins;
mod prompts;
mod read;
mod repair;
mod rows;
mod spends;
mod write;
mod write_lock;

use std::fmt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use crate::platform::files::{self, Stamp};
use crate::platform::paths::create_private_dir;
use crate::platform::{created, database};
pub use backup::{Backup, forget, stored_files};
use copy::SecondCopy;
pub use cursors::{Checksum, Cursor};
pub use handle::LedgerHandle;
pub use homes::Homes;
pub use hosts::{Page, Position};
pub use prompts::{Debit, SCORED_WITHIN, Typed, Unscored};
pub use read::Filter;
pub use repair::notices;
pub use spends::Spend;
pub use write::Writer;
pub use write_lock::WriteLock;

const FILE: &str = "ledger.sqlite";
/// Of SQLite's three files. Its log comes first, since one that a crash left behind would be
/// applied to the next ledger.
const SUFFIXES: [&str; 3] = ["-wal", "-shm", ""];
/// Each makes its format from the one before.
const FORMATS: [&str; 5] = [
    include_str!("format-1.sql"),
    include_str!("format-2.sql"),
    include_str!("format-3.sql"),
    include_str!("format-4.sql"),
    include_str!("format-5.sql"),
];
const VERSION: i64 = FORMATS.len() as i64;

/// SQLite opens a ledger's shared memory by name, at the first query. If another thread had made a
/// new ledger since the opening, that query would empty its memory, and the process would crash.
static OPENING: Mutex<()> = Mutex::new(());

pub struct Ledger {
    db: Connection,
    /// `None` if it is in memory or only for reading.
    files: Option<OpenFiles>,
}

struct OpenFiles {
    state_dir: PathBuf,
    /// By `SUFFIXES`. SQLite makes the first two at the first query after [`use_log`].
    inodes: [Option<u64>; 3],
    /// See [`LedgerHandle::for_one_report`].
    puts_off_the_log: bool,
}

/// The error for a ledger that another process has set aside or deleted.
#[derive(Debug)]
struct Replaced;

impl fmt::Display for Replaced {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("the usage ledger keeps being replaced")
    }
}

/// Changes whenever a call is added or corrected.
pub fn mark_of_calls(state_dir: &Path) -> u64 {
    // The copy has a call before the ledger does, so the end of the write must change the mark too.
    let copy = files::mark_of([SecondCopy::new(state_dir).path()]);
    copy ^ u64::from(write_lock::has_unfinished_write(state_dir))
}

/// Changes whenever the ledger is made anew.
pub fn identity(state_dir: &Path) -> Option<(u64, Option<SystemTime>)> {
    let path = state_dir.join(FILE);
    let metadata = path.metadata().ok()?;
    Some((metadata.ino(), created::of_path(&path, &metadata)))
}

fn inode(path: &Path) -> Option<u64> {
    Stamp::of(path).map(|stamp| stamp.inode)
}

fn sqlite_files(state_dir: &Path) -> [PathBuf; 3] {
    SUFFIXES.map(|suffix| state_dir.join(format!("{FILE}{suffix}")))
}

impl Ledger {
    /// The ledger as it stands, for a command that must change nothing. Its calls can be read in
    /// any format so far.
    pub fn open_existing(state_dir: &Path) -> Option<Self> {
        let db = open_to_read(&state_dir.join(FILE)).ok()?;
        (version_of(&db).ok()? > 0).then_some(Self { db, files: None })
    }

    fn connect(state_dir: &Path, may_put_off_the_log: bool) -> Result<Self> {
        let has_contents = || Stamp::of(&state_dir.join(FILE)).is_some_and(|stamp| stamp.len > 0);
        if has_contents() {
            return Self::connect_with(state_dir, OpenFlags::empty());
        }
        create_private_dir(state_dir)?;
        let write_lock = WriteLock::wait(state_dir, || {})?;
        if has_contents() {
            return Self::connect_with(state_dir, OpenFlags::empty());
        }
        let loss = match state_dir.join(FILE).exists() {
            true => Some("emptied").filter(|_| !write_lock.follows_unfinished_write()),
            false => Some("missing").filter(|_| SecondCopy::new(state_dir).path().exists()),
        };
        write_lock.set_writing(true);
        // A daemon may still have them open, and must not share them with the new ledger.
        sqlite_files(state_dir).iter().try_for_each(|file| files::remove(file))?;
        let mut ledger = Self::connect_with(state_dir, OpenFlags::SQLITE_OPEN_CREATE)?;
        // All that this connection writes comes from other files, so a power cut can cost nothing.
        ledger.db.execute_batch("PRAGMA synchronous = OFF")?;
        let is_the_first = loss.is_none() && damage::files_set_aside(state_dir).is_empty();
        match &mut ledger.files {
            Some(files) if may_put_off_the_log && is_the_first => files.puts_off_the_log = true,
            _ => use_log(&ledger.db)?,
        }
        ledger.upgrade(&write_lock)?;
        if let Some(loss) = loss {
            ledger.note_repair(&format!(
                "the usage ledger was {loss}, and has been rebuilt from its second copy and the \
                 transcripts"
            ))?;
        }
        ledger.merge_with_copy(state_dir, &write_lock)?;
        Ok(ledger)
    }

    fn connect_with(state_dir: &Path, flags: OpenFlags) -> Result<Self> {
        let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let _until_the_first_query = OPENING.lock();
        let db = Connection::open_with_flags(state_dir.join(FILE), flags)?;
        db.busy_timeout(write_lock::TIMEOUT)?;
        db.set_prepared_statement_cache_capacity(32);
        let inodes = [None, None, inode(&state_dir.join(FILE))];
        // The next query meets the same error, when there is a ledger to set aside.
        let _ = version_of(&db);
        let files = OpenFiles { state_dir: state_dir.to_owned(), inodes, puts_off_the_log: false };
        Ok(Self { db, files: Some(files) })
    }

    /// Brings it to the present format, and into step with its second copy.
    fn prepare(&mut self) -> Result<()> {
        let Some(state_dir) = self.state_dir().map(Path::to_owned) else { return Ok(()) };
        if version_of(&self.db)? < VERSION || !self.matches_copy(&state_dir)? {
            self.lock_for_writing(|| {})?;
        }
        if let Some(OpenFiles { inodes, .. }) = &mut self.files {
            for (known, file) in inodes.iter_mut().zip(sqlite_files(&state_dir)) {
                *known = known.or_else(|| inode(&file));
            }
        }
        Ok(())
    }

    fn puts_off_the_log(&self) -> bool {
        self.files.as_ref().is_some_and(|files| files.puts_off_the_log)
    }

    fn upgrade(&self, _write_lock: &WriteLock) -> Result<()> {
        let version = version_of(&self.db)?.max(0);
        if version < VERSION {
            self.db.execute_batch(&format!(
                "BEGIN IMMEDIATE; {} PRAGMA user_version = {VERSION}; COMMIT",
                FORMATS[version as usize..].concat()
            ))?;
        }
        Ok(())
    }

    /// Calls `waiting` now and then while another process has the lock. With the lock, the ledger
    /// is in the present format and in step with its second copy, whatever that process left.
    pub fn lock_for_writing(&self, waiting: impl FnMut()) -> Result<WriteLock> {
        let Some(state_dir) = self.state_dir() else { return Ok(WriteLock::default()) };
        let write_lock = WriteLock::wait(state_dir, waiting)?;
        ensure!(!self.is_replaced(), Replaced);
        self.use_large_cache()?;
        self.db.execute_batch("PRAGMA journal_size_limit = 4194304")?;
        // SQLite's default, 2, would wait for the disk at each commit.
        if self.db.pragma_query_value(None, "synchronous", |row| row.get::<_, i64>(0))? == 2 {
            self.db.execute_batch("PRAGMA synchronous = NORMAL")?;
        }
        if !self.puts_off_the_log() {
            // The report that made it may have been killed.
            use_log(&self.db)?;
        }
        self.upgrade(&write_lock)?;
        if !self.matches_copy(state_dir)? {
            self.merge_with_copy(state_dir, &write_lock)?;
        }
        Ok(write_lock)
    }

    /// Commits what `work` writes, to the ledger and its second copy.
    pub fn write<'a, T>(
        &'a self,
        write_lock: &WriteLock,
        work: impl FnOnce(&mut Writer<'a>) -> Result<T>,
    ) -> Result<T> {
        write_lock.set_writing(true);
        let mut writer = Writer::begin(&self.db, self.state_dir().map(SecondCopy::new))?;
        let result = work(&mut writer)?;
        writer.commit()?;
        write_lock.set_writing(false);
        Ok(result)
    }

    fn state_dir(&self) -> Option<&Path> {
        self.files.as_ref().map(|files| files.state_dir.as_path())
    }

    /// Whether any of the files that it has open has lost its name.
    fn is_replaced(&self) -> bool {
        self.files.as_ref().is_some_and(|OpenFiles { state_dir, inodes, .. }| {
            let mut files = inodes.iter().zip(sqlite_files(state_dir));
            files.any(|(known, file)| known.is_some() && *known != inode(&file))
        })
    }

    /// Closing would otherwise copy SQLite's log into the file, and delete the log.
    fn leave_files_as_they_are(&self) {
        let _ = self.db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true);
    }
}

impl Drop for Ledger {
    fn drop(&mut self) {
        if self.is_replaced() {
            self.leave_files_as_they_are();
        } else if self.puts_off_the_log() {
            // If another process is in the way, the next writer does it.
            let _ = self.db.busy_timeout(Duration::ZERO).and_then(|()| use_log(&self.db));
        }
    }
}

/// With SQLite's log, readers and a writer never wait for each other.
fn use_log(db: &Connection) -> rusqlite::Result<()> {
    db.execute_batch("PRAGMA journal_mode = WAL")
}

/// 0 for an empty file. A newer format is an error.
fn version_of(db: &Connection) -> Result<i64> {
    let version = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    ensure!(
        version <= VERSION,
        "{} was written by a newer headsup (format {version}, this one reads {VERSION}); \
         upgrade headsup",
        db.path().unwrap_or_default()
    );
    Ok(version)
}

/// Opens a ledger that may be cut short, or lie on a disk with no room for SQLite's other files.
fn open_to_read(file: &Path) -> Result<Connection> {
    let open = |is_immutable| {
        let _until_the_first_query = OPENING.lock();
        let db = database::open_read_only(file, is_immutable)?;
        // Without this, SQLite refuses a file that is shorter than its header says.
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_WRITABLE_SCHEMA, true)?;
        database::has_table(&db, "calls")?;
        anyhow::Ok(db)
    };
    let is_in_use = file.ends_with(FILE) || database::log_of(file).exists();
    open(!is_in_use).or_else(|_| open(true))
}
