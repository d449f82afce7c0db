//! The two files that one session writes about itself, followed as they change.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use chrono::TimeDelta;

use crate::agents::Agent;
use crate::agents::discovery::{Discovery, StatusFile};
use crate::domain::{Activity, Description, Event, Request, Time};
use crate::platform::files::{Stamp, decode_text, read_text};
use crate::platform::process::{self, ProcessId};

/// Only the end of a history bears on the state, so a check never reads more than this.
const HISTORY_WINDOW_BYTES: u64 = 256 << 10;
/// The title and the branch are written again and again, so this much of a history has them.
const DESCRIPTION_WINDOW_BYTES: u64 = 64 << 10;
/// A real status file is under a kilobyte.
const MAX_STATUS_BYTES: u64 = 1 << 20;
/// A status file that says nothing for longer than this is held up by a dialog.
const FIRST_STATUS: TimeDelta = TimeDelta::seconds(1);

#[derive(Debug, Default)]
pub struct Source {
    stamp: Option<Stamp>,
    pub status: Option<StatusFile>,
    /// What the session was last told of its status file.
    pub published: Option<Activity>,
    /// The session id that the status file had when it was last applied.
    id: Option<String>,
    /// The history file, and how much of it has been dealt with.
    pub history: Option<(PathBuf, u64)>,
    /// The same for the session's description, for which no hook makes earlier lines obsolete.
    described: (PathBuf, u64),
    /// The file with its title, when that was last read.
    title_stamp: Option<Stamp>,
    /// The agent's title in the status file, when that was last read.
    pub own_title: Option<String>,
    /// When the session last did anything.
    pub last_active: Time,
    /// The agent has said that it is exiting, so its files are ignored.
    pub closed: bool,
    /// What the agent is taken to show until its first hook or status.
    pub startup_dialog: Option<Request>,
}

impl Source {
    pub fn restored(published: Option<Activity>, history: Option<(PathBuf, u64)>) -> Self {
        let startup_dialog = match published {
            Some(Activity::Dialog(request @ (Request::Startup | Request::Menu))) => Some(request),
            _ => None,
        };
        Self { published, history, startup_dialog, ..Self::default() }
    }

    pub fn closed(at: Time) -> Self {
        Self { closed: true, last_active: at, ..Self::default() }
    }

    /// Reads the status file again if it has changed.
    pub fn refresh_status(&mut self, agent: &dyn Discovery, process: ProcessId, home: &Path) {
        let path = agent.status_file(home, process.pid);
        let stamp = Stamp::of(&path).filter(|stamp| stamp.len <= MAX_STATUS_BYTES);
        if stamp == self.stamp {
            return;
        }
        self.status = match stamp {
            None => None,
            Some(stamp) => {
                let text = read_text(&path).unwrap_or_default();
                // Half written: keep what we have, and read it again at the next check.
                let Some(status) = agent.parse_status(&text) else { return };
                let claimed_start = status.process_start.as_deref();
                process::is_author(process, claimed_start, stamp.modified).then_some(status)
            }
        };
        self.stamp = stamp;
        self.startup_dialog.take_if(|_| self.status.as_ref().is_some_and(|it| it.has_status));
    }

    /// What the status file says, or the start-up dialog if it says nothing for too long.
    pub fn activity(&self, now: Time) -> Option<Activity> {
        let is_overdue = self.published.is_some()
            || self.status_written().is_none_or(|written| now - written > FIRST_STATUS);
        let dialog = self.startup_dialog.filter(|_| is_overdue).map(Activity::Dialog);
        self.status.as_ref().and_then(|status| status.activity).or(dialog)
    }

    pub fn is_renamed(&self) -> bool {
        self.id_in_file() != self.id.as_ref()
    }

    /// The status file's session id, if it has replaced another. At the first check, that
    /// other can only be a hook's, so the file must be the later of the two.
    pub fn take_new_id(&mut self) -> Option<String> {
        let id = self.id_in_file().cloned();
        match std::mem::replace(&mut self.id, id.clone()) {
            Some(before) => id.filter(|id| *id != before),
            None => id.filter(|_| self.status_written() > Some(self.last_active)),
        }
    }

    fn id_in_file(&self) -> Option<&String> {
        self.status.as_ref()?.session_id.as_ref()
    }

    pub fn status_written(&self) -> Option<Time> {
        self.stamp.map(|stamp| stamp.modified.into())
    }

