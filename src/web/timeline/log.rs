//! `timeline.jsonl`: the changes since `timeline.json` was saved, one a line.
//! Appending one costs the same however long the day is, so each is written at once.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::{Context, Result};

use super::record::{Logged, Timeline};
use crate::platform::files;
use crate::platform::stored::{self, Stored};

const FILE: &str = "timeline.jsonl";

/// A damaged line is skipped.
pub fn restore(state_dir: &Path) -> Result<Timeline> {
    let mut timeline = Timeline::load(state_dir)?;
    let path = state_dir.join(FILE);
    for line in fs::read(&path).unwrap_or_default().split(|&byte| byte == b'\n') {
        stored::refuse_newer(&path, line, Timeline::VERSION)?;
        if let Ok(logged) = serde_json::from_slice(line) {
            timeline.apply(logged);
        }
    }
    Ok(timeline)
}

pub fn append(state_dir: &Path, changes: &[Logged]) -> Result<()> {
    let mut lines = Vec::new();
    for change in changes {
        // First, so that a line which was cut short spoils no other.
        lines.push(b'\n');
        serde_json::to_writer(&mut lines, change)?;
    }
    let path = state_dir.join(FILE);
    let file = File::options().append(true).create(true).mode(0o600).open(&path);
    file.and_then(|mut file| file.write_all(&lines))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Saves the whole timeline, which makes the log needless.
pub fn compact(state_dir: &Path, timeline: &Timeline) -> Result<()> {
    timeline.save(state_dir)?;
    Ok(files::remove(&state_dir.join(FILE))?)
}
