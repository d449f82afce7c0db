//! Where Claude Code keeps its transcripts, and which of their lines matter.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use super::{NAME, calls, homes, plan_mode, prompts};
use crate::platform::paths::{Paths, env_path};
use crate::usage::scan::{Format, Found, Line, LineParser, Source, has_extension};

const TRANSCRIPT: Format = Format::Lines {
    markers: &["\"usage\"", "\"user\"", "\"queued_command\""],
    is_in_order: false,
    parser: |place| Box::new(Parser(calls::Parser::new(place.relative))),
};

struct Parser(calls::Parser);

impl LineParser for Parser {
    fn parse(&mut self, line: Line, found: &mut Found) {
        let is_reply = line.has_marker(0) && self.0.parse(&line, &mut found.calls);
        if !is_reply && (line.has_marker(1) || line.has_marker(2)) {
            found.prompts.extend(prompts::typed(&line));
        }
    }

    fn is_plan_around(&self, file: &File, prompt: u64) -> bool {
        plan_mode::is_queued_into_it(file, prompt)
    }
}

pub fn all_homes(paths: &Paths) -> BTreeSet<PathBuf> {
    let known = homes::known(paths).into_iter().chain([paths.xdg_config_home().join("claude")]);
    known.map(|home| normal(&home)).chain(named_homes(paths).unwrap_or_default()).collect()
}

pub fn sources(paths: &Paths) -> Vec<Source> {
    // A workflow's `journal.jsonl` repeats its agents' results.
    let format_of = |path: &Path| {
        let is_journal = path.as_os_str().as_encoded_bytes().ends_with(b"/journal.jsonl");
        (has_extension(path, "jsonl") && !is_journal).then_some(&TRANSCRIPT)
    };
    let source = |home: PathBuf| Source {
        agent: NAME,
        root: home.join("projects"),
        home,
        depth: Source::ANY_DEPTH,
        format_of,
    };
    all_homes(paths).into_iter().map(source).collect()
}

/// The one spelling of a config folder under which its calls and readings are kept.
pub fn normal(home: &Path) -> PathBuf {
    std::path::absolute(home).unwrap_or_else(|_| home.to_owned()).components().collect()
}

/// Those in `CLAUDE_CONFIG_DIR`, if it is set.
/// Like ccusage, this takes a list with commas, and a `projects` folder for the one above it.
pub fn named_homes(paths: &Paths) -> Option<BTreeSet<PathBuf>> {
    let value = env_path("CLAUDE_CONFIG_DIR")?;
    let entries = match value.to_str() {
        Some(list) if !value.is_dir() => list.split(',').map(|dir| dir.trim().into()).collect(),
        _ => vec![value],
    };
    let home = |entry: PathBuf| {
        let mut home = normal(&paths.expand(&entry));
        if home.ends_with("projects") && !home.join("projects").is_dir() {
            home.pop();
        }
        home
    };
    Some(entries.into_iter().filter(|entry| entry != Path::new("")).map(home).collect())
}
