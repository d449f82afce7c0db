//! Gathers the journal, status files and histories into the roster.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use chrono::{TimeDelta, Utc};
use tracing::trace_span;

use super::checkpoint::Checkpoint;
use super::roster::{Facts, Role, Roster};
use super::source::Source;
use crate::agents::claude::status_file::StatusFile;
use crate::agents::{self, claude};
use crate::journal::record::{Entry, Hook, Kind, Record};
use crate::journal::{Position, Reader};
use crate::platform::paths::Paths;
use crate::platform::process::{self, ProcessId};
use crate::platform::stored::Stored;
use crate::session::{Activity, Event, Rules, State, Time};
use crate::telemetry::Cause;
use crate::terminals::Pane;

/// Sessions past this many are not tracked until others end.
const MAX_SESSIONS: usize = 2000;
/// A session's files can trail its hooks by this long.
const AFTERMATH: TimeDelta = TimeDelta::seconds(3);
/// How long a background job may take to appear after its pane has named it.
const JOB_START: TimeDelta = TimeDelta::seconds(10);

pub struct Collector {
    paths: Paths,
    journal: Reader,
    sources: BTreeMap<ProcessId, Source>,
    homes: BTreeSet<PathBuf>,
    /// Homes that a hook has shown us, and that are not yet on disk.
    new_homes: Vec<PathBuf>,
}

impl Collector {
    /// The state as of now: the checkpoint, and all that has happened since. It writes nothing.
    pub fn restore(paths: &Paths, rules: Rules) -> Result<(Self, Roster)> {
        let (mut roster, sources, position) = Checkpoint::load(&paths.state_dir)?.into_parts();
        let mut collector = Self {
            paths: paths.clone(),
            journal: Reader::new(paths.journal_dir(), position),
            sources,
            homes: claude::homes::known(paths),
            new_homes: Vec::new(),
        };
        collector.drop_dead(&mut roster);
        let now = Utc::now();
        while collector.read_records(&mut roster, now, &mut BTreeSet::new()) {
            roster.settle_all(now, rules);
        }
        collector.look_at_all(&mut roster, now);
        roster.settle_all(now, rules);
        Ok((collector, roster))
    }

    /// Takes in the next of the journal's records, and returns whether more are waiting.
    pub fn read_journal(&mut self, roster: &mut Roster, now: Time) -> bool {
        let mut heard_from = BTreeSet::new();
        let more = self.read_records(roster, now, &mut heard_from);
        if !more {
            // File events can lag far behind a hook.
            heard_from.into_iter().for_each(|process| self.look_at(process, roster, now));
        }
        more
    }

    /// Finds sessions that no hook has announced, and looks at every session's files.
    pub fn look_at_all(&mut self, roster: &mut Roster, now: Time) {
        let known: BTreeSet<u32> = self.processes().map(|process| process.pid).collect();
        for home in self.homes.clone() {
            let unknown =
                claude::status_file::pids(&home).into_iter().filter(|pid| !known.contains(pid));
            unknown
                .filter_map(ProcessId::of)
                .for_each(|process| self.discover(process, &home, roster));
        }
        self.look_at_each(self.processes().collect(), roster, now);
    }

    /// Looks at the sessions whose files may change with no hook to say so. False if there are none.
    pub fn look_at_lively(&mut self, roster: &mut Roster, now: Time) -> bool {
        let lively: Vec<ProcessId> = (roster.sessions())
            .filter(|(process, tracked)| {
                matches!(tracked.session.state(), State::Working | State::NeedsInput)
                    || self
                        .sources
                        .get(process)
                        .is_some_and(|source| (now - source.stirred).abs() < AFTERMATH)
            })
            .map(|(process, _)| process)
            .collect();
        let any = !lively.is_empty();
        self.look_at_each(lively, roster, now);
        any
    }

    pub fn position(&self) -> Position {
        self.journal.position()
    }

    pub fn processes(&self) -> impl Iterator<Item = ProcessId> {
        self.sources.keys().copied()
    }

    pub fn drop_dead(&mut self, roster: &mut Roster) {
        self.sources.retain(|&process, _| {
            let is_alive = process.is_alive();
            if !is_alive {
                roster.remove(process);
            }
            is_alive
        });
    }

    /// The folders whose changes matter: the journal's, then those of the status files.
    pub fn folders(&self) -> impl Iterator<Item = PathBuf> {
        let status_folders = self.homes.iter().map(|home| claude::status_file::dir(home));
        [self.paths.journal_dir()].into_iter().chain(status_folders)
    }

