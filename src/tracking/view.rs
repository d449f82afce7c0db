//! What the rest of the daemon is told: sessions as users see them, and the paint for each pane.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use super::{Facts, Role, Roster, Seat, Tracked};
use crate::agents;
use crate::platform::process::ProcessId;
use crate::session::{State, Time, Urgency};
use crate::settings::{Settings, TemplateValues};
use crate::telemetry::Cause;
use crate::terminals::tmux::Paints;
use crate::terminals::{Paint, Pane, TmuxServer};

#[derive(Clone, Debug, PartialEq)]
pub struct SessionView {
    pub process: ProcessId,
    pub facts: Facts,
    /// The pane's label, or else the project's name.
    pub label: String,
    pub state: State,
    pub since: Time,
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
            detail: session.detail(),
            seen: session.seen(),
        }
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
        self.facts.role == Role::Attended && self.state.is_wait() && !self.seen
    }

    /// The pane that it paints.
    pub fn pane(&self) -> Option<&Pane> {
        self.facts.pane.as_ref().filter(|_| self.facts.role != Role::Unattended)
    }

    pub fn agent_title(&self) -> &str {
        agents::named(&self.facts.agent).map_or(&self.facts.agent, |agent| agent.title)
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
        Paint {
            state,
            since: self.since,
            urgency: self.urgency(),
            wants_attention: self.wants_attention(),
            color: settings.color(state, &self.facts.cwd, home),
            badge: settings.tab.badge.render(&values),
            title: settings.tab.title.render(&values),
            label: self.label.clone(),
            detail: self.detail.clone(),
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
        sessions.sort_by_key(SessionView::rank);
        Some(Self { paint: sessions.first()?.paint(settings, home), sessions, cause: None })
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

    pub fn tmux_paints(&self) -> BTreeMap<TmuxServer, Paints> {
        let mut by_server: BTreeMap<_, Paints> = BTreeMap::new();
        for (pane, view) in self.panes() {
            if let Pane::Tmux { server, id } = pane {
                by_server.entry(server.clone()).or_default().insert(id.clone(), view.paint.clone());
            }
        }
        by_server
    }

    pub fn panes(&self) -> impl Iterator<Item = (&Pane, &SeatView)> {
        self.0.iter().filter_map(|(seat, view)| match seat {
            Seat::Pane(pane) => Some((pane, view)),
            Seat::Alone(_) => None,
        })
    }

    pub fn sessions(&self) -> impl Iterator<Item = &SessionView> {
        let sessions = self.0.values().flat_map(|view| &view.sessions);
        sessions.filter(|session| session.facts.role != Role::Probe)
    }
}
