//! Status files and histories: finding sessions by them, and following what they say.
//!
//! An agent runs its hook before it changes a file, so a change makes sense only after that hook.
//! So the files are read first, then the journal to its end, and only then are the changes applied.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use chrono::TimeDelta;
use tracing::trace_span;

use super::{Clock, Collector};
use crate::agents::discovery::{Discovery, StatusFile};
use crate::domain::{Activity, Event, Request, State, Time};
use crate::hosts::local::registry::{Key, SessionRegistry};
use crate::hosts::local::source::Source;
use crate::hosts::{Role, SessionInfo};
use crate::platform::files::Stamp;
use crate::platform::process::{self, ProcessId};
use crate::platform::trace::Cause;
use crate::{agents, terminals};

/// A session's files can trail its hooks by this long.
const FILE_LAG: TimeDelta = TimeDelta::seconds(3);
/// How long a background job may take to appear after its pane has named it.
const JOB_START: TimeDelta = TimeDelta::seconds(10);

/// A live process with a status file, of which no hook has told us.
struct DiscoveredSession {
    agent: &'static dyn Discovery,
    process: ProcessId,
    home: PathBuf,
    source: Source,
}

/// What a session's files say, where that has changed.
struct FileChange {
    key: Key,
    activity: Option<Activity>,
    written: Option<Time>,
    history: Option<Stamp>,
}

impl Collector {
    /// Makes the next `read_journal` search for unreported sessions, and check all files.
    pub fn schedule_all_checks(&mut self) {
        self.is_search_due = true;
        self.checks_due.extend(self.sources.keys());
        self.descriptions_due.extend(self.sources.keys());
    }

    /// Schedules a check of one status file, which is named after its process.
    pub fn schedule_check_of(&mut self, file: &Path) {
        let pid = file.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
        let key = pid.and_then(ProcessId::of).map(|process| Key::new(process, None));
        match key.and_then(|key| Some((key, self.sources.get(&key)?))) {
            // A background job's file also gives the state of the pane that shows that job.
            Some((_, source)) if source.status.as_ref().is_some_and(|it| it.job.is_some()) => {
                self.schedule_all_checks();
            }
            Some((key, source)) => {
                // `/rename` changes this file alone. A busy session has periodic checks.
                let is_free = source.published.is_none_or(|it| it == Activity::Free);
                self.descriptions_due.extend(is_free.then_some(key));
                self.checks_due.insert(key);
            }
            None => self.is_search_due |= key.is_some(),
        }
    }

    /// Schedules checks of sessions whose files may change without a hook. False if there are none.
    pub fn schedule_active_checks(&mut self, registry: &SessionRegistry, now: Time) -> bool {
        let active: Vec<Key> = (registry.sessions.iter())
            .filter(|(key, entry)| {
                let Some(source) = self.sources.get(key) else { return false };
                let has_files = entry.info.home.is_some() || source.history.is_some();
                let is_active = matches!(entry.session.state(), State::Working | State::NeedsInput);
                has_files && (is_active || (now - source.last_active).abs() < FILE_LAG)
            })
            .map(|(key, _)| *key)
            .collect();
        self.checks_due.extend(&active);
        self.descriptions_due.extend(&active);
        !active.is_empty()
    }

    pub fn has_checks_due(&self) -> bool {
        self.is_search_due || !self.checks_due.is_empty()
    }

    pub fn is_check_due(&self, key: &Key) -> bool {
        self.checks_due.contains(key)
    }

    /// Returns whether hooks came meanwhile, so that some files must be checked again.
    pub(super) fn run_due_checks(&mut self, registry: &mut SessionRegistry, clock: Clock) -> bool {
        let now = clock();
        let was_search_due = std::mem::take(&mut self.is_search_due);
        let discovered = if was_search_due { self.discover() } else { Vec::new() };
        let mut keys = Vec::from_iter(std::mem::take(&mut self.checks_due));
        // A pane that has handed its turn to a job shows that job's state, so check jobs first.
        keys.sort_by_key(|key| self.status(*key).is_some_and(|status| status.parked_job.is_some()));
        let changes =
            Vec::from_iter(keys.into_iter().filter_map(|key| self.check_files(key, registry, now)));
        if changes.is_empty() && discovered.is_empty() {
            return false;
        }

        let has_backlog = self.read_records(registry, clock);
        if has_backlog || self.journal.is_mid_rotation() {
            self.is_search_due = was_search_due;
            self.checks_due.extend(changes.iter().map(|change| change.key));
            return has_backlog;
        }
        for change in changes {
            // What was read may be older than a hook that has just come.
            if !self.checks_due.contains(&change.key) {
                self.apply_change(change, registry, now);
            }
        }
        discovered.into_iter().for_each(|session| self.add_discovered(session, registry));
        !self.checks_due.is_empty()
    }