    pub fn reload_homes(&mut self) {
        self.homes.extend(claude::homes::known(&self.paths));
    }

    /// Saves the sessions with the journal position that they reflect, and rotates the journal
    /// when it is due. Events still queued are applied first, since the position is past them.
    pub fn save(&mut self, roster: &mut Roster, rules: Rules) -> Result<()> {
        for home in std::mem::take(&mut self.new_homes) {
            claude::homes::remember(&self.paths, home)?;
        }
        let now = Utc::now();
        let retired = if self.journal.wants_rotation() { self.journal.rotate()? } else { None };
        if let Some(retired) = retired {
            while self.read_journal(roster, now) {
                roster.settle_all(now, rules);
            }
            let saved = self.checkpoint(roster, now, rules);
            // Even on a full disk: the journal cannot be read past this file until it is gone.
            self.journal.finish(retired)?;
            saved?;
        }
        self.checkpoint(roster, now, rules)
    }

    /// While true, call `save` again soon: new records are out of reach until it has finished.
    pub fn wants_rotation(&self) -> bool {
        self.journal.wants_rotation()
    }

    fn checkpoint(&self, roster: &mut Roster, now: Time, rules: Rules) -> Result<()> {
        roster.settle_all(now, rules);
        Checkpoint::of(roster, &self.sources, self.journal.position()).save(&self.paths.state_dir)
    }

    fn read_records(
        &mut self,
        roster: &mut Roster,
        now: Time,
        heard_from: &mut BTreeSet<ProcessId>,
    ) -> bool {
        let mut records = Vec::new();
        let read: io::Result<bool> = self.journal.read(|line| records.extend(Record::decode(line)));
        for Record { at, entry, .. } in records {
            match entry {
                Entry::Hook(hook) => heard_from.extend(self.take_hook(*hook, at.min(now), roster)),
                Entry::Label { pane, text } => roster.set_label(pane, text, at),
            }
        }
        read.inspect_err(|error| tracing::warn!(%error, "cannot read the journal")).unwrap_or(false)
    }

    fn take_hook(&mut self, hook: Hook, at: Time, roster: &mut Roster) -> Option<ProcessId> {
        let Hook { agent, pid, started, pane, report } = hook;
        let process = ProcessId { pid, started };
        let is_welcome =
            self.sources.contains_key(&process) || (process.is_alive() && self.has_room());
        if !is_welcome {
            return None;
        }
        let source = self.sources.entry(process).or_default();
        source.stirred = at;
        source.closed = match report.kind {
            Kind::Closed => true,
            Kind::Opened | Kind::Prompted => false,
            _ => source.closed,
        };
        if source.closed {
            *source = Source::default();
            source.closed = true;
            roster.remove(process);
            return None;
        }

        let event = report.event()?;
        let span = trace_span!(parent: None, "intake", pid, agent);
        let cause = Cause::begin("hook", at).leads_to(&span);
        if let Some((path, length)) = report.history {
            let supersedes = report.subagent.is_none()
                && matches!(
                    report.kind,
                    Kind::Opened
                        | Kind::Prompted
                        | Kind::ToolStarted
                        | Kind::Finished
                        | Kind::Failed
                );
            source.note_history(path, length, supersedes);
        }
        let job = source.status.as_ref().and_then(|status| status.job.clone());
        if let Some(home) = report.home.as_ref().filter(|&home| !self.homes.contains(home)) {
            self.homes.insert(home.clone());
            self.new_homes.push(home.clone());
        }
        roster.update(process, at, |facts| {
            facts.role = match () {
                () if agent == agents::PROBE.name => Role::Probe,
                () if report.unattended => Role::Unattended,
                () => Role::Attended,
            };
            facts.agent = agent;
            facts.pane = pane;
            facts.tty = facts.tty.take().or_else(|| process::tty(pid));
            facts.session_id = report.session_id.or(facts.session_id.take());
            facts.home = report.home;
            if let Some(cwd) = report.cwd {
                (facts.cwd, facts.project_dir) = (cwd, report.project_dir);
            }
        });
        if let Some(parked) =
            job.and_then(|job| self.find(|status| status.parked_job.as_ref() == Some(&job)))
        {
            roster.queue(parked, event.clone(), cause.clone());
        }
        roster.queue(process, event, cause);
        Some(process)
    }

