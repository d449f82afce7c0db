//! What a session shows: its state, without changes too brief to matter, and its alerts.

use std::collections::VecDeque;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::evidence::{Ignored, STRAY};
use super::{Activity, Dialog, Event, Evidence, Request, Rules, State, Time, Unfinished};

/// Longer than the gap between chained turns, and than the history's lag behind an interrupt.
const HOLD: TimeDelta = TimeDelta::milliseconds(400);
/// A dialog that closes sooner was answered by a hook, not a person.
const MIN_HUMAN_RESPONSE: TimeDelta = TimeDelta::milliseconds(250);
const ALERT_AFTER: TimeDelta = TimeDelta::milliseconds(500);
/// A wait that is first noticed this late is being replayed.
const ALERT_BEFORE: TimeDelta = TimeDelta::seconds(3);
const HISTORY_LENGTH: usize = 30;
/// A replay of the journal keeps more, so that the dashboard's timeline misses no turn.
const MAX_UNTRIMMED_HISTORY: usize = 4000;

/// How far the user has been told of the present wait.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Attention {
    Due,
    #[default]
    Raised,
    Seen,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub at: Time,
    pub cause: &'static str,
    pub effect: Effect,
    /// For a transition: what is asked, or what has failed.
    pub detail: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    Changed { from: State, to: State },
    Ignored(Ignored),
}

#[derive(Clone, Debug)]
pub struct Session {
    evidence: Evidence,
    state: State,
    since: Time,
    /// The clock was set back to before `since`, so the state is older than `since` says.
    is_redated: bool,
    attention: Attention,
    /// Until then `working` stays up, although the evidence says otherwise.
    held_until: Option<Time>,
    dialog_opened: Option<Time>,
    turn_ended: Option<Time>,
    hooks_answer_dialogs: bool,
    strays: u64,
    history: VecDeque<Note>,
    /// Set for a session on another machine, which has the evidence and decides the state.
    report: Option<Report>,
}

#[derive(Clone, Debug)]
struct Report {
    detail: Option<String>,
}

impl Session {
    pub fn new(at: Time) -> Self {
        Self::restored(Evidence::default(), State::Idle, at, false, Attention::Seen)
    }

    pub fn restored(
        evidence: Evidence,
        state: State,
        since: Time,
        is_redated: bool,
        attention: Attention,
    ) -> Self {
        Self {
            evidence,
            state,
            since,
            is_redated,
            attention,
            held_until: None,
            dialog_opened: None,
            turn_ended: None,
            hooks_answer_dialogs: false,
            strays: 0,
            history: VecDeque::new(),
            report: None,
        }
    }

    /// As its host has reported it. Here it can only be seen, and alert.
    pub fn reported(
        state: State,
        since: Time,
        detail: Option<String>,
        attention: Attention,
        history: VecDeque<Note>,
    ) -> Self {
        let session = Self::restored(Evidence::default(), state, since, false, attention);
        Self { history, report: Some(Report { detail }), ..session }
    }

    /// For a new report of the same wait, which must not undo a look or repeat an alert.
    pub fn keep_attention_of(&mut self, earlier: &Self) {
        if self.attention != Attention::Seen && earlier.attention != Attention::Due {
            self.attention = earlier.attention;
        }
    }

    pub fn evidence(&self) -> &Evidence {
        &self.evidence
    }

    pub fn state(&self) -> State {
        self.state
    }

    pub fn since(&self) -> Time {
        self.since
    }

    pub fn is_redated(&self) -> bool {
        self.is_redated
    }

    pub fn attention(&self) -> Attention {
        self.attention
    }

    pub fn seen(&self) -> bool {
        self.state.is_wait() && self.attention == Attention::Seen
    }

    pub fn detail(&self) -> Option<String> {
        match &self.report {
            Some(report) => report.detail.clone(),
            None => self.evidence.detail().filter(|_| self.held_until.is_none()),
        }
    }

    /// What the user would miss if it ended now.
    pub fn unfinished(&self) -> Option<Unfinished> {
        let unread = match self.evidence.state(Rules::default()) {
            State::Idle => return None,
            State::Working => return self.evidence.unfinished.or(Some(Unfinished::Turn)),
            State::NeedsInput => {
                let request = self.evidence.open_request();
                let is_in_a_turn = !matches!(request, Some(Request::Menu | Request::Startup));
                return is_in_a_turn.then_some(Unfinished::Request).or(self.evidence.unfinished);
            }
            State::Done => Unfinished::Reply,
            State::Error => Unfinished::Failure,
        };
        (self.attention != Attention::Seen).then(|| self.evidence.unfinished.unwrap_or(unread))
    }

    /// How many events came after their turn was over, and were suppressed.
    pub fn strays(&self) -> u64 {
        self.strays
    }

    /// The latest transitions and ignored events, oldest first.
    pub fn history(&self) -> impl Iterator<Item = &Note> {
        self.history.range(self.history.len().saturating_sub(HISTORY_LENGTH)..)
    }

    /// As [`Self::history`], with all the notes that were made since it was last trimmed.
    pub fn whole_history(&self) -> impl Iterator<Item = &Note> {
        self.history.iter()
    }

    pub fn trim_history(&mut self) {
        self.history.drain(..self.history.len().saturating_sub(HISTORY_LENGTH));
    }