    fn discover(&self) -> Vec<DiscoveredSession> {
        let known: BTreeSet<u32> = self.sources.keys().map(|key| key.process.pid).collect();
        let mut discovered = Vec::new();
        for (home, &agent) in &self.homes {
            let files = fs::read_dir(agent.status_dir(home)).into_iter().flatten().flatten();
            let pids =
                files.filter_map(|it| it.file_name().to_str()?.strip_suffix(".json")?.parse().ok());
            for process in pids.filter(|pid| !known.contains(pid)).filter_map(ProcessId::of) {
                let mut source = Source::default();
                source.refresh_status(agent, process, home);
                if source.status.is_some() {
                    discovered.push(DiscoveredSession {
                        agent,
                        process,
                        home: home.clone(),
                        source,
                    });
                }
            }
        }
        discovered
    }

    fn add_discovered(
        &mut self,
        DiscoveredSession { agent, process, home, mut source }: DiscoveredSession,
        registry: &mut SessionRegistry,
    ) {
        let key = Key::new(process, None);
        let (Some(status), Some(written)) = (&source.status, source.status_written()) else {
            return;
        };
        if self.sources.contains_key(&key) || !self.has_room() {
            return;
        }
        // The file names a tmux pane but not its server, and no iTerm2 session at all.
        let info = SessionInfo {
            agent: agent.name().into(),
            role: if status.unattended { Role::Unattended } else { Role::Attended },
            pane: terminals::pane_of_process(process.pid),
            tty: process::tty(process.pid),
            session_id: status.session_id.clone(),
            cwd: status.cwd.clone().unwrap_or_default(),
            home: Some(home.clone()),
            ..SessionInfo::default()
        };
        source.history =
            info.session_id.as_ref().map(|id| (agent.history_file(&home, &info.cwd, id), 0));
        if !status.has_status && agent.may_open_a_picker(&process::arguments(process.pid)) {
            (source.startup_dialog, source.last_active) = (Some(Request::Menu), written);
        }
        let transcript = source.history.clone().map(|(path, _)| path);
        registry.update(key, written, |slot| *slot = SessionInfo { transcript, ..info });
        self.sources.insert(key, source);
        self.descriptions_due.insert(key);
        self.checks_due.insert(key);
    }

    fn check_files(
        &mut self,
        key: Key,
        registry: &SessionRegistry,
        now: Time,
    ) -> Option<FileChange> {
        let info = registry.info(key)?;
        if let Some((home, agent)) = info.home.as_ref().zip(agents::discovery(&info.agent)) {
            self.sources.get_mut(&key)?.refresh_status(agent, key.process, home);
        }
        let (source, (activity, written)) = (self.sources.get(&key)?, self.activity(key, now));
        let history = source.unread_history();
        (activity != source.published || history.is_some() || source.is_renamed())
            .then_some(FileChange { key, activity, written, history })
    }

    fn apply_change(
        &mut self,
        change: FileChange,
        registry: &mut SessionRegistry,
        now: Time,
    ) -> Option<()> {
        let FileChange { key, activity, written, mut history } = change;
        let info = registry.info(key)?;
        let source = self.sources.get_mut(&key)?;
        // A `/clear` or a resume, if no hook has reported it.
        let new_id = source.take_new_id().filter(|id| info.session_id.as_ref() != Some(id));
        let agent = agents::named(&info.agent);
        if let Some((id, home)) = new_id.zip(info.home.as_ref())
            && let Some(agent) = agents::discovery(&info.agent)
        {
            let transcript = agent.history_file(home, &info.cwd, &id);
            source.history = Some((transcript.clone(), 0));
            history = source.unread_history();
            registry.leave_conversation(key, &id, now);
            registry.update(key, now, |info| {
                info.set_session_id(id);
                info.transcript = Some(transcript);
            });
            registry.queue(key, Event::Opened, Cause::untraced(now));
        }
        if activity != source.published {
            (source.published, source.last_active) = (activity, now);
            let span = trace_span!(parent: None, "intake", pid = key.process.pid);
            let cause = Cause::begin("status file", written.unwrap_or(now)).leads_to(&span);
            registry.queue(key, Event::Published(activity), cause);
        }
        let history = history?;
        for event in source.read_history(agent?, history)? {
            registry.queue(key, event, Cause::untraced(history.modified.into()));
        }
        Some(())
    }

    /// What the status files say of this session, and since when.
    fn activity(&self, key: Key, now: Time) -> (Option<Activity>, Option<Time>) {
        let of = |key| {
            let source = self.sources.get(&key);
            (
                source.and_then(|source| source.activity(now)),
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
