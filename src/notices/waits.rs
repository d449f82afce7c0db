//! Which waits have gone on long enough to tell the user. Pure: time is an argument.

use std::collections::BTreeSet;
use std::time::Duration;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::Notice;
use super::protocol::SESSION_PREFIX;
use crate::platform::stored::Stored;
use crate::session::{State, Time};
use crate::settings::Notifications;
use crate::text::short_duration;
use crate::tracking::SessionView;

/// Even at a threshold of zero, a wait has to outlast a blip.
const SHORTEST_WAIT: Duration = Duration::from_millis(500);
/// A notification this late fell due while the machine slept, or before the settings changed.
const OVERDUE: TimeDelta = TimeDelta::seconds(20);
const SUMMARY: &str = "summary";

/// The present waits that have been dealt with. Stored, so that a restart repeats none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Told {
    waits: Vec<ToldWait>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct ToldWait {
    pid: u32,
    started: u64,
    thread: Option<String>,
    since: Time,
    /// Its date before the clock stepped back, which the journal or the checkpoint may still give it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    formerly_since: Option<Time>,
    /// The notice on show for it, if any.
    notice: Option<String>,
}

impl Stored for Told {
    const FILE: &'static str = "notified.json";
    const VERSION: u32 = 1;
}

#[derive(Debug, Default, PartialEq)]
pub struct Plan {
    /// To be done first, since a new wait's notice has the id of the one before.
    pub withdraw: Vec<String>,
    pub post: Vec<Notice>,
    pub next_due: Option<Time>,
}

impl ToldWait {
    /// Not equality: `since` is pulled back when the clock steps back.
    fn is_about(&self, session: &SessionView) -> bool {
        self.is_of(session) && session.since <= self.since
    }

    fn is_of(&self, session: &SessionView) -> bool {
        (self.pid, self.started) == (session.process.pid, session.process.started)
            && self.thread == session.facts.thread
    }

    fn redate(&mut self, since: Time) {
        if since < self.since {
            self.formerly_since = self.formerly_since.max(Some(self.since));
        }
        self.since = since;
    }

    fn new(session: &SessionView, notice: Option<String>) -> Self {
        let (pid, started) = (session.process.pid, session.process.started);
        let (thread, since) = (session.facts.thread.clone(), session.since);
        Self { pid, started, thread, since, formerly_since: None, notice }
    }
}

impl Told {
    /// Passes over those of a new daemon's waits that may have been told already: the ones that
    /// were due before it `started`, and ones from the clock's future, which it or the
    /// daemon before it has dated anew.
    pub fn take_over(&mut self, restored: &[SessionView], settings: &Notifications, started: Time) {
        for session in restored {
            let is_redated = session.is_redated || session.since >= started;
            let is_same = |wait: &ToldWait| {
                let may_be_misdated = is_redated || Some(session.since) <= wait.formerly_since;
                wait.is_about(session) || (may_be_misdated && wait.is_of(session))
            };
            match self.waits.iter_mut().find(|wait| is_same(wait)) {
                Some(wait) => wait.redate(session.since),
                None if is_redated || due(session, settings) < started => {
                    self.waits.push(ToldWait::new(session, None))
                }
                None => {}
            }
        }
    }

