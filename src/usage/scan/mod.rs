//! Brings the ledger up to date with history files that grow line by line.
//!
//! Files are cut into pieces, which all cores parse while the calling thread writes the results
//! in order. A file's cursor is committed together with the calls before it.

pub mod lines;
mod plan;

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;

use anyhow::Result;
use rayon::prelude::*;

use super::call::Call;
use super::ledger::{Cursor, Ledger, Writer};
pub use lines::Line;
use lines::LineFinder;
use plan::{Plan, Unread};

/// Small enough to stay in a core's own cache between the read and the search.
const BUFFER_BYTES: usize = 256 << 10;
const PIECE_BYTES: u64 = 2 << 20;
/// What each core parses before the results are handed to the writer.
const ROUND_BYTES_PER_CORE: u64 = 2 * PIECE_BYTES;
const FIRST_COMMIT_BYTES: u64 = 8 << 20;

/// A tree of one agent's history files.
pub struct Source {
    /// The agent's config folder, which stands for a login.
    pub home: PathBuf,
    pub root: PathBuf,
    pub is_history: fn(&Path) -> bool,
}

/// Reads one agent's format. A parser may be started at any line of a file.
pub trait LineParser {
    /// Lines without this text are passed over unparsed.
    const MARKER: &'static str;

    /// `path` is the file's, below its source's root.
    fn new(path: &Path) -> Self;

    fn parse(&mut self, line: Line, calls: &mut Vec<Call>);
}

#[derive(Default)]
pub struct Scanned {
    pub bytes: u64,
    /// What could not be read, in words for the user.
    pub problems: Vec<String>,
}

/// Reads what is new in `sources`, or in `only` these files and folders of theirs.
/// `progress` is given the bytes read so far and their total.
pub fn catch_up<P: LineParser>(
    ledger: &Ledger,
    sources: &[Source],
    only: Option<&[PathBuf]>,
    mut progress: impl FnMut(u64, u64),
) -> Result<Scanned> {
    let mut plan = Plan::new(ledger, sources, only)?;
    if plan.is_empty() {
        return Ok(Scanned { bytes: 0, problems: plan.problems });
    }
    let turn = ledger.wait_for_turn(|| progress(0, plan.bytes()))?;
    if turn.had_to_wait {
        plan = Plan::new(ledger, sources, only)?;
    }
    let (total, pieces) = (plan.bytes(), pieces(&plan.unread));
    let mut recorder = Recorder {
        writer: ledger.writer(&turn)?,
        scanned: Scanned { bytes: 0, problems: plan.problems },
        commit_at: FIRST_COMMIT_BYTES,
        failed: None,
    };
    plan.gone.iter().try_for_each(|path| recorder.writer.forget_cursor(path))?;
    let mut record = |piece, parsed| {
        recorder.record(piece, parsed)?;
        turn.show_progress();
        progress(recorder.scanned.bytes, total);
        Ok(())
    };
    if total <= PIECE_BYTES {
        let mut finder = LineFinder::new(P::MARKER, BUFFER_BYTES);
        pieces.iter().try_for_each(|piece| record(piece, piece.parse::<P>(&mut finder)))?;
    } else {
        parse_on_all_cores::<P>(&pieces, record)?;
    }
    recorder.writer.commit()?;
    Ok(recorder.scanned)
}

/// The lines that start within `range`.
struct Piece<'a> {
    file: &'a Unread<'a>,
    range: Range<u64>,
}

struct Parsed {
    calls: Vec<Call>,
    cursor: Option<Cursor>,
}

fn pieces<'a>(files: &'a [Unread]) -> Vec<Piece<'a>> {
    let of_file = |file: &'a Unread| {
        // An empty file has a piece too, so that it gets a cursor.
        let starts = (file.from..file.len.max(1)).step_by(PIECE_BYTES as usize);
        starts.map(move |start| Piece { file, range: start..file.len.min(start + PIECE_BYTES) })
    };
    files.iter().flat_map(of_file).collect()
}

impl Piece<'_> {
    fn bytes(&self) -> u64 {
        self.range.end - self.range.start
    }

    fn parse<P: LineParser>(&self, finder: &mut LineFinder) -> io::Result<Parsed> {
        let Unread { source, path, .. } = self.file;
        let file = File::open(path)?;
        let (mut parser, mut calls) =
            (P::new(path.strip_prefix(&source.root).unwrap_or(path)), Vec::new());
        let reached =
            finder.each(&file, self.range.clone(), |line| parser.parse(line, &mut calls))?;
        let cursor = |offset| {
            plan::landmark(&file, offset).map(|landmark| Cursor { offset, landmark, stamp: None })
        };
        Ok(Parsed { calls, cursor: reached.map(cursor).transpose()? })
    }
}

/// Calls `record` on this thread, in the order of `pieces`.
fn parse_on_all_cores<'a, P: LineParser>(
    pieces: &'a [Piece<'a>],
    mut record: impl FnMut(&'a Piece<'a>, io::Result<Parsed>) -> Result<()>,
) -> Result<()> {
    // A pool of its own, so that the daemon is left with no idle threads.
    let pool = rayon::ThreadPoolBuilder::new().build()?;
    let round_bytes = ROUND_BYTES_PER_CORE * pool.current_num_threads() as u64;
    let (sender, rounds) = mpsc::sync_channel::<Vec<_>>(4);
    thread::scope(|scope| {
        scope.spawn(move || {
            let mut bytes = 0;
            let ends_round = |piece: &Piece| {
                bytes = if bytes < round_bytes { bytes } else { 0 } + piece.bytes();
                bytes >= round_bytes
            };
            pieces.split_inclusive(ends_round).try_for_each(|round| {
                let finder = || LineFinder::new(P::MARKER, BUFFER_BYTES);
                let parsed = round.par_iter().map_init(finder, |f, piece| piece.parse::<P>(f));
                sender.send(pool.install(|| parsed.collect())).ok()
            })
        });
        let parsed = rounds.into_iter().flatten();
        pieces.iter().zip(parsed).try_for_each(|(piece, parsed)| record(piece, parsed))
    })
}

struct Recorder<'a> {
    writer: Writer<'a>,
    scanned: Scanned,
    commit_at: u64,
    /// The file of which a piece could not be read. Its cursor must not pass the gap.
    failed: Option<&'a Path>,
}

impl<'a> Recorder<'a> {
    fn record(&mut self, piece: &'a Piece, parsed: io::Result<Parsed>) -> Result<()> {
        let file = piece.file;
        self.scanned.bytes += piece.bytes();
        if self.failed == Some(&file.path) {
            return Ok(());
        }
        match parsed {
            Ok(Parsed { calls, cursor }) => {
                self.writer.add(&file.source.home, calls)?;
                if let Some(cursor) = cursor {
                    self.writer.move_cursor(&file.path, cursor)?;
                }
                if piece.range.end == file.len {
                    self.writer.mark_read(&file.path, file.stamp)?;
                }
            }
            Err(error) => {
                self.failed = Some(&file.path);
                self.scanned.problems.extend(plan::describe(&file.path, &error));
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
