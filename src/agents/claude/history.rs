//! Where Claude Code keeps its transcripts.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::homes;
use crate::platform::paths::{Paths, env_path};
use crate::usage::scan::Source;

/// The config folders that a report covers: those in `CLAUDE_CONFIG_DIR` alone, if it is set.
pub fn selected_homes(paths: &Paths) -> BTreeSet<PathBuf> {
    named_homes(paths).unwrap_or_else(|| all_homes(paths))
}

pub fn all_homes(paths: &Paths) -> BTreeSet<PathBuf> {
    let known = homes::known(paths).into_iter().chain([paths.xdg_config_home().join("claude")]);
    known.map(|home| normal(&home)).chain(named_homes(paths).unwrap_or_default()).collect()
}

pub fn source(home: &Path) -> Source {
    Source { home: home.to_owned(), root: home.join("projects"), is_history: is_transcript }
}

/// The one spelling of a config folder under which its calls and readings are kept.
pub fn normal(home: &Path) -> PathBuf {
    std::path::absolute(home).unwrap_or_else(|_| home.to_owned()).components().collect()
}

/// Like ccusage, this takes a list with commas, and a `projects` folder for the one above it.
fn named_homes(paths: &Paths) -> Option<BTreeSet<PathBuf>> {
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

/// A workflow's `journal.jsonl` repeats its agents' results.
fn is_transcript(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jsonl"))
        && !path.ends_with("journal.jsonl")
}
