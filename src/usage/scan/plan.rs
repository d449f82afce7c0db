//! Which files have news, and from where to read each.

use std::fs::File;
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::{OnceLock, mpsc};
use std::time::SystemTime;

use anyhow::Result;
use rayon::ThreadPool;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::listing::{Listed, Lister, Listing};
use super::stamps::Stamps;
use super::{Format, LineFinder, Problem, Source};
use crate::platform::database;
use crate::usage::ledger::{Checksum, Cursor, Ledger};

/// The daemon hears of a live transcript twice a second. Beyond this size, it leaves the search
/// for edits to the next look at all files.
const ALWAYS_VERIFIED_BYTES: u64 = 1 << 20;

pub struct Unread<'a> {
    pub source: &'a Source,
    pub path: PathBuf,
    pub format: &'static Format,
    pub memo: String,
    pub from: u64,
    pub len: u64,
    pub stamp: i64,
    pub checksum: Option<Checksum>,
    pub inode: u64,
    born: SystemTime,
}

/// A file or folder of a source, as the disk has it and as the ledger last saw it.
struct Tree<'a, 'top> {
    source: &'a Source,
    top: &'top Path,
    depth: usize,
    listing: Listing,
    stamps: OnceLock<Stamps>,
}

impl<'a, 'top> Tree<'a, 'top> {
    fn new(source: &'a Source, top: &'top Path) -> Option<Self> {
        let (listing, stamps) = Default::default();
        Some(Self { source, top, depth: source.depth_below(top)?, listing, stamps })
    }
}

#[derive(Default)]
pub struct Plan<'a> {
    /// Oldest first, so that a session comes before the forks that copy it.
    pub unread: Vec<Unread<'a>>,
    /// Files that have a cursor and exist no more.
    pub gone: Vec<PathBuf>,
    pub problems: Vec<Problem>,
    is_thorough: bool,
}

impl<'a> Plan<'a> {
    /// Looks at `only` these files and folders. Or else it looks at the whole of each source, and
    /// also fails if the ledger has lost rows.
    pub fn new(
        ledger: &Ledger,
        sources: &'a [Source],
        only: Option<&[PathBuf]>,
        pool: &ThreadPool,
        meanwhile: Box<dyn FnOnce() + '_>,
    ) -> Result<Self> {
        let mut plan = Self { is_thorough: only.is_none(), ..Self::default() };
        let trees_of = |source: &'a Source| {
            let tops = only.unwrap_or(std::slice::from_ref(&source.root)).iter();
            tops.filter_map(move |top| Tree::new(source, database::owner_of(top)))
        };
        let mut trees = Vec::from_iter(sources.iter().flat_map(trees_of));
        // This thread reads the ledger while the others list the files.
        pool.in_place_scope(|scope| {
            // So that busy threads do not outnumber cores, one waits until this sender is dropped.
            let (_is_reading, has_read) = mpsc::channel::<()>();
            if pool.current_num_threads() > 1 {
                scope.spawn(move |_| _ = has_read.recv());
            }
            let small_cache = plan.is_thorough.then(|| ledger.use_small_cache()).transpose()?;
            for Tree { source, top, depth, listing, stamps } in &mut trees {
                let (source, top, depth, stamps) = (*source, *top, *depth, &*stamps);
                // Most agents have left no history, which is quicker to learn without another thread.
                if top.try_exists().unwrap_or(true) {
                    scope.spawn(move |_| {
                        *listing = Lister { source, stamps }.list(top, depth);
                    });
                }
                let _ = stamps.set(Stamps::under(top, ledger, plan.is_thorough)?);
            }
            if plan.is_thorough {
                ledger.check_totals()?;
            }
            drop(small_cache);
            meanwhile();
            anyhow::Ok(())
        })?;
        trees.into_iter().try_for_each(|tree| plan.add(ledger, tree))?;
        // Stable, so that a file which two sources hold stays with the first.
        plan.unread.sort_by_cached_key(|file| (file.born, file.path.clone().into_os_string()));
        plan.unread.dedup_by(|a, b| a.path.as_os_str() == b.path.as_os_str());
        Ok(plan)
    }

    pub fn is_empty(&self) -> bool {
        self.unread.is_empty() && self.gone.is_empty()
    }

    pub fn bytes(&self) -> u64 {
        self.unread.iter().map(|file| file.len - file.from).sum()
    }

    fn add(&mut self, ledger: &Ledger, tree: Tree<'a, '_>) -> Result<()> {
        let Tree { source, top, listing, stamps, .. } = tree;
        let stamps = stamps.into_inner().unwrap_or_default();
        self.unread.reserve(listing.len());
        for listed in listing {
            match listed {
                Ok(file) if stamps.last_stamp(&file.path) != Some(file.stamp) => {
                    let cursor = stamps.has(&file.path).then(|| ledger.cursor_of(&file.path));
                    let cursor = cursor.transpose()?.flatten();
                    self.unread.push(unread(source, file, cursor, self.is_thorough));
                }
                Ok(_) => {}
                Err(problem) => self.problems.push(problem),
            }
        }
        if stamps.are_all_listed() {
            return Ok(());
        }
        ledger.each_stamp_under(top, false, |path, _| {
            // Another source may lie within this one.
            if stamps.is_unlisted(path) && source.format_at(path).is_some() {
                self.gone.push(path.to_owned());
            }
        })
    }
}

