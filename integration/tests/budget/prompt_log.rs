//! Claude Code's `history.jsonl`, where its transcripts are gone.

use std::fs;

use serde_json::{Value, json};

use crate::support::histories::typed;
use crate::support::sandbox::Sandbox;
use crate::support::spending::{minutes_ago, now, reply};
use crate::support::wait;

const LOG: &str = ".claude/history.jsonl";
const DAY: i64 = 24 * 60;

fn log(sandbox: &Sandbox, session: Option<&str>, minutes: i64, text: &str) {
    let entry = json!({
        "display": text, "pastedContents": {}, "timestamp": (now() - 60 * minutes) * 1000,
        "project": "/home/dev/api", "sessionId": session,
    });
    sandbox.append(LOG, &format!("{entry}\n"));
}

fn prompts_today(sandbox: &Sandbox) -> Value {
    sandbox.share("claude")["prompts_today"].clone()
}

#[test]
fn only_typed_prompts_count_and_the_whole_week_is_found_in_a_long_log() {
    let sandbox = Sandbox::at_noon();
    (0..20).for_each(|n| log(&sandbox, Some("old"), 30 * DAY - n, &"x".repeat(50_000)));
    (0..10).for_each(|n| log(&sandbox, None, 2 * DAY - n, &"y".repeat(50_000)));
    sandbox.append(LOG, "{\"display\": \"torn\n[]\n\0\0\n");
    let texts = ["fix it", "/usr/bin/x is broken", "/clear ", "/a:b c", "!ls", " ", "再来一次"];
    texts.iter().zip(1..).for_each(|(text, n)| log(&sandbox, Some("gone"), 20 - n, text));
    let budget = sandbox.budget();
    assert_eq!([&budget["cap"], &budget["spent"]], [20.0, 6.0]);
    assert_eq!(sandbox.json(&["agents", "--json"])["agents"][0]["readable"], true);
}

#[test]
fn a_prompt_counts_once_whether_or_not_its_transcript_was_read_before_it_went() {
    let sandbox = Sandbox::at_noon();
    // Typed during a turn, so that its transcript has it minutes later.
    log(&sandbox, Some("queued"), 50, "hi");
    let queued = sandbox.spend("queued", &[typed("a", 45, "hi"), reply("r", &minutes_ago(44), 1)]);
    log(&sandbox, Some("unanswered"), 30, "hi");
    let unanswered = sandbox.spend("unanswered", &[typed("b", 30, "hi")]);
    log(&sandbox, Some("kept"), 20, "hi");
    log(&sandbox, Some("kept"), 19, "blocked by a hook, so in no transcript");
    sandbox.spend("kept", &[typed("c", 20, "hi")]);
    assert_eq!(prompts_today(&sandbox), 3);

    [queued, unanswered].iter().for_each(|file| fs::remove_file(file).unwrap());
    assert_eq!(prompts_today(&sandbox), 3);
    log(&sandbox, Some("never-read"), 20, "hi");
    let restored = typed("d", 20, "hi");
    log(&sandbox, Some("queued"), 10, "after its transcript was last read");
    assert_eq!(prompts_today(&sandbox), 5);

    // The one that is kept scores 1, and the two from the log cost what an unscored prompt does.
    let _daemon = sandbox.daemon();
    wait::until_eq(|| sandbox.share("claude")["spent"].clone(), 5.0);
    sandbox.spend("never-read", &[restored]);
    assert_eq!(prompts_today(&sandbox), 5);
}
