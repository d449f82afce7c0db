//! Each case is a script of events, pauses (`+MS`) and checks (`=STATE`, `:DETAIL`, `!ALERTS`).

use chrono::TimeDelta;
use proptest::prelude::*;

use super::*;

fn event(word: &str) -> Event {
    let (word, subagent) =
        word.split_once('@').map_or((word, None), |(w, id)| (w, Some(id.to_owned())));
    let (word, name) = word.split_once('/').unwrap_or((word, "Bash"));
    let tool = Tool { id: name.into(), name: Some(name.into()), subagent: subagent.clone() };
    let ask = |request, tool| {
        Event::Asked(Dialog { request, tool, subagent: subagent.clone(), id: None })
    };
    let publish = |activity| Event::Published(Some(activity));
    match word {
        "open" => Event::Opened,
        "prompt" => Event::Prompted,
        "taken" => Event::PromptTaken,
        "refused" => Event::PromptRefused,
        "output" => Event::Output,
        "pre" => Event::ToolStarted(tool),
        "allowed" => Event::ToolAllowed(tool),
        "post" => Event::ToolFinished(tool),
        "batch" => Event::ToolsSettled { subagent },
        "ask" => ask(Request::Permission, tool.name),
        "question" => ask(Request::Question, tool.name),
        "plan" => ask(Request::Plan, tool.name),
        "remind" => ask(Request::Permission, None),
        "answered" => Event::Answered,
        "stop" => Event::Finished { agents: subagent.into_iter().collect(), shells: 0 },
        "stop-shells" => Event::Finished { agents: vec![], shells: 2 },
        "continued" => Event::Continued,
        "fail" => Event::Failed { kind: "rate limit".into() },
        "esc" => Event::Interrupted,
        "free" => Event::PromptFree,
        "abandoned" => Event::Abandoned,
        "substart" => Event::SubagentStarted { id: subagent.unwrap_or_default() },
        "any-compacted" => Event::AnyCompactionEnded,
        "queued" => Event::RequestQueued { id: tool.id },
        "settled" => Event::RequestSettled { id: tool.id },
        "substop" => Event::SubagentStopped { id: subagent.unwrap_or_default() },
        "compact" => Event::CompactionStarted,
        "compacted" => Event::CompactionFinished,
        "look" => Event::Seen,
        "ctrl-z" => Event::Suspended,
        "fg" => Event::Resumed,
        "BUSY" => publish(Activity::Busy),
        "IDLE" => publish(Activity::Free),
        "SHELL" => publish(Activity::FreeWithShell),
        "WAIT" => publish(Activity::Dialog(Request::Permission)),
        "MENU" => publish(Activity::Dialog(Request::Menu)),
        "GONE" => Event::Published(None),
        _ => panic!("no such event: {word}"),
    }
}

struct Run {
    session: Session,
    rules: Rules,
    now: Time,
    alerts: usize,
}

impl Run {
    fn new(rules: Rules) -> Self {
        Self { session: Session::new(Time::UNIX_EPOCH), rules, now: Time::UNIX_EPOCH, alerts: 0 }
    }

    fn pause(&mut self, ms: i64) {
        let end = self.now + TimeDelta::milliseconds(ms);
        while self.now < end {
            self.now = self.session.deadline().map_or(end, |at| at.clamp(self.now, end));
            self.session.advance(self.now, self.rules);
            self.alerts += usize::from(self.session.take_alert(self.now));
        }
    }

    #[track_caller]
    fn play(&mut self, script: &str) {
        for (index, word) in script.split_whitespace().enumerate() {
            let place = format!("word {index} ({word}) of: {script}");
            match word.split_at(1) {
                ("+", ms) => self.pause(ms.parse().unwrap()),
                ("=", state) => assert_eq!(self.session.state().name(), state, "{place}"),
                ("!", count) => assert_eq!(self.alerts.to_string(), count, "{place}"),
                (":", detail) => {
                    let actual = self.session.detail().unwrap_or_default();
                    assert_eq!(actual, detail.replace('_', " "), "{place}");
                }
                _ => self.session.apply(event(word), self.now, self.rules),
            }
        }
    }
}

#[track_caller]
fn check(scripts: &[&str]) {
    for script in scripts {
        Run::new(Rules::default()).play(script);
    }
}

#[test]
fn turns() {
    check(&[
        "open IDLE =idle prompt BUSY =working stop =working IDLE =done +499 !0 +1 !1 +90000 !1",
        "open IDLE BUSY prompt stop IDLE =done",
        "stop IDLE =done prompt =working +60 BUSY +900 =working",
        "stop IDLE prompt +400 =idle",
        "open prompt =working pre post =working stop =done",
        "post =working",
        "open IDLE BUSY =working stop IDLE =done",
        "prompt BUSY GONE =working stop =done",
        "prompt free =done",
    ]);
}

#[test]
fn a_free_prompt_is_an_interrupt_only_in_a_turn_and_a_late_failure_still_alerts() {
    check(&[
        "open continued abandoned =done +2000 !0",
        "open continued stop abandoned =done +500 !1",
        "open continued fail abandoned =error +500 !1",
        "open continued abandoned +100 fail =error +500 !1",
    ]);
}