    pub fn apply(&mut self, event: Event, at: Time, rules: Rules) {
        self.release_hold(at, rules);
        let cause = event.describe();
        let is_certain = matches!(event, Event::Opened | Event::PromptRefused | Event::Suspended);
        let is_resumption = event == Event::Resumed;
        let is_prompt = event == Event::Prompted;
        if matches!(event, Event::Seen | Event::Interrupted) {
            self.attention = Attention::Seen;
        }
        if self.report.is_some() {
            return;
        }
        match event {
            Event::Finished { .. } | Event::Failed { .. } => self.turn_ended = Some(at),
            Event::ContinuedAt(began) if Some(began) < self.turn_ended => return,
            _ => {}
        }
        // A failure can be reported just after the free prompt that was taken for the user's Esc.
        if matches!(event, Event::Failed { .. }) && self.evidence.ended_by_user {
            self.attention = Attention::Due;
        }
        if let Event::Published(activity) = event {
            self.learn_who_answers(activity, at);
        }
        // A status from before a dialog's hook ended the dialog before that one.
        let is_later = |dialog: &Dialog| dialog.id.is_some_and(|id| id.0 > at);
        let is_busy = event == Event::Published(Some(Activity::Busy));
        let later_dialog =
            self.evidence.dialog.clone().filter(|dialog| is_busy && is_later(dialog));
        if let Err(reason) = self.evidence.apply(event) {
            self.strays += u64::from(reason == STRAY);
            return self.note(at, cause, Effect::Ignored(reason));
        }
        self.evidence.dialog = later_dialog.or(self.evidence.dialog.take());
        let state = self.evidence.state(rules);
        if is_prompt && state == State::Idle {
            // The prompt's event can come just before the agent publishes that it is busy.
            self.show(State::Working, at, cause);
        }
        if self.state == State::Working && !is_certain && self.may_be_transient(state) {
            self.held_until.get_or_insert(at + HOLD);
        } else {
            self.show(state, at, cause);
        }
        if is_resumption {
            // The user has just typed `fg`, so a wait that resumes needs no alert.
            self.attention = Attention::Seen;
        }
    }

    /// Applies whatever has become due by `now`, and any change of `rules`.
    pub fn advance(&mut self, now: Time, rules: Rules) {
        self.release_hold(now, rules);
        if now < self.since {
            (self.since, self.is_redated, self.turn_ended) = (now, true, None);
        }
        if self.held_until.is_none() && self.report.is_none() {
            self.show(self.evidence.state(rules), now, "rules applied again");
        }
    }

    /// True once for each wait that deserves an alert.
    pub fn take_alert(&mut self, now: Time) -> bool {
        if self.alert_at().is_none_or(|at| now < at) {
            return false;
        }
        self.attention = Attention::Raised;
        now - self.since < ALERT_BEFORE
    }

    /// Suppresses the alert for a wait that replayed events lead to: it may have been sent already.
    pub fn end_replay(&mut self, now: Time, rules: Rules) {
        self.advance(now, rules);
        let state = self.evidence.state(rules);
        if state.is_wait() {
            self.show(state, now, "the daemon started");
        }
        if self.alert_at().is_some() {
            self.attention = Attention::Raised;
        }
    }

    /// When `advance` or `take_alert` next has something to do.
    pub fn deadline(&self) -> Option<Time> {
        self.held_until.or(self.alert_at())
    }

    fn alert_at(&self) -> Option<Time> {
        (self.state.is_wait() && self.attention == Attention::Due).then(|| self.since + ALERT_AFTER)
    }

    fn may_be_transient(&self, state: State) -> bool {
        match state {
            // What the turn produced may not have reached the history yet.
            State::Idle => true,
            State::Done => self.evidence.turn_queued,
            State::NeedsInput => self.hooks_answer_dialogs,
            State::Working | State::Error => false,
        }
    }

    fn learn_who_answers(&mut self, activity: Option<Activity>, at: Time) {
        if activity == Some(Activity::Dialog(Request::Permission)) {
            self.dialog_opened.get_or_insert(at);
        } else if let Some(opened) = self.dialog_opened.take() {
            self.hooks_answer_dialogs =
                self.evidence.dialog.is_some() && at - opened < MIN_HUMAN_RESPONSE;
        }
    }

    fn release_hold(&mut self, now: Time, rules: Rules) {
        let clock_stepped_back = |until: Time| until - now > HOLD * 5;
        if let Some(until) =
            self.held_until.filter(|&until| until <= now || clock_stepped_back(until))
        {
            self.show(self.evidence.state(rules), until.min(now), "no more work followed");
        }
    }

    fn show(&mut self, state: State, at: Time, cause: &'static str) {
        self.held_until = None;
        if state == self.state {
            return;
        }
        let own_doing = match self.evidence.activity() {
            Activity::Dialog(request) => request == Request::Menu,
            _ => self.evidence.ended_by_user,
        };
        let is_same_wait = (self.state, state) == (State::Done, State::Error);
        if own_doing {
            self.attention = Attention::Seen;
        } else if !is_same_wait {
            self.attention = Attention::Due;
        }
        self.note(at, cause, Effect::Changed { from: self.state, to: state });
        (self.state, self.since, self.is_redated) = (state, at, false);
    }

    fn note(&mut self, at: Time, cause: &'static str, effect: Effect) {
        if self.history.len() == MAX_UNTRIMMED_HISTORY {
            self.history.pop_front();
        }
        let detail = matches!(effect, Effect::Changed { .. }).then(|| self.detail()).flatten();
        self.history.push_back(Note { at, cause, effect, detail });
    }
}
