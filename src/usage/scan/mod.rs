//! Brings the ledger up to date with the agents' history files.
//!
//! Files are cut into pieces, which all cores parse while the calling thread writes the results
//! in order. A file's cursor is committed together with the calls before it.

pub mod lines;
mod listing;
mod plan;
mod source;

use std::collections::BTreeMap;
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::{io, thread};

use anyhow::Result;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::calendar;
use super::call::Millis;
use super::ledger::{Cursor, Ledger, SCORED_WITHIN, Unscored, Writer};
use super::quota::Window;
use super::quota::readings::Figure;
pub use lines::{Line, LineFinder};
use plan::{Plan, Unread};
pub use source::{Format, Found, LineParser, Place, Prompt, Source, has_extension};

const PIECE_BYTES: u64 = 2 << 20;
/// What each core parses before the results are handed to the writer.
const ROUND_BYTES_PER_CORE: u64 = 2 * PIECE_BYTES;
/// A file counts as at least this much of a round, so that the writer soon has work.
const FILE_BYTES: u64 = 8 << 10;
/// Where files are this short, writing down each takes longer than parsing it.
const SHORT_FILE_BYTES: u64 = 16 << 10;
/// Enough for the parsers to go on while the writer sorts and commits a batch.
const ROUNDS_AHEAD: usize = 12;
const FIRST_COMMIT_BYTES: u64 = 8 << 20;

/// What could not be read, in words for the user.
#[derive(Clone, PartialEq)]
pub struct Problem {
    pub agent: &'static str,
    pub message: String,
}

#[derive(Default)]
pub struct Scanned {
    pub bytes: u64,
    pub problems: Vec<Problem>,
    /// The figures of windows that have not yet reset, by config folder.
    pub limits: BTreeMap<PathBuf, Vec<(Millis, Window, Figure)>>,
}

/// Reads what is new in `sources`, or in `only` these files and folders of theirs.
/// `progress` is given the bytes read so far and their total.
pub fn catch_up(
    ledger: &Ledger,
    sources: &[Source],
    only: Option<&[PathBuf]>,
    mut progress: impl FnMut(u64, u64),
) -> Result<Scanned> {
    // Pools of its own, so that the daemon is left with no idle threads.
    let pool = ThreadPoolBuilder::new().num_threads(if only.is_some() { 1 } else { 0 }).build()?;
    let mut plan = Plan::new(ledger, sources, only, &pool)?;
    if plan.is_empty() {
        return Ok(Scanned { problems: plan.problems, ..Scanned::default() });
    }
    let write_lock = ledger.lock_for_writing(|| progress(0, plan.bytes()))?;
    if write_lock.had_to_wait {
        plan = Plan::new(ledger, sources, only, &pool)?;
    }
    let (total, pieces) = (plan.bytes(), pieces(&plan.unread));
    ledger.write(&write_lock, |writer| {
        plan.gone.iter().try_for_each(|path| writer.forget_cursor(path))?;
        let mut recorder = Recorder {
            writer,
            scanned: Scanned { problems: plan.problems, ..Scanned::default() },
            commit_at: FIRST_COMMIT_BYTES,
            failed: None,
            began: calendar::now(),
        };
        let mut record = |piece, parsed| {
            recorder.record(piece, parsed)?;
            write_lock.show_progress();
            progress(recorder.scanned.bytes, total);
            Ok(())
        };
        if total <= PIECE_BYTES {
            let mut finder = LineFinder::default();
            pieces.iter().try_for_each(|piece| record(piece, piece.parse(&mut finder)))?;
        } else {
            parse_on_all_cores(
                &parsers(total, pieces.len())?,
                &pieces,
                || write_lock.show_progress(),
                record,
            )?;
        }
        Ok(recorder.scanned)
    })
}

/// When the writer is the slower side, it gets a core to itself.
fn parsers(bytes: u64, pieces: usize) -> Result<ThreadPool> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let for_the_writer = usize::from(cores > 1 && bytes < SHORT_FILE_BYTES * pieces as u64);
    Ok(ThreadPoolBuilder::new().num_threads(cores - for_the_writer).build()?)
}

/// A prompt and any others that are found with it, read once more for their text.
pub fn read_again(sources: &[Source], prompt: &Unscored) -> Vec<Prompt> {
    let Unscored { path, offset, memo, .. } = prompt;
    let mut found = Found::default();
    match sources.iter().find_map(|source| Some((source, source.format_at(path)?))) {
        Some((source, Format::Whole(read))) => {
            drop(read(Place::new(source, path, memo), &mut found))
        }
        Some((source, Format::Lines { markers, parser, .. }))
            if let Ok(file) = File::open(path) =>
        {
            let mut parser = parser(Place::new(source, path, ""));
            let parse = |line: Line| parser.parse(line, &mut found);
            let _ = LineFinder::default().each(&file, *offset..offset + 1, markers, parse);
            for prompt in &mut found.prompts {
                prompt.is_plan |= parser.is_plan_around(&file, *offset);
            }
        }
        _ => {}
    }
    found.prompts
}

/// The lines that start within `range`.
struct Piece<'a> {
    file: &'a Unread<'a>,
    range: Range<u64>,
}

struct Parsed {
    found: Found,
    cursor: Option<Cursor>,
}

