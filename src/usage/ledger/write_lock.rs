//! The sole right to write. SQLite alone would keep writers apart, but both would do the reading.

use std::fs::{File, TryLockError};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, bail};
use parking_lot::Mutex;

pub const FILE: &str = "ledger.lock";
/// How long another process may hold the ledger without a sign of work.
pub const TIMEOUT: Duration = Duration::from_secs(15);
/// Touching the lock costs as much as reading a small transcript.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// The default is for a ledger in memory, which nobody else can reach.
#[derive(Default)]
pub struct WriteLock {
    pub had_to_wait: bool,
    lock: Option<File>,
    progress_shown_at: Mutex<Option<Instant>>,
}

impl WriteLock {
    /// Calls `waiting` now and then while another process has the lock.
    pub(super) fn wait(state_dir: &Path, mut waiting: impl FnMut()) -> Result<Self> {
        let lock =
            File::options().append(true).create(true).mode(0o600).open(state_dir.join(FILE))?;
        let (mut last_progress, mut quiet_since, mut had_to_wait) = (None, Instant::now(), false);
        loop {
            match lock.try_lock() {
                Ok(()) => return Ok(Self { had_to_wait, lock: Some(lock), ..Self::default() }),
                Err(TryLockError::Error(error)) => return Err(error.into()),
                Err(TryLockError::WouldBlock) => had_to_wait = true,
            }
            let progress = Some(lock.metadata()?.modified()?);
            if progress != last_progress {
                (last_progress, quiet_since) = (progress, Instant::now());
            } else if quiet_since.elapsed() > TIMEOUT {
                bail!("another headsup process holds it and has stalled; try `headsup restart`");
            }
            waiting();
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    /// Tells whoever waits that the holder is still at work.
    pub fn show_progress(&self) {
        let mut shown_at = self.progress_shown_at.lock();
        if shown_at.is_none_or(|at| at.elapsed() > PROGRESS_INTERVAL) {
            *shown_at = Some(Instant::now());
            self.lock.as_ref().map(|lock| lock.set_modified(SystemTime::now()));
        }
    }

    /// A writer that is killed leaves the second copy ahead of the ledger, which is no damage to
    /// tell the user of. So the lock file has a length from a write's start until it has succeeded.
    pub(super) fn set_writing(&self, is_writing: bool) {
        self.lock.as_ref().map(|lock| lock.set_len(is_writing.into()));
    }

    pub(super) fn follows_unfinished_write(&self) -> bool {
        self.lock.as_ref().is_some_and(|lock| lock.metadata().is_ok_and(|it| it.len() > 0))
    }
}

/// For a process that does not hold the lock. See [`WriteLock::set_writing`].
pub fn has_unfinished_write(state_dir: &Path) -> bool {
    state_dir.join(FILE).metadata().is_ok_and(|it| it.len() > 0)
}
