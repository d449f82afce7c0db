//! `headsup usage REPORT`, against numbers worked out by hand.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::corpus::Corpus;
use crate::support::sandbox::Sandbox;
use crate::support::spending::{minutes_ago, now, payload, reply};
use crate::support::wait;

const NOON: &str = "2026-03-02T12:00:00Z";

/// A sandbox in which the calls at `times` have 1, 2, 4… output tokens.
fn with_calls_at(times: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    let lines: Vec<_> = (0..).zip(times).map(|(n, at)| reply(at, at, 1 << n)).collect();
    sandbox.spend("s", &lines);
    sandbox
}

/// Each row's first field and its output tokens.
fn rows(sandbox: &Sandbox, args: &str) -> String {
    let args = format!("usage {args} --json");
    let report = sandbox.json(&args.split(' ').collect::<Vec<_>>());
    let first = |object: &Value| object.as_object().unwrap().values().next().unwrap().clone();
    let row = |row| format!("{}={}", first(row).as_str().unwrap(), row["outputTokens"]);
    first(&report).as_array().unwrap().iter().map(row).collect::<Vec<_>>().join(" ")
}

fn with_model(mut line: Value, model: &str) -> Value {
    line["message"]["model"] = model.into();
    line
}

#[test]
fn days_of_23_and_25_hours_hold_their_own_calls() {
    let mut sandbox = with_calls_at(&[
        "2026-03-08T04:59:59.999Z",
        "2026-03-08T05:00:00Z",
        "2026-03-09T03:59:59Z",
        "2026-03-09T04:00:00Z",
        "2026-11-01T04:00:00Z",
        "2026-11-02T04:59:59Z",
        "2026-11-02T05:00:00Z",
    ]);
    let expected = "2026-03-07=1 2026-03-08=6 2026-03-09=8 2026-11-01=48 2026-11-02=64";
    assert_eq!(rows(&sandbox, "daily --timezone america/new_york"), expected);
    for zone in ["America/New_York", "EST5EDT,M3.2.0,M11.1.0"] {
        sandbox.env.insert("TZ", zone.into());
        assert_eq!(rows(&sandbox, "daily"), expected);
    }
    assert_eq!(rows(&sandbox, "daily --since 20260308 --until 2026-03-08"), "2026-03-08=6");
}

#[test]
fn a_skipped_midnight_and_an_odd_offset_turn_the_day_too() {
    let santiago = with_calls_at(&["2026-09-06T03:59:59Z", "2026-09-06T04:00:00Z"]);
    assert_eq!(
        rows(&santiago, "daily --timezone America/Santiago --since 20260906"),
        "2026-09-06=2"
    );
    let kathmandu = with_calls_at(&["2026-03-01T18:14:59Z", "2026-03-01T18:15:00Z"]);
    assert_eq!(rows(&kathmandu, "daily --timezone Asia/Kathmandu"), "2026-03-01=1 2026-03-02=2");
}

#[test]
fn weeks_months_and_blocks_group_the_same_calls() {
    let mut sandbox = with_calls_at(&[
        "2026-02-28T20:40:00Z",
        "2026-03-01T00:59:59Z",
        "2026-03-01T01:00:00Z",
        "2026-03-02T12:30:00Z",
    ]);
    sandbox.env.insert("TZ", "UTC".into());
    for (args, expected) in [
        ("weekly", "2026-02-22=1 2026-03-01=14"),
        ("weekly --start-of-week Monday", "2026-02-23=7 2026-03-02=8"),
        ("monthly", "2026-02=1 2026-03=14"),
        ("blocks --until 20260301", "2026-02-28T20:00:00.000Z=3 2026-03-01T01:00:00.000Z=4"),
        ("blocks --since 20260302", "2026-03-02T12:00:00.000Z=8"),
    ] {
        assert_eq!(rows(&sandbox, args), expected, "{args}");
    }
}

