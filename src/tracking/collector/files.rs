//! Status files and histories: finding sessions by them, and following what they say.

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
    /// Finds sessions that no hook has announced, and looks at every session's files.
    pub fn look_at_all(&mut self, roster: &mut Roster, now: Time) {
        let known: BTreeSet<u32> = self.sources.keys().map(|key| key.process.pid).collect();
        for home in self.homes.clone() {
            let unknown =
                claude::status_file::pids(&home).into_iter().filter(|pid| !known.contains(pid));
            unknown
                .filter_map(ProcessId::of)
                .for_each(|process| self.discover(process, &home, roster));
        }
        self.look_at_each(self.sources.keys().copied().collect(), roster, now);
    }

    /// Looks at the sessions whose files may change with no hook to say so. False if there are none.
    pub fn look_at_lively(&mut self, roster: &mut Roster, now: Time) -> bool {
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
        let any = !lively.is_empty();
        self.look_at_each(lively, roster, now);
        any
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
    }

    fn look_at_each(&mut self, mut keys: Vec<Key>, roster: &mut Roster, now: Time) {
        // A parked pane shows its job, so jobs go first.
        keys.sort_by_key(|key| self.status(*key).is_some_and(|status| status.parked_job.is_some()));
        keys.into_iter().for_each(|key| self.look_at(key, roster, now));
    }

    pub(super) fn look_at(&mut self, key: Key, roster: &mut Roster, now: Time) {
        self.refresh_status(key, roster, now);
        let (activity, written) = self.activity(key, now);
        let Some(source) = self.sources.get_mut(&key).filter(|source| !source.closed) else {
            return;
        };
        if activity != source.published {
            (source.published, source.stirred) = (activity, now);
            let span = trace_span!(parent: None, "intake", pid = key.process.pid);
            let cause = Cause::begin("status file", written.unwrap_or(now)).leads_to(&span);
            roster.queue(key, Event::Published(activity), cause);
        }
        if let Some((events, written)) =
            roster.facts(key).and_then(|facts| source.read_history(agents::named(&facts.agent)?))
        {
            events.into_iter().for_each(|event| roster.queue(key, event, Cause::untraced(written)));
        }
    }

    fn refresh_status(&mut self, key: Key, roster: &mut Roster, now: Time) -> Option<()> {
        let facts = roster.facts(key)?;
        let (home, source) = (facts.home.as_ref()?, self.sources.get_mut(&key)?);
        let id_in_file =
            |source: &Source| source.status.as_ref().and_then(|status| status.session_id.clone());
        let id_before = id_in_file(source);
        source.refresh_status(key.process, home).then_some(())?;
        // A `/clear` or a resume, if no hook has reported it.
        let id = id_in_file(source)?;
        if id_before? != id && facts.session_id.as_ref() != Some(&id) {
            source.history = Some((claude::transcript::path(home, &facts.cwd, &id), 0));
            roster.update(key, now, |facts| facts.session_id = Some(id));
            roster.queue(key, Event::Opened, Cause::untraced(now));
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
