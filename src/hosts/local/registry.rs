//! Every live session. It belongs to no actor, so that none can lose it by failing.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

use chrono::TimeDelta;
use tracing::trace_span;

use crate::domain::PaneId;
use crate::domain::{Event, Rules, Session, Time};
use crate::platform::process::ProcessId;
use crate::platform::trace::Cause;

/// Names a session. Most have a process to themselves; a shared server has a thread for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub process: ProcessId,
    thread: Option<u64>,
}

impl Key {
    pub fn new(process: ProcessId, thread: Option<&str>) -> Self {
        let hash = |thread| BuildHasherDefault::<DefaultHasher>::new().hash_one(thread);
        Self { process, thread: thread.map(hash) }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.process.pid)?;
        self.thread.map_or(Ok(()), |thread| write!(f, "/{:08x}", thread as u32))
    }
}

/// What one session actor looks after: a pane, or a session that paints none.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DisplayTarget {
    Pane(PaneId),
    Alone(Key),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Attended,
    /// Listed, but it neither paints nor alerts.
    Unattended,
    /// A shell's commands. Any agent in the pane outranks it.
    Shell,
    /// Paints over everything else, and is not listed.
    Probe,
}

impl Role {
    pub fn alerts(self) -> bool {
        matches!(self, Self::Attended | Self::Shell)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SessionInfo {
    pub agent: String,
    pub role: Role,
    pub pane: Option<PaneId>,
    pub tty: Option<PathBuf>,
    pub session_id: Option<String>,
    pub cwd: PathBuf,
    pub project_dir: Option<PathBuf>,
    pub home: Option<PathBuf>,
    pub thread: Option<String>,
    /// Set for a session in a shared server, whose pane has to be found.
    pub search: Option<PaneSearch>,
    /// What a script or a shell says that it is doing.
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PaneSearch {
    pub title_mark: Option<String>,
    /// Where the server was started, and so where its TUIs are likely to be.
    pub near: Option<PaneId>,
}

impl SessionInfo {
    pub fn project_dir(&self) -> &Path {
        self.project_dir.as_deref().unwrap_or(&self.cwd)
    }

    pub fn project(&self) -> String {
        let dir = self.project_dir();
        crate::domain::text::plain(&dir.file_name().unwrap_or(dir.as_os_str()).to_string_lossy())
    }

    pub fn target(&self, process: ProcessId) -> DisplayTarget {
        let pane = self.pane.clone().filter(|_| self.role != Role::Unattended);
        pane.map_or_else(
            || DisplayTarget::Alone(Key::new(process, self.thread.as_deref())),
            DisplayTarget::Pane,
        )
    }
}

#[derive(Debug)]
pub struct SessionEntry {
    pub info: SessionInfo,
    pub session: Session,
    inbox: VecDeque<(Event, Cause)>,
    /// The latest cause that changed the state. It waits for the session's actor, since a
    /// checkpoint may settle the session first.
    pub changed_by: Option<Cause>,
}

impl SessionEntry {
    pub fn new(info: SessionInfo, session: Session) -> Self {
        Self { info, session, inbox: VecDeque::new(), changed_by: None }
    }

    /// Applies what is queued.
    pub fn settle(&mut self, now: Time, rules: Rules) {
        // One at a time, so that an event which panics is the only one lost.
        while let Some((event, cause)) = self.inbox.pop_front() {
            let (name, before) = (event.describe(), self.session.state());
            let span =
                trace_span!(parent: None, "session", event = name, state = tracing::field::Empty);
            let cause = cause.leads_to(&span);
            self.session.apply(event, cause.at.min(now), rules);
            let state = self.session.state();
            span.record("state", state.name());
            tracing::debug!(session = self.info.session_id, event = name, state = state.name());
            if state != before {
                self.changed_by = Some(cause);
            }
        }
        self.session.advance(now, rules);
    }
}

#[derive(Clone, Debug)]
pub struct Label {
    pub text: String,
    pub last_used: Time,
}

#[derive(Debug, Default)]
pub struct SessionRegistry {
    pub sessions: BTreeMap<Key, SessionEntry>,
    pub labels: BTreeMap<PaneId, Label>,
    by_target: BTreeMap<DisplayTarget, BTreeSet<Key>>,
    touched: BTreeSet<DisplayTarget>,
}

impl SessionRegistry {
    pub fn sessions(&self) -> impl Iterator<Item = (ProcessId, &SessionEntry)> {
        self.sessions.iter().map(|(key, entry)| (key.process, entry))
    }

    pub fn targets(&self) -> BTreeSet<DisplayTarget> {
        self.by_target.keys().cloned().collect()
    }

    pub fn sessions_at(
        &mut self,
        target: &DisplayTarget,
    ) -> impl Iterator<Item = (ProcessId, &mut SessionEntry)> {
        let sessions_at = self.by_target.get(target).and_then(|keys| {
            let between = self.sessions.range_mut(keys.first()?..=keys.last()?);
            Some(between.filter(|(key, _)| keys.contains(key)))
        });
        sessions_at.into_iter().flatten().map(|(key, entry)| (key.process, entry))
    }

    /// Whether this is a shell whose pane an agent has taken over.
    pub fn is_hidden_by_agent(&self, info: &SessionInfo) -> bool {
        let is_agent_there = |other: &SessionEntry| {
            other.info.role == Role::Attended && other.info.pane == info.pane
        };
        info.role == Role::Shell
            && info.pane.is_some()
            && self.sessions.values().any(is_agent_there)
    }

    pub fn label(&self, target: &DisplayTarget) -> Option<&str> {
        let DisplayTarget::Pane(pane) = target else { return None };
        self.labels.get(pane).map(|label| label.text.as_str())
    }

    pub fn settle_all(&mut self, now: Time, rules: Rules) {
        for entry in self.sessions.values_mut() {
            entry.settle(now, rules);
        }
    }

    pub fn end_replay(&mut self, now: Time, rules: Rules) {
        for entry in self.sessions.values_mut() {
            entry.session.end_replay(now, rules);
            entry.changed_by = None;
        }
    }

    pub fn queued_events(&self) -> usize {
        self.sessions.values().map(|entry| entry.inbox.len()).sum()
    }

    /// The seats whose view may have changed since the last call.
    pub fn take_touched(&mut self) -> BTreeSet<DisplayTarget> {
        std::mem::take(&mut self.touched)
    }

    /// Every pane's label, whether or not it has a session.
    pub fn labels(&self) -> BTreeMap<PaneId, String> {
        self.labels.iter().map(|(pane, label)| (pane.clone(), label.text.clone())).collect()
    }

    /// Drops the labels of panes that have had no session for `idle`, but for those still needed.
    pub fn expire_labels(
        &mut self,
        now: Time,
        idle: TimeDelta,
        is_needed: impl Fn(&PaneId, &str) -> bool,
    ) {
        let targets = self.targets();
        self.labels.retain(|pane, label| {
            if targets.contains(&DisplayTarget::Pane(pane.clone())) || is_needed(pane, &label.text)
            {
                label.last_used = now;
            }
            now - label.last_used < idle
        });
    }

    pub(super) fn info(&self, key: Key) -> Option<&SessionInfo> {
        self.sessions.get(&key).map(|entry| &entry.info)
    }

    /// Adds the session if it is new. It may move to another seat.
    pub(super) fn update(&mut self, key: Key, at: Time, change: impl FnOnce(&mut SessionInfo)) {
        let entry = self.sessions.get(&key);
        let before = entry.map(|entry| &entry.info);
        let mut info = before.cloned().unwrap_or_default();
        change(&mut info);
        if before == Some(&info) {
            return;
        }
        let fresh = || SessionEntry::new(SessionInfo::default(), Session::new(at));
        let entry = self.remove(key).unwrap_or_else(fresh);
        self.insert(key, SessionEntry { info, ..entry });
    }

    pub(super) fn insert(&mut self, key: Key, entry: SessionEntry) {
        self.remove(key);
        let target = entry.info.target(key.process);
        self.by_target.entry(target.clone()).or_default().insert(key);
        self.touched.insert(target);
        self.sessions.insert(key, entry);
    }

    pub(super) fn queue(&mut self, key: Key, event: Event, cause: Cause) {
        if let Some(entry) = self.sessions.get_mut(&key) {
            entry.inbox.push_back((event, cause));
            self.touched.insert(entry.info.target(key.process));
        }
    }

    pub(super) fn remove(&mut self, key: Key) -> Option<SessionEntry> {
        let gone = self.sessions.remove(&key)?;
        let target = gone.info.target(key.process);
        if self.by_target.get_mut(&target).is_some_and(|keys| keys.remove(&key) && keys.is_empty())
        {
            self.by_target.remove(&target);
        }
        self.touched.insert(target);
        Some(gone)
    }

    pub(super) fn set_label(&mut self, pane: PaneId, text: Option<String>, at: Time) {
        self.touched.insert(DisplayTarget::Pane(pane.clone()));
        match text {
            Some(text) => self.labels.insert(pane, Label { text, last_used: at }),
            None => self.labels.remove(&pane),
        };
    }
}
