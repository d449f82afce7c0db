//! What an agent's module says of its history, and what reading it finds.

use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Line;
use crate::platform::database;
use crate::usage::call::{Call, CallId, Millis};
use crate::usage::quota::Window;
use crate::usage::quota::readings::Figure;

/// A tree of one agent's history files.
pub struct Source {
    pub agent: &'static str,
    /// The agent's config folder, which stands for a login.
    pub home: PathBuf,
    pub root: PathBuf,
    /// How far below `root` its files lie, at most.
    pub depth: usize,
    /// `None` for a file that is no history.
    pub format_of: fn(&Path) -> Option<&'static Format>,
}

impl Source {
    pub const ANY_DEPTH: usize = usize::MAX;

    /// Whether a change to `path` could be one to its history.
    pub fn may_hold(&self, path: &Path) -> bool {
        let path = database::owner_of(path);
        self.depth_below(path).is_some_and(|depth| depth > 0 || (self.format_of)(path).is_some())
    }

    /// How much further down than `path` its files may lie. `None` if `path` is not its own.
    pub(super) fn depth_below(&self, path: &Path) -> Option<usize> {
        self.depth.checked_sub(path.strip_prefix(&self.root).ok()?.components().count())
    }

    pub(super) fn format_at(&self, path: &Path) -> Option<&'static Format> {
        self.depth_below(path).and_then(|_| (self.format_of)(path))
    }
}

pub enum Format {
    /// JSON lines that are only ever added to.
    Lines {
        /// Lines with none of these are passed over unparsed.
        markers: &'static [&'static str],
        /// Whether a line's meaning depends on earlier ones. If not, a parser may start anywhere.
        is_in_order: bool,
        parser: fn(Place) -> Box<dyn LineParser>,
    },
    /// A database or document, read again whenever it changes. Returns the next [`Place::memo`].
    Whole(fn(Place, &mut Found) -> Result<String>),
}

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub path: &'a Path,
    /// The same, from its source's root.
    pub relative: &'a Path,
    /// What the last reading of this file left for the next. It is stored, so it holds no text.
    pub memo: &'a str,
}

impl<'a> Place<'a> {
    pub(super) fn new(source: &Source, path: &'a Path, memo: &'a str) -> Self {
        Self { path, relative: path.strip_prefix(&source.root).unwrap_or(path), memo }
    }

    /// The name of the folder below the root that holds the file.
    pub fn top_folder(&self) -> String {
        self.relative.iter().next().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }
}

pub trait LineParser {
    fn parse(&mut self, line: Line, found: &mut Found);

    /// The next [`Place::memo`]. After an error, the same lines are read again another time.
    fn finish(&self) -> Result<String> {
        Ok(String::new())
    }

    /// Whether other lines show the prompt at this offset to be of plan mode. That is too slow to
    /// ask of a whole history, so it is asked only of a prompt that is about to be scored.
    fn is_plan_around(&self, _file: &File, _prompt: u64) -> bool {
        false
    }
}

#[derive(Default)]
pub struct Found {
    pub calls: Vec<Call>,
    pub prompts: Vec<Prompt>,
    /// The id and time under which a ledger of format 1 or 2 may have counted a line wrongly.
    pub miscounts: Vec<(CallId, Millis)>,
    /// What the server said of the plan's limits, and when.
    pub limits: Vec<(Millis, Window, Figure)>,
}

/// Something that a person typed. It has no `Debug`, so that its text can reach no log.
pub struct Prompt {
    pub id: CallId,
    pub at: Millis,
    pub is_plan: bool,
    pub text: String,
    /// Where its line starts, which the scan fills in.
    pub offset: u64,
}

impl Prompt {
    pub fn new(id: CallId, at: Millis, text: impl Into<String>) -> Self {
        Self { id, at, is_plan: false, text: text.into(), offset: 0 }
    }
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    // `Path::extension` takes ten times as long, and a report asks this of every file.
    let path = path.as_os_str().as_bytes();
    let (start, end) = path.split_at(path.len().saturating_sub(extension.len()));
    matches!(start, [.., last, b'.'] if *last != b'/')
        && end.eq_ignore_ascii_case(extension.as_bytes())
}
