//! What the rest of the daemon is told: sessions as users see them, and the paint for each pane.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use super::roster::Key;
use super::{Facts, Role, Roster, Seat, Tracked};
use crate::agents::{self, Agent};
use crate::platform::process::ProcessId;
use crate::session::{State, Time, Urgency};
use crate::settings::{Settings, TemplateValues};
use crate::telemetry::Cause;
use crate::terminals::tmux::{Outers, Paints};
use crate::terminals::{Paint, Pane, TmuxServer};

#[derive(Clone, Debug, PartialEq)]
pub struct SessionView {
    pub process: ProcessId,
    pub facts: Facts,
    /// The pane's label, or else the project's name.
    pub label: String,
    pub state: State,
    pub since: Time,
    pub is_redated: bool,
    pub detail: Option<String>,
    pub seen: bool,
}

impl SessionView {
    pub fn of(process: ProcessId, tracked: &Tracked, label: Option<&str>) -> Self {
        let Tracked { facts, session, .. } = tracked;
        Self {
            process,
            facts: facts.clone(),
            label: label.map_or_else(|| facts.project(), crate::text::plain),
            state: session.state(),
            since: session.since(),
            is_redated: session.is_redated(),
            detail: match (&facts.note, session.detail()) {
                (Some(note), Some(detail)) if facts.role == Role::Shell => {
                    Some(format!("{note}: {detail}"))
                }
                (note, detail) => note.clone().or(detail),
            },
            seen: session.seen(),
        }
    }

    /// Unique among the live sessions.
    pub fn id(&self) -> String {
        Key::new(self.process, self.facts.thread.as_deref()).to_string()
    }

    pub fn urgency(&self) -> Urgency {
        if self.facts.role == Role::Probe { Urgency::PROBE } else { self.state.urgency(self.seen) }
    }

    /// Sorts the most urgent first, and among equals the one that has waited longest.
    pub fn rank(&self) -> impl Ord + use<> {
        (Reverse(self.urgency()), self.since)
    }

    /// Whether its user has yet to learn that it waits.
    pub fn wants_attention(&self) -> bool {
        self.facts.role.alerts() && self.state.is_wait() && !self.seen
    }

    /// Whether it waits for its user still. A look ends that for a finished turn, but answers no dialog.
    pub fn is_waiting(&self) -> bool {
        self.wants_attention() || (self.facts.role.alerts() && self.state == State::NeedsInput)
    }

    /// The pane that it paints.
    pub fn pane(&self) -> Option<&Pane> {
        self.facts.pane.as_ref().filter(|_| self.facts.role != Role::Unattended)
    }

    pub fn agent(&self) -> Option<&'static Agent> {
        agents::named(&self.facts.agent)
    }

    pub fn agent_title(&self) -> &str {
        self.agent().map_or(&self.facts.agent, |agent| agent.title)
    }

    fn paint(&self, settings: &Settings, home: &Path) -> Paint {
        let is_cleared =
            settings.tab.clear_on_focus && self.seen && self.state != State::NeedsInput;
        let state = if is_cleared { State::Idle } else { self.state };
        let values = TemplateValues {
            agent: self.agent_title(),
            label: &self.label,
            project: &self.facts.project(),
            state: state.name(),
            detail: self.detail.as_deref().unwrap_or_default(),
        };
        // A pinned title would hide what we need to read from the agent's own.
        let is_title_read = self.facts.search.is_some()
            || self.agent().is_some_and(|agent| agent.read_title.is_some());
        Paint {
            state,
            since: self.since,
            urgency: self.urgency(),
            wants_attention: self.wants_attention(),
            color: settings.color(state, &self.facts.cwd, home),
            badge: settings.tab.badge.render(&values),
            title: settings.tab.title.render(&values).filter(|_| !is_title_read),
            label: self.label.clone(),
            detail: self.detail.clone(),
            agent: self.facts.agent.clone(),
            pid: self.process.pid,
            tty: self.facts.tty.clone(),
            agent_home: self.facts.home.clone(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct SeatView {
    /// By rank.
    pub sessions: Vec<SessionView>,
    /// That of the first session.
    pub paint: Paint,
    /// False for a shell, unless the user has asked for its colours.
    pub is_painted: bool,
    /// The event behind the latest change of state.
    pub cause: Option<Cause>,
}

impl SeatView {
    /// `None` for an empty seat.
    pub fn of(seat: &Seat, roster: &mut Roster, settings: &Settings, home: &Path) -> Option<Self> {
        let label = roster.label(seat).map(str::to_owned);
        let mut sessions: Vec<SessionView> = (roster.seated(seat))
            .map(|(process, tracked)| SessionView::of(process, tracked, label.as_deref()))
            .collect();
        sessions.retain(|session| !roster.is_eclipsed(&session.facts));
        sessions.sort_by_key(SessionView::rank);
        let first = sessions.first()?;
        let is_painted = first.facts.role != Role::Shell || settings.shell.colors;
        Some(Self { paint: first.paint(settings, home), is_painted, sessions, cause: None })
    }
}

/// The latest view of every seat. It is empty while headsup is disabled.
#[derive(Debug, Default)]
pub struct Views(pub BTreeMap<Seat, SeatView>);

impl Views {
    pub fn of(roster: &mut Roster, settings: &Settings, home: &Path) -> Self {
        let seats = roster.seats();
        let view = |seat| SeatView::of(&seat, roster, settings, home).map(|view| (seat, view));
        Self(seats.into_iter().filter_map(view).collect())
    }

    /// It has every server with a session, even one that paints nothing.
    pub fn tmux_paints(&self) -> BTreeMap<TmuxServer, Paints> {
        let mut by_server: BTreeMap<_, Paints> = BTreeMap::new();
        for (seat, view) in &self.0 {
            if let Seat::Pane(Pane::Tmux { server, id }) = seat {
                by_server
                    .entry(server.clone())
                    .or_default()
                    .extend(view.is_painted.then(|| (id.clone(), view.paint.clone())));
            }
        }
        by_server
    }

    /// The panes that are to be painted.
    pub fn panes(&self) -> impl Iterator<Item = (&Pane, &SeatView)> {
        self.0.iter().filter_map(|(seat, view)| match seat {
            Seat::Pane(pane) if view.is_painted => Some((pane, view)),
            _ => None,
        })
    }

    /// The paint of each `wanted` pane, be it a session's own or one around a tmux client.
    pub fn paints_with(
        &self,
        outers: &Outers,
        wanted: impl Fn(&Pane) -> bool,
    ) -> Vec<(Pane, Paint)> {
        let around = outers
            .iter()
            .filter_map(|(tty, outer)| outer.as_pane(tty))
            .filter(|(pane, _)| wanted(pane));
        let own = self.panes().filter(|(pane, view)| {
            wanted(pane)
                && !view
                    .paint
                    .tty
                    .as_ref()
                    .is_some_and(|tty| outers.contains_key(&*tty.to_string_lossy()))
        });
        own.map(|(pane, view)| (pane.clone(), view.paint.clone())).chain(around).collect()
    }

    pub fn sessions(&self) -> impl Iterator<Item = &SessionView> {
        let sessions = self.0.values().flat_map(|view| &view.sessions);
        sessions.filter(|session| session.facts.role != Role::Probe)
    }
}
