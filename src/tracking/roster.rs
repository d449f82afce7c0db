//! Every live session. It belongs to no actor, so that none can lose it by failing.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use chrono::TimeDelta;
use tracing::trace_span;

use crate::platform::process::ProcessId;
use crate::session::{Event, Rules, Session, Time};
use crate::telemetry::Cause;
use crate::terminals::Pane;

/// What one session actor looks after: a pane, or a session that paints none.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Seat {
    Pane(Pane),
    Alone(ProcessId),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Attended,
    /// Listed, but it neither paints nor alerts.
    Unattended,
    /// Paints over everything else, and is not listed.
    Probe,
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
        pane.map_or(Seat::Alone(process), Seat::Pane)
    }
}

#[derive(Debug)]
pub struct Tracked {
    pub facts: Facts,
    pub session: Session,
    inbox: VecDeque<(Event, Cause)>,
}

impl Tracked {
    pub fn new(facts: Facts, session: Session) -> Self {
        Self { facts, session, inbox: VecDeque::new() }
    }

    /// Applies what is queued, and returns the latest cause that changed the state.
    pub fn settle(&mut self, now: Time, rules: Rules) -> Option<Cause> {
        let mut changed_by = None;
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
                changed_by = Some(cause);
            }
        }
        self.session.advance(now, rules);
        changed_by
    }
}

#[derive(Clone, Debug)]
pub struct Label {
    pub text: String,
    pub last_used: Time,
}

#[derive(Debug, Default)]
pub struct Roster {
    pub(super) sessions: BTreeMap<ProcessId, Tracked>,
    pub(super) labels: BTreeMap<Pane, Label>,
    touched: BTreeSet<Seat>,
}

impl Roster {
    pub fn sessions(&self) -> impl Iterator<Item = (ProcessId, &Tracked)> {
        self.sessions.iter().map(|(&process, tracked)| (process, tracked))
    }

    pub fn seats(&self) -> BTreeSet<Seat> {
        self.sessions().map(|(process, tracked)| tracked.facts.seat(process)).collect()
    }

    pub fn seated(&mut self, seat: &Seat) -> impl Iterator<Item = (ProcessId, &mut Tracked)> {
        let sessions = self.sessions.iter_mut().map(|(&process, tracked)| (process, tracked));
        sessions.filter(move |(process, Tracked { facts, .. })| match seat {
            Seat::Pane(pane) => facts.role != Role::Unattended && facts.pane.as_ref() == Some(pane),
            Seat::Alone(alone) => alone == process && facts.seat(*process) == *seat,
        })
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

    pub fn queued_events(&self) -> usize {
        self.sessions.values().map(|tracked| tracked.inbox.len()).sum()
    }

    /// The seats whose view may have changed since the last call.
    pub fn take_touched(&mut self) -> BTreeSet<Seat> {
        std::mem::take(&mut self.touched)
    }

    /// Drops the labels of panes that have had no session for `idle`.
    pub fn expire_labels(&mut self, now: Time, idle: TimeDelta) {
        let seats = self.seats();
        self.labels.retain(|pane, label| {
            if seats.contains(&Seat::Pane(pane.clone())) {
                label.last_used = now;
            }
            now - label.last_used < idle
        });
    }

    pub(super) fn facts(&self, process: ProcessId) -> Option<&Facts> {
        self.sessions.get(&process).map(|tracked| &tracked.facts)
    }

    /// Adds the session if it is new. It may move to another seat.
    pub(super) fn update(&mut self, process: ProcessId, at: Time, change: impl FnOnce(&mut Facts)) {
        let tracked = self.sessions.get(&process);
        let before = tracked.map(|tracked| &tracked.facts);
        let mut facts = before.cloned().unwrap_or_default();
        change(&mut facts);
        if before == Some(&facts) {
            return;
        }
        self.touched.extend(before.map(|facts| facts.seat(process)));
        self.touched.insert(facts.seat(process));
        let fresh = || Tracked::new(Facts::default(), Session::new(at));
        self.sessions.entry(process).or_insert_with(fresh).facts = facts;
    }

    pub(super) fn queue(&mut self, process: ProcessId, event: Event, cause: Cause) {
        if let Some(tracked) = self.sessions.get_mut(&process) {
            tracked.inbox.push_back((event, cause));
            self.touched.insert(tracked.facts.seat(process));
        }
    }

    pub(super) fn remove(&mut self, process: ProcessId) {
        self.touched.extend(self.sessions.remove(&process).map(|gone| gone.facts.seat(process)));
    }

    pub(super) fn set_label(&mut self, pane: Pane, text: Option<String>, at: Time) {
        self.touched.insert(Seat::Pane(pane.clone()));
        match text {
            Some(text) => self.labels.insert(pane, Label { text, last_used: at }),
            None => self.labels.remove(&pane),
        };
    }
}
