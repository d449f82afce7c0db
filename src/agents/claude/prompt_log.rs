//! `history.jsonl`, in which Claude Code keeps all that is entered at its prompt, for the up arrow.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use serde::Deserialize;

use super::Claude;
use crate::agents::LoggedPrompt;
use crate::agents::discovery::Discovery;
use crate::agents::loose::{Loose, Lossy};
use crate::usage::call::Millis;
use crate::usage::scan::Line;

/// The file is never trimmed, so it is read from its end, in steps that grow from this size.
const FIRST_STEP_BYTES: u64 = 128 << 10;
const MAX_BYTES: u64 = 32 << 20;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct WireEntry<'a> {
    display: Option<Lossy<'a>>,
    timestamp: Loose<'a>,
    project: Loose<'a>,
    /// Older versions leave it out.
    session_id: Loose<'a>,
}

pub fn since(home: &Path, earliest: Millis) -> io::Result<Vec<LoggedPrompt>> {
    let bytes = recent_bytes(&File::open(home.join("history.jsonl"))?, earliest)?;
    let prompt = |entry: WireEntry| {
        let at = entry.timestamp.time().filter(|at| *at >= earliest)?;
        let (session, project) = (entry.session_id.text(), entry.project.text());
        let transcript =
            session.zip(project).map(|(id, dir)| Claude.history_file(home, dir.as_ref(), id));
        is_prompt(&entry.display?.0).then(|| LoggedPrompt {
            at,
            session: session.map(Into::into),
            transcript,
        })
    };
    Ok(entries(&bytes).filter_map(prompt).collect())
}

fn recent_bytes(file: &File, earliest: Millis) -> io::Result<Vec<u8>> {
    let (length, mut step) = (file.metadata()?.len(), FIRST_STEP_BYTES);
    loop {
        let mut bytes = vec![0; step.min(length) as usize];
        file.read_exact_at(&mut bytes, length.saturating_sub(step))?;
        let first = entries(&bytes).find_map(|entry| entry.timestamp.time());
        if step >= length.min(MAX_BYTES) || first.is_some_and(|at| at < earliest) {
            return Ok(bytes);
        }
        step *= 4;
    }
}

fn entries(bytes: &[u8]) -> impl Iterator<Item = WireEntry<'_>> {
    bytes.split(|byte| *byte == b'\n').filter_map(|line| Line::of(line).json())
}

/// Not a `!` command, nor a slash command, of which the file does not say whether it is built in.
/// A prompt may begin with a path.
fn is_prompt(text: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|it| it.is_alphanumeric() || "-_:".contains(it));
    let first_word = text.split_whitespace().next();
    first_word
        .is_some_and(|word| !word.starts_with('!') && !word.strip_prefix('/').is_some_and(is_name))
}
