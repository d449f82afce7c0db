//! The daemon's charges.

use std::fs;
use std::sync::{Arc, Mutex};

use chrono::Utc;
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::support::collector::{Collector, serve};
use crate::support::histories::typed;
use crate::support::sandbox::Sandbox;
use crate::support::wait;

fn scored() -> Sandbox {
    let mut sandbox = Sandbox::at_noon();
    sandbox.env.insert("HEADROOM_SPENT_SOURCE", "ledger".into());
    sandbox
}

#[track_caller]
fn await_spent(sandbox: &Sandbox, points: f64) {
    wait::until_eq(|| sandbox.budget()["spent"].clone(), points);
}

/// Gives the score that a prompt begins with, or else the failure that it names.
fn laya(sandbox: &Sandbox, settings: &str) -> Arc<Mutex<Vec<Value>>> {
    let requests = Arc::new(Mutex::new(Vec::new()));
    let seen = requests.clone();
    let port = serve(move |path, body| {
        let request: Value = serde_json::from_slice(&body).unwrap();
        let prompt = request["state"]["body"].as_str().unwrap().to_owned();
        seen.lock().unwrap().push(json!({"path": path, "request": request}));
        match prompt.split(' ').next().unwrap() {
            "slow" => loop {
                std::thread::park()
            },
            "refuse" => ("500 Internal Server Error", prompt),
            "babble" => ("200 OK", prompt),
            score => (
                "200 OK",
                format!(r#"{{"answers":{{"brain_load":{{"type":"score","score":{score}}}}}}}"#),
            ),
        }
    });
    sandbox.configure(&format!("[budget]\nlaya_port = {port}\n{settings}"));
    requests
}

#[test]
fn a_prompt_is_charged_once_however_often_it_is_seen() {
    let sandbox = scored();
    let mut planned = typed("plan", 1, "what? why?");
    planned["permissionMode"] = "plan".into();
    let mut headless = typed("sdk", 1, "hi");
    headless["entrypoint"] = "sdk-cli".into();
    let lines = [typed("old", 24 * 60, "hi"), typed("a", 1, "why?"), planned, headless];
    sandbox.spend("s", &lines);
    assert_eq!(sandbox.budget()["spent"], 0.0);

    let daemon = sandbox.daemon();
    await_spent(&sandbox, 2.0);
    drop(daemon);
    sandbox.spend("fork", &lines);
    let _daemon = sandbox.daemon();
    sandbox.spend("fork", &[typed("b", 0, &format!("```{}```", "x".repeat(300_000)))]);
    await_spent(&sandbox, 2.0 + 8.0);
    assert_eq!(sandbox.share("claude")["prompts_today"], 3);
}

#[test]
fn a_prompt_typed_into_a_running_turn_is_free_until_the_plan_is_approved() {
    let sandbox = scored();
    let mut planned = typed("plan", 3, "plan it");
    planned["permissionMode"] = "plan".into();
    let queued = |id, minutes, text| {
        let mut line = typed(id, minutes, "");
        line["type"] = "attachment".into();
        line["attachment"] =
            json!({"type": "queued_command", "commandMode": "prompt", "prompt": text});
        line
    };
    let reply = json!({"type": "assistant"});
    let approved = json!({"type": "attachment", "attachment": {"type": "plan_mode_exit"}});
    sandbox.spend(
        "s",
        &[planned, queued("a", 2, "and this"), reply, approved, queued("b", 1, "why?")],
    );
    let _daemon = sandbox.daemon();
    // Oldest first, so a charge for the other would make it 1 and then 3.
    await_spent(&sandbox, 2.0);
    assert_eq!(sandbox.share("claude")["prompts_today"], 3);
}

#[test]
fn every_agents_prompts_are_scored_but_not_those_of_plan_mode() {
    let mut sandbox = Sandbox::at_noon();
    sandbox.env.insert("HEADROOM_BACKEND", "mock".into());
    ["codex", "opencode1", "opencode2", "gemini"].iter().for_each(|sample| sandbox.history(sample));
    let _daemon = sandbox.daemon();
    // Each is short and plain, so it scores 1.
    let shares = || {
        ["codex", "opencode", "gemini"]
            .map(|agent| sandbox.share(agent))
            .map(|it| json!([it["source"], it["spent"]]))
    };
    wait::until_eq(shares, [8.0, 15.0, 6.0].map(|points| json!(["ledger", points])));
}

#[test]
fn laya_is_asked_directly_and_each_failure_skips_the_charge_and_shows() {
    let (mut sandbox, proxy) = (Sandbox::at_noon(), Collector::start());
    for name in ["http_proxy", "HTTP_PROXY", "ALL_PROXY"] {
        sandbox.env.insert(name, proxy.url.clone().into());
    }
    sandbox.write(".codex/headroom/config.json", "\u{feff}{\"backend\": \"laya\"}");
    let requests = laya(&sandbox, "laya_timeout = '3s'");
    let _daemon = sandbox.daemon();
    let await_problem =
        |cause: &str| wait::until(cause, || sandbox.headsup(&["status"]).contains(cause));
    for (prompt, cause) in [
        ("slow", "timed out after 3s; 1 prompt not charged"),
        ("10.5", "out of the range 0 to 10; 2 prompts"),
        ("\"4\"", "gave no score"),
        ("refuse", "answered 500"),
        ("babble", "did not answer with JSON"),
    ] {
        sandbox.spend("s", &[typed(prompt, 0, prompt)]);
        await_problem(cause);
        assert_eq!(sandbox.budget()["spent"], 0.0);
    }
    sandbox.spend("s", &[typed("good", 0, "4.256 为什么")]);
    await_spent(&sandbox, 4.26);
    wait::until_eq(
        || sandbox.status()["scoring"].clone(),
        json!({"scorer": "laya", "problem": null}),
    );

    let requests = requests.lock().unwrap();
    let (last, question) = (&requests[5], &requests[5]["request"]["questions"]["brain_load"]);
    let asked = json!([
        requests.len(),
        last["path"],
        last["request"]["state"],
        question["type"],
        question["criteria"].as_array().unwrap().len()
    ]);
    assert_eq!(asked, json!([6, "/predict", {"body": "4.256 为什么"}, "score", 11]));

    // A socket that is bound and does not listen refuses, and keeps the port from other tests.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    sandbox.configure(&format!("[budget]\nlaya_port = {}", closed.local_addr().unwrap().port()));
    sandbox.headsup(&["enable"]);
    sandbox.spend("s", &[typed("down", 0, "3")]);
    await_problem("Laya is not reachable");
    assert_eq!(sandbox.budget()["spent"], 4.26);
}

#[test]
fn an_unknown_scorer_charges_nothing_until_it_is_mended() {
    let sandbox = scored();
    sandbox.write(".codex/headroom/config.json", r#"{"backend": "jev"}"#);
    sandbox.spend("s", &[typed("a", 0, "hi")]);
    let _daemon = sandbox.daemon();
    sandbox.next_heartbeat();
    assert!(sandbox.headsup(&["status"]).contains("\"jev\" is not a scorer"));
    assert_eq!(sandbox.budget()["spent"], 0.0);
    sandbox.configure("[budget]\nscorer = 'heuristic'");
    await_spent(&sandbox, 1.0);
}

#[test]
fn a_marked_prompt_is_in_no_file_log_or_span() {
    const MARK: &str = "zanzibar-7741";
    let (mut sandbox, collector) = (scored(), Collector::start());
    sandbox.env.insert("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url.clone().into());
    sandbox.write(".claude/hooks/.debug", "");
    laya(&sandbox, "scorer = 'laya'");
    sandbox.append(".config/headsup/config.toml", "\n[telemetry]\nenabled = true\n");
    ["codex", "opencode1", "opencode2", "gemini"].iter().for_each(|sample| sandbox.history(sample));
    let mut daemon = sandbox.daemon();
    let agent = sandbox.agent("api", Vec::new());
    agent.hook_with("UserPromptSubmit", json!({"prompt": MARK}));
    sandbox.spend(
        "s",
        &["refuse", "babble", "3"].map(|start| typed(start, 0, &format!("{start} {MARK}"))),
    );
    await_spent(&sandbox, 3.0);
    sandbox.headsup(&["agents"]);
    wait::until("a debug line", || sandbox.read(sandbox.state("headsup.log")).contains("DEBUG"));
    wait::until("an export", || !collector.bodies().is_empty());

    let files =
        WalkDir::new(sandbox.state("")).into_iter().flatten().filter(|it| it.file_type().is_file());
    let mut written: Vec<_> = files.filter_map(|file| fs::read(file.path()).ok()).collect();
    daemon.signal(libc::SIGTERM);
    daemon.0.wait().unwrap();
    written.extend(collector.bodies());
    for bytes in written {
        let text = String::from_utf8_lossy(&bytes);
        assert!(!text.contains(MARK) && !text.contains("note.txt"), "{text}");
    }
}

#[test]
fn headrooms_ledger_is_imported_once_and_left_as_it_was() {
    for (path, agent_column, agent) in [
        (".headroom/ledger.sqlite3", ", 'claude' AS agent", "claude"),
        (".codex/headroom/ledger.sqlite3", "", "codex"),
    ] {
        let mut sandbox = scored();
        sandbox.env.insert("TZ", "Asia/Shanghai".into());
        let today = || (Utc::now() + chrono::TimeDelta::hours(8)).date_naive().to_string();
        let day = today();
        let rows = format!("('a', '{day}', 2.5), ('b', '{day}', 4), ('c', '2020-01-01', 9)");
        let columns =
            format!("column1 AS event_id, column2 AS local_day, column3 AS points{agent_column}");
        sandbox
            .database(path)
            .execute_batch(&format!("CREATE TABLE debits AS SELECT {columns} FROM (VALUES {rows})"))
            .unwrap();
        let before = fs::read(sandbox.home.join(path)).unwrap();
        let spent = [sandbox.share(agent)["spent"].clone(), sandbox.share(agent)["spent"].clone()];
        assert!(spent == [6.5, 6.5] || today() != day, "{spent:?}");
        assert_eq!(fs::read(sandbox.home.join(path)).unwrap(), before);
        assert_eq!(fs::read_dir(sandbox.home.join(path).parent().unwrap()).unwrap().count(), 1);
    }
}