fn unread(source: &Source, file: Listed, cursor: Option<Cursor>, is_thorough: bool) -> Unread<'_> {
    let Listed { path, inode, format, len, stamp, born } = file;
    let is_whole = matches!(format, Format::Whole(_));
    let (memo, from, checksum) = Default::default();
    let mut unread = Unread { source, path, format, memo, from, len, stamp, checksum, inode, born };
    // Anything but growth is read from the start. That is always safe, only slower.
    if let Some(cursor) = cursor
        && let Ok(file) = File::open(&unread.path)
    {
        let hash = file.metadata().and_then(|it| tail_hash(&file, it.ino(), cursor.offset, None));
        let mut goes_on = hash.is_ok_and(|it| it == cursor.tail_hash);
        if !is_whole {
            let unchanged =
                cursor.checksum.filter(|it| goes_on && it.length.max(cursor.offset) <= len);
            let unchanged = unchanged.and_then(|old| verified(&file, old, is_thorough));
            let start = unchanged.unwrap_or(Checksum { is_verified: true, ..Checksum::default() });
            goes_on = unchanged.is_some();
            unread.checksum = extended(&file, start, len).ok();
        }
        if goes_on {
            (unread.from, unread.memo) = (cursor.offset, cursor.memo);
        }
    }
    unread
}

/// `None` if the bytes that `old` covers have changed.
fn verified(file: &File, old: Checksum, is_thorough: bool) -> Option<Checksum> {
    if !is_thorough && old.length > ALWAYS_VERIFIED_BYTES {
        return Some(Checksum { is_verified: false, ..old });
    }
    let new = extended(file, Checksum::default(), old.length).ok()?;
    (new.value == old.value).then_some(Checksum { is_verified: true, ..old })
}

/// Carries `checksum` on, until it covers `length` bytes.
fn extended(file: &File, checksum: Checksum, length: u64) -> io::Result<Checksum> {
    const CHUNK_BYTES: u64 = 64 << 10;
    let mut hasher = crc32fast::Hasher::new_with_initial(checksum.value);
    let mut buffer = vec![0; CHUNK_BYTES as usize];
    for at in (checksum.length..length).step_by(CHUNK_BYTES as usize) {
        let chunk = &mut buffer[..CHUNK_BYTES.min(length - at) as usize];
        file.read_exact_at(chunk, at)?;
        hasher.update(chunk);
    }
    Ok(Checksum { value: hasher.finalize(), length, ..checksum })
}

/// A hash of the inode and of the bytes just before `offset`. While it holds, the file is taken
/// to be the one that was read up to there.
/// `finder` may still have those bytes, if it has just read the file.
pub fn tail_hash(
    file: &File,
    inode: u64,
    offset: u64,
    finder: Option<&LineFinder>,
) -> io::Result<i64> {
    let tail = offset.saturating_sub(2048)..offset;
    if let Some(bytes) = finder.and_then(|finder| finder.just_read(&tail)) {
        return Ok(xxh3_64_with_seed(bytes, inode) as i64);
    }
    let mut bytes = vec![0; (tail.end - tail.start) as usize];
    let count = file.read_at(&mut bytes, tail.start)?;
    Ok(xxh3_64_with_seed(&bytes[..count], inode) as i64)
}
