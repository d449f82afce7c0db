//! Codex, Gemini CLI and opencode: their recordings, their silences and their shared servers.

mod recorded;

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::agent::{BLUE, Env, append_line, merged};
use crate::support::pty::Pty;
use crate::support::sandbox::{HOOK, Running, Sandbox};
use crate::support::wait;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/integration/samples");

/// Runs the hook for each line of stdin, as an agent with these arguments would. It moves its pipes
/// aside, and puts `TERMINAL` on the descriptors in `ON_TERMINAL`.
const HOOK_RUNNER: &str = "
import os, subprocess, sys
lines, replies = open(os.dup(0)), open(os.dup(1), 'w')
for descriptor in os.environ['ON_TERMINAL']:
    os.dup2(os.open(os.environ['TERMINAL'], os.O_RDWR | os.O_NOCTTY), int(descriptor))
for line in lines:
    subprocess.run([sys.argv[1], '--agent', sys.argv[2]], input=line.encode())
    print(file=replies, flush=True)
";

struct Host {
    process: RefCell<Running>,
    _terminal: Pty,
}

impl Host {
    fn start(sandbox: &Sandbox, env: Env, command: &[&str]) -> Self {
        let mut host = sandbox.command(command[0]);
        let terminal = Pty::open();
        host.env("TERMINAL", terminal.name()).env("ON_TERMINAL", "01");
        host.args(&command[1..]).envs(env).stdin(Stdio::piped()).stdout(Stdio::piped());
        let process = Running(host.spawn().expect("a program is missing; run ./test.sh"));
        Self { process: process.into(), _terminal: terminal }
    }

    fn of_hooks(sandbox: &Sandbox, env: Env, agent_and_arguments: &[&str]) -> Self {
        Self::start(
            sandbox,
            env,
            &[&["python3", "-c", HOOK_RUNNER, HOOK], agent_and_arguments].concat(),
        )
    }

    fn of_plugin(sandbox: &Sandbox, env: Env, version: &str) -> Self {
        std::fs::create_dir_all(sandbox.home.join(".config/opencode")).unwrap();
        sandbox.headsup(&["install", "--no-service"]);
        Self::start(
            sandbox,
            env,
            &[
                "node",
                &format!("{SAMPLES}/opencode-host.mjs"),
                ".config/opencode/plugins/headsup.js",
                version,
            ],
        )
    }

    fn send(&self, payload: &Value) {
        let child = &mut self.process.borrow_mut().0;
        writeln!(child.stdin.as_mut().unwrap(), "{payload}").unwrap();
        BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    }

    fn hook(&self, event: &str, fields: &Value) {
        self.send(&merged(json!({"hook_event_name": event, "cwd": "/src/demo"}), fields.clone()));
    }
}

