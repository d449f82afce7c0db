//! The history files under a folder. A long history has tens of thousands, and asking for their
//! sizes is most of the work of a report, so that is spread over the threads of the current pool.

use std::fs::{self, DirEntry, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::{Format, Problem, Source};
use crate::platform::database;

pub struct Listed {
    pub path: PathBuf,
    pub inode: u64,
    pub format: &'static Format,
    pub len: u64,
    /// Changes with every write.
    pub stamp: i64,
    pub born: SystemTime,
}

pub type Listing = Vec<Result<Listed, Problem>>;

/// The device and inode of each folder on the way down. A link to one of them is a loop.
type Ancestors = [(u64, u64)];

/// A file may be deleted at any moment, which is no problem.
pub fn describe(source: &Source, path: &Path, error: &io::Error) -> Option<Problem> {
    (error.kind() != ErrorKind::NotFound).then(|| Problem {
        agent: source.agent,
        message: format!("cannot read {}: {error}; its calls are not counted", path.display()),
    })
}

pub struct Lister<'a> {
    pub source: &'a Source,
    /// It is given a file's path and stamp.
    pub is_wanted: &'a (dyn Fn(&Path, i64) -> bool + Sync),
}

impl Lister<'_> {
    /// `top` itself if it is a file, or else the files down to `depth` below it. Links are followed.
    pub fn list(&self, top: &Path, depth: usize) -> Listing {
        let mut listing = Vec::new();
        let above = top.ancestors().skip(1).take_while(|it| it.starts_with(&self.source.root));
        let above = Vec::from_iter(above.flat_map(fs::metadata).map(|it| (it.dev(), it.ino())));
        self.add_path(top, top.metadata(), depth, &above, &mut listing);
        listing
    }

    fn add_path(
        &self,
        path: &Path,
        metadata: io::Result<Metadata>,
        depth: usize,
        above: &Ancestors,
        to: &mut Listing,
    ) {
        match metadata {
            Ok(it) if it.is_file() => self.add_file(path, || Ok(it), to),
            Ok(it) if it.is_dir() && depth > 0 && !above.contains(&(it.dev(), it.ino())) => {
                let above = [above, &[(it.dev(), it.ino())]].concat();
                match fs::read_dir(path).and_then(Iterator::collect::<io::Result<Vec<_>>>) {
                    Ok(entries) => {
                        to.append(&mut self.of_entries(path, &entries, depth - 1, &above))
                    }
                    Err(error) => to.extend(describe(self.source, path, &error).map(Err)),
                }
            }
            Ok(_) => {}
            Err(error) => to.extend(describe(self.source, path, &error).map(Err)),
        }
    }

    fn of_entries(
        &self,
        folder: &Path,
        entries: &[DirEntry],
        depth: usize,
        above: &Ancestors,
    ) -> Listing {
        // Most paths are only compared, so they take turns in one buffer.
        let add = |(mut listing, mut path): (Listing, PathBuf), entry: &DirEntry| {
            folder.clone_into(&mut path);
            path.push(entry.file_name());
            // Through the open folder, which is quicker than by the whole path.
            match entry.file_type() {
                Ok(it) if it.is_file() => self.add_file(&path, || entry.metadata(), &mut listing),
                Ok(it) if it.is_dir() => {
                    self.add_path(&path, entry.metadata(), depth, above, &mut listing)
                }
                _ => self.add_path(&path, path.metadata(), depth, above, &mut listing),
            }
            (listing, path)
        };
        let parts = entries.par_iter().fold(Default::default, add).map(|(listing, _)| listing);
        parts.reduce(Vec::new, |mut listing, mut more| {
            listing.append(&mut more);
            listing
        })
    }

    fn add_file(
        &self,
        path: &Path,
        metadata: impl FnOnce() -> io::Result<Metadata>,
        to: &mut Listing,
    ) {
        let Some(format) = (self.source.format_of)(path) else { return };
        let metadata = match metadata() {
            Ok(metadata) => metadata,
            Err(error) => return to.extend(describe(self.source, path, &error).map(Err)),
        };
        let log = matches!(format, Format::Whole(_))
            .then(|| fs::metadata(database::log_of(&path.canonicalize().ok()?)).ok());
        let stamp = stamp(&metadata) ^ log.flatten().map_or(0, |it| stamp(&it));
        if (self.is_wanted)(path, stamp) {
            let born = metadata.created().or(metadata.modified()).unwrap_or(SystemTime::UNIX_EPOCH);
            let (inode, len) = (metadata.ino(), metadata.len());
            to.push(Ok(Listed { path: path.to_owned(), inode, format, len, stamp, born }));
        }
    }
}

/// It takes the inode's change time, which no copying tool can set.
fn stamp(metadata: &Metadata) -> i64 {
    let parts =
        [metadata.ino() as i64, metadata.len() as i64, metadata.ctime(), metadata.ctime_nsec()];
    xxh3_64(parts.map(i64::to_le_bytes).as_flattened()) as i64
}
