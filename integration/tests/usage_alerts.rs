//! Quota alerts, from the status line's stdin to the user's notification command.

use serde_json::json;

use crate::support::sandbox::{HEADSUP, Sandbox};
use crate::support::spending::{minutes_ago, now, payload};
use crate::support::wait;

fn listening() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.log_in("a@example.com");
    sandbox.configure(
        r#"[notifications]
           command = 'echo "$HEADSUP_KIND $HEADSUP_ACCOUNT: $HEADSUP_TITLE" >> ~/told'"#,
    );
    sandbox
}

#[track_caller]
/// In any order, since the commands of two alerts run side by side.
fn await_told(sandbox: &Sandbox, expected: &[&str]) {
    let sorted = |mut lines: Vec<&str>| {
        lines.sort_unstable();
        lines.join("\n")
    };
    wait::until_eq(|| sorted(sandbox.read("told").lines().collect()), sorted(expected.to_vec()));
}

#[test]
fn a_threshold_is_announced_once_for_each_account_also_across_a_crash() {
    let (mut sandbox, reset) = (listening(), now() + 3600);
    let mut expected = vec!["quota_threshold a@example.com: 5-hour quota at 81%"];
    let daemon = sandbox.daemon();
    sandbox.statusline(&payload("x", 1, 81.0, reset));
    await_told(&sandbox, &expected);
    sandbox.statusline(&payload("y", 1, 85.0, reset));
    drop(daemon);

    let _daemon = sandbox.daemon();
    sandbox.env.insert("CLAUDE_CONFIG_DIR", "~/work".into());
    sandbox.statusline(&payload("z", 1, 82.0, reset));
    expected.push("quota_threshold ~/work: 5-hour quota at 82%");
    await_told(&sandbox, &expected);
    sandbox.statusline(&payload("z", 2, 96.0, reset));
    expected.push("quota_threshold ~/work: 5-hour quota at 96%");
    await_told(&sandbox, &expected);
}

#[test]
fn a_limit_that_is_forecast_before_the_reset_is_announced() {
    let (sandbox, reset) = (listening(), now() + 3 * 3600);
    let _daemon = sandbox.daemon();
    sandbox.statusline(&payload("x", 1, 59.0, reset));
    sandbox.backdate_readings(&[(30, 30.0), (15, 45.0)]);
    sandbox.statusline(&payload("x", 2, 60.0, reset));
    await_told(&sandbox, &["quota_forecast a@example.com: 5-hour quota will run out early"]);
}

#[test]
fn the_reset_of_a_limit_that_stopped_a_session_is_announced() {
    let sandbox = listening();
    let _daemon = sandbox.daemon();
    let agent = sandbox.agent("api", Vec::new());
    agent.hooks("SessionStart UserPromptSubmit StopFailure");
    agent.await_state("error");
    sandbox.statusline(&payload(&agent.session_id, 1, 100.0, now() + 10));
    await_told(
        &sandbox,
        &[
            "quota_threshold a@example.com: 5-hour quota at 100%",
            "quota_reset a@example.com: 5-hour limit has reset",
        ],
    );
}

#[test]
fn a_status_line_starts_the_daemon_unless_headsup_is_disabled() {
    let sandbox = listening();
    let switch = sandbox.write(".claude/hooks/.disabled", "");
    sandbox.statusline(&payload("x", 1, 80.0, now() + 3600));
    assert!(!sandbox.state("last-start").exists());
    std::fs::remove_file(switch).unwrap();
    sandbox.statusline(&payload("x", 2, 90.0, now() + 3600));
    await_told(&sandbox, &["quota_threshold a@example.com: 5-hour quota at 90%"]);
}

#[test]
fn codexs_quota_is_announced_and_shown_like_any_other() {
    let sandbox = listening();
    sandbox.write(".claude.json", "{}");
    let _daemon = sandbox.daemon();
    let window = json!({"used_percent": 91, "window_minutes": 300, "resets_at": now() + 3600});
    let payload = json!({"type": "token_count", "rate_limits": {"primary": window}});
    let line = json!({"timestamp": minutes_ago(0), "type": "event_msg", "payload": payload});
    sandbox.write(".codex/sessions/a.jsonl", format!("{line}\n"));
    await_told(&sandbox, &["quota_threshold ~/.codex: 5-hour quota at 91%"]);

    let account = &sandbox.dashboard(&vec![]).get("/page/usage?days=7")["accounts"][0];
    assert_eq!(
        [&account["name"], &account["quotas"][0]["percent"]],
        [&json!("~/.codex"), &json!(91.0)]
    );
    let tmux = sandbox.tmux("tmux");
    let top = tmux.run(&["new-window", "-P", "-F#{pane_id}", HEADSUP, "top"]);
    wait::until("top to show it", || tmux.run(&["capture-pane", "-pt", &top]).contains("91%"));
}

#[test]
fn each_of_codexs_windows_is_reported_and_alerts_by_itself() {
    let sandbox = listening();
    sandbox.codex_limits();
    let _daemon = sandbox.daemon();
    await_told(
        &sandbox,
        &[
            "quota_threshold ~/.codex: 30-day quota at 85%",
            "quota_threshold ~/.codex: Spark 5-hour quota at 96%",
        ],
    );
    let account = &sandbox.json(&["usage", "--json", "--agent", "codex"])["accounts"][0];
    let windows = account["windows"].as_array().unwrap().iter();
    let windows = windows.map(|it| json!([it["window"], it["model"], it["usedPercentage"]]));
    assert_eq!(
        windows.collect::<serde_json::Value>(),
        json!([
            ["five_hour", null, 12.0],
            ["seven_day", null, null],
            ["30_day", null, 85.0],
            ["five_hour:Spark", "Spark", 96.0],
        ])
    );
    assert_eq!(account["fiveHour"]["usedPercentage"], 12.0);
    let said = sandbox.headsup(&["usage"]);
    assert!(said.contains("  30-day  ") && said.contains("  Spark 5-hour  "), "{said}");

    let usage = sandbox.dashboard(&Vec::new()).get("/page/usage?days=7");
    assert_eq!(usage["accounts"][0]["quotas"], json!([]), "Claude Code has no reading yet");
    assert_eq!(usage["accounts"][1]["quotas"][2]["model"], "Spark");
}
