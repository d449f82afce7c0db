//! Cases in which a call is easily lost, doubled or given the wrong price.

use std::fs;

use serde_json::{Value, json};

use crate::support::agent::merged;
use crate::support::corpus::timestamp;
use crate::support::histories::OPENCODE;
use crate::support::sandbox::Sandbox;
use crate::support::spending::{now, reply};

const NOON: &str = "2026-03-02T12:00:00Z";
const NOON_MS: i64 = 1_772_452_800_000;

fn totals(sandbox: &Sandbox) -> Value {
    sandbox.json(&["usage", "daily", "--json"])["totals"].take()
}

fn sessions(sandbox: &Sandbox) -> String {
    let report = sandbox.json(&["usage", "session", "--json"]);
    let row = |it: &Value| format!("{}={}", it["sessionId"].as_str().unwrap(), it["totalTokens"]);
    let mut rows: Vec<_> = report["sessions"].as_array().unwrap().iter().map(row).collect();
    rows.sort();
    rows.join(" ")
}

fn text(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

fn codex(at: i64, kind: &str, payload: Value) -> Value {
    json!({"timestamp": timestamp(at), "type": kind, "payload": payload})
}

fn running_total(at: i64, tokens: i64) -> Value {
    let info = json!({"model": "gpt-5.5", "total_token_usage": {"output_tokens": tokens}});
    codex(at, "event_msg", json!({"type": "token_count", "info": info}))
}

fn rollout(sandbox: &Sandbox, id: &str, lines: &[Value]) -> std::path::PathBuf {
    sandbox.write(format!(".codex/sessions/2026/03/02/rollout-{id}.jsonl"), text(lines))
}

/// A parent at 3,000 tokens, and a fork whose copies and own call of 500 come at these times from
/// the moment of forking.
fn codex_fork(sandbox: &Sandbox, [first, second, own]: [i64; 3]) -> std::path::PathBuf {
    let at = NOON_MS + 60_000;
    let header = codex(NOON_MS, "session_meta", json!({"id": "parent"}));
    let lines = [header, running_total(at - 50_000, 1000), running_total(at - 40_000, 3000)];
    let parent = rollout(sandbox, "parent", &lines);
    let header = codex(at, "session_meta", json!({"id": "fork", "forked_from_id": "parent"}));
    let totals = [(first, 1000), (second, 3000), (own, 3500)];
    let totals = totals.map(|(after, tokens)| running_total(at + after, tokens));
    rollout(sandbox, "fork", &[&[header][..], &totals].concat());
    parent
}

#[test]
fn a_codex_fork_counts_what_it_did_not_copy_whatever_the_times() {
    for times in [[-50_000, -40_000, 400], [1, 2, 400], [900, 2500, 9000]] {
        let sandbox = Sandbox::new();
        codex_fork(&sandbox, times);
        assert_eq!(sessions(&sandbox), "fork=500 parent=3000", "{times:?}");
    }
    let sandbox = Sandbox::new();
    fs::remove_file(codex_fork(&sandbox, [-50_000, -40_000, 400])).unwrap();
    assert_eq!(sessions(&sandbox), "fork=500");
}

#[test]
fn a_prompt_that_is_typed_again_in_a_codex_fork_counts() {
    let (sandbox, at) = (Sandbox::at_noon(), (now() - 600) * 1000);
    let typed = |at, text| codex(at, "event_msg", json!({"type": "user_message", "message": text}));
    let header = codex(at, "session_meta", json!({"id": "parent"}));
    rollout(&sandbox, "parent", &[header, typed(at + 1000, "hi"), typed(at + 2000, "continue")]);
    let header =
        codex(at + 9000, "session_meta", json!({"id": "fork", "forked_from_id": "parent"}));
    rollout(&sandbox, "fork", &[header, typed(at + 9001, "hi"), typed(at + 60_000, "continue")]);
    assert_eq!(sandbox.share("codex")["prompts_today"], 3);
}

#[test]
fn a_codex_thread_counts_each_call_once_across_versions_and_interrupts() {
    let sandbox = Sandbox::new();
    let turn = |at| codex(NOON_MS + at, "event_msg", json!({"type": "task_started"}));
    let record = |at, id, tokens| {
        let call =
            json!({"response_id": id, "model": "gpt-5.5", "usage": {"output_tokens": tokens}});
        codex(NOON_MS + at, "token_usage_record", call)
    };
    let total = |at, tokens| running_total(NOON_MS + at, tokens);
    let header = codex(NOON_MS, "session_meta", json!({"id": "child", "parent_thread_id": "root"}));
    let new = [header, turn(20_000), record(20_001, "a", 1000), total(20_002, 1000)];
    let interrupted = [turn(20_003), record(20_004, "b", 200), turn(20_005), total(20_006, 1200)];
    let old = [turn(20_007), total(20_008, 1200), total(20_009, 1230)];
    let mut never_in_total =
        [turn(20_010), record(20_011, "c", 4), turn(20_012), total(20_013, 1280)];
    never_in_total[3]["payload"]["info"]["last_token_usage"] = json!({"output_tokens": 50});
    rollout(&sandbox, "child", &[&new[..], &interrupted, &old, &never_in_total].concat());
    assert_eq!(sessions(&sandbox), "root=1284");
}

#[test]
fn an_opencode_subagents_subagent_counts_with_the_session() {
    let sandbox = Sandbox::new();
    sandbox.history("opencode1");
    let db = rusqlite::Connection::open(sandbox.home.join(OPENCODE)).unwrap();
    let nest =
        "UPDATE session SET parent_id = it.id FROM (SELECT id, parent_id AS root FROM session
        WHERE parent_id IS NOT NULL) AS it WHERE session.id NOT IN (it.id, it.root)";
    assert!(db.execute(nest, []).unwrap() > 0);
    let root = "SELECT id FROM session WHERE parent_id IS NULL";
    let root: String = db.query_one(root, [], |row| row.get(0)).unwrap();
    assert_eq!(sessions(&sandbox), format!("{root}={}", totals(&sandbox)["totalTokens"]));
}

