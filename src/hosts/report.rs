//! The sessions as `headsup status` lists them.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::view::rank;
use super::{Role, SessionEntry, SessionView, Snapshots};
use crate::domain::PaneId;
use crate::protocol::report::{Session, Step};

/// The sessions that have just ended. A watcher learns from these what they did in their last moment.
#[derive(Default)]
pub struct JustEnded(VecDeque<(Instant, SessionEntry)>);

impl JustEnded {
    const KEPT_FOR: Duration = Duration::from_secs(5);
    const MAX_SESSIONS: usize = 64;

    pub fn add(&mut self, ended: Vec<SessionEntry>, now: Instant) {
        self.0.retain(|(at, _)| now - *at < Self::KEPT_FOR);
        self.0.extend(ended.into_iter().map(|entry| (now, entry)));
        self.0.drain(..self.0.len().saturating_sub(Self::MAX_SESSIONS));
    }

    pub fn find(&self, number: u64) -> Option<&SessionEntry> {
        self.0.iter().map(|(_, entry)| entry).rfind(|entry| entry.id.id == number)
    }

    /// The latest first.
    pub fn list(&self, now: Instant) -> Vec<Session> {
        let recent = self.0.iter().rev().filter(|(at, _)| now - *at < Self::KEPT_FOR);
        recent.map(|(_, entry)| describe(SessionView::of(entry, None), entry)).collect()
    }
}

/// The most urgent first.
pub fn list(snapshots: &Snapshots) -> Vec<Session> {
    listed(snapshots).map(|(entry, view)| describe(view, entry)).collect()
}

/// Each is made only when it is asked for, so a long list need never be in memory whole.
pub fn list_without_history(snapshots: &Snapshots) -> impl Iterator<Item = Session> {
    listed(snapshots).map(|(entry, view)| summarize(view, entry))
}

fn listed(snapshots: &Snapshots) -> impl Iterator<Item = (&SessionEntry, SessionView)> {
    let mut listed = Vec::new();
    for target in snapshots.values() {
        let unprobed = target.visible_entries().filter(|entry| entry.info.role != Role::Probe);
        listed.extend(unprobed.map(|entry| (entry, target.label.as_deref())));
    }
    listed.sort_by_cached_key(|(SessionEntry { session, process, id, .. }, _)| {
        (rank(session.state().urgency(session.seen()), session.since()), *process, id.id)
    });
    listed.into_iter().map(|(entry, label)| (entry, SessionView::of(entry, label)))
}

pub(super) fn describe(view: SessionView, entry: &SessionEntry) -> Session {
    Session { history: entry.session.history().map(Step::of).collect(), ..summarize(view, entry) }
}

fn summarize(view: SessionView, entry: &SessionEntry) -> Session {
    let session = &entry.session;
    let (terminal, pane) = match &view.remote {
        Some(remote) => remote.pane.clone(),
        None => view.pane().map(|pane| (pane.terminal.to_string(), pane.to_string())),
    }
    .unzip();
    let place_there =
        view.remote.as_ref().and_then(|remote| remote.place.as_ref().or(pane.as_ref()));
    Session {
        id: view.id(),
        place: place_there.map(|place| format!("{}:{place}", entry.id.host)),
        state: view.state_name().to_owned(),
        reachable: view.is_reachable(),
        local_pane: view.remote.as_ref().and(view.pane()).map(PaneId::to_string),
        visible_in: view.visible_in().cloned(),
        pane_advice: view
            .agent()
            .filter(|_| view.info.search.is_some() && view.pane().is_none())
            .map(|agent| agent.pane_advice().into()),
        pane,
        terminal,
        address: view.address(),
        agent: view.info.agent,
        pid: view.process.pid,
        session_id: view.info.session_id,
        since: view.since.timestamp(),
        name: view.name,
        number: entry.number.filter(|_| entry.remote.is_none()),
        label: view.label,
        title: view.title,
        branch: view.info.description.branch,
        host: Some(entry.id.host.clone()).filter(|host| !host.is_local()),
        limited_until: entry.limited_until().map(|at| at.timestamp()),
        cwd: view.info.cwd,
        detail: view.detail,
        seen: view.seen,
        watched: false,
        unattended: view.info.role == Role::Unattended,
        config_dir: view.info.home,
        transcript: view.info.transcript,
        tty_fallback: None,
        tools_in_flight: session.evidence().tools_in_flight.len(),
        stray_events: session.strays(),
        usage: None,
        history: Vec::new(),
    }
}
