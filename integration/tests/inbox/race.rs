//! Answers from two surfaces race answers in the pane, new dialogs and a killed daemon.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::{scope, sleep};
use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::sandbox::Sandbox;

const ROUNDS: usize = 1000;

/// Denies what it sees, with the text that it saw as the reason. Returns those that were taken.
fn surface(sandbox: &Sandbox, mut rng: Rng, is_over: &AtomicBool) -> Vec<Value> {
    let mut taken = Vec::new();
    while !is_over.load(SeqCst) {
        let seen = sandbox.ask_daemon(json!("inbox")).unwrap_or_default();
        sleep(Duration::from_micros(rng.u64(..12_000)));
        if let Some(item) = seen.get(0) {
            let answer =
                json!({"id": item["id"], "answer": {"deny": item["text"]}, "surface": "test"});
            taken.extend(
                sandbox.ask_daemon(json!({"answer": answer})).map(|_| item["text"].clone()),
            );
        }
    }
    taken
}

#[test]
fn no_answer_lands_on_another_request_and_no_hook_is_left() {
    let (sandbox, mut rng, is_over) = (Sandbox::new(), Rng::with_seed(16), AtomicBool::new(false));
    let mut daemon = sandbox.daemon();
    let agent = sandbox.agent("shop", vec![]);
    let mut hooks = std::collections::VecDeque::new();
    let mut decisions = Vec::new();
    let taken = scope(|scope| {
        let (sandbox, is_over) = (&sandbox, &is_over);
        let surfaces =
            [rng.fork(), rng.fork()].map(|rng| scope.spawn(move || surface(sandbox, rng, is_over)));
        let rounds = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            for round in 0..ROUNDS {
                let input = json!({"command": format!("round {round}")});
                hooks.push_back(
                    agent.open_dialog(json!({"tool_name": "Bash", "tool_input": input})),
                );
                sleep(Duration::from_micros(rng.u64(..25_000)));
                // However busy the machine is, the surfaces get some requests to race each other for.
                if round % 20 == 0 {
                    crate::support::wait::until("an answer", || {
                        hooks.back_mut().unwrap().has_exited()
                    });
                }
                match rng.u8(..100) {
                    0 => {
                        daemon.signal(libc::SIGKILL);
                        daemon = sandbox.daemon();
                    }
                    // The user answers in the pane. Otherwise the next dialog takes its place.
                    1..50 => agent.hooks("PostToolUse"),
                    _ => {}
                }
                if hooks.len() > 50 {
                    decisions.extend(hooks.pop_front().map(|hook| hook.decision()));
                }
            }
            // Until each has run, a late one could open its dialog after this.
            crate::support::wait::until("every hook to exit", || {
                agent.hooks("PostToolUse");
                hooks.iter_mut().all(|hook| hook.has_exited())
            });
        }));
        is_over.store(true, SeqCst);
        rounds.unwrap();
        surfaces.map(|surface| surface.join().unwrap()).concat()
    });
    decisions.extend(hooks.into_iter().map(|hook| hook.decision()));

    let answered: Vec<_> = decisions.iter().enumerate().filter(|(_, it)| !it.is_null()).collect();
    for (round, decision) in &answered {
        assert_eq!(decision["message"], format!("round {round}"));
    }
    for text in &taken {
        assert_eq!(
            taken.iter().filter(|other| *other == text).count(),
            1,
            "{text} was taken twice"
        );
        assert!(answered.iter().any(|(_, it)| it["message"] == *text), "{text} never arrived");
    }
    println!("{} of {ROUNDS} requests were answered from outside", answered.len());
    assert!((10..ROUNDS - 10).contains(&answered.len()), "the race was not close");
}