    fn has_room(&self) -> bool {
        let has_room = self.sources.len() < MAX_SESSIONS;
        if !has_room {
            tracing::warn!("ignoring a new session: {MAX_SESSIONS} are tracked already");
        }
        has_room
    }

    fn discover(&mut self, process: ProcessId, home: &Path, roster: &mut Roster) {
        let mut source = Source::default();
        source.refresh_status(process, home);
        let (Some(status), Some(written)) = (&source.status, source.status_written()) else {
            return;
        };
        if self.sources.contains_key(&process) || !self.has_room() {
            return;
        }
        // The file names a tmux pane but not its server, and no iTerm2 session at all.
        let environment = process::environment(process.pid, Pane::VARIABLES);
        let facts = Facts {
            agent: claude::AGENT.name.into(),
            role: if status.unattended { Role::Unattended } else { Role::Attended },
            pane: Pane::locate(|name| environment.get(name).cloned()),
            tty: process::tty(process.pid),
            session_id: status.session_id.clone(),
            cwd: status.cwd.clone().unwrap_or_default(),
            project_dir: None,
            home: Some(home.to_owned()),
        };
        source.history =
            facts.session_id.as_ref().map(|id| (claude::transcript::path(home, &facts.cwd, id), 0));
        roster.update(process, written, |slot| *slot = facts);
        self.sources.insert(process, source);
    }

    fn look_at_each(&mut self, mut processes: Vec<ProcessId>, roster: &mut Roster, now: Time) {
        // A parked pane shows its job, so jobs go first.
        processes.sort_by_key(|process| {
            self.status(*process).is_some_and(|status| status.parked_job.is_some())
        });
        processes.into_iter().for_each(|process| self.look_at(process, roster, now));
    }

    fn look_at(&mut self, process: ProcessId, roster: &mut Roster, now: Time) {
        self.refresh_status(process, roster, now);
        let (activity, written) = self.activity(process, now);
        let Some(source) = self.sources.get_mut(&process).filter(|source| !source.closed) else {
            return;
        };
        if activity != source.published {
            (source.published, source.stirred) = (activity, now);
            let span = trace_span!(parent: None, "intake", pid = process.pid);
            let cause = Cause::begin("status file", written.unwrap_or(now)).leads_to(&span);
            roster.queue(process, Event::Published(activity), cause);
        }
        if let Some((events, written)) = source.read_history() {
            events
                .into_iter()
                .for_each(|event| roster.queue(process, event, Cause::untraced(written)));
        }
    }

    fn refresh_status(&mut self, process: ProcessId, roster: &mut Roster, now: Time) -> Option<()> {
        let facts = roster.facts(process)?;
        let (home, source) = (facts.home.as_ref()?, self.sources.get_mut(&process)?);
        let id_in_file =
            |source: &Source| source.status.as_ref().and_then(|status| status.session_id.clone());
        let id_before = id_in_file(source);
        source.refresh_status(process, home).then_some(())?;
        // A `/clear` or a resume, if no hook has reported it.
        let id = id_in_file(source)?;
        if id_before? != id && facts.session_id.as_ref() != Some(&id) {
            source.history = Some((claude::transcript::path(home, &facts.cwd, &id), 0));
            roster.update(process, now, |facts| facts.session_id = Some(id));
            roster.queue(process, Event::Opened, Cause::untraced(now));
        }
        Some(())
    }

    /// What the status files say of this process, and since when.
    fn activity(&self, process: ProcessId, now: Time) -> (Option<Activity>, Option<Time>) {
        let of = |process| {
            let source = self.sources.get(&process);
            (
                self.status(process).and_then(|status| status.activity),
                source.and_then(Source::status_written),
            )
        };
        let Some(job) = self.status(process).and_then(|status| status.parked_job.as_ref()) else {
            return of(process);
        };
        match self.find(|status| status.job.as_ref() == Some(job) && status.activity.is_some()) {
            Some(job) => of(job),
            None if of(process).1.is_some_and(|parked| now - parked < JOB_START) => of(process),
            None => (Some(Activity::Free), None),
        }
    }

    fn status(&self, process: ProcessId) -> Option<&StatusFile> {
        self.sources.get(&process)?.status.as_ref()
    }

    fn find(&self, test: impl Fn(&StatusFile) -> bool) -> Option<ProcessId> {
        self.processes().find(|&process| self.status(process).is_some_and(&test))
    }
}
