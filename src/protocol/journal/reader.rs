use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::overflow::Overflow;
use super::{CURRENT, MAX_JOURNAL_BYTES, MAX_RECORD_BYTES, RETIRED};
use crate::platform::created;
use crate::platform::files::{self, if_present};

const ROTATE_AT_BYTES: u64 = 1 << 20;
/// Bounds the memory and the time of one `read`, however long the reader was away.
const CHUNK_BYTES: u64 = 8 * MAX_RECORD_BYTES as u64;

/// How far the journal has been read. Save it in the same write as whatever the records changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// The file's inode and creation time, mixed: inodes alone are reused at once.
    file: u64,
    offset: u64,
}

pub struct Reader {
    dir: PathBuf,
    position: Position,
    rotate_at: u64,
    /// The overflow records read so far. After a crash they are read again, with the same result.
    overflow_read: BTreeSet<Vec<u8>>,
}

impl Reader {
    pub fn new(dir: PathBuf, position: Position) -> Self {
        Self { dir, position, rotate_at: ROTATE_AT_BYTES, overflow_read: BTreeSet::new() }
    }

    #[cfg(test)]
    pub fn rotating_at(self, rotate_at: u64) -> Self {
        Self { rotate_at, ..self }
    }

    pub fn position(&self) -> Position {
        self.position
    }

    /// Passes on the next whole records, and returns whether there may be more already.
    /// It changes no file, so it is safe beside a running daemon.
    pub fn read(&mut self, each: impl FnMut(&[u8])) -> io::Result<bool> {
        match self.open(RETIRED)?.map_or_else(|| self.open(CURRENT), |file| Ok(Some(file)))? {
            Some(file) => self.read_chunk(&file, each),
            None => Ok(false),
        }
    }

    /// Whether `rotate` has work to do.
    pub fn wants_rotation(&self) -> bool {
        self.position.offset >= self.rotate_at || self.is_mid_rotation()
    }

    /// During a rotation `read` stops at the end of the retired file, and sees no new records.
    pub fn is_mid_rotation(&self) -> bool {
        self.dir.join(RETIRED).exists()
    }

    /// Renames the file away and locks out its writers. Then `read` to the end, save the
    /// position, and call [`Reader::finish`]. `None` means that a writer is busy: try later.
    pub fn rotate(&mut self) -> io::Result<Option<Retired>> {
        let path = self.dir.join(RETIRED);
        if !path.exists() && if_present(fs::rename(self.dir.join(CURRENT), &path))?.is_none() {
            self.position = Position::default();
            return Ok(None);
        }
        let file = File::open(&path)?;
        Ok(file.try_lock().ok().map(|()| Retired { path, locked: file }))
    }

    /// Deletes the retired file, and goes on to the start of the current one.
    pub fn finish(&mut self, retired: Retired) -> io::Result<()> {
        Overflow::of(&self.dir, &retired.locked.metadata()?).remove()?;
        self.overflow_read.clear();
        files::remove(&retired.path)?;
        self.position = Position::default();
        Ok(())
    }

    fn open(&self, name: &str) -> io::Result<Option<File>> {
        if_present(File::open(self.dir.join(name)))
    }

    fn read_chunk(&mut self, file: &File, mut each: impl FnMut(&[u8])) -> io::Result<bool> {
        let metadata = file.metadata()?;
        let identity = identity(file, &metadata);
        if self.position.file != identity || self.position.offset > metadata.len() {
            self.position = Position { file: identity, offset: 0 };
        }
        let unread = metadata.len() - self.position.offset;
        let mut chunk = vec![0; unread.min(CHUNK_BYTES) as usize];
        file.read_exact_at(&mut chunk, self.position.offset)?;
        let more = unread > CHUNK_BYTES;
        let whole = match memchr::memrchr(b'\n', &chunk) {
            Some(last) => last + 1,
            None if more => chunk.len(), // longer than any record, so not one
            None => 0,
        };
        chunk[..whole]
            .split(|&byte| byte == b'\n')
            .filter(|line| !line.is_empty())
            .for_each(&mut each);
        self.position.offset += whole as u64;
        if !more && metadata.len() > MAX_JOURNAL_BYTES {
            let lines = Overflow::of(&self.dir, &metadata).lines().into_iter();
            lines
                .filter(|line| self.overflow_read.insert(line.clone()))
                .for_each(|line| each(&line));
        }
        Ok(more)
    }
}

/// A journal file that will get no more records.
pub struct Retired {
    path: PathBuf,
    locked: File,
}

fn identity(file: &File, metadata: &fs::Metadata) -> u64 {
    let created = created::of_file(file, metadata)
        .and_then(|at| at.duration_since(std::time::UNIX_EPOCH).ok());
    metadata.ino().rotate_left(32) ^ created.unwrap_or_default().as_nanos() as u64
}