#[test]
fn a_background_agent_outlasts_its_turn_and_a_compaction_in_one_does_not_end_it() {
    check(&[
        "open continued substart@a free =working :1_background_agent substop@a +400 =done",
        "open continued any-compacted =working",
        "open compact any-compacted =done",
    ]);
}

#[test]
fn a_dialog_stays_until_the_last_queued_request_is_settled() {
    check(&[
        "prompt remind queued/a queued/b settled/a =needs_input settled/b =working",
        "prompt remind queued/a esc prompt remind queued/b settled/b =working",
    ]);
}

#[test]
fn interrupts_raise_no_alert() {
    check(&[
        "prompt BUSY pre esc IDLE =done +2000 !0",
        "prompt BUSY pre IDLE +150 esc =done +2000 !0",
        "prompt BUSY esc IDLE =working +150 output =done +2000 !0",
        "prompt BUSY esc IDLE +400 =idle +2000 !0",
        "prompt BUSY stop IDLE prompt BUSY IDLE +400 =idle",
        "prompt pre esc =done prompt stop +500 !1",
        "prompt BUSY pre prompt esc IDLE +30 BUSY =working stop IDLE =done +500 !1",
    ]);
}

#[test]
fn a_later_turn_that_is_cut_short_is_done_whatever_the_history_says() {
    check(&[
        "prompt BUSY stop IDLE +500 !1 prompt BUSY taken esc IDLE =done +2000 =done !1",
        "prompt BUSY stop IDLE +500 !1 BUSY prompt IDLE +150 esc =done +2000 !1",
        "prompt stop +500 !1 prompt esc =done prompt esc =done +2000 !1 prompt stop +500 !2",
        "prompt BUSY stop IDLE +500 !1 prompt esc BUSY taken IDLE +2000 =done !1",
        "prompt fail +500 !1 prompt esc =done +2000 !1",
        "prompt stop +500 !1 prompt refused =done +2000 !1",
        "prompt stop prompt stop open prompt esc +400 =idle",
    ]);
}

#[test]
fn a_stopped_process_is_idle_until_it_continues() {
    check(&[
        "prompt BUSY ctrl-z =idle :suspended +9000 !0 fg =working : stop IDLE =done +500 !1",
        "prompt BUSY ask WAIT +500 !1 ctrl-z =idle fg =needs_input :permission:_Bash +900 !1",
        "prompt fail +500 ctrl-z =idle :suspended fg =error :rate_limit +900 !1",
        "ctrl-z open :suspended fg =idle :",
    ]);
}

#[test]
fn output_after_a_lost_prompt_is_work_and_not_yet_a_wait() {
    check(&[
        "open taken output +2000 !0 =working stop =done +500 !1",
        "open output esc =done +2000 !0",
        "open output free =done",
        "open prompt esc +400 =idle output =done +2000 !0",
        "open IDLE output =done",
        "open prompt stop output =done",
    ]);
}

#[test]
fn dialogs() {
    check(&[
        "prompt BUSY pre ask WAIT =needs_input :permission:_Bash +7000 remind :permission:_Bash !1 \
         BUSY =working : post stop IDLE +500 !2",
        "prompt BUSY pre WAIT :permission ask +1000 esc IDLE =done +2000 !1",
        "prompt BUSY pre ask WAIT +1000 IDLE =done +2000 !1",
        "prompt pre ask =needs_input allowed =working",
        "prompt pre ask batch =working",
        "prompt pre/Read pre ask post/Read =needs_input post =working",
        "prompt question/Ask =needs_input :question post/Ask =working",
        "prompt BUSY plan/Exit WAIT :plan_approval",
        "prompt remind =needs_input answered =working",
        "prompt BUSY stop IDLE +500 !1 MENU =needs_input :menu +900 IDLE =done +900 !1",
    ]);
}

#[test]
fn dialogs_that_a_hook_answers_stop_flashing() {
    check(&[
        "prompt BUSY pre ask =working WAIT +100 BUSY post pre ask WAIT =working +100 BUSY +900 !0",
        "prompt BUSY ask WAIT +100 BUSY ask WAIT +400 =needs_input +900 BUSY ask WAIT =needs_input",
    ]);
}

#[test]
fn a_stop_is_not_always_the_end() {
    check(&[
        "prompt BUSY stop +5000 =working !0 stop IDLE =done",
        "prompt stop +100 continued =working +900 !0 stop =done",
        "prompt stop pre =working",
        "prompt BUSY prompt stop IDLE =working +300 BUSY +900 =working !0 stop IDLE =done",
        "prompt prompt stop =working +300 taken +900 =working stop =done",
        "prompt BUSY pre prompt post stop IDLE =done",
        "prompt BUSY prompt stop IDLE +400 =done",
        "open IDLE BUSY prompt IDLE +400 =idle",
        "open prompt refused =idle",
        "prompt prompt refused =working stop =done",
    ]);
}

