//! The history files under a folder. A long history has tens of thousands, and asking for their
//! sizes is most of the work of a report, so that is spread over the threads of the current pool.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use rayon::prelude::*;
use rustix::fd::BorrowedFd;
use rustix::fs::{AtFlags, Dir, DirEntry, FileType, statat};
use xxhash_rust::xxh3::xxh3_64;

use super::stamps::Stamps;
use super::{Format, Problem, Source};
use crate::platform::files::Stamp;
use crate::platform::{created, database};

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
    /// Nearly all files are unchanged. Once these have been read, most such files are left out.
    pub stamps: &'a OnceLock<Stamps>,
}

impl Lister<'_> {
    /// `top` itself if it is a file, or else the files down to `depth` below it. Links are followed.
    pub fn list(&self, top: &Path, depth: usize) -> Listing {
        let above = top.ancestors().skip(1).take_while(|it| it.starts_with(&self.source.root));
        let above = Vec::from_iter(above.flat_map(fs::metadata).map(|it| (it.dev(), it.ino())));
        self.or_problem(top, self.of_path(top, depth, &above))
    }

    fn or_problem(&self, path: &Path, listing: io::Result<Listing>) -> Listing {
        listing.unwrap_or_else(|it| Vec::from_iter(describe(self.source, path, &it).map(Err)))
    }

    fn of_path(&self, path: &Path, depth: usize, above: &Ancestors) -> io::Result<Listing> {
        let metadata = path.metadata()?;
        if metadata.is_dir() {
            return self.of_folder(path, depth, above);
        }
        let format = (self.source.format_of)(path).filter(|_| metadata.is_file());
        Ok(Vec::from_iter(format.map(|format| Ok(listed(path, format, &metadata)))))
    }

    fn of_folder(&self, folder: &Path, depth: usize, above: &Ancestors) -> io::Result<Listing> {
        let Some(depth) = depth.checked_sub(1) else { return Ok(Vec::new()) };
        let opened = File::options().read(true).custom_flags(libc::O_DIRECTORY).open(folder)?;
        let identity = opened.metadata().map(|it| (it.dev(), it.ino()))?;
        if above.contains(&identity) {
            return Ok(Vec::new());
        }
        let (above, mut dir) = ([above, &[identity]].concat(), Dir::new(opened)?);
        let (entries, descriptor) = (dir.by_ref().collect::<Result<Vec<_>, _>>()?, dir.fd()?);
        // Most paths are only compared, so they take turns in one buffer.
        let add = |(mut listing, mut path): (Listing, PathBuf), entry: &DirEntry| {
            let name = entry.file_name().to_bytes();
            folder.clone_into(&mut path);
            path.push(OsStr::from_bytes(name));
            let found = match entry.file_type() {
                _ if matches!(name, b"." | b"..") => Ok(Vec::new()),
                FileType::RegularFile if !self.may_have_news(&path, descriptor, entry) => {
                    Ok(Vec::new())
                }
                FileType::Directory => self.of_folder(&path, depth, &above),
                _ => self.of_path(&path, depth, &above),
            };
            listing.append(&mut self.or_problem(&path, found));
            (listing, path)
        };
        let parts = entries.par_iter().fold(Default::default, add).map(|(listing, _)| listing);
        Ok(parts.reduce(Vec::new, |mut listing, mut more| {
            listing.append(&mut more);
            listing
        }))
    }

    /// This asks the system for less than `Path::metadata` does, and through the open folder.
    fn may_have_news(&self, file: &Path, folder: BorrowedFd, entry: &DirEntry) -> bool {
        let known = match (self.source.format_of)(file) {
            None => return false,
            // Its stamp takes in its log.
            Some(Format::Whole(_)) => return true,
            Some(Format::Lines { .. }) => self.stamps.get().and_then(|it| it.last_stamp(file)),
        };
        #[allow(clippy::unnecessary_cast, reason = "the types differ between systems")]
        let now = || {
            let it = statat(folder, entry.file_name(), AtFlags::empty()).ok()?;
            Some(stamp([
                it.st_ino as i64,
                it.st_size as i64,
                it.st_ctime as i64,
                it.st_ctime_nsec as i64,
            ]))
        };
        known.is_none() || known != now()
    }
}

fn listed(path: &Path, format: &'static Format, metadata: &Metadata) -> Listed {
    let stamp_of =
        |it: &Metadata| stamp([it.ino() as i64, it.len() as i64, it.ctime(), it.ctime_nsec()]);
    let log = matches!(format, Format::Whole(_))
        .then(|| fs::metadata(database::log_of(&path.canonicalize().ok()?)).ok());
    Listed {
        path: path.to_owned(),
        inode: metadata.ino(),
        format,
        len: metadata.len(),
        stamp: stamp_of(metadata) ^ log.flatten().map_or(0, |it| stamp_of(&it)),
        born: created::of_path(path, metadata).unwrap_or_else(|| Stamp::from(metadata).modified),
    }
}

/// Of the inode, the size, and the inode's change time, which no copying tool can set.
fn stamp(parts: [i64; 4]) -> i64 {
    xxh3_64(parts.map(i64::to_le_bytes).as_flattened()) as i64
}
