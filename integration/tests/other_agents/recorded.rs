//! Copilot CLI, Qwen Code, Kimi Code and pi through the real programs, from their recordings, and
//! Cursor and Droid from their documentation. `src/hosts/local/accuracy_tests.rs` scores the states.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::agent::append_line;
use crate::support::pty::Pty;
use crate::support::sandbox::{HOOK, Running, Sandbox, feed};
use crate::support::wait;

const AGENTS: [&str; 4] = ["copilot", "qwen", "kimi", "pi"];

/// Runs the hook for each line of its input, from a process that is on a terminal.
const RUNNER: &str = "
import json, os, subprocess, sys
lines, replies = open(os.dup(0)), open(os.dup(1), 'w')
for descriptor in 0, 1:
    os.dup2(os.open(sys.argv[1], os.O_RDWR | os.O_NOCTTY), descriptor)
for line in map(json.loads, lines):
    subprocess.run(sys.argv[2:], input=json.dumps(line['payload']).encode(), env=os.environ | line.get('env', {}))
    print(file=replies, flush=True)
";

struct Host {
    process: Running,
    _terminal: Pty,
}

impl Host {
    fn start(sandbox: &Sandbox, agent: &str) -> Self {
        let (mut python, terminal) = (sandbox.command("python3"), Pty::open());
        python.args(["-c", RUNNER]).arg(terminal.name()).args([HOOK, "--agent", agent]);
        let process = python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { process: Running(process), _terminal: terminal }
    }

