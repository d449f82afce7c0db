//! Brings the ledger up to date with the agents' history files.
//!
//! Files are cut into pieces, which all cores parse while the calling thread writes the results
//! in order. A file's cursor is committed together with the calls before it.

pub mod lines;
mod listing;
mod pieces;
mod plan;
mod source;
mod stamps;

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use rayon::ThreadPoolBuilder;

use super::calendar;
use super::call::Millis;
use super::ledger::{Cursor, Ledger, SCORED_WITHIN, Unscored, Writer};
use super::quota::Window;
use super::quota::readings::Figure;
use crate::platform::{background, clock};
pub use lines::{Line, LineFinder};
use pieces::{Parsed, Piece};
use plan::Plan;
pub use source::{Format, Found, LineParser, Place, Prompt, Source, has_extension};

const FIRST_COMMIT_BYTES: u64 = 8 << 20;
/// A scan that ends sooner commits once, since doing it again would cost nobody a wait.
const FIRST_COMMIT_DELAY: Duration = Duration::from_millis(500);

/// With this much left to parse, the writer catches up. What it writes afterwards leaves all other
/// cores idle, so the last batches are ever smaller.
const CATCH_UP_AT_BYTES_LEFT: [u64; 3] = [8 << 20, 3 << 20, 1 << 20];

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

/// Reads what is new in `sources`, or in `only` these files and folders of theirs. A look at all
/// of them also fails if the ledger has lost rows.
/// `meanwhile` runs while other threads list the files. `progress` is given the bytes read so far and their total.
pub fn catch_up(
    ledger: &Ledger,
    sources: &[Source],
    only: Option<&[PathBuf]>,
    meanwhile: impl FnOnce(),
    mut progress: impl FnMut(u64, u64),
) -> Result<Scanned> {
    // Pools of its own, so that the daemon is left with no idle threads.
    let threads = if only.is_some() { 1 } else { background::usable_cores() };
    let pool = ThreadPoolBuilder::new().num_threads(threads).build()?;
    let mut plan = Plan::new(ledger, sources, only, &pool, Box::new(meanwhile))?;
    if plan.is_empty() {
        return Ok(Scanned { problems: plan.problems, ..Scanned::default() });
    }
    let write_lock = ledger.lock_for_writing(|| progress(0, plan.bytes()))?;
    if write_lock.had_to_wait {
        plan = Plan::new(ledger, sources, only, &pool, Box::new(|| {}))?;
    }
    let (total, pieces) = (plan.bytes(), pieces::of(&plan.unread));
    ledger.write(&write_lock, |writer| {
        plan.gone.iter().try_for_each(|path| writer.forget_cursor(path))?;
        let mut recorder = Recorder {
            writer,
            scanned: Scanned { problems: plan.problems, ..Scanned::default() },
            commit_at: FIRST_COMMIT_BYTES,
            total_bytes: total,
            first_commit: Instant::now() + clock::scaled(FIRST_COMMIT_DELAY),
            failed: None,
            began: calendar::now(),
        };
        pieces::parse_all(
            &pieces,
            || write_lock.show_progress(),
            |piece, parsed| {
                recorder.record(piece, parsed)?;
                write_lock.show_progress();
                progress(recorder.scanned.bytes, total);
                Ok(())
            },
        )?;
        Ok(recorder.scanned)
    })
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

struct Recorder<'a, 'w, 'db> {
    writer: &'w mut Writer<'db>,
    scanned: Scanned,
    began: Millis,
    commit_at: u64,
    total_bytes: u64,
    first_commit: Instant,
    /// The file of which a piece could not be read. Its cursor must not pass the gap.
    failed: Option<&'a Path>,
}

impl<'a> Recorder<'a, '_, '_> {
    fn record(&mut self, piece: &'a Piece, parsed: &io::Result<Parsed>) -> Result<()> {
        let file = piece.file;
        self.scanned.bytes += piece.bytes();
        if self.failed == Some(&file.path) {
            return Ok(());
        }
        match parsed {
            Ok(Parsed { found: Found { calls, prompts, miscounts, limits }, cursor }) => {
                let (Source { agent, home, .. }, now) = (file.source, self.began);
                for &(id, at) in miscounts {
                    self.writer.remove_miscount(id, at)?;
                }
                self.writer.add(home, calls)?;
                for prompt in prompts {
                    let is_recent = prompt.at > now - SCORED_WITHIN;
                    let place = (file.path.as_path(), prompt.offset, file.memo.as_str());
                    let Prompt { id, at, is_plan, .. } = *prompt;
                    self.writer.add_prompt(id, agent, at, is_plan, is_recent.then_some(place))?;
                }
                for limit in limits.iter().filter(|(.., figure)| figure.resets_at > now) {
                    self.scanned.limits.entry(home.clone()).or_default().push(*limit);
                }
                let (stamp, checksum) = (Some(file.stamp), file.checksum);
                match (cursor.clone(), piece.range.end == file.len) {
                    (Some(cursor), true) => {
                        self.writer.move_cursor(&file.path, Cursor { stamp, checksum, ..cursor });
                    }
                    (Some(cursor), false) => self.writer.move_cursor(&file.path, cursor),
                    (None, true) => self.writer.mark_read(&file.path, file.stamp, checksum)?,
                    (None, false) => {}
                }
            }
            Err(error) => {
                self.failed = Some(&file.path);
                self.scanned.problems.extend(listing::describe(file.source, &file.path, error));
            }
        }
        let left = self.total_bytes - self.scanned.bytes;
        if CATCH_UP_AT_BYTES_LEFT.iter().any(|at| (left..left + piece.bytes()).contains(at)) {
            self.writer.flush()?;
        }
        if self.scanned.bytes >= self.commit_at && Instant::now() >= self.first_commit {
            // New ids fall all over the table, so a commit rewrites most of it. At even steps the
            // cost would be quadratic.
            self.commit_at = 3 * self.scanned.bytes;
            self.writer.commit_and_continue()?;
        }
        Ok(())
    }
}