#[test]
fn a_session_has_its_subagents_calls_and_a_fork_only_its_own() {
    let (sandbox, mut own) = (Sandbox::new(), reply("b", "2026-03-02T14:00:00Z", 2));
    (own["sessionId"], own["session_id"]) = (json!("fork"), json!("parent"));
    let modified = |path: &Path| path.metadata().unwrap().modified().unwrap();
    let parent = sandbox.spend("parent", &[reply("a", NOON, 1)]);
    wait::until("the files' clock to move on", || {
        modified(&sandbox.write("now", "")) > modified(&parent)
    });
    let lines = format!("{}\n{own}\n", reply("a", NOON, 1));
    let fork = sandbox.write(parent.with_file_name("fork.jsonl"), lines);
    // The parent goes on after it has been forked.
    let later = modified(&fork) + std::time::Duration::from_secs(1);
    std::fs::File::open(&parent).unwrap().set_modified(later).unwrap();
    sandbox
        .spend("parent/subagents/agent-1", &[with_model(reply("c", NOON, 4), "claude-haiku-4-5")]);
    sandbox.write(
        ".claude/projects/-other/x.jsonl",
        reply("d", "2026-03-03T00:00:00Z", 8).to_string(),
    );
    assert_eq!(rows(&sandbox, "session"), "parent=5 fork=2 x=8");
    assert_eq!(rows(&sandbox, "project"), "-other=8 /home/dev/api=7");
    assert_eq!(rows(&sandbox, "model"), "claude-opus-5=11 claude-haiku-4-5=4");
}

#[test]
fn folders_that_share_a_projects_name_stay_apart() {
    let sandbox = Sandbox::new();
    for (folder, output) in [("/w/前端", 2), ("/w/后端", 1)] {
        let mut line = reply(folder, NOON, output);
        line["cwd"] = folder.into();
        sandbox.write(format!(".claude/projects/-w---/{output}.jsonl"), line.to_string());
    }
    assert_eq!(rows(&sandbox, "project"), "/w/前端=2 /w/后端=1");
}

#[test]
fn an_unknown_model_is_unpriced_until_a_price_corrects_the_past() {
    let sandbox = Sandbox::new();
    let unknown = with_model(reply("b", NOON, 2_000_000), "claude-next");
    let path = sandbox.spend("s", &[reply("a", NOON, 1_000_000), unknown]);
    let report = sandbox.json(&["usage", "model", "--json"]);
    assert_eq!(report["unpricedModels"], json!(["claude-next"]));
    assert_eq!(
        [&report["totals"]["totalCost"], &report["models"][1]["totalCost"]],
        [&json!(25.0), &Value::Null]
    );
    let table = sandbox.headsup(&["usage", "model"]);
    assert!(
        table.contains("unpriced") && table.contains("$25.00+") && !table.contains("$0"),
        "{table}"
    );

    std::fs::remove_file(path).unwrap();
    let prices = "[models]\nclaude-next = { input = 1, output = 3 }\nclaude-opus-5.output = 20";
    sandbox.write(".config/headsup/prices.toml", prices);
    assert_eq!(sandbox.json(&["usage", "daily", "--json"])["totals"]["totalCost"], 26.0);

    sandbox.write(".config/headsup/prices.toml", "[models.claude-next]\ninput = 'free'");
    let ran = sandbox.run(&["usage", "daily"]);
    assert!(ran.stderr.contains("prices.toml: line 2"), "{}", ran.stderr);
    assert!(ran.success().contains("$25.00+"));
}

#[test]
fn each_request_is_priced_in_its_own_tier_and_mode() {
    let sandbox = Sandbox::new();
    let call = |id, model, usage| {
        let mut line = with_model(reply(id, NOON, 0), model);
        line["message"]["usage"] = usage;
        line
    };
    let searching = json!({
        "output_tokens": 100_000, "speed": "fast", "inference_geo": "us",
        "server_tool_use": {"web_search_requests": 3},
    });
    sandbox.spend(
        "s",
        &[
            call("a", "claude-sonnet-4-5", json!({"input_tokens": 150_000})),
            call("b", "claude-sonnet-4-5", json!({"input_tokens": 150_000})),
            call("c", "claude-sonnet-4-5", json!({"input_tokens": 250_000})),
            call("d", "claude-opus-5", searching),
        ],
    );
    let models = &sandbox.json(&["usage", "model", "--json"])["models"];
    assert_eq!([&models[0]["totalCost"], &models[1]["totalCost"]], [5.53, 2.4]);
}