    fn run(&mut self, line: &Value) {
        writeln!(self.process.0.stdin.as_mut().unwrap(), "{line}").unwrap();
        BufReader::new(self.process.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    }
}

fn recording(sandbox: &Sandbox, agent: &str, name: &str) -> Vec<Value> {
    let path = format!("{}/integration/traces/{agent}/{name}.jsonl", env!("CARGO_MANIFEST_DIR"));
    let text =
        fs::read_to_string(path).unwrap().replace("/home/dev", sandbox.home.to_str().unwrap());
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn write_files(sandbox: &Sandbox, line: &Value) {
    let file = line["file"].as_str().unwrap_or_default();
    match line["kind"].as_str().unwrap() {
        "transcript" => append_line(&sandbox.home.join(file), &line["line"]),
        "document" => drop(sandbox.write(file, line["text"].as_str().unwrap())),
        _ => {}
    }
}

fn field(sandbox: &Sandbox, name: &str) -> Value {
    sandbox.status()["sessions"][0][name].clone()
}

#[test]
fn each_request_and_title_is_shown_and_no_prompt_is_stored() {
    for (agent, name) in AGENTS.into_iter().flat_map(|it| [(it, "dialogs"), (it, "turns")]) {
        println!("{agent}, {name}");
        let sandbox = Sandbox::new();
        let _daemon = sandbox.daemon();
        let mut host = Host::start(&sandbox, agent);
        for line in recording(&sandbox, agent, name) {
            write_files(&sandbox, &line);
            match (line["kind"].as_str().unwrap(), line["state"].as_str()) {
                ("hook", _) => host.run(&line),
                ("title", _) => wait::until_eq(|| field(&sandbox, "title"), line["text"].clone()),
                (_, None | Some("idle" | "ended")) => {}
                (_, Some(state)) => {
                    wait::until_eq(|| field(&sandbox, "state"), state);
                    assert!(!sandbox.status().to_string().contains("please"));
                }
            }
            if let Some(asked) = line["asks"].as_str() {
                let item = || sandbox.json(&["inbox", "--json"])["items"][0].clone();
                wait::until(asked, || item()["text"].as_str().is_some_and(|it| it.contains(asked)));
                assert_eq!(item()["answerable"], false);
            }
        }
        let journal = sandbox.read(sandbox.state("journal/current"));
        assert!(journal.contains(agent));
        assert!(["please", "touch", "Reply"].iter().all(|said| !journal.contains(said)));
    }
}

#[test]
fn histories_count_each_reply_that_the_model_served_and_each_prompt_once() {
    let time = regex::Regex::new(r#""(\d{4}-\d\d-\d\dT[\d:.]+Z)"|\b(\d{13})\b"#).unwrap();
    for agent in AGENTS {
        for name in ["turns", "queued", "dialogs", "failures", "subagents"] {
            let sandbox = Sandbox::new();
            let lines = recording(&sandbox, agent, name);
            // As if all of it had been written just now, in two steps.
            let mut shift = None;
            for (index, line) in lines.iter().enumerate() {
                let text = line.to_string();
                let text = time.replace_all(&text, |found: &regex::Captures| {
                    let iso = |text: &str| text.parse::<chrono::DateTime<chrono::Utc>>().unwrap();
                    let at = found.get(1).map(|it| iso(it.as_str()).timestamp_millis());
                    let at = at.unwrap_or_else(|| found[2].parse().unwrap());
                    let an_hour_ago = chrono::Utc::now().timestamp_millis() - 3_600_000;
                    (at + *shift.get_or_insert(an_hour_ago - at)).to_string()
                });
                write_files(&sandbox, &serde_json::from_str(&text).unwrap());
                if index == lines.len() / 2 {
                    sandbox.json(&["usage", "daily", "--json"]);
                }
            }
            let served = lines.last().unwrap();
            let replies = served["replies"].as_u64().unwrap();
            let totals = &sandbox.json(&["usage", "daily", "--json", "--agent", agent])["totals"];
            let tokens = ["inputTokens", "cacheReadTokens", "outputTokens"].map(|it| &totals[it]);
            assert_eq!(
                json!(tokens),
                json!([700, 300, 50].map(|it| it * replies)),
                "{agent} {name}"
            );

            let entry =
                crate::support::histories::named(&sandbox.json(&["agents", "--json"]), agent);
            let by_day = entry["prompts_by_day"].as_object().unwrap().values();
            let prompts: u64 = by_day.map(|count| count.as_u64().unwrap()).sum();
            // pi's history does not tell a run with `--print` from one that a person types in.
            let is_headless_run = |line: &&Value| {
                line["payload"]["unattended"] == true && line["payload"]["kind"] == "opened"
            };
            let headless = lines.iter().filter(is_headless_run).count() as u64;
            assert_eq!(prompts - headless, served["prompts"], "{agent} {name}");
        }
    }
}

#[test]
fn the_hook_tells_sessions_apart_by_their_branches() {
    let sandbox = Sandbox::new();
    sandbox.no_start_on_demand();
    let _hosts = [("a", "main"), ("b", "fix")].map(|(folder, branch)| {
        sandbox.write(format!("{folder}/shop/.git/HEAD"), format!("ref: refs/heads/{branch}\n"));
        let mut host = Host::start(&sandbox, "pi");
        let cwd = sandbox.home.join(folder).join("shop");
        host.run(&json!({"payload": {"kind": "working", "cwd": cwd}}));
        host
    });
    let status = sandbox.headsup(&["status"]);
    assert!(status.contains("shop@main") && status.contains("shop@fix"), "{status}");
}

#[test]
fn qwens_failure_reaches_its_session_through_the_helper_that_runs_that_hook() {
    let sandbox = Sandbox::new();
    sandbox.no_start_on_demand();
    let script = "
        const [hook, agent] = [process.argv[1], ['--agent', 'qwen']];
        const run = (program, all, event) =>
          child_process.execFileSync(program, all, { input: JSON.stringify({ hook_event_name: event }) });
        run(hook, agent, 'UserPromptSubmit');
        const helper = `child_process.spawnSync(${JSON.stringify(hook)}, ['--agent', 'qwen'], { stdio: 'inherit' })`;
        run(process.execPath, ['--input-type=commonjs', '--eval', helper], 'StopFailure');
        setInterval(() => {}, 1000);";
    let qwen = Running(sandbox.command("node").args(["-e", script, HOOK]).spawn().unwrap());
    wait::until_eq(|| field(&sandbox, "state"), "error");
    assert_eq!(field(&sandbox, "pid"), qwen.pid());
}

#[test]
fn cursor_and_droid_give_the_states_that_their_hooks_describe() {
    let cursor = [
        ("sessionStart", "", "idle"),
        ("beforeSubmitPrompt", "", "working"),
        ("stop", "completed", "done"),
        ("beforeSubmitPrompt", "", "working"),
        ("stop", "error", "error"),
        ("beforeSubmitPrompt", "", "working"),
        ("stop", "aborted", "done"),
        ("sessionEnd", "", ""),
    ];
    let droid = [
        ("SessionStart", "", "idle"),
        ("UserPromptSubmit", "", "working"),
        ("Notification", "permission_prompt", "needs_input"),
        ("PostToolUse", "", "working"),
        ("Stop", "", "done"),
        ("UserPromptSubmit", "", "working"),
        ("Notification", "idle_prompt", "done"),
        ("SessionEnd", "", ""),
    ];
    for (agent, steps) in [("cursor", cursor), ("droid", droid)] {
        let sandbox = Sandbox::new();
        sandbox.no_start_on_demand();
        let mut host = Host::start(&sandbox, agent);
        for (event, detail, expected) in steps {
            host.run(&json!({"payload": {
                "hook_event_name": event, "conversation_id": "c", "status": detail,
                "notification_type": detail,
            }}));
            let state = field(&sandbox, "state");
            assert_eq!(state.as_str().unwrap_or_default(), expected, "{agent}, {event}");
        }
    }
}

#[test]
fn a_hook_that_another_program_borrows_makes_no_session() {
    let sandbox = Sandbox::new();
    sandbox.no_start_on_demand();
    let prompt = json!({"hook_event_name": "UserPromptSubmit", "sessionId": "s"});
    let from_cursor = json!({"hook_event_name": "UserPromptSubmit", "cursor_version": "3.0"});
    for (agent, payload, env, count) in [
        ("claude", &from_cursor, json!({}), 0),
        ("claude", &prompt, json!({"COPILOT_PROJECT_DIR": "/shop"}), 0),
        ("copilot", &prompt, json!({"COPILOT_HOOK_EVENT_FOR_HEADSUP": "userPromptSubmitted"}), 0),
        ("claude", &prompt, json!({}), 1),
    ] {
        let mut host = Host::start(&sandbox, agent);
        host.run(&json!({"payload": payload, "env": env}));
        assert_eq!(sandbox.status()["sessions"].as_array().unwrap().len(), count, "{agent} {env}");
    }
}

const INSTALL: &[&str] = &["install", "--no-service"];
const GROUP: &str = r#"{"Stop": [{"hooks": [{"type": "command", "command": "theirs"}]}]}"#;

fn is_wired(sandbox: &Sandbox, agent: &str) -> bool {
    crate::support::histories::named(&sandbox.json(&["agents", "--json"]), agent)["hooks_wired"]
        == true
}

#[test]
fn each_file_is_wired_once_and_keeps_what_is_the_users() {
    let wrapped = format!(r#"{{"hooks": {GROUP}}}"#);
    for (agent, file, theirs) in [
        ("qwen", ".qwen/settings.json", &*format!("// theirs\n{wrapped}")),
        (
            "cursor",
            ".cursor/hooks.json",
            r#"{"version": 1, "hooks": {"stop": [{"command": "theirs"}]}}"#,
        ),
        ("droid", ".factory/settings.json", &wrapped),
        ("droid", ".factory/hooks.json", GROUP),
        ("droid", ".factory/hooks/hooks.json", &wrapped),
        ("kimi", ".kimi-code/config.toml", "\u{feff}# theirs\r\n[a]\r\nb = 1\r\n# end\r\n"),
        ("kimi", ".kimi-code/config.toml", "hooks = [] # theirs\n"),
        (
            "kimi",
            ".kimi-code/config.toml",
            "[[hooks]]\nevent = 'Stop'\ncommand = 'theirs'\n\n[a]\n",
        ),
    ] {
        for is_edited_since in [false, true] {
            let sandbox = Sandbox::new();
            sandbox.write(file, theirs);
            assert!(!is_wired(&sandbox, agent));
            sandbox.headsup(INSTALL);
            let wired = sandbox.read(file);
            assert!(is_wired(&sandbox, agent), "{wired}");
            assert!(wired.contains("theirs") && wired.contains(&format!("--agent {agent}")));
            assert_eq!(wired.contains("\"hooks\": {"), theirs.contains("\"hooks\": {"), "{wired}");
            assert_eq!(sandbox.home.join(".factory/hooks.json").exists(), theirs == GROUP);
            sandbox.headsup(INSTALL);
            assert_eq!(sandbox.read(file), wired);

            if is_edited_since {
                sandbox.write(file, wired.replace("theirs", "edited"));
            }
            assert!(!sandbox.headsup(&["uninstall", "--yes"]).contains("Codex"));
            let dense = |text: &str| text.split_whitespace().collect::<String>();
            match is_edited_since {
                true => assert_eq!(
                    dense(&sandbox.read(file)),
                    dense(&theirs.replace("theirs", "edited"))
                ),
                false => assert_eq!(sandbox.read(file), theirs),
            }
        }
    }
}

#[test]
fn no_wiring_can_fail_when_the_hook_is_missing_and_files_of_our_making_go_again() {
    let sandbox = Sandbox::new();
    let files = [
        ".copilot/hooks/headsup.json",
        ".qwen/settings.json",
        ".factory/settings.json",
        ".kimi-code/config.toml",
        ".pi/agent/extensions/headsup.js",
    ];
    for program in ["copilot", "qwen", "droid", "kimi", "pi"] {
        sandbox.stand_in(program, "");
    }
    sandbox.headsup(INSTALL);
    let [copilot, qwen, droid, kimi, pi] = files.map(|it| sandbox.read(it).replace(HOOK, "/gone"));
    let command = regex::Regex::new(r#"command"?(?::| =) "(.*)""#).unwrap();
    for text in [copilot, qwen, droid, kimi] {
        let commands = Vec::from_iter(command.captures_iter(&text));
        assert!(commands.len() > 5, "{text}");
        for found in commands {
            let ran = feed(sandbox.command("sh").args(["-c", &found[1]]), &[b' '; 100_000]);
            assert_eq!((ran.code, &*ran.stdout, &*ran.stderr), (Some(0), "", ""));
        }
    }
    assert_eq!(run_extension(&sandbox, &pi, &json!([["agent_start", {}]])), "");

    sandbox.headsup(&["uninstall", "--yes"]);
    assert_eq!(files.map(|file| sandbox.home.join(file).exists()), [false; 5]);
}

/// Gives pi's extension these events, and returns all that it printed or that a handler returned.
fn run_extension(sandbox: &Sandbox, source: &str, events: &Value) -> String {
    let script = "
        const handlers = [];
        (await import(process.argv[1])).default({ on: (...handler) => handlers.push(handler) });
        const sessionManager = { getSessionId: () => 's', getSessionFile() {}, getSessionName() {} };
        for (const [name, event] of [...JSON.parse(process.argv[2]), ['session_shutdown', {}]])
          for (const [, handle] of handlers.filter(([on]) => on === name))
            process.stdout.write(JSON.stringify(await handle(event, { sessionManager, mode: 'tui' })) ?? '');";
    let mut node = sandbox.command("node");
    node.args(["--input-type=module", "-e", script]).arg(sandbox.write("extension.mjs", source));
    let ran = feed(node.arg(events.to_string()), b"");
    assert_eq!(ran.code, Some(0), "{}", ran.stderr);
    ran.stdout + &ran.stderr
}

#[test]
fn pis_extension_reports_each_event_in_order() {
    let sandbox = Sandbox::new();
    sandbox.stand_in("pi", "");
    sandbox.headsup(INSTALL);
    sandbox.headsup(&["stop"]);
    let failed = json!({"message": {"role": "assistant", "stopReason": "error"}});
    let events = json!([
        ["session_start", {"reason": "startup"}], ["agent_start", {}],
        ["ui_prompt_start", {"kind": "confirm", "title": "Run it?"}], ["ui_prompt_end", {}],
        ["message_end", failed], ["agent_settled", {}],
        ["agent_start", {}], ["session_before_compact", {"reason": "threshold"}], ["agent_settled", {}],
        ["agent_start", {}], ["agent_settled", {"aborted": true}],
        ["session_shutdown", {"reason": "new"}], ["session_shutdown", {"reason": "quit"}],
    ]);
    let source = sandbox.read(".pi/agent/extensions/headsup.js");
    assert_eq!(run_extension(&sandbox, &source, &events), "");
    let journal = sandbox.read(sandbox.state("journal/current"));
    let kinds = journal.split("\"kind\":\"").skip(1).map(|rest| rest.split('"').next().unwrap());
    assert_eq!(
        kinds.collect::<Vec<_>>().join(" "),
        "opened working asked_permission answered failed working finished working stopped closed"
    );
}