#[test]
fn geminis_calls_count_although_its_log_of_prompts_stays_damaged() {
    let (whole, damaged) = (Sandbox::new(), Sandbox::new());
    whole.history("gemini");
    damaged.history("gemini");
    let log = fs::File::create(damaged.home.join(".gemini/tmp/demo/logs.json")).unwrap();
    log.set_modified(std::time::UNIX_EPOCH).unwrap();
    assert_ne!(sessions(&whole), "");
    assert_eq!(sessions(&damaged), sessions(&whole));
}

#[test]
fn a_compressed_rollout_counts_and_counts_once() {
    for is_read_first in [false, true] {
        let sandbox = Sandbox::new();
        let parent = codex_fork(&sandbox, [900, 2500, 9000]);
        is_read_first.then(|| totals(&sandbox));
        let packed = zstd::encode_all(fs::File::open(&parent).unwrap(), 0).unwrap();
        sandbox.write(parent.with_extension("jsonl.zst"), &packed);
        fs::remove_file(&parent).unwrap();
        assert_eq!(sessions(&sandbox), "fork=500 parent=3000");

        sandbox.write(parent.with_file_name("cut.jsonl.zst"), &packed[..packed.len() - 9]);
        assert!(sandbox.run(&["usage", "--agent", "codex"]).failure().contains("cut.jsonl.zst"));
    }
}

fn priority_thread(sandbox: &Sandbox) {
    let tier = |at, tier: Value| {
        let settings = json!({"service_tier": tier});
        codex(
            at,
            "event_msg",
            json!({"type": "thread_settings_applied", "thread_settings": settings}),
        )
    };
    let lines = [
        codex(NOON_MS, "session_meta", json!({"id": "tiers"})),
        tier(NOON_MS + 1, json!("priority")),
        running_total(NOON_MS + 2, 100_000),
        tier(NOON_MS + 3, Value::Null),
        running_total(NOON_MS + 4, 200_000),
    ];
    rollout(sandbox, "tiers", &lines);
}

