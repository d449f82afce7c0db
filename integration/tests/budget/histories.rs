//! The agents that headsup finds by itself.

use std::fs;

use serde_json::{Value, json};

use crate::support::histories::{OPENCODE, named, typed};
use crate::support::sandbox::Sandbox;
use crate::support::spending::{minutes_ago, now, reply};
use crate::support::wait;

/// Uncached input, cache reads, output with reasoning, and their sum.
fn tokens(sandbox: &Sandbox, agent: &str) -> [u64; 4] {
    let totals = &sandbox.json(&["usage", "daily", "--json", "--agent", agent])["totals"];
    ["inputTokens", "cacheReadTokens", "outputTokens", "totalTokens"]
        .map(|key| totals[key].as_u64().unwrap())
}

const CODEX: [u64; 4] = [100_800, 11_200, 712, 112_712];

#[test]
fn each_recording_gives_its_true_counts() {
    for (sample, agent, prompts, expected) in [
        ("codex", "codex", 9, CODEX),
        ("opencode1", "opencode", 7, [82_800, 9_200, 642, 92_642]),
        ("opencode2", "opencode", 8, [70_200, 7_800, 578, 78_578]),
        ("gemini", "gemini", 6, [32_400, 3_600, 456, 36_456]),
    ] {
        let sandbox = Sandbox::at_noon();
        sandbox.history(sample);
        sandbox.spend("s", &[reply("a", &minutes_ago(1), 10)]);
        assert_eq!(tokens(&sandbox, agent), expected, "{sample}");
        assert_eq!(sandbox.share(agent)["prompts_today"], prompts, "{sample}");
        assert_eq!(sandbox.output_tokens(), expected[2] + 10, "{sample}");
    }
}

#[test]
fn codex_has_nine_prompts_by_its_rollouts_or_by_either_database() {
    for removed in
        [&["thread_history_1.sqlite"][..], &["sessions"], &["sessions", "state_5.sqlite"]]
    {
        let sandbox = Sandbox::at_noon();
        sandbox.history("codex");
        for name in removed {
            fs::rename(sandbox.home.join(".codex").join(name), sandbox.scratch(name)).unwrap();
        }
        assert_eq!(sandbox.share("codex")["prompts_today"], 9, "without {removed:?}");
    }
}

#[test]
fn a_rollout_counts_the_same_in_steps_once_archived_or_with_running_totals_alone() {
    let sandbox = Sandbox::at_noon();
    sandbox.history("codex");
    let path = ".codex/sessions/rollout-d78c.jsonl";
    let whole = sandbox.read(path);
    sandbox.write(path, "");
    for part in whole.as_bytes().chunks(2000) {
        sandbox.append(path, str::from_utf8(part).unwrap());
        sandbox.budget();
    }
    assert_eq!(tokens(&sandbox, "codex"), CODEX);
    fs::rename(sandbox.home.join(".codex/sessions"), sandbox.home.join(".codex/archived_sessions"))
        .unwrap();
    assert_eq!(
        (tokens(&sandbox, "codex"), &sandbox.share("codex")["prompts_today"]),
        (CODEX, &json!(9))
    );

    let older = Sandbox::at_noon();
    let lines = whole.split_inclusive('\n').filter(|line| !line.contains("token_usage_record"));
    older.write(path, lines.collect::<String>());
    assert_eq!(tokens(&older, "codex")[3], 43_393);
}

#[test]
fn codexs_quota_joins_the_overview_and_its_calls_have_a_price() {
    let sandbox = Sandbox::at_noon();
    sandbox.history("codex");
    let path = ".codex/sessions/rollout-cf31.jsonl";
    sandbox.write(path, sandbox.read(path).replace("mock-model", "gpt-5.3-codex"));
    let overview = sandbox.json(&["usage", "--json"]);
    let account = &overview["accounts"][0];
    let figures = json!([
        account["agent"],
        account["fiveHour"]["usedPercentage"],
        account["sevenDay"]["usedPercentage"]
    ]);
    assert_eq!(figures, json!(["codex", 28.0, 40.5]));
    // 16,200 at $1.75, 1,800 at $0.175 and 68 at $14 a million.
    assert!(
        (overview["totals"]["totalCost"].as_f64().unwrap() - 0.029617).abs() < 1e-9,
        "{overview}"
    );
}

