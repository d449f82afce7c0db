use super::*;
use crate::domain::State;
use crate::hosts::SessionInfo;
use crate::platform::process::ProcessId;
use crate::settings::Span;

fn at(seconds: i64) -> Time {
    Time::UNIX_EPOCH + TimeDelta::seconds(seconds)
}

fn moment(now: i64, silent_before: i64) -> Moment {
    Moment { now: at(now), silent_before: at(silent_before), started: at(-9999), retries: false }
}

fn waiting(pid: u32, state: State, since: i64) -> SessionView {
    SessionView {
        process: ProcessId { pid, started: 1 },
        info: SessionInfo { agent: "claude".into(), ..SessionInfo::default() },
        label: format!("p{pid}"),
        name: format!("p{pid}"),
        title: None,
        state,
        since: at(since),
        is_redated: false,
        detail: (state == State::NeedsInput).then(|| "permission: Bash".into()),
        seen: false,
        remote: None,
    }
}

/// Each step is a time, the waiting sessions, and what happens: `-id` withdraws, `+id` posts.
#[track_caller]
fn check(settings: &Notifications, silent_before: i64, steps: &[(i64, &[&SessionView], &str)]) {
    let mut told = SentAlerts::default();
    for (now, sessions, expected) in steps {
        let plan = told.update(sessions, settings, moment(*now, silent_before));
        let withdrawn = plan.withdraw.iter().map(|id| format!("-{id}"));
        let actions: Vec<_> =
            withdrawn.chain(plan.post.iter().map(|it| format!("+{}", it.notice.id))).collect();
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
        wording::notice(all[1], at(60)).body,
        "Claude needs your input (permission: Bash), waiting 1m"
    );
}

#[test]
fn a_new_daemon_tells_nothing_again_when_the_clock_steps_back() {
    let (settings, mut told) = (Notifications::default(), SentAlerts::default());
    let done = |pid, since| waiting(pid, State::Done, since);
    let posted = told.update(&[&done(1, 0)], &settings, moment(300, 0)).post.remove(0).notice;
    // One told and dated anew, one dated anew, and one that is not yet due.
    told.take_over(&[done(1, 400), done(2, 400), done(4, 390)], &settings, at(400), false);
    let pulled_back = [1, 2, 4].map(|pid| done(pid, -900));
    let plan = told.update(&pulled_back.each_ref(), &settings, moment(-600, -900));
    assert_eq!(Vec::from_iter(plan.post.iter().map(|it| it.notice.title.contains("p4"))), [true]);
    assert!(told.update(&[], &settings, moment(-599, -900)).withdraw.contains(&posted.id));
}

#[test]
fn a_new_daemon_knows_a_wait_by_the_date_that_it_had_before_the_clock_stepped_back() {
    let (settings, mut told) = (Notifications::default(), SentAlerts::default());
    let done = |since| waiting(1, State::Done, since);
    assert_eq!(told.update(&[&done(1000)], &settings, moment(1300, 0)).post.len(), 1);
    told.update(&[&done(900)], &settings, moment(900, 0));
    told.update(&[&done(800)], &settings, moment(800, 0));
    told.take_over(&[done(1000)], &settings, at(1100), false);
    assert_eq!(told.update(&[&done(1000)], &settings, moment(1300, 1100)).post, []);
    assert_eq!(told.update(&[&done(1400)], &settings, moment(1700, 1100)).post.len(), 1);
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

#[test]
fn a_dialog_reminds_each_time_that_it_has_been_left_for_the_threshold() {
    let unseen = waiting(1, State::NeedsInput, 0);
    let seen = SessionView { seen: true, ..unseen.clone() };
    let steps: &[(i64, &[&SessionView], &str)] = &[
        (300, &[&unseen], "+session-1"),
        (310, &[&seen], "-session-1"),
        (609, &[&seen], ""),
        (610, &[&seen], "+session-1"),
        (2000, &[&seen], ""),
        (2001, &[], "-session-1"),
        (2100, &[&seen], ""),
        (2400, &[&seen], "+session-1"),
    ];
    check(&Notifications::default(), 0, steps);
}

#[test]
fn of_what_has_been_seen_only_an_agents_dialog_that_is_not_watched_is_owed_a_notice() {
    let seen = |state| SessionView { seen: true, ..waiting(1, state, 0) };
    let menu = SessionView { detail: Some("menu".into()), ..seen(State::NeedsInput) };
    assert!(is_owed_a_notice(&seen(State::NeedsInput), false));
    assert!(!is_owed_a_notice(&seen(State::NeedsInput), true));
    for session in [menu, seen(State::Done), seen(State::Error)] {
        assert!(!is_owed_a_notice(&session, false));
    }
}

#[test]
fn what_could_not_be_shown_comes_again_as_one_summary_led_by_the_most_urgent() {
    let (settings, mut told) = (Notifications::default(), SentAlerts::default());
    let all = [&waiting(1, State::Done, 0), &waiting(2, State::Error, 1)];
    for posting in told.update(&all, &settings, moment(301, 0)).post {
        told.mark_unshown(&posting.notice.id);
    }
    assert_eq!(told.update(&all, &settings, moment(302, 0)).post, []);
    let retry = Moment { retries: true, ..moment(303, 0) };
    let [posting] = &told.update(&all, &settings, retry).post[..] else { panic!("not one") };
    assert!(posting.is_retry);
    assert_eq!(posting.notice.body, "p2 stopped with an error, p1 has finished");
    assert_eq!(told.update(&all, &settings, retry).post, []);
}

#[test]
fn a_lost_record_repeats_nothing_even_if_the_clock_steps_back_before_the_first_look() {
    let (settings, mut told) = (Notifications::default(), SentAlerts::default());
    let done = |pid, since| waiting(pid, State::Done, since);
    // One overdue, and one that is not yet due.
    told.take_over(&[done(1, 0), done(2, 390)], &settings, at(400), true);
    let pulled_back = [1, 2].map(|pid| done(pid, -900));
    let plan = told.update(&pulled_back.each_ref(), &settings, moment(-600, -900));
    assert_eq!(Vec::from_iter(plan.post.iter().map(|it| it.notice.title.contains("p2"))), [true]);
}

#[test]
fn with_no_threshold_a_lost_record_repeats_nothing_that_the_clock_makes_seem_new() {
    let settings = Notifications { after: Span(Duration::ZERO), ..Notifications::default() };
    let (wait, mut told) = (waiting(1, State::Done, 100), SentAlerts::default());
    let started = at(100) + TimeDelta::milliseconds(200);
    told.take_over(std::slice::from_ref(&wait), &settings, started, true);
    assert_eq!(told.update(&[&wait], &settings, moment(105, 0)).post, []);
}
