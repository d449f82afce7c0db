use chrono::TimeDelta;
use proptest::prelude::*;

use super::*;
use crate::domain::{Dialog, Event, HostId, Request, Rules, Session, SessionId, Time};
use crate::hosts::{DisplayTarget, SessionEntry, SessionInfo, TargetSessions};
use crate::platform::process::ProcessId;
use crate::settings::Dashboard;

fn at(second: i64) -> Time {
    Time::default() + TimeDelta::seconds(second)
}

/// One session and a daemon's timeline, with its files.
struct Run {
    entry: SessionEntry,
    timeline: Timeline,
    state_dir: tempfile::TempDir,
}

impl Run {
    fn new() -> Self {
        let id = SessionId { host: HostId::LOCAL, id: 1 };
        let process = ProcessId { pid: 1, started: 1 };
        let entry = SessionEntry::new(id, process, SessionInfo::default(), Session::new(at(0)));
        Self { entry, timeline: Timeline::default(), state_dir: tempfile::tempdir().unwrap() }
    }

    /// Plays steps of the form `SECOND WORD…`.
    fn of(script: &str) -> Self {
        let mut run = Self::new();
        for step in script.split(", ") {
            let words: Vec<_> = step.split(' ').collect();
            let now = at(words[0].parse().unwrap());
            words[1..].iter().for_each(|word| run.happen(word, now));
            run.observe(words[1] != "gone", now);
        }
        run
    }

    fn happen(&mut self, word: &str, now: Time) {
        let dialog = Dialog {
            request: Request::Question,
            tool: Some("Ask".into()),
            subagent: None,
            id: None,
        };
        let events = match word {
            "idle" => vec![Event::Opened],
            "working" => vec![Event::Answered, Event::Continued],
            "needs_input" => vec![Event::Asked(dialog)],
            "done" => vec![Event::Output, Event::Finished { agents: Vec::new(), shells: 0 }],
            "error" => vec![Event::Failed { kind: "overloaded".into() }],
            "seen" => vec![Event::Seen],
            _ => Vec::new(),
        };
        events.into_iter().for_each(|it| self.entry.session.apply(it, now, Rules::default()));
    }

    fn target(&self) -> (DisplayTarget, TargetSessions) {
        let sessions = [(self.entry.id.clone(), self.entry.clone().into())].into();
        (self.entry.target(), TargetSessions { label: None, sessions })
    }

    fn observe(&mut self, is_present: bool, now: Time) {
        let (target, sessions) = self.target();
        let changes = self.timeline.observe(&target, is_present.then_some(&sessions), now);
        append(self.state_dir.path(), &changes).unwrap();
    }

    fn restart(&mut self) {
        self.timeline = restore(self.state_dir.path()).unwrap();
        let changes = self.timeline.resume(&[self.target()]);
        append(self.state_dir.path(), &changes).unwrap();
    }

    /// The seconds worked and waited between two seconds.
    fn totals(&self, from: i64, to: i64) -> [i64; 2] {
        let lane = &self.timeline.lanes()[0];
        [Phase::Working, Phase::Waiting].map(|it| lane.total(it, at(from), at(to)).num_seconds())
    }

    /// The state under the bell at that second.
    fn listed(&self, second: i64) -> Option<String> {
        let notice = self.timeline.lanes()[0].notice.clone()?;
        notice.is_listed(&Dashboard::default(), at(second)).then_some(notice.status.state)
    }
}

#[test]
fn time_is_counted_as_working_or_waiting() {
    for (script, expected) in [
        ("0 idle, 10 working", [90, 0]),
        ("0 working, 10 needs_input, 15 seen, 30 working, 40 idle", [20, 20]),
        ("0 working, 10 done, 25 seen", [10, 15]),
        ("0 working, 10 done, 20 error, 25 seen", [10, 15]),
        ("0 working, 10 done seen", [10, 0]),
        ("0 working, 10 done, 30 gone", [10, 20]),
        ("0 working, 10 gone, 20 back, 50 idle", [50, 0]),
    ] {
        assert_eq!(Run::of(script).totals(0, 100), expected, "{script}");
    }
}

#[test]
fn yesterday_is_cut_off() {
    let mut run = Run::of("0 working, 10 done, 70 working, 100 gone");
    assert_eq!(run.totals(50, 100), [30, 20]);
    run.timeline.expire(at(27 * 3600));
    assert!(run.timeline.lanes().is_empty());
}

#[test]
fn only_waits_that_the_user_may_have_missed_are_listed() {
    for (script, expected) in [
        ("0 working, 3 done", Some("done")),
        ("0 working, 2 done", None),
        ("0 working, 2 error", None),
        ("0 working, 1 needs_input", Some("needs_input")),
        ("1 needs_input", Some("needs_input")),
        ("0 working, 1 needs_input, 8 working, 9 done", Some("done")),
        ("0 working, 9 done seen", None),
        ("9 done", None),
    ] {
        assert_eq!(Run::of(script).listed(10).as_deref(), expected, "{script}");
    }
}

#[test]
fn an_entry_goes_a_minute_after_its_pane_stops_waiting() {
    assert!(Run::of("0 working, 5 done").listed(5000).is_some());
    for end in ["idle", "seen", "working", "gone"] {
        let run = Run::of(&format!("0 working, 5 done, 100 {end}"));
        assert_eq!([159, 160].map(|it| run.listed(it).is_some()), [true, false], "{end}");
    }
}

#[test]
fn a_log_that_outlives_its_compaction_is_not_applied_twice() {
    let mut run = Run::of("0 working, 10 done, 20 working");
    crate::platform::stored::Stored::save(&run.timeline, run.state_dir.path()).unwrap();
    run.restart();
    assert_eq!((run.totals(0, 100), run.timeline.lanes()[0].steps.len()), ([90, 10], 3));
}

proptest! {
    #![proptest_config(crate::seeded())]

    /// After each event the daemon may be running, be stopped, or be killed and started.
    #[test]
    fn stops_and_kills_change_no_total(
        steps in prop::collection::vec(("idle|working|needs_input|done|error", 0..12), 1..80),
    ) {
        let (mut steady, mut broken, mut is_running) = (Run::new(), Run::new(), true);
        for (second, (word, fate)) in (1..).zip(&steps) {
            steady.happen(word, at(second));
            steady.observe(true, at(second));
            broken.happen(word, at(second));
            match fate {
                0 if is_running => compact(broken.state_dir.path(), &broken.timeline).unwrap(),
                1 => broken.restart(),
                _ if is_running => broken.observe(true, at(second)),
                _ => {}
            }
            is_running = *fate == 1 || (is_running && *fate != 0);
        }
        broken.restart();
        prop_assert_eq!(broken.totals(0, 100), steady.totals(0, 100));
        prop_assert_eq!(broken.timeline.lanes()[0].steps.len(), steady.timeline.lanes()[0].steps.len());
    }
}
