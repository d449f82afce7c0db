//! Keeps one session's snapshots current. It touches nothing in the session's project.

use std::fs::File;
use std::path::{Path, PathBuf};

use crate::agents::claude::activity;
use crate::domain::{State, text};
use crate::hosts::SessionView;
use crate::notifications::Notice;
use crate::platform::background;
use crate::platform::files::Stamp;
use crate::platform::stored::Stored;
use crate::settings::quota::Percent;
use crate::settings::statusline::{Segment, Statusline};
use crate::statusline::shared::{SessionActivity, SessionContext};
use crate::usage::scan::lines::LineFinder;

const ACTIVITY: [Segment; 5] =
    [Segment::Tools, Segment::Skills, Segment::Mcp, Segment::Agents, Segment::Todos];
/// Context alerts can come again once usage is this many points below the lowest threshold.
const REARM_POINTS: u8 = 5;

pub struct Follower {
    dir: PathBuf,
    context: SessionContext,
    state: Option<State>,
    transcript: Transcript,
}

impl Follower {
    pub fn new(dir: PathBuf) -> Self {
        Self {
            dir,
            context: SessionContext::default(),
            state: None,
            transcript: Transcript::default(),
        }
    }

    /// Whether things can change with no word from the status line.
    pub fn is_busy(&self) -> bool {
        self.state == Some(State::Working)
    }

    /// Returns the context alert that is due.
    pub fn catch_up(
        &mut self,
        settings: &Statusline,
        view: Option<&SessionView>,
        has_new_settings: bool,
    ) -> Option<Notice> {
        let (context, state) =
            (SessionContext::load(&self.dir).unwrap_or_default(), view.map(|view| view.state));
        let stamp = context.transcript.as_deref().and_then(Stamp::of);
        let has_news = has_new_settings
            || (&context, state, stamp) != (&self.context, self.state, self.transcript.stamp);
        (self.context, self.state, self.transcript.stamp) = (context, state, stamp);
        let percent = has_news.then(|| self.save_activity(settings))??;
        Some(self.alert(percent, view))
    }

    /// Returns the context's percentage if it calls for an alert.
    fn save_activity(&mut self, settings: &Statusline) -> Option<u8> {
        let saved = SessionActivity::load(&self.dir).ok()?;
        let mut latest = saved.clone();
        if let Some(path) =
            self.context.transcript.as_ref().filter(|_| settings.shows_any(&ACTIVITY))
        {
            self.transcript.read_on(path);
            latest.activity = self.transcript.tracker.activity();
            // Whatever the transcript leaves open, nothing runs at a free prompt.
            if matches!(self.state, Some(State::Idle | State::Done | State::Error)) {
                latest.activity.running.clear();
                latest.activity.agents.clear();
            }
        }
        if let Some(percent) = self.context.context_percent {
            latest.alerted_at = alert_level(saved.alerted_at, percent, &settings.context_alert_at);
        }
        // Saved first, since an alert that cannot be remembered would come with every reply.
        if latest != saved {
            latest.save(&self.dir).inspect_err(|error| tracing::warn!("{error:#}")).ok()?;
        }
        self.context.context_percent.filter(|_| latest.alerted_at > saved.alerted_at)
    }

    fn alert(&self, percent: u8, view: Option<&SessionView>) -> Notice {
        let name = |dir: &Path| text::plain(&dir.file_name().unwrap_or_default().to_string_lossy());
        let label = view.map(|view| view.name.clone()).or(self.context.dir.as_deref().map(name));
        let label = label.unwrap_or("A session".into());
        Notice {
            id: format!("context/{}", name(&self.dir)),
            title: format!("Context at {percent}%"),
            body: format!("{label} is running out of context; /compact frees some."),
            info: vec![("KIND", "context".into()), ("LABEL", label)],
        }
    }
}

/// The highest threshold reached since the context was last low.
fn alert_level(before: u8, percent: u8, thresholds: &[Percent]) -> u8 {
    let thresholds = || thresholds.iter().map(|threshold| threshold.0);
    if thresholds().all(|threshold| percent + REARM_POINTS < threshold) {
        return 0;
    }
    thresholds().filter(|&threshold| threshold <= percent).fold(before, u8::max)
}

/// A transcript, of which each byte is read once.
#[derive(Default)]
struct Transcript {
    stamp: Option<Stamp>,
    /// The inode that was read, and how far.
    read: (u64, u64),
    tracker: activity::Tracker,
}

impl Transcript {
    fn read_on(&mut self, path: &Path) {
        const LARGE_BYTES: u64 = 1 << 20;
        let (inode, len) = self.stamp.map_or((0, 0), |stamp| (stamp.inode, stamp.len));
        if inode != self.read.0 || len < self.read.1 {
            (self.read, self.tracker) = ((inode, 0), activity::Tracker::default());
        }
        let part = self.read.1..len;
        let Some(Ok(file)) = (!part.is_empty()).then(|| File::open(path)) else { return };
        let end = LineFinder::default().each(&file, part.clone(), &[activity::MARKER], |line| {
            line.json().iter().for_each(|line| self.tracker.take(line));
        });
        self.read.1 = end.ok().flatten().unwrap_or(part.start);
        if part.end - part.start > LARGE_BYTES {
            background::return_freed_memory();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_threshold_counts_once_until_the_context_is_below_85() {
        let (thresholds, mut level) = (Statusline::default().context_alert_at, 0);
        let levels = [89, 90, 94, 98, 85, 96, 100, 84, 91].map(|percent| {
            level = alert_level(level, percent, &thresholds);
            level
        });
        assert_eq!(levels, [0, 90, 90, 97, 97, 97, 99, 0, 90]);
    }
}
