//! Status files and histories: finding sessions by them, and following what they say.
//!
//! An agent runs its hook before it changes a file, so a change makes sense only after that hook.
//! Hence a file is read first, and believed only if the journal has no unread record afterwards.

use std::collections::BTreeSet;
use std::path::Path;

use chrono::TimeDelta;
use tracing::trace_span;

use super::Collector;
use crate::agents::claude::status_file::StatusFile;
use crate::agents::{self, claude};
use crate::platform::process::{self, ProcessId};
use crate::session::{Activity, Event, State, Time};
use crate::telemetry::Cause;
use crate::terminals::Pane;
use crate::tracking::roster::{Facts, Key, Role, Roster};
use crate::tracking::source::Source;

/// A session's files can trail its hooks by this long.
const AFTERMATH: TimeDelta = TimeDelta::seconds(3);
/// How long a background job may take to appear after its pane has named it.
const JOB_START: TimeDelta = TimeDelta::seconds(10);

impl Collector {
    /// Has the next `read_journal` find sessions that no hook has announced, and look at all files.
    pub fn owe_every_look(&mut self) {
        self.is_search_owed = true;
        self.looks_owed.extend(self.sources.keys());
    }

    /// The same for the sessions whose files may change with no hook to say so. False if there are none.
    pub fn owe_lively_looks(&mut self, roster: &Roster, now: Time) -> bool {
        let lively: Vec<Key> = (roster.sessions.iter())
            .filter(|(key, tracked)| {
                let Some(source) = self.sources.get(key) else { return false };
                let has_files = tracked.facts.home.is_some() || source.history.is_some();
                let is_active =
                    matches!(tracked.session.state(), State::Working | State::NeedsInput);
                has_files && (is_active || (now - source.stirred).abs() < AFTERMATH)
            })
            .map(|(key, _)| *key)
            .collect();
        self.looks_owed.extend(&lively);
        !lively.is_empty()
    }

    pub(super) fn owes_a_look(&self) -> bool {
        self.is_search_owed || !self.looks_owed.is_empty()
    }

    pub(super) fn take_owed_looks(&mut self, roster: &mut Roster, now: Time) {
        if std::mem::take(&mut self.is_search_owed) {
            self.search(roster);
        }
        let mut keys = Vec::from_iter(std::mem::take(&mut self.looks_owed));
        // A parked pane shows its job, so jobs go first.
        keys.sort_by_key(|key| self.status(*key).is_some_and(|status| status.parked_job.is_some()));
        for key in keys {
            self.look_at(key, roster, now);
        }
    }

    fn search(&mut self, roster: &mut Roster) {
        let known: BTreeSet<u32> = self.sources.keys().map(|key| key.process.pid).collect();
        for home in self.homes.clone() {
            let unknown =
                claude::status_file::pids(&home).into_iter().filter(|pid| !known.contains(pid));
            unknown
                .filter_map(ProcessId::of)
                .for_each(|process| self.discover(process, &home, roster));
        }
    }

    fn discover(&mut self, process: ProcessId, home: &Path, roster: &mut Roster) {
        let (key, mut source) = (Key::new(process, None), Source::default());
        source.refresh_status(process, home);
        let (Some(status), Some(written)) = (&source.status, source.status_written()) else {
            return;
        };
        if self.sources.contains_key(&key) || !self.has_room() {
            return;
        }
        if self.journal.is_behind() {
            self.is_search_owed = true;
            return;
        }
        // The file names a tmux pane but not its server, and no iTerm2 session at all.
        let facts = Facts {
            agent: claude::AGENT.name.into(),
            role: if status.unattended { Role::Unattended } else { Role::Attended },
            pane: Pane::of_process(process.pid),
            tty: process::tty(process.pid),
            session_id: status.session_id.clone(),
            cwd: status.cwd.clone().unwrap_or_default(),
            home: Some(home.to_owned()),
            ..Facts::default()
        };
        source.history =
            facts.session_id.as_ref().map(|id| (claude::transcript::path(home, &facts.cwd, id), 0));
        roster.update(key, written, |slot| *slot = facts);
        self.sources.insert(key, source);
        self.looks_owed.insert(key);
    }

    fn look_at(&mut self, key: Key, roster: &mut Roster, now: Time) -> Option<()> {
        let (facts, source) = (roster.facts(key)?, self.sources.get_mut(&key)?);
        if let Some(home) = &facts.home {
            source.refresh_status(key.process, home);
        }
        let mut history = source.unread_history();
        let (activity, written) = self.activity(key, now);
        let source = self.sources.get_mut(&key)?;
        if activity == source.published && history.is_none() && !source.is_renamed() {
            return None;
        }
        if self.journal.is_behind() {
            self.looks_owed.insert(key);
            return None;
        }

        // A `/clear` or a resume, if no hook has reported it.
        let new_id = source.take_new_id().filter(|id| facts.session_id.as_ref() != Some(id));
        let agent = agents::named(&facts.agent);
        if let Some((id, home)) = new_id.zip(facts.home.as_ref()) {
            source.history = Some((claude::transcript::path(home, &facts.cwd, &id), 0));
            history = source.unread_history();
            roster.update(key, now, |facts| facts.session_id = Some(id));
            roster.queue(key, Event::Opened, Cause::untraced(now));
        }
        if activity != source.published {
            (source.published, source.stirred) = (activity, now);
            let span = trace_span!(parent: None, "intake", pid = key.process.pid);
            let cause = Cause::begin("status file", written.unwrap_or(now)).leads_to(&span);
            roster.queue(key, Event::Published(activity), cause);
        }
        let history = history?;
        for event in source.read_history(agent?, history)? {
            roster.queue(key, event, Cause::untraced(history.modified.into()));
        }
        Some(())
    }

    /// What the status files say of this session, and since when.
    fn activity(&self, key: Key, now: Time) -> (Option<Activity>, Option<Time>) {
        let of = |key| {
            let source = self.sources.get(&key);
            (
                self.status(key).and_then(|status| status.activity),
                source.and_then(Source::status_written),
            )
        };
        let Some(job) = self.status(key).and_then(|status| status.parked_job.as_ref()) else {
            return of(key);
        };
        match self.find(|status| status.job.as_ref() == Some(job) && status.activity.is_some()) {
            Some(job) => of(job),
            None if of(key).1.is_some_and(|parked| now - parked < JOB_START) => of(key),
            None => (Some(Activity::Free), None),
        }
    }

    fn status(&self, key: Key) -> Option<&StatusFile> {
        self.sources.get(&key)?.status.as_ref()
    }

    pub(super) fn find(&self, test: impl Fn(&StatusFile) -> bool) -> Option<Key> {
        self.sources.keys().copied().find(|&key| self.status(key).is_some_and(&test))
    }
}
