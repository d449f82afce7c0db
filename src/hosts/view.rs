//! What the rest of the daemon is told: sessions as users see them, and the paint for each pane.

use std::cmp::Reverse;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;
use std::sync::Arc;

use super::{
    DisplayTarget, RemoteInfo, Role, SessionEntry, SessionInfo, Snapshots, TargetSessions, Views,
};
use crate::agents::{self, Agent};
use crate::domain::text::plain;
use crate::domain::{PaneId, State, Time, UNREACHABLE, Urgency};
use crate::platform::process::ProcessId;
use crate::platform::trace::Cause;
use crate::settings::{Settings, TemplateValues};
use crate::terminals::Paint;
use crate::usage::calendar::{self, Zone};

#[derive(Clone, Debug, PartialEq)]
pub struct SessionView {
    pub process: ProcessId,
    pub info: SessionInfo,
    /// The pane's label, or else the project's name.
    pub label: String,
    /// What every surface calls it: the label, and whatever makes that unique.
    pub name: String,
    /// The pane's label, or else the conversation's title.
    pub title: Option<String>,
    pub state: State,
    pub since: Time,
    pub is_redated: bool,
    pub detail: Option<String>,
    pub seen: bool,
    pub remote: Option<Arc<RemoteInfo>>,
}

impl SessionView {
    pub fn of(entry: &SessionEntry, label: Option<&str>) -> Self {
        let SessionEntry { process, info, session, remote, .. } = entry;
        let label = label.filter(|_| remote.is_none());
        let time = |at: Time| Zone::local().upcoming(at.timestamp_millis(), calendar::now());
        let until = entry.limited_until().map(|at| format!(" until {}", time(at)));
        let until = until.unwrap_or_default();
        Self {
            process: *process,
            info: info.clone(),
            label: remote.as_ref().map_or_else(|| info.label(label), |it| it.label.clone()),
            name: entry.name.clone().unwrap_or_else(|| info.label(label)),
            title: label.map(plain).or_else(|| info.description.title().cloned()),
            state: session.state(),
            since: session.since(),
            is_redated: session.is_redated(),
            detail: match (&info.note, session.detail()) {
                (Some(note), Some(detail)) if info.role == Role::Shell => {
                    Some(format!("{note}: {detail}"))
                }
                (note, detail) => note.clone().or_else(|| Some(detail? + &until)),
            },
            seen: session.seen(),
            remote: remote.clone(),
        }
    }

    /// Unique among the live sessions and, unlike the name, the same for all of a session's life.
    pub fn id(&self) -> String {
        let hash = |thread| BuildHasherDefault::<DefaultHasher>::new().hash_one(thread) as u32;
        let on_its_host = match self.info.thread.as_deref() {
            Some(thread) => format!("{}/{:08x}", self.process.pid, hash(thread)),
            None => self.process.pid.to_string(),
        };
        self.remote.iter().fold(on_its_host, |id, remote| format!("{id}@{}", remote.id.host))
    }

    pub fn is_reachable(&self) -> bool {
        self.remote.as_ref().is_none_or(|remote| remote.is_reachable)
    }