#[test]
fn codexs_priority_tier_costs_its_factor_for_as_long_as_it_is_on() {
    let sandbox = Sandbox::new();
    priority_thread(&sandbox);
    assert_eq!(totals(&sandbox)["totalCost"], 3.0 * 2.5 + 3.0);
}

#[test]
fn each_prompt_of_a_migrated_codex_thread_counts_once() {
    let (sandbox, at) = (Sandbox::at_noon(), now() * 1000 - 60_000);
    let prompts = || sandbox.share("codex")["prompts_today"].clone();
    let typed = json!({"type": "user_message", "message": "hi"});
    let header = |id, mode| codex(at, "session_meta", json!({"id": id, "history_mode": mode}));
    rollout(&sandbox, "a", &[header("a", "legacy"), codex(at, "event_msg", typed)]);
    assert_eq!(prompts(), 1);

    let db = sandbox.database(".codex/thread_history_1.sqlite");
    let columns = "thread_id, item_id, created_at_ms, item_type, item_json";
    db.execute_batch(&format!("CREATE TABLE thread_items ({columns})")).unwrap();
    let item = json!({"type": "UserMessage", "id": "item-1", "client_id": "c", "content": [{"text": "hi"}]});
    for thread in ["a", "b", "only-in-the-index"] {
        let row = (thread, at, item.to_string());
        db.execute("INSERT INTO thread_items VALUES (?, 'item-1', ?, 'userMessage', ?)", row)
            .unwrap();
    }
    for thread in ["a", "b"] {
        let line = codex(at, "event_msg", json!({"type": "item_completed", "item": item}));
        rollout(&sandbox, thread, &[header(thread, "paginated"), line]);
    }
    assert_eq!(prompts(), 3);
}

fn relayed(session: &str, uuid: &str) -> Value {
    let mut line = merged(reply("msg_1", NOON, 120), json!({"sessionId": session, "uuid": uuid}));
    line.as_object_mut().unwrap().remove("requestId");
    line
}

#[test]
fn a_relays_replies_are_apart_in_each_session_but_not_in_a_fork() {
    let sandbox = Sandbox::new();
    for (session, uuids, expected) in [
        ("a", ["a1", "a2"], 120),
        ("b", ["b1", "b2"], 240),
        ("fork-of-a", ["a1", "a2"], 240),
        ("fork-of-b", ["b2", "b2"], 240),
    ] {
        // A scan may come between any two lines.
        for uuid in uuids {
            sandbox.spend(session, &[relayed(session, uuid)]);
            assert_eq!(sandbox.output_tokens(), expected, "{session}");
        }
    }
    sandbox.headsup(&["usage", "forget", "--yes"]);
    assert_eq!(sandbox.output_tokens(), 240);
}

fn renamed_opencode_fork(sandbox: &Sandbox, file: &str) {
    let tokens = json!({"role": "assistant", "modelID": "m", "tokens": {"output": 100}});
    sandbox
        .database(file)
        .execute_batch(&format!(
            "CREATE TABLE session (id, parent_id, directory, title, permission, time_created);
             CREATE TABLE message (id, session_id, time_created, time_updated, data);
             INSERT INTO session VALUES ('first', NULL, '/w', 'Tests', NULL, {NOON_MS}),
                                        ('second', NULL, '/w', 'Another way', NULL, {NOON_MS} + 50);
             INSERT INTO message VALUES ('m1', 'first', {NOON_MS} + 10, 0, '{tokens}'),
                                        ('m2', 'second', {NOON_MS} + 10, 0, '{tokens}'),
                                        ('m3', 'second', {NOON_MS} + 60, 0, '{tokens}');"
        ))
        .unwrap();
}

#[test]
fn a_renamed_opencode_fork_counts_once_in_whichever_database() {
    for (variable, file) in [
        ("", OPENCODE),
        ("opencode.db", OPENCODE),
        ("work.sqlite", ".local/share/opencode/work.sqlite"),
        ("HOME/elsewhere/store", "elsewhere/store"),
    ] {
        let mut sandbox = Sandbox::new();
        let variable = variable.replace("HOME", sandbox.home.to_str().unwrap());
        sandbox.env.insert("OPENCODE_DB", variable.into());
        renamed_opencode_fork(&sandbox, file);
        assert_eq!(sessions(&sandbox), "first=100 second=100", "{file}");
    }
}

