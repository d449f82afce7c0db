//! Every live session. It belongs to no actor, so that none can lose it by failing.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

use chrono::TimeDelta;
use tracing::trace_span;

use crate::platform::process::ProcessId;
use crate::session::{Event, Rules, Session, Time};
use crate::telemetry::Cause;
use crate::terminals::Pane;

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
pub enum Seat {
    Pane(Pane),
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
pub struct Facts {
    pub agent: String,
    pub role: Role,
    pub pane: Option<Pane>,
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
    pub near: Option<Pane>,
}

impl Facts {
    pub fn project_dir(&self) -> &Path {
        self.project_dir.as_deref().unwrap_or(&self.cwd)
    }

    pub fn project(&self) -> String {
        let dir = self.project_dir();
        crate::text::plain(&dir.file_name().unwrap_or(dir.as_os_str()).to_string_lossy())
    }

    pub fn seat(&self, process: ProcessId) -> Seat {
        let pane = self.pane.clone().filter(|_| self.role != Role::Unattended);
        pane.map_or_else(|| Seat::Alone(Key::new(process, self.thread.as_deref())), Seat::Pane)
    }
}

#[derive(Debug)]
pub struct Tracked {
    pub facts: Facts,
    pub session: Session,
    inbox: VecDeque<(Event, Cause)>,
    /// The latest cause that changed the state. It waits for the session's actor, since a
    /// checkpoint may settle the session first.
    pub changed_by: Option<Cause>,
}

impl Tracked {
    pub fn new(facts: Facts, session: Session) -> Self {
        Self { facts, session, inbox: VecDeque::new(), changed_by: None }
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
            tracing::debug!(session = self.facts.session_id, event = name, state = state.name());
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
pub struct Roster {
    pub(super) sessions: BTreeMap<Key, Tracked>,
    pub(super) labels: BTreeMap<Pane, Label>,
    by_seat: BTreeMap<Seat, BTreeSet<Key>>,
    touched: BTreeSet<Seat>,
}

impl Roster {
    pub fn sessions(&self) -> impl Iterator<Item = (ProcessId, &Tracked)> {
        self.sessions.iter().map(|(key, tracked)| (key.process, tracked))
    }

    pub fn seats(&self) -> BTreeSet<Seat> {
        self.by_seat.keys().cloned().collect()
    }

    pub fn seated(&mut self, seat: &Seat) -> impl Iterator<Item = (ProcessId, &mut Tracked)> {
        let seated = self.by_seat.get(seat).and_then(|keys| {
            let between = self.sessions.range_mut(keys.first()?..=keys.last()?);
            Some(between.filter(|(key, _)| keys.contains(key)))
        });
        seated.into_iter().flatten().map(|(key, tracked)| (key.process, tracked))
    }

    /// Whether this is a shell whose pane an agent has taken over.
    pub fn is_eclipsed(&self, facts: &Facts) -> bool {
        let is_agent_there =
            |other: &Tracked| other.facts.role == Role::Attended && other.facts.pane == facts.pane;
        facts.role == Role::Shell
            && facts.pane.is_some()
            && self.sessions.values().any(is_agent_there)
    }

    pub fn label(&self, seat: &Seat) -> Option<&str> {
        let Seat::Pane(pane) = seat else { return None };
        self.labels.get(pane).map(|label| label.text.as_str())
    }

    pub fn settle_all(&mut self, now: Time, rules: Rules) {
        for tracked in self.sessions.values_mut() {
            tracked.settle(now, rules);
        }
    }

    pub fn end_replay(&mut self, now: Time, rules: Rules) {
        for tracked in self.sessions.values_mut() {
            tracked.session.end_replay(now, rules);
            tracked.changed_by = None;
        }
    }

    pub fn queued_events(&self) -> usize {
        self.sessions.values().map(|tracked| tracked.inbox.len()).sum()
    }

    /// The seats whose view may have changed since the last call.
    pub fn take_touched(&mut self) -> BTreeSet<Seat> {
        std::mem::take(&mut self.touched)
    }

    /// Every pane's label, whether or not it has a session.
    pub fn labels(&self) -> BTreeMap<Pane, String> {
        self.labels.iter().map(|(pane, label)| (pane.clone(), label.text.clone())).collect()
    }

    /// Drops the labels of panes that have had no session for `idle`, but for those still needed.
    pub fn expire_labels(
        &mut self,
        now: Time,
        idle: TimeDelta,
        is_needed: impl Fn(&Pane, &str) -> bool,
    ) {
        let seats = self.seats();
        self.labels.retain(|pane, label| {
            if seats.contains(&Seat::Pane(pane.clone())) || is_needed(pane, &label.text) {
                label.last_used = now;
            }
            now - label.last_used < idle
        });
    }

    pub(super) fn facts(&self, key: Key) -> Option<&Facts> {
        self.sessions.get(&key).map(|tracked| &tracked.facts)
    }

    /// Adds the session if it is new. It may move to another seat.
    pub(super) fn update(&mut self, key: Key, at: Time, change: impl FnOnce(&mut Facts)) {
        let tracked = self.sessions.get(&key);
        let before = tracked.map(|tracked| &tracked.facts);
        let mut facts = before.cloned().unwrap_or_default();
        change(&mut facts);
        if before == Some(&facts) {
            return;
        }
        let fresh = || Tracked::new(Facts::default(), Session::new(at));
        let tracked = self.remove(key).unwrap_or_else(fresh);
        self.insert(key, Tracked { facts, ..tracked });
    }

    pub(super) fn insert(&mut self, key: Key, tracked: Tracked) {
        self.remove(key);
        let seat = tracked.facts.seat(key.process);
        self.by_seat.entry(seat.clone()).or_default().insert(key);
        self.touched.insert(seat);
        self.sessions.insert(key, tracked);
    }

    pub(super) fn queue(&mut self, key: Key, event: Event, cause: Cause) {
        if let Some(tracked) = self.sessions.get_mut(&key) {
            tracked.inbox.push_back((event, cause));
            self.touched.insert(tracked.facts.seat(key.process));
        }
    }

    pub(super) fn remove(&mut self, key: Key) -> Option<Tracked> {
        let gone = self.sessions.remove(&key)?;
        let seat = gone.facts.seat(key.process);
        if self.by_seat.get_mut(&seat).is_some_and(|keys| keys.remove(&key) && keys.is_empty()) {
            self.by_seat.remove(&seat);
        }
        self.touched.insert(seat);
        Some(gone)
    }

    pub(super) fn set_label(&mut self, pane: Pane, text: Option<String>, at: Time) {
        self.touched.insert(Seat::Pane(pane.clone()));
        match text {
            Some(text) => self.labels.insert(pane, Label { text, last_used: at }),
            None => self.labels.remove(&pane),
        };
    }
}