    pub fn state_name(&self) -> &'static str {
        if self.is_reachable() { self.state.name() } else { UNREACHABLE }
    }

    /// What to ask for in order to go there, or to read its screen.
    pub fn address(&self) -> Option<PaneId> {
        match &self.remote {
            Some(remote) if remote.pane.is_some() || self.pane().is_some() => {
                Some(PaneId::of_remote(&remote.id))
            }
            _ => self.pane().cloned(),
        }
    }

    /// The pane here in which the user would see it now.
    pub fn visible_in(&self) -> Option<&PaneId> {
        self.pane().filter(|_| self.remote.as_ref().is_none_or(|remote| remote.is_in_front))
    }

    pub fn urgency(&self) -> Urgency {
        if self.info.role == Role::Probe { Urgency::PROBE } else { self.state.urgency(self.seen) }
    }

    pub fn rank(&self) -> impl Ord + use<> {
        rank(self.urgency(), self.since)
    }

    /// Whether its user has yet to learn that it waits.
    pub fn wants_attention(&self) -> bool {
        self.info.role.alerts() && self.state.is_wait() && !self.seen
    }

    /// Whether it waits for its user still. A look ends that for a finished turn, but answers no dialog.
    pub fn is_waiting(&self) -> bool {
        self.wants_attention() || (self.info.role.alerts() && self.state == State::NeedsInput)
    }

    /// The pane that it paints.
    pub fn pane(&self) -> Option<&PaneId> {
        self.info.painted_pane()
    }

    pub fn agent(&self) -> Option<&'static dyn Agent> {
        agents::named(&self.info.agent)
    }

    pub fn agent_title(&self) -> &str {
        agents::decoder(&self.info.agent).map_or(&self.info.agent, |agent| agent.title())
    }

    fn paint(&self, settings: &Settings, home: &Path) -> Paint {
        let is_cleared =
            settings.tab.clear_on_focus && self.seen && self.state != State::NeedsInput;
        let state = if is_cleared { State::Idle } else { self.state };
        let mark = if self.is_reachable() { String::new() } else { format!(" ({UNREACHABLE})") };
        let name = self.name.clone() + &mark;
        let values = TemplateValues {
            agent: self.agent_title(),
            name: &name,
            label: &self.label,
            project: &self.info.project(),
            state: if self.is_reachable() { state.name() } else { UNREACHABLE },
            detail: self.detail.as_deref().unwrap_or_default(),
        };
        // A pinned title would hide what we need to read from the agent's own.
        let is_title_read = self.info.search.is_some()
            || self.agent().is_some_and(|agent| agent.title_reader().is_some());
        Paint {
            state,
            since: self.since,
            urgency: self.urgency(),
            wants_attention: self.wants_attention(),
            is_reachable: self.is_reachable(),
            color: settings.color(state, &self.info.cwd, home),
            badge: settings.tab.badge.render(&values),
            title: settings.tab.title.render(&values).filter(|_| !is_title_read),
            name: name.clone(),
            label: self.label.clone(),
            task: self.title.clone().filter(|title| *title != self.label),
            detail: self.detail.clone(),
            agent: self.info.agent.clone(),
            pid: self.remote.as_ref().map_or(self.process.pid, |it| it.login_pid.unwrap_or(0)),
            tty: self.info.tty.clone(),
            agent_home: self.info.home.clone(),
        }
    }
}

/// Sorts the most urgent first, and among equals the one that has waited longest.
pub(super) fn rank(urgency: Urgency, since: Time) -> impl Ord {
    (Reverse(urgency), since)
}

#[derive(Clone, Debug)]
pub struct TargetView {
    /// By rank.
    pub sessions: Vec<SessionView>,
    /// That of the first session.
    pub paint: Paint,
    /// False for a shell, unless the user has asked for its colours.
    pub is_painted: bool,
    /// The event behind the latest change of state.
    pub cause: Option<Cause>,
}

impl TargetView {
    /// `None` if its pane is to keep its own look.
    pub fn shown_paint(&self) -> Option<&Paint> {
        self.is_painted.then_some(&self.paint)
    }

    pub fn shows_the_same_as(&self, other: &Self) -> bool {
        (&self.sessions, &self.paint, self.is_painted)
            == (&other.sessions, &other.paint, other.is_painted)
    }

    /// `None` for a target with no sessions.
    pub fn of(target: &TargetSessions, settings: &Settings, home: &Path) -> Option<Self> {
        let mut sessions: Vec<_> = target.visible().map(|(_, view)| view).collect();
        sessions.sort_by_key(SessionView::rank);
        let first = sessions.first()?;
        let is_painted = first.info.role != Role::Shell || settings.shell.colors;
        Some(Self { paint: first.paint(settings, home), is_painted, sessions, cause: None })
    }
}

impl Views {
    pub fn of(snapshots: &Snapshots, settings: &Settings, home: &Path) -> Self {
        let mut views = Self::default();
        for (target, sessions) in snapshots {
            views.set(target, TargetView::of(sessions, settings, home));
        }
        views
    }

    pub fn of_pane(&self, pane: &PaneId) -> Option<&TargetView> {
        self.get(&DisplayTarget::Pane(pane.clone()))
    }
}