#[test]
fn a_codex_window_that_has_reset_is_not_shown_nor_estimated() {
    let sandbox = Sandbox::new();
    let window = |minutes, resets_at| json!({"used_percent": 50, "window_minutes": minutes, "resets_at": resets_at});
    let limits =
        json!({"primary": window(10_080, now() + 999), "secondary": window(300, now() - 9)});
    let line = json!({"timestamp": minutes_ago(9), "type": "event_msg", "payload": {"type": "token_count", "rate_limits": limits}});
    sandbox.write(".codex/sessions/a.jsonl", line.to_string());
    let account = &sandbox.json(&["usage", "--json"])["accounts"][0];
    assert_eq!(
        json!([account["fiveHour"]["source"], account["sevenDay"]["usedPercentage"]]),
        json!([null, 50.0])
    );
}

#[test]
fn the_daemon_follows_a_database_in_use_and_leaves_a_closed_one_as_it_was() {
    let sandbox = Sandbox::at_noon();
    sandbox.history("opencode1");
    sandbox.history("opencode2");
    sandbox.database(OPENCODE).execute_batch("PRAGMA journal_mode = WAL").unwrap();
    let before = fs::read(sandbox.home.join(OPENCODE)).unwrap();
    assert_eq!(sandbox.share("opencode")["prompts_today"], 15);
    assert_eq!(fs::read(sandbox.home.join(OPENCODE)).unwrap(), before);
    assert_eq!(fs::read_dir(sandbox.home.join(OPENCODE).parent().unwrap()).unwrap().count(), 1);

    let calls = sandbox.calls_in_ledger();
    let (_daemon, db) = (sandbox.daemon(), sandbox.database(OPENCODE));
    let (at, data) = (now() * 1000, |output| {
        json!({"role": "assistant", "tokens": {"output": output}}).to_string()
    });
    db.execute("INSERT INTO message VALUES ('new', 's', ?1, ?1, ?2)", (at, data(1))).unwrap();
    wait::until_eq(|| sandbox.calls_in_ledger(), calls + 1);
    db.execute("UPDATE message SET data = ? WHERE id = 'new'", [data(50)]).unwrap();
    assert_eq!(sandbox.output_tokens(), 642 + 578 + 50);
}

#[test]
fn a_locked_damaged_or_unknown_database_costs_that_agent_alone() {
    for cause in ["database is locked", "file is not a database", "its format is unknown"] {
        let sandbox = Sandbox::at_noon();
        sandbox.history("codex");
        let db = sandbox.database(OPENCODE);
        db.execute_batch("CREATE TABLE other (a)").unwrap();
        match cause {
            "database is locked" => db.execute_batch("BEGIN EXCLUSIVE").unwrap(),
            "file is not a database" => drop(sandbox.write(OPENCODE, "x".repeat(4096))),
            _ => {}
        }
        let agents = sandbox.json(&["agents", "--json"]);
        let (bad, good) = (named(&agents, "opencode"), named(&agents, "codex"));
        assert!(
            bad["readable"] == false && bad["problem"].as_str().unwrap().contains(cause),
            "{bad}"
        );
        assert_eq!(json!([good["readable"], good["prompts_today"]]), json!([true, 9]));
        for command in [&["budget"][..], &["usage", "daily"]] {
            let ran = sandbox.run(command);
            assert!(ran.code == Some(0) && ran.stderr.contains(cause), "{ran:?}");
        }
        assert!(sandbox.run(&["usage", "daily", "--agent", "opencode"]).failure().contains(cause));

        drop(db);
        fs::remove_file(sandbox.home.join(OPENCODE)).unwrap();
        sandbox.history("opencode1");
        assert_eq!(sandbox.share("opencode")["prompts_today"], 7);
    }
}