    /// `waiting` are the sessions that want attention. What fell due before `awake_since` is a replay.
    pub fn update(
        &mut self,
        waiting: &[&SessionView],
        settings: &Notifications,
        now: Time,
        awake_since: Time,
    ) -> Plan {
        let notices = |told: &Self| {
            told.waits.iter().filter_map(|wait| wait.notice.clone()).collect::<BTreeSet<_>>()
        };
        let before = notices(self);
        self.waits.retain_mut(|wait| {
            let session = waiting.iter().find(|session| wait.is_about(session));
            session.inspect(|session| wait.redate(session.since)).is_some()
        });
        let mut plan = Plan {
            withdraw: before.difference(&notices(self)).cloned().collect(),
            ..Plan::default()
        };
        if !settings.enabled {
            return plan;
        }

        let due = |session: &SessionView| due(session, settings);
        let untold = waiting
            .iter()
            .copied()
            .filter(|session| !self.waits.iter().any(|wait| wait.is_about(session)));
        let (ripe, pending): (Vec<_>, Vec<_>) = untold.partition(|session| due(session) <= now);
        plan.next_due = pending.into_iter().map(due).min();

        let is_overdue =
            |session: &SessionView| due(session) >= awake_since && now - due(session) > OVERDUE;
        let overdue: Vec<_> = ripe.iter().copied().filter(|session| is_overdue(session)).collect();
        plan.post.extend((overdue.len() > 1).then(|| summary(&overdue)));
        for session in ripe {
            let notice = if due(session) < awake_since {
                None
            } else if overdue.len() > 1 && is_overdue(session) {
                Some(SUMMARY.to_owned())
            } else {
                Some(plan.post.push_mut(notice(session, now)).id.clone())
            };
            self.waits.push(ToldWait::new(session, notice));
        }
        plan
    }
}

fn due(session: &SessionView, settings: &Notifications) -> Time {
    session.since + settings.threshold(session.state).0.max(SHORTEST_WAIT)
}

fn notice(session: &SessionView, now: Time) -> Notice {
    let waited = (now - session.since).to_std().unwrap_or_default();
    let wanted = match session.state {
        State::NeedsInput => "needs your input",
        State::Error => "stopped with an error",
        _ => "has finished",
    };
    let detail = session.detail.as_ref().map(|detail| format!(" ({detail})")).unwrap_or_default();
    let age = if waited.as_secs() >= 60 {
        format!(", waiting {}", short_duration(waited))
    } else {
        String::new()
    };
    Notice {
        id: format!("{SESSION_PREFIX}{}", session.id()),
        title: session.label.clone(),
        body: format!("{} {wanted}{detail}{age}", session.agent_title()),
        facts: vec![
            ("STATE", session.state.name().into()),
            ("DETAIL", session.detail.clone().unwrap_or_default()),
            ("LABEL", session.label.clone()),
            ("PROJECT", session.facts.project()),
            ("CWD", session.facts.cwd.display().to_string()),
            ("AGENT", session.facts.agent.clone()),
            ("PID", session.process.pid.to_string()),
            ("SESSION_ID", session.facts.session_id.clone().unwrap_or_default()),
            ("PANE", session.pane().map(ToString::to_string).unwrap_or_default()),
            ("WAITED_SECONDS", waited.as_secs().to_string()),
        ],
    }
}

