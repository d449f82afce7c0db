//! Quota readings, from the status line's stdin to `headsup usage`, with no daemon.

use serde_json::{Value, json};

use crate::support::sandbox::{Sandbox, feed};
use crate::support::spending::{STATUSLINE, minutes_ago, now, payload, reply};
use crate::support::wait;

fn without_daemon() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.no_start_on_demand();
    sandbox
}

fn five_hour(sandbox: &Sandbox) -> Value {
    sandbox.json(&["usage", "--json"])["accounts"][0]["fiveHour"].take()
}

#[test]
fn sessions_share_the_newest_reading_and_accounts_do_not() {
    let (mut sandbox, reset) = (without_daemon(), now() + 3600);
    sandbox.log_in("a@example.com");
    let idle = payload("idle", 1, 23.5, reset);
    assert!(sandbox.statusline(&idle).starts_with("Opus 5\n5h 23% resets "));
    sandbox.statusline(&payload("busy", 9, 57.0, reset));
    assert!(sandbox.statusline(&idle).contains("5h 57%"));
    assert!(sandbox.statusline(&json!({"session_id": "new"})).contains("5h 57%"));

    sandbox.log_in("b@example.com");
    assert_eq!(sandbox.statusline(&idle), "Opus 5\n");
    sandbox.log_in("a@example.com");
    assert_eq!(five_hour(&sandbox)["usedPercentage"], 57.0);
    sandbox.env.insert("CLAUDE_CONFIG_DIR", "~/other".into());
    assert!(sandbox.statusline(&payload("other", 1, 5.0, reset)).contains("5h 5%"));
}

#[test]
fn a_new_login_gets_neither_the_last_ones_figures_nor_its_tokens() {
    let (sandbox, reset) = (without_daemon(), now() + 3600);
    sandbox.log_in("a@example.com");
    sandbox.spend("s", &[reply("as-a", &minutes_ago(5), 1000)]);
    sandbox.statusline(&payload("s", 1, 97.0, reset));

    sandbox.log_in("b@example.com");
    assert_eq!(sandbox.statusline(&payload("cleared", 1, 97.0, reset)), "Opus 5\n");
    sandbox.spend("cleared", &[reply("as-b", &minutes_ago(-1), 7)]);
    sandbox.statusline(&payload("cleared", 2, 3.0, reset));
    let window = five_hour(&sandbox);
    assert_eq!([&window["usedPercentage"], &window["outputTokens"]], [&json!(3.0), &json!(7)]);
}

#[test]
fn a_session_that_is_copied_to_another_account_is_charged_to_each_for_its_own_calls() {
    let mut sandbox = without_daemon();
    let calls = [("a", 9, 1000), ("b", 5, 20), ("a again", 2, 3)]
        .map(|(id, ago, tokens)| reply(id, &minutes_ago(ago), tokens));
    let original = sandbox.spend("s", &calls[..1]);
    let (first, second) = (sandbox.home.join(".claude"), sandbox.home.join(".config/claude"));
    let copy = second.join(original.strip_prefix(&first).unwrap());
    let windows = |sandbox: &Sandbox| {
        let accounts = sandbox.json(&["usage", "--json"])["accounts"].take();
        let tokens = |it: &Value| it["fiveHour"]["outputTokens"].as_u64().unwrap();
        Vec::from_iter(accounts.as_array().unwrap().iter().map(tokens))
    };
    assert_eq!(windows(&sandbox), [1000]);
    sandbox.write(&copy, format!("{}\n{}\n", calls[0], calls[1]));
    assert_eq!(windows(&sandbox), [1000, 20]);
    sandbox.write(&original, format!("{}{}\n", sandbox.read(&copy), calls[2]));
    assert_eq!(windows(&sandbox), [1003, 20]);
    std::fs::remove_file(sandbox.state("ledger.sqlite")).unwrap();
    assert_eq!(windows(&sandbox), [1003, 20], "after a rebuild");
    std::fs::remove_file(&original).unwrap();
    assert_eq!(windows(&sandbox), [1003, 20], "after the agent's clean-up");
    std::fs::remove_file(sandbox.state("ledger.sqlite")).unwrap();
    assert_eq!(windows(&sandbox), [1003, 20], "after both");

    sandbox.env.insert("CLAUDE_CONFIG_DIR", second.clone().into());
    assert_eq!(sandbox.json(&["usage", "daily", "--json"])["totals"]["outputTokens"], 1023);
    assert_eq!(windows(&sandbox), [20]);
    std::fs::remove_dir_all(&first).unwrap();
    assert_eq!(windows(&sandbox), [1023], "after a move");
    std::os::unix::fs::symlink(second, first).unwrap();
    assert_eq!(windows(&sandbox), [1023], "with a link in the old place");
}