fn gemini_with_subagent(sandbox: &Sandbox, home: &str) {
    for (file, session, output) in [("session-1", "main", 1), ("main/child", "child", 20)] {
        let header = json!({"sessionId": session, "startTime": NOON});
        let call = json!({"id": session, "timestamp": NOON, "type": "gemini", "tokens": {"output": output}});
        sandbox.write(format!("{home}/tmp/demo/chats/{file}.jsonl"), text(&[header, call]));
    }
}

#[test]
fn a_gemini_subagent_counts_with_its_parent_also_in_the_sandboxs_folder() {
    for home in [".gemini", ".cache/.gemini"] {
        let sandbox = Sandbox::new();
        gemini_with_subagent(&sandbox, home);
        assert_eq!(sessions(&sandbox), "main=21");
    }
}

#[test]
fn a_run_of_nul_bytes_costs_no_call() {
    let sandbox = Sandbox::new();
    let [a, b, c, d] = [1, 2, 4, 8].map(|n| reply(&n.to_string(), NOON, n).to_string());
    let (few, many) = ("\0".repeat(4096), "\0".repeat(600_000));
    let torn = &a[..a.len() - 9];
    sandbox
        .append(".claude/projects/p/s.jsonl", &format!("{few}{a}\n{torn}{many}{b}\n{c}{few}{d}\n"));
    assert_eq!(sandbox.output_tokens(), 15);
}

#[test]
fn a_line_that_is_edited_before_an_append_is_counted() {
    let sandbox = Sandbox::new();
    let path = sandbox.spend("s", &[reply("a", NOON, 1), json!({"filler": "x".repeat(2 << 20)})]);
    let edit_and_append = |from: u64, to: u64| {
        let at = sandbox.read(&path).find(&format!("\"output_tokens\":{from}")).unwrap() + 16;
        let file = fs::File::options().write(true).open(&path).unwrap();
        std::os::unix::fs::FileExt::write_all_at(&file, to.to_string().as_bytes(), at as u64)
            .unwrap();
        sandbox.spend("s", &[reply(&format!("after {to}"), NOON, 100)]);
    };
    assert_eq!(sandbox.output_tokens(), 1);
    for (from, to, expected) in [(1, 2, 102), (2, 3, 203)] {
        edit_and_append(from, to);
        assert_eq!(sandbox.output_tokens(), expected);
    }
    // The daemon reads only what was added to a large file, which must not hide the edit.
    let _daemon = sandbox.daemon();
    sandbox.spend("s", &[reply("first", NOON, 1000)]);
    crate::support::wait::until_eq(|| sandbox.calls_in_ledger(), 4);
    edit_and_append(3, 4);
    crate::support::wait::until_eq(|| sandbox.calls_in_ledger(), 5);
    assert_eq!(sandbox.output_tokens(), 1304);
}

fn with_usage(model: &str, usage: Value) -> Value {
    let mut line = reply("a", NOON, 0);
    (line["message"]["model"], line["message"]["usage"]) = (model.into(), usage);
    line
}

fn request(kind: &str, input: u64) -> Value {
    json!({"type": kind, "input_tokens": input})
}