fn samples(name: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(format!("{SAMPLES}/{name}.jsonl")).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Plays a recording with no daemon, since `status` then reads the journal to its end each time.
/// `expected` has a line for each scenario: the states that the newest session goes through.
fn check(sandbox: &Sandbox, host: &Host, recording: &str, expected: &[&str]) {
    sandbox.no_start_on_demand();
    let (mut actual, mut previous): (Vec<String>, _) = (Vec::new(), String::new());
    for sample in samples(recording) {
        let number = &sample["scenario"].as_str().unwrap()[..2];
        if actual.last().is_none_or(|line| !line.starts_with(number)) {
            actual.push(number.into());
        }
        host.send(&sample["payload"]);
        let status = sandbox.status();
        let newest = status["sessions"].as_array().unwrap().iter().min_by_key(|session| {
            session["state"] == "done"
                && session["session_id"] != sample["payload"]["data"]["sessionID"]
        });
        let state = newest.map_or("ended".into(), |session| {
            format!(
                "{}{}",
                session["state"].as_str().unwrap(),
                if session["seen"] == true { "(quietly)" } else { "" }
            )
        });
        if state != previous {
            *actual.last_mut().unwrap() += &format!(" {state}");
            previous = state;
        }
    }
    assert_eq!(actual, expected);
}

#[test]
fn codexs_recordings_give_the_right_states() {
    let sandbox = Sandbox::new();
    let expected = [
        "01 idle working done",
        "02 working needs_input working done",
        "03 working needs_input done(quietly)",
        // Only its history tells of the error; see below.
        "04 working",
        "05 done(quietly)",
        "06 working done",
        "07 idle working done",
        "08 working done",
        "09 idle working done",
        "10 idle working done ended",
        "11 idle working done ended",
        "12",
        "13 idle working done working needs_input working done done(quietly) ended",
    ];
    check(&sandbox, &Host::of_hooks(&sandbox, vec![], &["codex"]), "codex", &expected);
}

#[test]
fn geminis_recordings_give_the_right_states() {
    let sandbox = Sandbox::new();
    let expected = [
        "01 idle working done",
        "02 working needs_input working done",
        // Only its history and its title tell of the refusal, and of the Esc in 05; see below.
        "03 working needs_input",
        "04 working error",
        "05 working",
        "06 needs_input working done",
        "07 idle ended",
        "08 idle working done ended",
    ];
    check(&sandbox, &Host::of_hooks(&sandbox, vec![], &["gemini"]), "gemini", &expected);
}

const OPENCODE: [&str; 7] = [
    "01 working done",
    "02 working needs_input working done",
    "03 working needs_input working done(quietly)",
    "04 working error",
    "05 working done(quietly)",
    "06 working done",
    "07 working needs_input working done",
];

#[test]
fn opencode_1s_recordings_give_the_right_states() {
    let sandbox = Sandbox::new();
    let mut expected =
        [&OPENCODE[..], &["08 working done working done ended", "09 working done ended"]].concat();
    expected[0] = "01 ended working done";
    check(&sandbox, &Host::of_plugin(&sandbox, vec![], "1"), "opencode", &expected);
}

#[test]
fn opencode_2s_recordings_give_the_right_states_and_its_title_gives_the_pane() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    let mut expected = [&OPENCODE[..], &["08", "09 working done"]].concat();
    expected[0] = "01 ended working done";
    let host = Host::of_plugin(&sandbox, tmux.env("%0"), "2");
    check(&sandbox, &host, "opencode2", &expected);

    let pane = tmux.new_window();
    tmux.run(&["select-pane", "-t", &pane, "-T", "OC | Reply 1."]);
    tmux.run(&["select-pane", "-t", "%0", "-T", "OC | Reply 1. And more"]);
    let _daemon = sandbox.daemon();
    tmux.await_format(&pane, "#{@headsup_state} #{@claude_pane_flavor}", "done opencode");
    assert_eq!(tmux.format("%0", "#{@headsup_state}"), "");
}

fn state_and_detail(sandbox: &Sandbox) -> String {
    let session = &sandbox.status()["sessions"][0];
    ["state", "detail"].map(|key| session[key].as_str().unwrap_or_default()).join(" ").trim().into()
}

#[test]
fn opencode_waits_until_its_last_dialog_is_answered() {
    for (version, starts, ends) in [
        ("1", "session.status", "session.idle"),
        ("2", "session.execution.started", "session.execution.interrupted"),
    ] {
        let sandbox = Sandbox::new();
        let host = Host::of_plugin(&sandbox, vec![], version);
        sandbox.no_start_on_demand();
        let child = json!({"sessionID": "child", "parentID": "s", "info": {"parentID": "s"}});
        let asks = |id, tool| json!({"id": id, "permission": tool});
        let steps = [
            (starts, json!({}), "working"),
            ("session.created", child, "working"),
            ("permission.asked", asks("a", "bash"), "needs_input permission: bash"),
            ("permission.asked", asks("b", "edit"), "needs_input permission: bash"),
            (
                "question.asked",
                json!({"id": "c", "sessionID": "child"}),
                "needs_input permission: bash",
            ),
            ("permission.replied", json!({"requestID": "a"}), "needs_input permission: edit"),
            ("permission.replied", json!({"requestID": "b"}), "needs_input question"),
            ("question.replied", json!({"requestID": "c", "sessionID": "child"}), "working"),
            ("permission.asked", asks("never answered", "bash"), "needs_input permission: bash"),
            (ends, json!({}), "done"),
            (starts, json!({}), "working"),
            ("permission.asked", asks("d", "read"), "needs_input permission: read"),
            ("permission.replied", json!({"requestID": "d"}), "working"),
        ];
        for (index, (kind, data, expected)) in steps.into_iter().enumerate() {
            let data = merged(json!({"sessionID": "s"}), data);
            host.send(
                &json!({"id": format!("e{index}"), "type": kind, "properties": data, "data": data}),
            );
            assert_eq!(state_and_detail(&sandbox), expected, "version {version}, step {index}");
        }
    }
}