#[test]
fn status_lines_that_run_at_once_keep_the_highest_reading() {
    let (sandbox, reset) = (&without_daemon(), now() + 3600);
    std::thread::scope(|scope| {
        for n in (1..=8).rev() {
            scope.spawn(move || sandbox.statusline(&payload(&n.to_string(), 1, n.into(), reset)));
        }
    });
    assert_eq!(five_hour(sandbox)["usedPercentage"], 8.0);
}

#[test]
fn a_window_counts_the_calls_since_it_opened_to_the_minute() {
    let sandbox = without_daemon();
    let calls = [(242, 1), (241, 2), (239, 400_000), (238, 600_000)];
    sandbox
        .spend("s", &calls.map(|(ago, output)| reply(&ago.to_string(), &minutes_ago(ago), output)));
    sandbox.statusline(&payload("s", 1, 40.0, now() + 3600));
    let window = five_hour(&sandbox);
    assert_eq!(
        [&window["source"], &window["outputTokens"], &window["totalCost"]],
        [&json!("server"), &json!(1_000_000), &json!(25.0)]
    );
    assert!((window["pace"].as_f64().unwrap() - 0.5).abs() < 0.01, "{window}");
    assert!(sandbox.headsup(&["usage"]).contains("read just now"));
}

#[test]
fn an_expired_reading_is_dropped() {
    let (sandbox, reading) = (without_daemon(), payload("s", 1, 91.0, now() + 8));
    sandbox.log_in("a@example.com");
    assert!(sandbox.statusline(&reading).contains("91%"));
    wait::until_eq(|| sandbox.statusline(&reading), "Opus 5\n");
    assert_eq!(five_hour(&sandbox)["source"], Value::Null);
}

#[test]
fn a_subscriber_with_no_reading_is_told_how_to_get_one_and_shown_no_guess() {
    let sandbox = without_daemon();
    sandbox.log_in("a@example.com");
    sandbox.spend("s", &[reply("a", &minutes_ago(0), 1_000_000)]);
    let said = sandbox.headsup(&["usage"]);
    assert!(said.contains("1.0M tokens · $25.00 · no reading yet"), "{said}");
    assert!(said.contains("status line") && !said.contains('%') && !said.contains("resets"));
    let window = five_hour(&sandbox);
    assert!(["source", "usedPercentage", "resetsAt"].iter().all(|key| window[key].is_null()));
}

#[test]
fn paying_by_the_token_outranks_an_old_login() {
    let subscriber = || {
        let sandbox = without_daemon();
        sandbox.log_in("a@example.com");
        sandbox.configure("quota.session_limit = 1000");
        sandbox.spend("s", &[reply("a", &minutes_ago(0), 250)]);
        assert_eq!(five_hour(&sandbox)["source"], "estimate");
        sandbox
    };
    let shows_no_plan = |sandbox: &Sandbox| {
        let said = sandbox.headsup(&["usage"]);
        assert!(!said.contains('%') && !said.contains("no reading"), "{said}");
    };
    let (unmetered, metered) = (json!({"session_id": "key"}), payload("s", 1, 57.0, now() + 999));
    for variable in [
        "ANTHROPIC_API_KEY",
        "CLAUDE_CODE_USE_BEDROCK",
        "CLAUDE_CODE_USE_MANTLE",
        "CLAUDE_CODE_USE_ANTHROPIC_AWS",
        "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD",
    ] {
        let mut sandbox = subscriber();
        sandbox.env.insert(variable, "1".into());
        shows_no_plan(&sandbox);
        sandbox.statusline(&unmetered);
        // Nor does a program that lacks the session's environment, as the daemon does.
        sandbox.env.remove(variable);
        shows_no_plan(&sandbox);

        assert!(sandbox.statusline(&metered).contains("57%"));
        sandbox.env.insert(variable, "1".into());
        assert!(!sandbox.statusline(&unmetered).contains('%'), "{variable}");
    }
    for settings in [json!({"apiKeyHelper": "key"}), json!({"env": {"CLAUDE_CODE_USE_VERTEX": 1}})]
    {
        let sandbox = subscriber();
        sandbox.statusline(&unmetered);
        sandbox.write(".claude/settings.json", settings.to_string());
        shows_no_plan(&sandbox);
        sandbox.statusline(&metered);
        assert!(!sandbox.statusline(&unmetered).contains('%'), "{settings}");
    }
}

#[test]
fn naming_the_usual_folder_moves_the_account_file_into_it() {
    let mut sandbox = without_daemon();
    sandbox.log_in("beside@example.com");
    let inside = json!({"oauthAccount": {"emailAddress": "inside@example.com"}});
    sandbox.write(".claude/.claude.json", inside.to_string());
    let email =
        |sandbox: &Sandbox| sandbox.json(&["usage", "--json"])["accounts"][0]["email"].take();
    assert_eq!(email(&sandbox), "beside@example.com");

    sandbox.env.insert("CLAUDE_CONFIG_DIR", "~/.claude/".into());
    assert_eq!(email(&sandbox), "inside@example.com");
    sandbox.statusline(&payload("s", 1, 57.0, now() + 999));
    sandbox.env.remove("CLAUDE_CONFIG_DIR");
    assert_eq!(five_hour(&sandbox)["usedPercentage"], 57.0);

    assert!(!sandbox.statusline(&json!({"session_id": "other"})).contains('%'));
    assert_eq!(email(&sandbox), "beside@example.com");
}

