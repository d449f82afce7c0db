//! One session's part of the timeline.

use std::collections::VecDeque;
use std::path::PathBuf;

use chrono::TimeDelta;
use chrono::serde::{ts_milliseconds, ts_milliseconds_option};
use serde::{Deserialize, Serialize};

use crate::domain::{Note, State, Time};
use crate::hosts::{Role, SessionEntry, SessionView};
use crate::protocol::report::Step;
use crate::settings::Dashboard;
use crate::web::sources::session_key;

const MAX_SPANS: usize = 1000;
const MAX_STEPS: usize = 100;

/// The id that commands print, and when the process started.
pub type LaneId = (String, u64);

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Lane {
    pub id: LaneId,
    #[serde(flatten)]
    pub name: Name,
    /// `None` once the session has ended.
    pub status: Option<Status>,
    pub spans: VecDeque<Span>,
    /// The oldest first.
    pub steps: VecDeque<DetailedStep>,
    /// Of its latest wait that the user did not see begin.
    pub notice: Option<Notice>,
    /// When the task that is still running began. Dialogs do not end a task.
    busy_since: Option<Time>,
    /// How long the task before the present wait took.
    task_millis: i64,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Name {
    pub agent: String,
    pub label: String,
    pub title: Option<String>,
    pub role: Role,
    pub cwd: PathBuf,
    /// The page's key for its pane.
    pub pane: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub state: String,
    pub since: Time,
    pub detail: Option<String>,
    is_waiting: bool,
    wants_attention: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct DetailedStep {
    #[serde(flatten)]
    step: Step,
    detail: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Notice {
    pub status: Status,
    task_millis: i64,
    /// When the pane went idle, was looked at, moved on or closed.
    pub settled_at: Option<Time>,
    pub is_dismissed: bool,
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

/// How a session has changed since its lane was last updated.
#[derive(Clone, Serialize, Deserialize)]
pub struct LaneUpdate {
    pub id: LaneId,
    name: Name,
    steps: Vec<DetailedStep>,
    status: Status,
}

impl LaneUpdate {
    /// `None` if `lane` is up to date.
    pub fn of(id: LaneId, entry: &SessionEntry, view: SessionView, lane: &Lane) -> Option<Self> {
        let name = Name {
            agent: view.agent_title().into(),
            label: view.name.clone(),
            title: view.title.clone().filter(|title| *title != view.name),
            role: view.info.role,
            cwd: view.info.cwd.clone(),
            pane: session_key(&view),
        };
        let status = Status {
            state: view.state.name().into(),
            since: view.since,
            is_waiting: view.is_waiting(),
            wants_attention: view.wants_attention(),
            detail: view.detail,
        };
        let steps = lane.new_steps(&Vec::from_iter(entry.session.whole_history()));
        let is_new =
            !steps.is_empty() || lane.name != name || lane.status.as_ref() != Some(&status);
        is_new.then_some(Self { id, name, steps, status })
    }
}

impl Lane {
    /// A replay of the journal can repeat notes that the lane has, or begin after its last one.
    fn new_steps(&self, notes: &[&Note]) -> Vec<DetailedStep> {
        let first_new = self.steps.back().map_or(0, |DetailedStep { step: last, .. }| {
            let known = notes.iter().rposition(|it| it.at == last.at && it.cause == last.event);
            known.map_or_else(|| notes.partition_point(|it| it.at <= last.at), |index| index + 1)
        });
        let step =
            |note: &&Note| DetailedStep { step: Step::of(note), detail: note.detail.clone() };
        notes[first_new..].iter().map(step).collect()
    }

    pub fn update(&mut self, LaneUpdate { id, name, steps, status }: LaneUpdate, now: Time) {
        (self.id, self.name) = (id, name);
        for detailed in steps {
            if let Some(state) = &detailed.step.to {
                self.enter(state, self.name.role.alerts(), detailed.step.at);
            }
            self.steps.push_back(detailed);
        }
        // A look ends a wait without a transition, so its time is known only as now.
        let was_looked_at = !status.is_waiting
            && self.status.as_ref().is_some_and(|old| old.is_waiting && old.since == status.since);
        self.enter(
            &status.state,
            status.is_waiting,
            if was_looked_at { now } else { status.since },
        );

        // Which tool a dialog is for can become known after the dialog has opened.
        let transition = self.steps.iter_mut().rfind(|it| it.step.to.is_some());
        if let Some(last) = transition.filter(|it| it.step.at == status.since) {
            last.detail = status.detail.clone().or(last.detail.take());
        }
        if status.wants_attention {
            let same_wait = self.notice.take().filter(|old| old.status.since == status.since);
            self.notice = Some(Notice {
                status: status.clone(),
                task_millis: self.task_millis,
                settled_at: None,
                is_dismissed: same_wait.is_some_and(|old| old.is_dismissed),
            });
        } else {
            self.settle_notice(now);
        }
        self.status = Some(status);
        self.spans.drain(..self.spans.len().saturating_sub(MAX_SPANS));
        self.steps.drain(..self.steps.len().saturating_sub(MAX_STEPS));
    }

    pub fn end(&mut self, now: Time) {
        self.close_span(now);
        self.settle_notice(now);
        self.status = None;
    }

    fn enter(&mut self, state: &str, can_wait: bool, at: Time) {
        let state = State::named(state).unwrap_or_default();
        match (state, self.busy_since) {
            (State::Working | State::NeedsInput, began) => self.busy_since = began.or(Some(at)),
            (State::Idle, _) => (self.busy_since, self.task_millis) = (None, 0),
            (_, Some(began)) => {
                (self.busy_since, self.task_millis) = (None, (at - began).num_milliseconds());
            }
            (_, None) => {}
        }
        let phase = match state {
            _ if self.name.role == Role::Shell => None,
            State::Working => Some(Phase::Working),
            _ => (state.is_wait() && can_wait).then_some(Phase::Waiting),
        };
        match self.spans.back_mut() {
            // This also reopens the span of a session that was out of sight for a while.
            Some(last) if Some(last.phase) == phase && last.to.is_none_or(|to| at <= to) => {
                last.to = None;
            }
            _ => {
                self.close_span(at);
                let from = self.spans.back().and_then(|last| last.to).map_or(at, |to| to.max(at));
                self.spans.extend(phase.map(|phase| Span { phase, from, to: None }));
            }
        }
    }

    fn close_span(&mut self, at: Time) {
        match self.spans.back_mut().filter(|span| span.to.is_none()) {
            Some(open) if open.from < at => open.to = Some(at),
            Some(_) => drop(self.spans.pop_back()),
            None => {}
        }
    }

    fn settle_notice(&mut self, now: Time) {
        if let Some(notice) = &mut self.notice {
            notice.settled_at.get_or_insert(now);
        }
    }

    pub fn forget_before(&mut self, start: Time) {
        self.spans.retain(|span| span.to.is_none_or(|to| start < to));
        self.steps.retain(|it| start < it.step.at);
        self.notice.take_if(|notice| notice.settled_at.is_some_and(|at| at <= start));
    }

    /// `None` if nothing is recorded.
    pub fn last_active(&self) -> Option<Time> {
        let last_span = self.spans.back().map(|span| span.to.unwrap_or(span.from));
        self.steps.back().map(|it| it.step.at).max(last_span)
    }

    /// Its spans, cut to the time from `start` to `now`.
    pub fn spans_between(&self, start: Time, now: Time) -> impl Iterator<Item = Span> {
        self.spans.iter().filter_map(move |&Span { phase, from, to }| {
            let (from, to) = (from.max(start), to.unwrap_or(now).min(now));
            (from < to).then_some(Span { phase, from, to: Some(to) })
        })
    }

    pub fn total(&self, phase: Phase, start: Time, now: Time) -> TimeDelta {
        let spans = self.spans_between(start, now).filter(|span| span.phase == phase);
        spans.filter_map(|span| Some(span.to? - span.from)).sum()
    }
}

impl Notice {
    /// When it leaves the list, if that is known yet.
    pub fn expiry(&self, settings: &Dashboard) -> Option<Time> {
        Some(self.settled_at? + settings.dismiss_after.0)
    }

    pub fn is_listed(&self, settings: &Dashboard, now: Time) -> bool {
        // Nobody looks away from a short task, but a dialog blocks however soon it comes.
        let may_be_missed = self.status.state == State::NeedsInput.name()
            || i128::from(self.task_millis) >= settings.short_task.0.as_millis() as i128;
        may_be_missed && !self.is_dismissed && self.expiry(settings).is_none_or(|at| now < at)
    }
}