#[test]
fn an_overflow_of_opencodes_context_is_an_error_only_if_no_compaction_follows() {
    let sandbox = Sandbox::new();
    let host = Host::of_plugin(&sandbox, vec![], "1");
    sandbox.no_start_on_demand();
    let properties = json!({"sessionID": "s", "error": {"name": "ContextOverflowError"}});
    for (events, expected) in [
        ("status error", "working"),
        ("status compacted idle", "done"),
        ("status error status idle", "error context overflow"),
        ("status idle", "done"),
    ] {
        for event in events.split(' ') {
            host.send(&json!({"type": format!("session.{event}"), "properties": properties}));
        }
        assert_eq!(state_and_detail(&sandbox), expected, "{events}");
    }
}

#[test]
fn a_request_that_codex_reviews_by_itself_needs_no_input() {
    let sandbox = Sandbox::new();
    sandbox.no_start_on_demand();
    let codex = Host::of_hooks(&sandbox, vec![], &["codex"]);
    let rollout = sandbox.home.join("rollout.jsonl");
    let fields = json!({"transcript_path": rollout, "tool_name": "Bash"});
    for (reviewer, policy, expected) in [
        ("auto_review", json!("on-request"), "working"),
        ("user", json!("on-request"), "needs_input permission: Bash"),
        ("guardian_subagent", json!({"granular": {}}), "working"),
        ("auto_review", json!("untrusted"), "needs_input permission: Bash"),
    ] {
        let settings = json!({"approvals_reviewer": reviewer, "approval_policy": policy});
        append_line(&rollout, &json!({"type": "turn_context", "payload": settings}));
        let quotation = r#"{"type":"turn_context"}"#.repeat(5000);
        append_line(&rollout, &json!({"type": "response_item", "payload": quotation}));
        for event in ["UserPromptSubmit", "PreToolUse", "PermissionRequest"] {
            codex.hook(event, &fields);
        }
        assert_eq!(state_and_detail(&sandbox), expected, "{settings}");
    }
}

#[test]
fn histories_tell_what_hooks_leave_out() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let await_state = |state: &str, detail: Value| {
        wait::until_eq(
            || json!(["state", "detail"].map(|key| sandbox.status()["sessions"][0][key].clone())),
            json!([state, detail]),
        );
    };
    let history = sandbox.home.join("history.jsonl");
    let fields = json!({"transcript_path": history});

    let codex = Host::of_hooks(&sandbox, vec![], &["codex"]);
    let step = |payload| append_line(&history, &json!({"type": "event_msg", "payload": payload}));
    codex.hook("UserPromptSubmit", &fields);
    step(
        json!({"type": "task_complete", "error": {"message": "…", "codex_error_info": "usage_limit_exceeded"}}),
    );
    await_state("error", json!("usage limit exceeded"));
    codex.hook("Stop", &fields);
    step(json!({"type": "task_started"}));
    await_state("working", Value::Null);
    drop(codex);

    let gemini = Host::of_hooks(&sandbox, vec![], &["gemini"]);
    gemini.hook("BeforeAgent", &fields);
    append_line(&history, &json!({"type": "info", "content": "Request cancelled."}));
    await_state("done", Value::Null);
}

#[test]
fn titles_tell_of_an_approval_and_a_refusal() {
    let sandbox = Sandbox::new();
    let (tmux, iterm) = (sandbox.tmux("tmux"), sandbox.iterm());
    let _daemon = sandbox.daemon();
    let asked = json!({"notification_type": "ToolPermission"});
    let gemini = Host::of_hooks(&sandbox, tmux.env("%0"), &["gemini"]);
    gemini.hook("BeforeAgent", &json!({}));
    for (title, state) in [("✦  Working…", "working"), ("◇  Ready (demo)", "done")] {
        tmux.run(&["select-pane", "-T", "✋  Action Required"]);
        gemini.hook("Notification", &asked);
        tmux.await_status("%0", "need_input");
        tmux.run(&["select-pane", "-T", title]);
        tmux.await_format("%0", "#{@headsup_state}", state);
    }

    let codex = Host::of_hooks(&sandbox, iterm.tab("A"), &["codex"]);
    codex.hook("PermissionRequest", &json!({"tool_name": "Bash"}));
    iterm.app().set_variable("A", "name", "⠹ demo");
    iterm.await_tab("A", BLUE);
    assert_eq!(iterm.property("A", "Allow Title Setting"), true);
}

