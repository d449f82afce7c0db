//! Codex, Gemini CLI and opencode: their recordings, their silences and their shared servers.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::agent::{BLUE, Env, append_line, merged};
use crate::support::sandbox::{HOOK, Running, Sandbox};
use crate::support::wait;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/integration/samples");

/// Runs the hook for each line of stdin, as an agent with these arguments would.
const HOOK_RUNNER: &str = "
import subprocess, sys
for line in sys.stdin:
    subprocess.run([sys.argv[1], '--agent', sys.argv[2]], input=line.encode())
    print(flush=True)
";

struct Host(RefCell<Running>);

impl Host {
    fn start(sandbox: &Sandbox, env: Env, command: &[&str]) -> Self {
        let mut host = sandbox.command(command[0]);
        host.args(&command[1..]).envs(env).stdin(Stdio::piped()).stdout(Stdio::piped());
        Self(Running(host.spawn().expect("a program is missing; run ./test.sh")).into())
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
        let child = &mut self.0.borrow_mut().0;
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
    wait::until_eq(
        || sessions().as_array().unwrap().iter().map(|it| it[1].clone()).collect::<Value>(),
        json!([null]),
    );
}

#[test]
fn headless_runs_paint_nothing() {
    let sandbox = Sandbox::new();
    sandbox.no_start_on_demand();
    let pane = vec![("ITERM_SESSION_ID", "w0:A".to_owned())];
    for (command, event) in
        [(["codex", "exec"], "UserPromptSubmit"), (["gemini", "-p"], "BeforeAgent")]
    {
        let host = Host::of_hooks(&sandbox, pane.clone(), &command);
        host.hook(event, &json!({}));
        let session = &sandbox.status()["sessions"][0];
        assert_eq!(
            json!([session["agent"], session["unattended"], session["pane"]]),
            json!([command[0], true, null])
        );
    }
}

#[test]
fn agents_that_are_present_are_wired_stably_and_unwired() {
    let sandbox = Sandbox::new();
    let theirs = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "theirs"}]}]}}"#;
    sandbox.write(".codex/hooks.json", theirs);
    sandbox.write(".gemini/settings.json", "{ // a comment\n}");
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
