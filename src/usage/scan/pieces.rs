//! Cuts unread files into pieces, and parses them on all cores.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fs::File;
use std::ops::Range;
use std::sync::mpsc;
use std::{io, iter};

use anyhow::Result;
use parking_lot::Mutex;
use rayon::ThreadPoolBuilder;

use super::plan::{self, Unread};
use super::{Format, Found, LineFinder, Place};
use crate::platform::background;
use crate::usage::ledger::Cursor;

const PIECE_BYTES: u64 = 2 << 20;
/// What a core parses before it hands the results to the writer.
const JOB_BYTES: u64 = 1 << 20;
/// A file counts as at least this much of a job, so that the writer soon has work.
const FILE_BYTES: u64 = 8 << 10;
/// Enough for the parsers to go on while the writer sorts and commits a batch.
const JOBS_AHEAD_PER_CORE: usize = 32;

/// The lines that start within `range`.
pub struct Piece<'a> {
    pub file: &'a Unread<'a>,
    pub range: Range<u64>,
}

pub struct Parsed {
    pub found: Found,
    pub cursor: Option<Cursor>,
}

/// Pieces that nobody has begun, and where their results go.
type Job<'a> = (&'a [Piece<'a>], mpsc::SyncSender<Vec<io::Result<Parsed>>>);

pub fn of<'a>(files: &'a [Unread]) -> Vec<Piece<'a>> {
    let of_file = |file: &'a Unread| {
        let step = match file.format {
            Format::Lines { is_in_order: false, .. } => PIECE_BYTES,
            _ => file.len.max(1),
        };
        // A file with nothing to read has a piece too, so that its cursor is saved.
        let starts = (file.from..file.len.max(file.from + 1)).step_by(step as usize);
        starts.map(move |start| Piece { file, range: start..file.len.min(start + step) })
    };
    files.iter().flat_map(of_file).collect()
}

impl Piece<'_> {
    pub fn bytes(&self) -> u64 {
        self.range.end - self.range.start
    }

    fn parse(&self, finder: &mut LineFinder) -> io::Result<Parsed> {
        let Unread { source, path, format, memo, inode, .. } = self.file;
        let (file, place) = (File::open(path)?, Place::new(source, path, memo));
        let mut found = Found::default();
        let (reached, memo) = match format {
            Format::Whole(read) => (Some(0), read(place, &mut found)),
            Format::Lines { markers, parser, .. } => {
                let mut parser = parser(place);
                // Agents leave the odd torn line, but a file with no other kind has been rewritten.
                let mut is_rewritten = None;
                let reached = finder.each(&file, self.range.clone(), markers, |line| {
                    let known = found.prompts.len();
                    parser.parse(line.clone(), &mut found);
                    for prompt in &mut found.prompts[known..] {
                        (prompt.offset, prompt.text) = (line.offset, String::new());
                    }
                    if self.range.start == 0 && is_rewritten != Some(false) {
                        is_rewritten = Some(found.calls.is_empty() && !line.begins_an_object());
                    }
                })?;
                if is_rewritten == Some(true) {
                    return Err(io::Error::other("it does not have one JSON object on each line"));
                }
                (reached, parser.finish())
            }
        };
        let memo = memo.map_err(|error| io::Error::other(error.to_string()))?;
        let cursor = |offset| {
            let tail_hash = plan::tail_hash(&file, *inode, offset, Some(finder))?;
            io::Result::Ok(Cursor { offset, tail_hash, memo, ..Cursor::default() })
        };
        Ok(Parsed { found, cursor: reached.map(cursor).transpose()? })
    }
}

/// Calls `record` on this thread, in the order of `pieces`. On a busy machine those calls are so
/// far apart that `show_progress` is called for each piece as it is parsed.
pub fn parse_all<'a>(
    pieces: &'a [Piece<'a>],
    show_progress: impl Fn() + Sync,
    mut record: impl FnMut(&'a Piece<'a>, &io::Result<Parsed>) -> Result<()>,
) -> Result<()> {
    let mut finder = LineFinder::default();
    let is_small = pieces.iter().map(Piece::bytes).sum::<u64>() <= PIECE_BYTES;
    let helpers = if is_small { 0 } else { background::usable_cores() - 1 };
    if helpers == 0 {
        return pieces.iter().try_for_each(|piece| record(piece, &piece.parse(&mut finder)));
    }
    let mut bytes = 0;
    let mut jobs = pieces.split_inclusive(move |piece| {
        bytes = if bytes < JOB_BYTES { bytes } else { 0 } + piece.bytes().max(FILE_BYTES);
        bytes >= JOB_BYTES
    });
    let queue = Mutex::new(VecDeque::<Job>::new());
    let parse_next = &|finder: &mut LineFinder| {
        let (job, sender) = queue.lock().pop_front()?;
        let parsed = job.iter().inspect(|_| show_progress()).map(|piece| piece.parse(finder));
        sender.send(parsed.collect()).ok()
    };
    thread_local!(static FINDER: RefCell<LineFinder> = RefCell::default());
    ThreadPoolBuilder::new().num_threads(helpers).build()?.in_place_scope_fifo(|scope| {
        let mut start_next = || {
            let (job, (sender, result)) = (jobs.next()?, mpsc::sync_channel(1));
            queue.lock().push_back((job, sender));
            scope.spawn_fifo(move |_| _ = FINDER.with_borrow_mut(parse_next));
            Some((job, result))
        };
        let ahead = JOBS_AHEAD_PER_CORE * helpers;
        let mut started = VecDeque::from_iter(iter::from_fn(&mut start_next).take(ahead));
        while let Some((job, result)) = started.pop_front() {
            // With nothing to write, this thread parses too.
            let parsed = loop {
                match result.try_recv() {
                    Ok(parsed) => break parsed,
                    Err(_) if parse_next(&mut finder).is_some() => {}
                    Err(_) => break result.recv()?,
                }
            };
            job.iter().zip(&parsed).try_for_each(|(piece, parsed)| record(piece, parsed))?;
            // Freed by this thread, it would keep the parsers waiting for their allocator's lock.
            scope.spawn_fifo(move |_| drop(parsed));
            started.extend(start_next());
        }
        Ok(())
    })
}