#[test]
fn a_shared_server_never_names_the_pane() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    let server = Host::of_hooks(&sandbox, tmux.env("%0"), &["codex", "app-server"]);
    let _daemon = sandbox.daemon();
    let [first, second] =
        ["01a2acff-88e0-7040-b640-aa989abcdef0", "01a2ad00-1111-7040-b640-bb989abcdef0"]
            .map(|id| json!({"session_id": id}));
    server.hook("UserPromptSubmit", &first);
    server.hook("PermissionRequest", &second);
    let sessions = || {
        sandbox.status()["sessions"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| json!([it["state"], it["pane"]]))
            .collect::<Value>()
    };
    wait::until_eq(sessions, json!([["needs_input", null], ["working", null]]));
    assert!(
        sandbox.run(&["diagnose"]).failure().contains("its pane is unknown; put terminal_title")
    );

    let pane = tmux.new_window();
    tmux.run(&["select-pane", "-t", &pane, "-T", "01a2acff-88e0-7040-b640-aa989... | Working"]);
    tmux.await_status(&pane, "working");
    assert_eq!(tmux.format("%0", "#{@claude_pane_status}"), "");
    tmux.run(&["select-pane", "-t", &pane, "-T", "bash"]);
    tmux.await_status(&pane, "");
    tmux.run(&["select-pane", "-t", &pane, "-T", "01a2ad00-1111-7040-b640-bb989..."]);
    wait::until_eq(|| sessions().to_string().contains(&pane), true);
    server.hook("SessionEnd", &first);
    drop(tmux);
    // The server runs on, but the session went down with its terminal.
    wait::until_eq(sessions, json!([]));
}

#[test]
fn headless_runs_paint_nothing() {
    let sandbox = Sandbox::new();
    sandbox.no_start_on_demand();
    let pane = vec![("ITERM_SESSION_ID", "w0:A".to_owned())];
    for (line, on_terminal, is_headless) in [
        ("codex exec", "01", true),
        ("codex -m gpt review --uncommitted", "01", true),
        ("codex --profile review", "01", false),
        ("gemini -p x", "01", true),
        ("gemini --prompt=x", "01", true),
        ("gemini -yp x", "01", true),
        ("gemini", "1", true),
        ("gemini", "0", true),
        ("gemini --prompt-interactive x", "01", false),
    ] {
        let command = Vec::from_iter(line.split(' '));
        let env = [pane.clone(), vec![("ON_TERMINAL", on_terminal.into())]].concat();
        let host = Host::of_hooks(&sandbox, env, &command);
        host.hook("SessionStart", &json!({}));
        let session = &sandbox.status()["sessions"][0];
        assert_eq!(
            json!([session["agent"], session["unattended"], session["pane"]]),
            json!([command[0], is_headless, (!is_headless).then_some("A")]),
            "{line}"
        );
    }
}

#[test]
fn agents_that_are_present_are_wired_stably_and_unwired() {
    let sandbox = Sandbox::new();
    let theirs = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "theirs"}]}]}}"#;
    sandbox.write(".codex/hooks.json", theirs);
    sandbox.write(".gemini/settings.json", "{ not JSON }");
    let said = sandbox.headsup(&["install", "--no-service"]);
    assert!(
        said.contains("Codex runs no hook until you trust it")
            && said.contains("Gemini is not wired"),
        "{said}"
    );
    assert!(!sandbox.home.join(".config/opencode").exists());

    // Codex ties its trust to these very values, and to the entry's position.
    let mut hooks: Value = serde_json::from_str(&sandbox.read(".codex/hooks.json")).unwrap();
    let ours = json!({"hooks": [{"type": "command", "command": format!("{HOOK} --agent codex"), "timeout": 3}]});
    assert_eq!(hooks["hooks"]["Stop"][1], ours);
    let wired = sandbox.read(".codex/hooks.json");
    hooks["hooks"]["Stop"].as_array_mut().unwrap().push(json!({"hooks": [{"command": "later"}]}));
    sandbox.write(".codex/hooks.json", hooks.to_string());
    sandbox.write(".gemini/settings.json", "{}");
    sandbox.stand_in("opencode", "");
    sandbox.headsup(&["install", "--no-service"]);
    assert_eq!(sandbox.read(".codex/hooks.json"), hooks.to_string());
    assert!(sandbox.read(".gemini/settings.json").contains("\"timeout\": 5000"));
    assert_eq!(sandbox.headsup(&["status", "--verbose"]).matches("wired in").count(), 4);

    sandbox.write(".codex/hooks.json", wired);
    sandbox.headsup(&["uninstall", "--yes"]);
    assert_eq!(
        [".codex/hooks.json", ".gemini/settings.json", ".config/opencode/plugins/headsup.js"]
            .map(|path| sandbox.read(path)),
        [theirs, "{}", ""]
    );
}
