//! The second copy: a file of checksummed batches, to which every change of a call is appended.
//!
//! The ledger notes the file's mark at each commit. If either is injured, replaced or rolled back,
//! the marks differ, and `repair` makes both whole from the two.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use memchr::memmem;
use xxhash_rust::xxh3::xxh3_64;

use super::damage;
use super::rows::Batch;
use crate::platform::files::{self, STAGING_PREFIX, if_present};

const FILE: &str = "ledger.copy";
/// A frame is this, then the length and the checksum of its body, each in 8 bytes from the lowest.
/// The body is `VERSION` and a batch, in postcard's encoding.
const MAGIC: &[u8] = b"headsup ledger\n";
const VERSION: u8 = 1;

pub struct SecondCopy {
    state_dir: PathBuf,
    has_grown: bool,
    /// The mark that it has if it holds all of the ledger's calls. `None` once it may not.
    whole_mark: Option<i64>,
}

impl SecondCopy {
    pub fn new(state_dir: &Path) -> Self {
        Self { state_dir: state_dir.to_owned(), has_grown: false, whole_mark: None }
    }

    /// For appending to a file that was in step with the ledger when it had `mark`.
    pub fn in_step_at(self, mark: Option<i64>) -> Self {
        Self { whole_mark: mark, ..self }
    }

    pub fn path(&self) -> PathBuf {
        self.state_dir.join(FILE)
    }

    /// Changes with the file. Damaged ledgers are part of it, so that each is sure to be salvaged.
    pub fn mark(&self) -> i64 {
        files::mark_of(damage::files_set_aside(&self.state_dir).into_iter().chain([self.path()]))
            as i64
    }

    /// The mark, if anything has been appended since the last call. A file that was injured during
    /// the write gets none, so that the next look repairs it.
    pub fn take_new_mark(&mut self) -> Option<i64> {
        self.whole_mark.filter(|_| std::mem::take(&mut self.has_grown))
    }

    pub fn append(&mut self, batch: &Batch) -> Result<()> {
        let mut frame = Vec::new();
        write_frame(&mut frame, batch)?;
        let is_whole = self.whole_mark.take() == Some(self.mark());
        let mut file = File::options().append(true).create(true).mode(0o600).open(self.path())?;
        file.write_all(&frame)?;
        (self.has_grown, self.whole_mark) = (true, is_whole.then(|| self.mark()));
        Ok(())
    }

    /// Replaces the file with the batches that `fill` passes to its argument.
    pub fn rewrite(
        &self,
        fill: impl FnOnce(&mut dyn FnMut(Batch) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        let mut file =
            tempfile::Builder::new().prefix(STAGING_PREFIX).tempfile_in(&self.state_dir)?;
        fill(&mut |batch| write_frame(&mut file, &batch))?;
        file.as_file().sync_all()?;
        file.persist(self.path()).map_err(io::Error::from)?;
        Ok(())
    }

    pub fn sync(&self) -> io::Result<()> {
        if_present(File::open(self.path()))?.map_or(Ok(()), |file| file.sync_all())
    }

    /// Passes on each batch that is intact, wherever in the file it lies.
    pub fn read(&self, mut each: impl FnMut(Batch) -> Result<()>) -> Result<()> {
        let bytes = if_present(fs::read(self.path()))?.unwrap_or_default();
        for start in memmem::find_iter(&bytes, MAGIC) {
            let Some([version, batch @ ..]) = intact_body(&bytes[start + MAGIC.len()..]) else {
                continue;
            };
            ensure!(
                *version <= VERSION,
                "{} was written by a newer headsup; upgrade headsup",
                self.path().display()
            );
            each(postcard::from_bytes(batch)?)?;
        }
        Ok(())
    }
}

fn write_frame(file: &mut impl Write, batch: &Batch) -> Result<()> {
    let body = postcard::to_stdvec(&(VERSION, batch))?;
    let header = [body.len() as u64, xxh3_64(&body)].map(u64::to_le_bytes);
    Ok(file.write_all(&[MAGIC, header.as_flattened(), &body].concat())?)
}

fn intact_body(frame: &[u8]) -> Option<&[u8]> {
    let (length, rest) = frame.split_first_chunk()?;
    let (checksum, rest) = rest.split_first_chunk()?;
    let body = rest.get(..usize::try_from(u64::from_le_bytes(*length)).ok()?)?;
    (xxh3_64(body) == u64::from_le_bytes(*checksum)).then_some(body)
}

#[test]
fn a_copy_that_is_cut_during_a_write_does_not_pass_for_whole() {
    let dir = tempfile::tempdir().unwrap();
    let copy = SecondCopy::new(dir.path());
    let mark = copy.mark();
    let mut copy = copy.in_step_at(Some(mark));
    copy.append(&Batch::default()).unwrap();
    assert_eq!(copy.take_new_mark(), Some(copy.mark()));
    fs::write(copy.path(), "").unwrap();
    copy.append(&Batch::default()).unwrap();
    assert_eq!(copy.take_new_mark(), None);
}
