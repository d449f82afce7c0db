//! When each session worked and when it waited. The daemon keeps this whether or not the
//! dashboard is on, so that the day is whole when it is first looked at.

use chrono::TimeDelta;
use chrono::serde::{ts_milliseconds, ts_milliseconds_option};
use serde::{Deserialize, Serialize};

use crate::domain::{State, Time};
use crate::hosts::{Role, SessionView};
use crate::platform::stored::Stored;

/// Longer than any day.
const KEPT: TimeDelta = TimeDelta::hours(26);
const MAX_LANES: usize = 500;
const MAX_SPANS: usize = 1000;

/// `timeline.json`.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Timeline {
    lanes: Vec<Lane>,
}

impl Stored for Timeline {
    const FILE: &'static str = "timeline.json";
    const VERSION: u32 = 1;
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Lane {
    /// The session, and when its process started.
    id: (String, u64),
    pub agent: String,
    pub label: String,
    pub spans: Vec<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub phase: Phase,
    #[serde(with = "ts_milliseconds")]
    pub from: Time,
    /// `None` while it lasts.
    #[serde(with = "ts_milliseconds_option")]
    pub to: Option<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Working,
    Waiting,
}

impl Phase {
    fn of(session: &SessionView) -> Option<Self> {
        match session.state {
            State::Working => Some(Self::Working),
            _ => session.is_waiting().then_some(Self::Waiting),
        }
    }
}

impl Timeline {
    /// Returns whether anything changed. Shells are no agents, and get no lane.
    pub fn update<'a>(
        &mut self,
        sessions: impl Iterator<Item = &'a SessionView>,
        now: Time,
    ) -> bool {
        let mut has_changed = false;
        let mut is_live = vec![false; self.lanes.len()];
        for session in sessions.filter(|session| session.info.role != Role::Shell) {
            let id = (session.id(), session.process.started);
            match self.lanes.iter().rposition(|lane| lane.id == id) {
                Some(index) => {
                    is_live[index] = true;
                    has_changed |= self.lanes[index].follow(session, now);
                }
                None if Phase::of(session).is_some() => {
                    let (agent, label) = (session.agent_title().into(), String::new());
                    let mut lane = Lane { id, agent, label, spans: Vec::new() };
                    has_changed |= lane.follow(session, now);
                    self.lanes.push(lane);
                    is_live.push(true);
                }
                None => {}
            }
        }
        for (lane, _) in self.lanes.iter_mut().zip(is_live).filter(|(_, is_live)| !is_live) {
            has_changed |= lane.close(now);
        }
        if has_changed {
            self.forget_before(now - KEPT);
        }
        has_changed
    }

    /// A copy in which nothing lasts past `now`, which is all that a later daemon can know.
    pub fn closed(&self, now: Time) -> Self {
        let mut closed = self.clone();
        closed.lanes.iter_mut().for_each(|lane| _ = lane.close(now));
        closed
    }

    /// The lanes with something in them between `from` and `now`, cut to fit.
    pub fn between(&self, from: Time, now: Time) -> Vec<Lane> {
        let mut closed = self.closed(now);
        closed.forget_before(from);
        let spans = closed.lanes.iter_mut().flat_map(|lane| &mut lane.spans);
        spans.for_each(|span| span.from = span.from.max(from));
        closed.lanes
    }

    fn forget_before(&mut self, start: Time) {
        for lane in &mut self.lanes {
            let old = lane.spans.partition_point(|span| span.to.is_some_and(|to| to <= start));
            lane.spans.drain(..old.max(lane.spans.len().saturating_sub(MAX_SPANS)));
        }
        let mut excess = self.lanes.len().saturating_sub(MAX_LANES);
        self.lanes.retain(|lane| match lane.spans.last() {
            Some(last) if last.to.is_some() && excess > 0 => {
                excess -= 1;
                false
            }
            last => last.is_some(),
        });
    }
}

impl Lane {
    pub fn total(&self, phase: Phase) -> TimeDelta {
        let spans = self.spans.iter().filter(|span| span.phase == phase);
        spans.filter_map(|span| Some(span.to? - span.from)).sum()
    }

    fn follow(&mut self, session: &SessionView, now: Time) -> bool {
        self.label.clone_from(&session.label);
        let (phase, since) = (Phase::of(session), session.since);
        match self.spans.last_mut() {
            // Also a span that a daemon closed on its way out, and that turns out to have lasted.
            Some(last) if Some(last.phase) == phase && last.to.is_none_or(|to| since <= to) => {
                last.to.take().is_some()
            }
            last => {
                // Being looked at ends a wait without a change of state.
                let is_new_state = last.is_none_or(|last| last.from < since) && !session.seen;
                let has_closed =
                    self.close(if is_new_state || phase.is_some() { since } else { now });
                let from =
                    self.spans.last().and_then(|last| last.to).map_or(since, |to| to.max(since));
                self.spans.extend(phase.map(|phase| Span { phase, from, to: None }));
                has_closed || phase.is_some()
            }
        }
    }

    fn close(&mut self, at: Time) -> bool {
        let open = self.spans.last_mut().filter(|span| span.to.is_none());
        open.map(|span| span.to = Some(at.max(span.from))).is_some()
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::hosts::SessionInfo;
    use crate::platform::process::ProcessId;

    pub fn at(second: i64) -> Time {
        Time::default() + TimeDelta::seconds(second)
    }

    /// Plays steps of the form `SECOND STATE [seen]`, and returns the sessions after the last.
    pub fn play(script: &str, mut update: impl FnMut(&[SessionView], Time)) -> Vec<SessionView> {
        let (mut sessions, mut latest) = (Vec::new(), None);
        for step in script.split(", ") {
            let words: Vec<_> = step.split(' ').collect();
            let now = at(words[0].parse().unwrap());
            sessions = Vec::from_iter(State::named(words[1]).map(|state| {
                let since = latest.filter(|(its, _)| *its == state).map_or(now, |(_, since)| since);
                latest = Some((state, since));
                SessionView {
                    process: ProcessId { pid: 1, started: 1 },
                    info: SessionInfo::default(),
                    label: "api".into(),
                    state,
                    since,
                    is_redated: false,
                    detail: None,
                    seen: words.contains(&"seen"),
                }
            }));
            update(&sessions, now);
        }
        sessions
    }

    /// The seconds worked and waited from the second `from` to the second 100.
    fn totals(script: &str, from: i64) -> [i64; 2] {
        let mut timeline = Timeline::default();
        play(script, |sessions, now| _ = timeline.update(sessions.iter(), now));
        let lanes = timeline.between(at(from), at(100));
        [Phase::Working, Phase::Waiting]
            .map(|phase| lanes.iter().map(|lane| lane.total(phase).num_seconds()).sum())
    }

    #[test]
    fn time_is_counted_as_working_or_waiting() {
        for (script, expected) in [
            ("0 idle, 10 working", [90, 0]),
            ("0 working, 10 needs_input, 15 needs_input seen, 30 working, 40 idle", [20, 20]),
            ("0 working, 10 done, 25 done seen", [10, 15]),
            ("0 working, 10 done, 20 error, 25 error seen", [10, 15]),
            ("0 working, 10 done seen", [10, 0]),
            ("0 working, 10 done, 30 gone", [10, 20]),
            // As across a restart of the daemon.
            ("0 working, 10 gone, 20 working, 50 idle", [50, 0]),
        ] {
            assert_eq!(totals(script, 0), expected, "{script}");
        }
    }

    #[test]
    fn yesterday_is_cut_off() {
        assert_eq!(totals("0 working, 10 done, 70 working", 50), [30, 20]);
    }
}