#[test]
fn each_iteration_is_billed_as_the_request_that_it_was() {
    let by = |model: &str, output: u64, request| {
        merged(request, json!({"model": model, "output_tokens": output}))
    };
    let (haiku, opus, fable) = ("claude-haiku-5-5", "claude-opus-5", "claude-fable-5");
    let fallback = by(opus, 0, request("fallback_message", 100_000));
    let (message, advisor) = (|n| request("message", n), request("advisor_message", 100_000));
    for (model, input, geo, iterations, calls, cost) in [
        // Haiku's input costs $0.10 a million, and $0.50 in a request of more than 100,000.
        (haiku, 160_000, "", json!([message(80_000), message(80_000)]), 1, 0.016),
        (haiku, 200_000, "", json!([message(80_000), message(120_000)]), 1, 0.068),
        (haiku, 160_000, "", json!([message(160_000)]), 1, 0.08),
        (opus, 100_000, "us", json!([message(100_000), by(fable, 0, advisor)]), 2, 1.65),
        (opus, 100_000, "", json!([request("compaction", 200_000), message(100_000)]), 2, 1.5),
        (opus, 100_000, "", json!([by(fable, 1000, message(100_000)), fallback]), 2, 1.55),
        (opus, 100_000, "", json!([by(fable, 0, message(100_000)), fallback]), 1, 0.5),
    ] {
        let usage = json!({"input_tokens": input, "inference_geo": geo, "iterations": iterations});
        let sandbox = Sandbox::new();
        sandbox.spend("s", &[with_usage(model, usage.clone()), with_usage(model, usage)]);
        let totals = totals(&sandbox);
        assert_eq!(
            [&totals["calls"], &totals["totalCost"]],
            [&json!(calls), &json!(cost)],
            "{iterations}"
        );
    }
}

/// What the ledger in `integration/samples/miscounted-ledger.sql` was made from.
fn miscounted_histories(sandbox: &Sandbox) {
    codex_fork(sandbox, [900, 2500, 9000]);
    priority_thread(sandbox);
    renamed_opencode_fork(sandbox, OPENCODE);
    gemini_with_subagent(sandbox, ".gemini");
    for (session, uuid) in [("a", "a1"), ("b", "b1"), ("c", "a1")] {
        sandbox.spend(session, &[relayed(session, uuid)]);
    }
    let advisor = merged(request("advisor_message", 100_000), json!({"model": "claude-opus-5"}));
    let iterations = [request("message", 80_000), advisor, request("message", 80_000)];
    let usage = json!({"input_tokens": 160_000, "inference_geo": "us", "iterations": iterations});
    sandbox.spend("long", &[with_usage("claude-haiku-5-5", usage)]);
}

#[test]
fn an_upgrade_corrects_what_an_older_ledger_got_wrong_and_loses_nothing() {
    let (fresh, upgraded) = (Sandbox::new(), Sandbox::new());
    miscounted_histories(&fresh);
    fresh.spend("gone", &[reply("gone", NOON, 7)]);
    miscounted_histories(&upgraded);
    let dump = include_str!("../samples/miscounted-ledger.sql");
    for file in [upgraded.state("ledger.sqlite"), upgraded.scratch("backup")] {
        upgraded.database(file).execute_batch(dump).unwrap();
    }
    let both = |sandbox| (sessions(sandbox), totals(sandbox));
    assert_eq!(both(&upgraded), both(&fresh));

    for agent in [".claude", ".codex", ".gemini", ".local/share"] {
        fs::remove_dir_all(upgraded.home.join(agent)).unwrap();
    }
    upgraded.headsup(&["usage", "import", upgraded.scratch("backup").to_str().unwrap()]);
    assert_eq!(both(&upgraded), both(&fresh));
    fs::remove_file(upgraded.state("ledger.sqlite")).unwrap();
    assert_eq!(both(&upgraded), both(&fresh));
}

#[test]
fn an_archived_qwen_chat_counts_also_once_the_agent_uses_another_folder() {
    let mut sandbox = Sandbox::new();
    let call = json!({"event.name": "qwen-code.api_response", "event.timestamp": NOON,
        "response_id": "r", "model": "qwen3-coder-plus", "output_token_count": 7});
    let line = json!({"sessionId": "s", "type": "system", "systemPayload": {"uiEvent": call}});
    sandbox.write(".qwen/projects/shop/chats/archive/s.jsonl", format!("{line}\n"));
    assert_eq!(totals(&sandbox)["outputTokens"], 7);
    sandbox.env.insert("QWEN_HOME", "~/elsewhere".into());
    assert_eq!(totals(&sandbox)["outputTokens"], 7);
}