    /// Follows `path` from `length` on if it is new, or if the event `supersedes` what came before.
    /// Any event can move the offset back: lines written after it must be applied after it.
    pub fn note_history(&mut self, path: PathBuf, length: u64, supersedes: bool) {
        match &mut self.history {
            Some((known, offset)) if *known == path && supersedes => *offset = length,
            Some((known, offset)) if *known == path => *offset = length.min(*offset),
            history => *history = Some((path, length)),
        }
    }

    /// The history as it is now, unless all of it has been dealt with.
    pub fn unread_history(&self) -> Option<Stamp> {
        let (path, offset) = self.history.as_ref()?;
        Stamp::of(path).filter(|stamp| stamp.len != *offset)
    }

    /// The events in the new lines that the history had at `stamp`.
    pub fn read_history(&mut self, agent: &dyn Agent, stamp: Stamp) -> Option<Vec<Event>> {
        let (path, offset) = self.history.as_mut()?;
        if let Some(event) = agent.rewritten_history_means().filter(|_| is_cut(path, *offset)) {
            *offset = stamp.len;
            return Some(vec![event]);
        }
        let lines = read_lines(path, offset, stamp.len, HISTORY_WINDOW_BYTES)?;
        let launched = self.status.as_ref().and_then(|status| status.launched);
        Some(agent.read_history(&lines, launched))
    }

    pub fn read_title_file(
        &mut self,
        agent: &dyn Agent,
        description: &mut Description,
    ) -> Option<()> {
        let file = agent.title_file(&self.history.as_ref()?.0)?;
        let stamp = Stamp::of(&file.path).filter(|stamp| stamp.len <= MAX_STATUS_BYTES)?;
        if self.title_stamp.replace(stamp) != Some(stamp) {
            (file.read)(description, &read_text(&file.path).ok()?);
        }
        Some(())
    }

    /// The lines that the history has gained since the last call.
    pub fn read_undescribed_history(&mut self) -> Option<String> {
        let (path, _) = self.history.as_ref()?;
        if self.described.0 != *path {
            self.described = (path.clone(), 0);
        }
        let length = Stamp::of(path)?.len;
        read_lines(path, &mut self.described.1, length, DESCRIPTION_WINDOW_BYTES)
    }
}

/// Whether no line ends at `offset` any more. The file may have grown again since it was cut.
fn is_cut(path: &Path, offset: u64) -> bool {
    let mut last = [0];
    offset > 0
        && File::open(path)
            .is_ok_and(|file| file.read_exact_at(&mut last, offset - 1).is_err() || last != *b"\n")
}

/// The whole lines from `offset` to `length`, or the last `window` bytes of them. Moves `offset` on.
fn read_lines(path: &Path, offset: &mut u64, length: u64, window: u64) -> Option<String> {
    // A file that has shrunk was rewritten, and holds nothing new.
    *offset = (*offset).clamp(length.saturating_sub(window), length);
    let mut bytes = vec![0; Some(length - *offset).filter(|&count| count > 0)? as usize];
    File::open(path).ok()?.read_exact_at(&mut bytes, *offset).ok()?;
    let whole = memchr::memrchr(b'\n', &bytes)? + 1;
    *offset += whole as u64;
    Some(decode_text(&bytes[..whole]).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_history_that_was_cut_is_noticed_even_if_it_is_longer_now() {
        let copilot = crate::agents::named("copilot").unwrap();
        for (text, expected) in [
            ("{}\n", vec![Event::Abandoned]),
            ("{}\n{\"longer\": 1}\n", vec![Event::Abandoned]),
            ("{}\n{}\n{}\n", vec![]),
        ] {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, text).unwrap();
            let mut source = Source::restored(None, Some((file.path().into(), 6)));
            let events = source.read_history(copilot, source.unread_history().unwrap());
            assert_eq!((events.unwrap(), source.unread_history()), (expected, None));
        }
    }

    #[test]
    fn an_interrupt_that_was_read_ahead_of_an_earlier_hook_applies_again() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let line = r#"{"type": "user", "message": {"content": "[Request interrupted by user]"}}"#;
        std::fs::write(&file, format!("{line}\n")).unwrap();
        let mut source = Source::default();
        for supersedes in [true, true, false] {
            source.note_history(file.path().into(), 0, supersedes);
            let events =
                source.read_history(crate::agents::DEFAULT, source.unread_history().unwrap());
            assert_eq!(events.unwrap(), [Event::Output, Event::Interrupted]);
        }
    }
}