fn summary(sessions: &[&SessionView]) -> Notice {
    let labels: Vec<&str> = sessions.iter().map(|session| session.label.as_str()).collect();
    Notice {
        id: SUMMARY.into(),
        title: format!("{} sessions are waiting", sessions.len()),
        body: crate::text::fit(&labels.join(", "), 200),
        facts: Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platform::process::ProcessId;
    use crate::settings::Span;
    use crate::tracking::Facts;

    fn at(seconds: i64) -> Time {
        Time::UNIX_EPOCH + TimeDelta::seconds(seconds)
    }

    fn waiting(pid: u32, state: State, since: i64) -> SessionView {
        SessionView {
            process: ProcessId { pid, started: 1 },
            facts: Facts { agent: "claude".into(), ..Facts::default() },
            label: format!("p{pid}"),
            state,
            since: at(since),
            is_redated: false,
            detail: (state == State::NeedsInput).then(|| "permission: Bash".into()),
            seen: false,
        }
    }

    /// Each step is a time, the waiting sessions, and what happens: `-id` withdraws, `+id` posts.
    #[track_caller]
    fn check(settings: &Notifications, awake_since: i64, steps: &[(i64, &[&SessionView], &str)]) {
        let mut told = Told::default();
        for (now, sessions, expected) in steps {
            let plan = told.update(sessions, settings, at(*now), at(awake_since));
            let withdrawn = plan.withdraw.iter().map(|id| format!("-{id}"));
            let actions: Vec<_> =
                withdrawn.chain(plan.post.iter().map(|notice| format!("+{}", notice.id))).collect();
            assert_eq!(actions.join(" "), *expected, "at {now}");
        }
    }

    #[test]
    fn one_notice_for_each_wait_withdrawn_when_it_ends() {
        let (first, second) = (waiting(1, State::Done, 0), waiting(1, State::Done, 1000));
        let steps: &[(i64, &[&SessionView], &str)] = &[
            (299, &[&first], ""),
            (300, &[&first], "+session-1"),
            (900, &[&first], ""),
            (1300, &[&second], "-session-1 +session-1"),
            (1301, &[], "-session-1"),
        ];
        check(&Notifications::default(), 0, steps);
    }

    #[test]
    fn dialogs_and_errors_have_thresholds_of_their_own() {
        let span = |seconds| Some(Span(Duration::from_secs(seconds)));
        let settings = Notifications {
            needs_input_after: span(60),
            error_after: span(0),
            ..Notifications::default()
        };
        let all = [
            &waiting(1, State::Done, 0),
            &waiting(2, State::NeedsInput, 0),
            &waiting(3, State::Error, 0),
        ];
        check(
            &settings,
            0,
            &[
                (0, &all, ""),
                (1, &all, "+session-3"),
                (60, &all, "+session-2"),
                (300, &all, "+session-1"),
            ],
        );
        assert_eq!(
            notice(all[1], at(60)).body,
            "Claude needs your input (permission: Bash), waiting 1m"
        );
    }

    #[test]
    fn a_new_daemon_tells_nothing_again_when_the_clock_steps_back() {
        let (settings, mut told) = (Notifications::default(), Told::default());
        let done = |pid, since| waiting(pid, State::Done, since);
        let posted = told.update(&[&done(1, 0)], &settings, at(300), at(0)).post.remove(0);
        // One told and dated anew, one dated anew, one long due, and one that is not yet due.
        told.take_over(&[done(1, 400), done(2, 400), done(3, 0), done(4, 390)], &settings, at(400));
        let pulled_back = [1, 2, 3, 4].map(|pid| done(pid, -900));
        let plan = told.update(&pulled_back.each_ref(), &settings, at(-600), at(-900));
        assert_eq!(Vec::from_iter(plan.post.iter().map(|it| it.title.contains("p4"))), [true]);
        assert!(told.update(&[], &settings, at(-599), at(-900)).withdraw.contains(&posted.id));
    }

    #[test]
    fn a_new_daemon_knows_a_wait_by_the_date_that_it_had_before_the_clock_stepped_back() {
        let (settings, mut told) = (Notifications::default(), Told::default());
        let done = |since| waiting(1, State::Done, since);
        assert_eq!(told.update(&[&done(1000)], &settings, at(1300), at(0)).post.len(), 1);
        told.update(&[&done(900)], &settings, at(900), at(0));
        told.update(&[&done(800)], &settings, at(800), at(0));
        told.take_over(&[done(1000)], &settings, at(1100));
        assert_eq!(told.update(&[&done(1000)], &settings, at(1300), at(1100)).post, []);
        assert_eq!(told.update(&[&done(1400)], &settings, at(1700), at(1100)).post.len(), 1);
    }

    #[test]
    fn waking_from_sleep_gives_one_summary() {
        let all =
            [&waiting(1, State::Done, 0), &waiting(2, State::Done, 5), &waiting(3, State::Done, 9)];
        let steps: &[(i64, &[&SessionView], &str)] =
            &[(9000, &all, "+summary"), (9001, &all[..1], ""), (9002, &[], "-summary")];
        check(&Notifications::default(), 0, steps);
    }

    #[test]
    fn a_replay_a_clock_step_and_the_off_switch_post_nothing() {
        let (wait, pulled_back) = (waiting(1, State::Done, 1000), waiting(1, State::Done, 100));
        check(&Notifications::default(), 2000, &[(2001, &[&wait], "")]);
        check(
            &Notifications::default(),
            0,
            &[(1300, &[&wait], "+session-1"), (400, &[&pulled_back], "")],
        );
        check(
            &Notifications { enabled: false, ..Notifications::default() },
            0,
            &[(1300, &[&wait], "")],
        );
    }
}