fn pieces<'a>(files: &'a [Unread]) -> Vec<Piece<'a>> {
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
    fn bytes(&self) -> u64 {
        self.range.end - self.range.start
    }

    fn parse(&self, finder: &mut LineFinder) -> io::Result<Parsed> {
        let Unread { source, path, format, memo, .. } = self.file;
        let (file, place) = (File::open(path)?, Place::new(source, path, memo));
        let mut found = Found::default();
        let (reached, memo) = match format {
            Format::Whole(read) => (Some(0), read(place, &mut found)),
            Format::Lines { markers, parser, .. } => {
                let mut parser = parser(place);
                // Agents leave the odd torn line, but a file with no other kind has been rewritten.
                let mut is_rewritten = None;
                let reached = finder.each(&file, self.range.clone(), markers, |line| {
                    if self.range.start == 0 && is_rewritten != Some(false) {
                        is_rewritten = Some(!line.begins_an_object());
                    }
                    let (offset, known) = (line.offset, found.prompts.len());
                    parser.parse(line, &mut found);
                    for prompt in &mut found.prompts[known..] {
                        (prompt.offset, prompt.text) = (offset, String::new());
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
            let tail_hash = plan::tail_hash(&file, offset)?;
            io::Result::Ok(Cursor { offset, tail_hash, memo, ..Cursor::default() })
        };
        Ok(Parsed { found, cursor: reached.map(cursor).transpose()? })
    }
}

/// Calls `record` on this thread, in the order of `pieces`. That happens in rounds, which on a busy
/// machine are so far apart that `show_progress` is called for each piece as it is parsed.
fn parse_on_all_cores<'a>(
    pool: &ThreadPool,
    pieces: &'a [Piece<'a>],
    show_progress: impl Fn() + Sync,
    mut record: impl FnMut(&'a Piece<'a>, io::Result<Parsed>) -> Result<()>,
) -> Result<()> {
    let round_bytes = ROUND_BYTES_PER_CORE * pool.current_num_threads() as u64;
    let (sender, rounds) = mpsc::sync_channel::<Vec<_>>(ROUNDS_AHEAD);
    let show_progress = &show_progress;
    thread::scope(|scope| {
        scope.spawn(move || {
            let mut bytes = 0;
            let ends_round = |piece: &Piece| {
                bytes = if bytes < round_bytes { bytes } else { 0 } + piece.bytes().max(FILE_BYTES);
                bytes >= round_bytes
            };
            pieces.split_inclusive(ends_round).try_for_each(|round| {
                let parsed = round
                    .par_iter()
                    .map_init(LineFinder::default, |f, piece| piece.parse(f))
                    .inspect(|_| show_progress());
                sender.send(pool.install(|| parsed.collect())).ok()
            })
        });
        let parsed = rounds.into_iter().flatten();
        pieces.iter().zip(parsed).try_for_each(|(piece, parsed)| record(piece, parsed))
    })
}

struct Recorder<'a, 'w, 'db> {
    writer: &'w mut Writer<'db>,
    scanned: Scanned,
    began: Millis,
    commit_at: u64,
    /// The file of which a piece could not be read. Its cursor must not pass the gap.
    failed: Option<&'a Path>,
}

impl<'a> Recorder<'a, '_, '_> {
    fn record(&mut self, piece: &'a Piece, parsed: io::Result<Parsed>) -> Result<()> {
        let file = piece.file;
        self.scanned.bytes += piece.bytes();
        if self.failed == Some(&file.path) {
            return Ok(());
        }
        match parsed {
            Ok(Parsed { found: Found { calls, prompts, miscounts, mut limits }, cursor }) => {
                let (Source { agent, home, .. }, now) = (file.source, self.began);
                for (id, at) in miscounts {
                    self.writer.remove_miscount(id, at)?;
                }
                self.writer.add(home, calls)?;
                for prompt in prompts {
                    let is_recent = prompt.at > now - SCORED_WITHIN;
                    let place = (file.path.as_path(), prompt.offset, file.memo.as_str());
                    let Prompt { id, at, is_plan, .. } = prompt;
                    self.writer.add_prompt(id, agent, at, is_plan, is_recent.then_some(place))?;
                }
                limits.retain(|(.., figure)| figure.resets_at > now);
                if !limits.is_empty() {
                    self.scanned.limits.entry(home.clone()).or_default().extend(limits);
                }
                let (stamp, checksum) = (Some(file.stamp), file.checksum);
                match (cursor, piece.range.end == file.len) {
                    (Some(cursor), true) => {
                        self.writer
                            .move_cursor(&file.path, Cursor { stamp, checksum, ..cursor })?;
                    }
                    (Some(cursor), false) => self.writer.move_cursor(&file.path, cursor)?,
                    (None, true) => self.writer.mark_read(&file.path, file.stamp, checksum)?,
                    (None, false) => {}
                }
            }
            Err(error) => {
                self.failed = Some(&file.path);
                self.scanned.problems.extend(listing::describe(file.source, &file.path, &error));
            }
        }
        if self.scanned.bytes >= self.commit_at {
            // New ids fall all over the table, so a commit rewrites most of it. At even steps the
            // cost would be quadratic.
            self.commit_at = 3 * self.scanned.bytes;
            self.writer.commit_and_continue()?;
        }
        Ok(())
    }
}