#[test]
fn stray_events_are_ignored_and_counted() {
    let mut run = Run::new(Rules::default());
    run.play("prompt pre stop post =done substop =done free =done taken =done pre@a post@a =done");
    assert_eq!(run.session.strays(), 2);
    assert_eq!(
        run.session.history().last().unwrap().effect,
        Effect::Ignored("the turn is already over")
    );
}

#[test]
fn background_work() {
    check(&[
        "prompt BUSY stop@a =working :1_background_agent substop@a prompt : stop IDLE =done",
        "prompt stop@a =working substop@a =working +260 prompt +900 !0 stop =done",
        "prompt stop@a substop@a +400 =done",
        "prompt ask@a stop@a =needs_input post =needs_input post@a =working",
        "prompt stop@a ask@a batch@a =working",
        "prompt BUSY stop-shells SHELL =done :2_background_shells IDLE :",
        "output SHELL =done :1_background_shell",
    ]);
    Run::new(Rules { background_shell_is_work: true })
        .play("prompt BUSY stop-shells SHELL =working IDLE =done");
}

#[test]
fn errors_hold_until_the_next_turn() {
    check(&[
        "prompt BUSY fail IDLE =error :rate_limit taken output free =error +500 !1 prompt BUSY stop IDLE =done",
        "prompt fail MENU IDLE =error open =idle",
        "prompt BUSY pre IDLE +600 !1 fail =error +900 !1",
        "prompt fail BUSY IDLE =error",
        "prompt BUSY fail IDLE pre =error",
        "fail IDLE BUSY taken output IDLE =done",
    ]);
}

#[test]
fn clearing_and_compacting() {
    check(&[
        "prompt BUSY stop IDLE BUSY open IDLE +400 =idle",
        "prompt open =idle",
        "open IDLE compact BUSY =working :compacting substop compacted IDLE =done +500 !1",
        "open IDLE compact BUSY IDLE =done +900 !0",
        "open compact =working compacted =done",
    ]);
}

#[test]
fn a_look_ends_the_alert_and_lowers_the_urgency() {
    let mut run = Run::new(Rules::default());
    run.play("prompt stop +100");
    assert!(!run.session.seen() && State::Done.urgency(false) > State::Working.urgency(false));
    run.play("look +900 =done !0");
    assert!(run.session.seen() && State::Done.urgency(true) < State::Working.urgency(false));
}

#[test]
fn a_replayed_wait_raises_no_alert() {
    let second = |n| Time::UNIX_EPOCH + TimeDelta::seconds(n);
    for (now, is_replayed, alerts) in [(1, false, true), (1, true, false), (10, false, false)] {
        let mut run = Run::new(Rules::default());
        run.play("prompt stop");
        if is_replayed {
            run.session.end_replay(second(0), run.rules);
        }
        assert_eq!(run.session.take_alert(second(now)), alerts);
        assert_eq!(run.session.deadline(), None);
    }
}

#[test]
fn a_clock_that_steps_back_holds_nothing_up() {
    let mut run = Run::new(Rules::default());
    run.play("+3600000 prompt prompt stop =working");
    run.session.advance(Time::UNIX_EPOCH, run.rules);
    assert_eq!((run.session.state(), run.session.since()), (State::Done, Time::UNIX_EPOCH));
}

const HOOKS: &str = "open prompt taken refused output pre allowed post batch ask question remind answered stop \
    stop@a stop-shells continued fail esc free substop@a pre@a ask@a post@a compact compacted look +50 +600";

fn scripts(more: &'static str) -> impl Strategy<Value = Vec<&'static str>> {
    let words: Vec<_> = HOOKS.split_whitespace().chain(more.split_whitespace()).collect();
    prop::collection::vec(prop::sample::select(words), 0..40)
}

fn after(words: &[&str]) -> Run {
    let mut run = Run::new(Rules::default());
    run.play(&words.join(" "));
    run
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn what_is_published_decides(before in scripts("BUSY IDLE WAIT MENU SHELL GONE"), since in scripts("")) {
        for (published, states) in [("BUSY", "working"), ("WAIT", "needs_input"), ("IDLE", "idle done error")] {
            let mut run = after(&before);
            run.play(&format!("{published} {} +400", since.join(" ")));
            prop_assert!(states.contains(run.session.state().name()));
        }
    }

    #[test]
    fn any_past_is_put_right_by_the_next_turn(past in scripts("BUSY IDLE WAIT MENU SHELL GONE")) {
        after(&past).play("IDLE prompt BUSY =working pre post stop IDLE =done");
    }

    #[test]
    fn the_same_holds_with_hooks_alone(past in scripts("")) {
        after(&past).play("substop@a prompt =working pre post stop =done");
    }

    #[test]
    fn left_alone_a_session_settles_and_alerts_at_most_once(past in scripts("BUSY IDLE WAIT")) {
        let mut run = after(&past);
        let alerts = run.alerts;
        run.pause(60_000);
        prop_assert!(run.alerts <= alerts + 1);
        prop_assert_eq!(run.session.deadline(), None);
        prop_assert_eq!(run.session.state(), run.session.evidence().state(run.rules));
    }
}