#[test]
fn names_stay_text_in_a_csv_cell_and_on_a_terminal() {
    let sandbox = Sandbox::new();
    sandbox.spend("s", &[with_model(reply("a", NOON, 7), "=SUM(A1),\"x\"\u{1b}]0;t\u{7}")]);
    assert_eq!(
        sandbox.headsup(&["usage", "daily", "--csv", "--timezone", "UTC"]),
        "date,inputTokens,outputTokens,cacheCreationTokens,cacheReadTokens,totalTokens,totalCost,\
         calls,unpricedCalls,modelsUsed\n2026-03-02,0,7,0,0,7,,1,1,\"'=SUM(A1),\"\"x\"\"]0;t\"\n"
    );
    assert!(sandbox.headsup(&["usage", "model"]).contains("\"x\"]0;t "));
}

#[test]
fn every_view_fits_the_terminal_and_keeps_its_dates_and_cost() {
    let mut sandbox = Sandbox::new();
    Corpus::write(&sandbox.home.join(".claude"), 1, 2 << 20, &[]);
    sandbox
        .spend("s", &[with_model(reply("a", &minutes_ago(1), 7), "some-model-that-has-no-price")]);
    sandbox.no_start_on_demand();
    sandbox.log_in("someone.with.a.long.address@example.com");
    sandbox.statusline(&payload("s", 1, 50.0, now() + 3600));
    for columns in [40, 60, 80, 120] {
        sandbox.env.insert("COLUMNS", columns.to_string().into());
        for report in ["", "daily", "weekly", "monthly", "session", "project", "model", "blocks"] {
            let args: Vec<_> =
                ["usage", report].into_iter().filter(|arg| !arg.is_empty()).collect();
            let table = sandbox.headsup(&args);
            let is_fine = |line: &str| {
                line.chars().count() <= columns
                    && !line.split(' ').any(|word| word.starts_with("20") && word.ends_with('…'))
            };
            assert!(table.lines().all(is_fine) && table.contains("Cost"), "{columns}:\n{table}");
        }
    }
}

#[test]
fn the_chart_runs_from_the_first_call_to_today() {
    let sandbox = Sandbox::at_noon();
    sandbox.spend("s", &[reply("a", &minutes_ago(3 * 24 * 60), 1)]);
    let chart = sandbox.headsup(&["usage", "--since=19700101", "--until=99991231"]);
    let days = chart.lines().skip_while(|line| !line.starts_with("Day"));
    assert_eq!(days.filter(|line| line.ends_with(" $0.00")).count(), 3, "{chart}");
}

#[test]
fn a_bad_option_is_refused_with_its_cure() {
    for (args, hint) in [
        (&["--since", "2026-02-30"][..], "as 2026-01-31"),
        (&["--until", "202611"], "as 2026-01-31"),
        (&["--timezone", "Mars/Base"], "such as Europe/Paris"),
        (&["--since", "20260302", "--until", "20260301"], "is after --until"),
    ] {
        let ran = Sandbox::new().run(&[&["usage", "daily"], args].concat());
        assert!(ran.code != Some(0) && ran.stderr.contains(hint), "{ran:?}");
    }
}

#[test]
fn with_no_history_a_report_is_empty_and_says_where_it_looked() {
    let sandbox = Sandbox::new();
    assert!(sandbox.headsup(&["usage"]).contains("~/.claude"));
    let report = sandbox.json(&["usage", "daily", "--json"]);
    assert_eq!([&report["daily"], &report["totals"]["totalCost"]], [&json!([]), &json!(0.0)]);
}