#[test]
fn geminis_prompts_wait_for_a_log_that_is_half_written() {
    let (sandbox, log) = (Sandbox::at_noon(), ".gemini/tmp/demo/logs.json");
    sandbox.history("gemini");
    let whole = sandbox.read(log);
    sandbox.write(log, &whole[..100]);
    assert!(sandbox.share("gemini")["problem"].as_str().unwrap().contains("logs.json is damaged"));
    sandbox.write(log, whole);
    assert_eq!(sandbox.share("gemini")["prompts_today"], 6);
}

#[test]
fn agents_says_whose_history_is_there_and_whose_hooks_are_wired() {
    let sandbox = Sandbox::at_noon();
    sandbox.history("codex");
    sandbox.spend("s", &[typed("a", 24 * 60, "hi")]);
    let entry = |agent| named(&sandbox.json(&["agents", "--json"]), agent);
    assert_eq!(entry("codex")["hooks_wired"], false);
    sandbox.headsup(&["install", "--yes", "--no-service"]);
    let wired =
        ["claude", "codex", "gemini", "workbuddy"].map(|agent| entry(agent)["hooks_wired"].clone());
    assert_eq!(json!(wired), json!([true, true, false, null]));
    assert_eq!(entry("gemini")["problem"], "no history in ~/.gemini");
    let days: Value =
        entry("claude")["prompts_by_day"].as_object().unwrap().values().cloned().collect();
    assert_eq!(days, json!([0, 0, 0, 0, 0, 0, 1, 0]));
}

#[test]
fn older_gemini_antigravity_and_workbuddy_are_read_as_documented() {
    let (sandbox, at) = (Sandbox::at_noon(), minutes_ago(1));
    let lines = |lines: &[Value]| lines.iter().map(|line| format!("{line}\n")).collect::<String>();
    let messages = json!([
        {"id": "1", "timestamp": at, "type": "user", "content": "hi"},
        {"id": "2", "timestamp": at, "type": "gemini", "tokens": {"input": 10, "cached": 4, "output": 1, "thoughts": 2}},
    ]);
    sandbox.write(
        ".gemini/tmp/p/chats/s.json",
        format!("{:#}", json!({"sessionId": "s", "messages": messages})),
    );
    sandbox
        .write(".gemini/tmp/p/logs.json", json!([{"message": "hi", "timestamp": at}]).to_string());

    let steps = lines(&[
        json!({"step_index": 0, "source": "USER_EXPLICIT", "type": "USER_INPUT", "created_at": at, "content": "hi"}),
        json!({"step_index": 1, "source": "SYSTEM", "type": "USER_INPUT", "created_at": at}),
        json!({"step_index": 2, "type": "PLANNER_RESPONSE", "created_at": at, "input_tokens": 6, "cache_read_tokens": 4, "output_tokens": 3}),
    ]);
    for name in ["transcript_full.jsonl", "transcript.jsonl"] {
        sandbox.write(
            format!(".gemini/antigravity-cli/brain/c/.system_generated/logs/{name}"),
            &steps,
        );
    }

    let user = |id, flags| json!({"type": "message", "role": "user", "id": id, "timestamp": now() * 1000, "providerData": flags, "content": [{"text": "hi"}]});
    let usage = json!({"input_tokens": 10, "output_tokens": 3, "total_tokens": 13, "cache_read_input_tokens": 4});
    let answer = json!({"type": "function_call", "id": "3", "timestamp": now() * 1000, "message": {"usage": usage}});
    sandbox.write(
        ".workbuddy/projects/w/s.jsonl",
        lines(&[user("1", json!({})), user("2", json!({"skipRun": true})), answer]),
    );

    for agent in ["gemini", "antigravity", "workbuddy"] {
        assert_eq!(
            (tokens(&sandbox, agent), &sandbox.share(agent)["prompts_today"]),
            ([6, 4, 3, 13], &json!(1)),
            "{agent}"
        );
    }
}