#[test]
fn only_a_subscriber_gets_an_estimate() {
    let sandbox = without_daemon();
    sandbox.spend("s", &[reply("a", &minutes_ago(0), 250)]);
    let window = five_hour(&sandbox);
    assert_eq!([&window["usedPercentage"], &window["outputTokens"]], [&Value::Null, &json!(250)]);
    assert!(!sandbox.headsup(&["usage"]).contains('%'));

    sandbox.log_in("a@example.com");
    let start = &minutes_ago(60)[11..16];
    sandbox.configure(&format!("[quota]\nsession_limit = 1000\nsession_start = '{start} utc'"));
    assert!(sandbox.headsup(&["usage"]).contains("~25%"));
}

#[test]
fn the_forecast_appears_once_there_are_readings_enough() {
    let (sandbox, reading) = (without_daemon(), payload("s", 1, 60.0, now() + 3 * 3600));
    assert!(!sandbox.statusline(&reading).contains("full at"));
    assert_eq!(five_hour(&sandbox)["fullAt"], Value::Null);

    sandbox.backdate_readings(&[(30, 30.0), (15, 45.0), (0, 60.0)]);
    let full_at = five_hour(&sandbox)["fullAt"].as_str().unwrap().to_owned();
    assert!((minutes_ago(-39)..minutes_ago(-41)).contains(&full_at), "{full_at}");
    for text in [sandbox.statusline(&reading), sandbox.headsup(&["usage"])] {
        assert!(text.contains("full at ") && text.contains(", resets "), "{text}");
    }
}

#[test]
fn the_status_line_prints_one_clean_line_whatever_it_is_given() {
    let sandbox = without_daemon();
    let wrong_types = br#"{"model": 5, "rate_limits": [], "cost": "x", "context_window": null}"#;
    for (stdin, expected) in [
        (&b""[..], "headsup\n"),
        (b"{\"model\": \xff", "headsup\n"),
        (b"{}", "headsup\n"),
        (b"[]", "headsup\n"),
        (wrong_types, "headsup\n"),
        (&vec![b'['; 3 << 20], "headsup\n"),
        (br#"{"model": {"id": "a\u001b[2J\nb"}}"#, "a[2J b\n"),
        (b"\xef\xbb\xbf{\"context_window\": {\"used_percentage\": 6}}\r\n", "context 6%\n"),
    ] {
        assert_eq!(
            feed(sandbox.command(STATUSLINE).env("NO_COLOR", "1"), stdin).success(),
            expected
        );
    }
}

#[test]
fn the_status_line_shows_its_own_reading_when_it_cannot_share_it() {
    let newer = r#"{"version": 99}"#;
    for (name, contents) in [("/quota-readings.json", newer), ("", "a file, not a folder")] {
        let (sandbox, path) = (Sandbox::new(), format!(".local/state/headsup{name}"));
        sandbox.write(&path, contents);
        assert!(sandbox.statusline(&payload("s", 1, 42.0, now() + 60)).contains("5h 42%"));
        assert_eq!(sandbox.read(&path), contents);
    }
}

/// Two replies of Claude Code 2.1.358, talking to a scripted API.
#[test]
fn a_recorded_session_gives_the_clients_own_cost_and_quotas() {
    let (sandbox, mut last) = (without_daemon(), Value::Null);
    let seconds_since_recording = now() - 1_798_199_700;
    for record in include_str!("../recordings/two_replies.jsonl").lines() {
        let mut record: Value = serde_json::from_str(record).unwrap();
        if record["transcript"].is_object() {
            sandbox.spend("s", &[record["transcript"].take()]);
            continue;
        }
        last = record["statusline"].take();
        for (_, limit) in last["rate_limits"].as_object_mut().into_iter().flatten() {
            limit["resets_at"] =
                json!(limit["resets_at"].as_i64().unwrap() + seconds_since_recording);
        }
        sandbox.statusline(&last);
    }
    let line = sandbox.statusline(&last);
    assert!(
        line.starts_with("Sonnet 5.6 medium │ project │ ~$0.01 est\ncontext 6% │ 5h 57% resets ")
            && line.contains(" │ 7d 44% resets "),
        "{line}"
    );
    let report = sandbox.json(&["usage", "daily", "--json"]);
    assert_eq!(report["totals"]["totalCost"], last["cost"]["total_cost_usd"]);
}
