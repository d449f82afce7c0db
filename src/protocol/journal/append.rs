use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;

use super::overflow::{FULL, Overflow};
use super::{CURRENT, MAX_JOURNAL_BYTES, MAX_RECORD_BYTES};
use crate::platform::paths::in_private_dir;

/// An attempt fails only if the reader rotates the file during it.
const ATTEMPTS: usize = 8;

/// Why no record can be appended, if that is so.
pub fn refusal(dir: &Path) -> Option<&'static str> {
    let journal = dir.join(CURRENT).metadata().ok()?;
    (journal.len() > MAX_JOURNAL_BYTES && Overflow::of(dir, &journal).is_full()).then_some(FULL)
}

/// Appends one record, which must hold no newline. Never waits and never syncs.
pub fn append(dir: &Path, record: &[u8]) -> io::Result<()> {
    if record.len() > MAX_RECORD_BYTES {
        return Err(io::Error::new(
            ErrorKind::InvalidInput,
            "the event is over the limit of 32 KiB",
        ));
    }
    // The leading newline keeps a record torn by a full disk from spoiling the next one.
    let line = [b"\n", record, b"\n"].concat();
    for _ in 0..ATTEMPTS {
        let mut file = open(dir)?;
        if matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)) {
            continue;
        }
        let metadata = file.metadata()?;
        if metadata.nlink() == 0 {
            continue;
        }
        if metadata.len() > MAX_JOURNAL_BYTES {
            return Overflow::of(dir, &metadata).keep(record);
        }
        return file.write(&line).map(drop);
    }
    Err(ErrorKind::ResourceBusy.into())
}

fn open(dir: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.append(true).create(true).mode(0o600).custom_flags(libc::O_NONBLOCK);
    in_private_dir(dir, || options.open(dir.join(CURRENT)))
}
