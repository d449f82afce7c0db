//! The requests, replies and channels of Codex, opencode and Gemini CLI.

use std::cell::{Cell, RefCell};
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::support::agent::{append_line, merged};
use crate::support::asking::id_of;
use crate::support::sandbox::{HOOK, Running, Sandbox};
use crate::support::wait;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/integration/samples");
const CODEX_SOCKET: &str = ".codex/app-server-control/app-server-control.sock";
const ROLLOUT: &str = ".codex/sessions/2026/rollout.jsonl";
/// On pipes, it would count as headless.
const GEMINI: &str = "
import os, subprocess, sys
lines, replies, (_, terminal) = open(os.dup(0)), open(os.dup(1), 'w'), os.openpty()
os.dup2(terminal, 0)
os.dup2(terminal, 1)
for line in lines:
    subprocess.run([sys.argv[1], '--agent', 'gemini'], input=line.encode())
    print('null', file=replies, flush=True)
";

/// A program that takes a line of JSON at a time, and answers each with another.
struct StandIn<'a> {
    sandbox: &'a Sandbox,
    process: RefCell<Running>,
    events: Cell<u32>,
}

impl<'a> StandIn<'a> {
    fn start(sandbox: &'a Sandbox, program: &str, arguments: &[&str]) -> Self {
        let mut command = sandbox.command(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        Self { sandbox, process: Running(command.spawn().unwrap()).into(), events: 0.into() }
    }

    fn codex(sandbox: &'a Sandbox, socket: &str) -> Self {
        sandbox.write(ROLLOUT, "");
        let script = format!("{SAMPLES}/codex-server.py");
        Self::start(sandbox, "python3", &[&script, HOOK, socket, "app-server"])
    }

    fn opencode(sandbox: &'a Sandbox, version: &str) -> Self {
        std::fs::create_dir_all(sandbox.home.join(".config/opencode")).unwrap();
        sandbox.headsup(&["install", "--no-service"]);
        let script = format!("{SAMPLES}/opencode-host.mjs");
        Self::start(sandbox, "node", &[&script, ".config/opencode/plugins/headsup.js", version])
    }

    fn send(&self, line: Value) -> Value {
        let child = &mut self.process.borrow_mut().0;
        writeln!(child.stdin.as_mut().unwrap(), "{line}").unwrap();
        let reply = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap();
        serde_json::from_str(&reply.unwrap()).unwrap()
    }

    fn codex_hook(&self, event: &str, fields: Value) {
        let rollout = self.sandbox.home.join(ROLLOUT);
        let usual = json!({"hook_event_name": event, "session_id": "t", "cwd": "/src/demo", "transcript_path": rollout});
        assert_eq!(self.send(json!({"hook": merged(usual, fields)}))["printed"], "");
    }

    fn codex_asks(&self, id: u32, method: &str, params: Value) {
        let params = merged(json!({"threadId": "t", "turnId": "turn"}), params);
        self.send(json!({"send": {"id": id, "method": method, "params": params}}));
    }

    fn codex_asks_to_run(&self, id: u32, command: &str) {
        let fields = json!({"tool_name": "Bash", "tool_input": {"command": command}});
        self.codex_hook("PermissionRequest", fields);
        let params = json!({"command": format!("sh -c {command}")});
        self.codex_asks(id, "item/commandExecution/requestApproval", params);
    }

    /// What Codex has been sent after the greeting, apart from subscriptions.
    fn codex_answers(&self) -> Value {
        let received = self.send(json!({}))["received"].take();
        let is_answer = |it: &&Value| it.get("result").is_some() || it["method"] == "turn/steer";
        let answers = received.as_array().unwrap().iter().filter(is_answer);
        answers.map(|it| it.get("params").unwrap_or(it).clone()).collect()
    }

    /// Returns the calls that the plugin has made so far.
    fn opencode_event(&self, kind: &str, data: Value) -> Value {
        let data = merged(json!({"sessionID": "s"}), data);
        let id = self.events.replace(self.events.get() + 1);
        let location = json!({"directory": "/home/dev/demo"});
        self.send(json!({"id": format!("e{id}"), "type": kind, "properties": data, "data": data, "location": location}))
    }

    #[track_caller]
    fn await_opencode_call(&self, count: usize, expected: Value) {
        let calls = || self.opencode_event("nothing", json!({})).as_array().unwrap().clone();
        wait::until_eq(|| (calls().len(), calls().pop()), (count, Some(expected)));
    }
}

/// The id of the only item, once it is this one.
#[track_caller]
fn await_item(sandbox: &Sandbox, kind: &str, text: &str, answerable: bool) -> String {
    let mut items = Vec::new();
    let look = || {
        items = sandbox.inbox();
        items.iter().map(|it| json!([it["kind"], it["text"], it["answerable"]])).collect::<Value>()
    };
    wait::until_eq(look, json!([[kind, text, answerable]]));
    id_of(&items[0]).to_owned()
}

fn questions() -> Value {
    let options = json!([{"label": "Red", "description": "Warm"}, {"label": "Blue"}]);
    json!({"questions": [{"id": "c", "question": "Colour?", "options": options, "multiple": true}]})
}

const QUESTION: &str = "Colour?\n1. Red: Warm\n2. Blue";

fn assert_nothing_stored(sandbox: &Sandbox, text: &str) {
    let files = WalkDir::new(sandbox.state("")).into_iter().flatten();
    let files: Vec<_> = files.filter(|file| file.file_type().is_file()).collect();
    assert!(!files.is_empty());
    for file in files {
        let bytes = std::fs::read(file.path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains(text), "{:?}", file.path());
    }
}

#[test]
fn codex_is_answered_over_its_server_one_request_at_a_time() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let codex = StandIn::codex(&sandbox, CODEX_SOCKET);
    for (id, command) in ["private-0", "private-1", "private-2"].iter().enumerate() {
        codex.codex_asks_to_run(id as u32, command);
    }
    let in_pane = await_item(&sandbox, "permission", "sh -c private-0", true);
    codex.send(json!({"send": {"method": "serverRequest/resolved", "params": {"requestId": 0}}}));
    let closed = await_item(&sandbox, "permission", "sh -c private-1", true);
    assert!(sandbox.run(&["answer", &in_pane, "allow"]).failure().contains("is gone"));

    // The end of the first command closes the dialog of the second, as far as hooks can tell.
    codex.codex_hook("PostToolUse", json!({"tool_name": "Bash"}));
    wait::until("its closing", || sandbox.inbox().iter().all(|item| item["id"] != *closed));
    let id = await_item(&sandbox, "permission", "sh -c private-1", true);
    sandbox.headsup(&["answer", &id, "allow"]);
    let id = await_item(&sandbox, "permission", "sh -c private-2", true);
    sandbox.headsup(&["answer", &id, "deny", "--message", "Not now"]);
    wait::until_eq(|| sandbox.status()["sessions"][0]["state"].clone(), "working");

    let asks = json!({"tool_name": "request_user_input", "tool_input": questions()});
    codex.codex_hook("PreToolUse", asks);
    codex.codex_asks(3, "item/tool/requestUserInput", questions());
    let id = await_item(&sandbox, "question", QUESTION, true);
    sandbox.headsup(&["answer", &id, "--text", "blue"]);
    let reason = json!([{"type": "text", "text": "Not now"}]);
    let expected = json!([
        {"id": 1, "result": {"decision": "accept"}},
        {"threadId": "t", "expectedTurnId": "turn", "input": reason},
        {"id": 2, "result": {"decision": "decline"}},
        {"id": 3, "result": {"answers": {"c": {"answers": ["Blue"]}}}},
    ]);
    assert_eq!(codex.codex_answers(), expected);
    wait::until_eq(|| codex.send(json!({}))["clients"].clone(), 0);

    codex.codex_hook("Stop", json!({"last_assistant_message": "private-reply"}));
    await_item(&sandbox, "done", "private-reply", false);
    assert_nothing_stored(&sandbox, "private-");
}

#[test]
fn codexs_request_is_left_open_by_a_daemon_that_dies_and_found_by_the_next() {
    let sandbox = Sandbox::new();
    sandbox.no_start_on_demand();
    let daemon = sandbox.daemon();
    let codex = StandIn::codex(&sandbox, CODEX_SOCKET);
    codex.codex_asks_to_run(0, "ls");
    let old = await_item(&sandbox, "permission", "sh -c ls", true);
    daemon.signal(libc::SIGKILL);
    drop(daemon);
    wait::until_eq(|| codex.send(json!({}))["clients"].clone(), 0);
    let _daemon = sandbox.daemon();
    assert_ne!(await_item(&sandbox, "permission", "sh -c ls", true), old);
    assert_eq!(codex.codex_answers(), json!([]));
}

#[test]
fn codex_in_another_server_is_shown_but_not_answered() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let shared = StandIn::codex(&sandbox, CODEX_SOCKET);
    shared.send(json!({}));
    let editors = StandIn::codex(&sandbox, "editor/socket");
    editors.codex_hook("Stop", json!({"last_assistant_message": "An earlier turn's reply"}));
    await_item(&sandbox, "done", "An earlier turn's reply", false);
    editors.codex_hook("UserPromptSubmit", json!({}));
    editors.codex_asks_to_run(0, "ls");
    let id = await_item(&sandbox, "permission", "ls", false);
    assert!(sandbox.run(&["answer", &id, "allow"]).failure().contains("from outside"));

    let end = json!({"type": "task_complete", "error": {"message": "No quota"}});
    append_line(&sandbox.home.join(ROLLOUT), &json!({"type": "event_msg", "payload": end}));
    await_item(&sandbox, "error", "Error: No quota", false);
    assert_eq!(shared.send(json!({}))["received"], json!([]));
}

#[test]
fn opencode_1_is_answered_through_its_api_one_request_at_a_time() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let opencode = StandIn::opencode(&sandbox, "1");
    let event = |kind, data| opencode.opencode_event(kind, data);
    event("session.status", json!({}));
    opencode
        .send(json!({"call": {"sessionID": "s", "callID": "m"}, "args": {"title": "private-"}}));
    for (id, fields) in [
        ("a", json!({"metadata": {"command": "ls /etc"}, "patterns": ["ls", "/etc/*"]})),
        ("b", json!({"metadata": {"diff": "+++ /f\n+private-\n"}, "patterns": ["f"]})),
        ("c", json!({"tool": {"callID": "m"}, "patterns": ["*"]})),
    ] {
        event("permission.asked", merged(json!({"id": id, "permission": "tool"}), fields));
    }
    for id in ["d", "e"] {
        event("question.asked", merged(json!({"id": id}), questions()));
    }
    let in_pane = await_item(&sandbox, "permission", "ls /etc\nfor: /etc/*", true);
    event("permission.replied", json!({"requestID": "a"}));
    let refusal = json!({"reply": "reject", "message": "No"});
    let steps = [
        ("b", "permission", "+++ /f\n+private-", "allow", "reply", json!({"reply": "once"})),
        ("c", "permission", "title: private-", "deny --message No", "reply", refusal),
        (
            "d",
            "question",
            QUESTION,
            "--text red,Blue",
            "reply",
            json!({"answers": [["Red", "Blue"]]}),
        ),
        ("e", "question", QUESTION, "deny", "reject", json!({"reply": "reject"})),
    ];
    for (index, (request, kind, text, answer, verb, body)) in steps.into_iter().enumerate() {
        let id = await_item(&sandbox, kind, text, true);
        assert!(sandbox.run(&["answer", &in_pane, "allow"]).failure().contains("is gone"));
        sandbox.headsup(&[vec!["answer", &id], answer.split(' ').collect()].concat());
        let call = json!({"url": format!("/{kind}/{request}/{verb}"), "body": body});
        opencode.await_opencode_call(index + 1, call);
        event("permission.replied", json!({"requestID": request}));
    }

    for (message, part, text) in [("1", "a", "Early"), ("2", "b", "private-"), ("2", "c", "End")] {
        let part =
            json!({"type": "text", "messageID": message, "id": part, "text": text, "time": {}});
        event("message.part.updated", json!({"part": part}));
    }
    event("session.idle", json!({}));
    await_item(&sandbox, "done", "private-\nEnd", false);
    assert_eq!(sandbox.headsup(&["read", "demo"]), "private-\nEnd\n");
    event("session.status", json!({}));
    event("session.error", json!({"error": {"data": {"message": "private-error"}}}));
    await_item(&sandbox, "error", "private-error", false);
    assert_nothing_stored(&sandbox, "private-");
}

#[test]
fn opencode_2_is_answered_through_the_context_of_the_requests_folder() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let opencode = StandIn::opencode(&sandbox, "2");
    let event = |kind, data| opencode.opencode_event(kind, data);
    event("session.execution.started", json!({}));
    event("session.tool.called", json!({"id": "m", "input": {"command": "a && b"}}));
    let shell =
        json!({"id": "p", "action": "shell", "resources": ["a", "b"], "source": {"id": "m"}});
    event("permission.asked", shell);
    let edit = json!({"id": "q", "action": "edit", "metadata": {"files": [{"patch": "+x\n"}]}});
    event("permission.asked", edit);
    let steps = [("p", "a && b", "allow", "once"), ("q", "+x", "deny", "reject")];
    for (index, (request, text, answer, decision)) in steps.into_iter().enumerate() {
        sandbox.headsup(&["answer", &await_item(&sandbox, "permission", text, true), answer]);
        let call = json!({"directory": "/home/dev/demo", "sessionID": "s", "requestID": request, "decision": decision});
        opencode.await_opencode_call(index + 1, call);
        event("permission.replied", json!({"requestID": request}));
    }

    let field = json!({"key": "q0", "type": "multiselect", "description": "Colour?", "options": questions()["questions"][0]["options"]});
    let form =
        |id| json!({"form": {"id": id, "metadata": {"kind": "question"}, "fields": [field]}});
    // Only a TUI can pass on the answer to a question.
    event("form.created", form("f"));
    await_item(&sandbox, "question", QUESTION, false);
    event("form.replied", json!({"id": "f"}));
    opencode.send("tui".into());
    let steps = [
        (
            "g",
            "--text red,blue",
            json!({"sessionID": "s", "formID": "g", "answer": {"q0": ["Red", "Blue"]}}),
        ),
        ("h", "deny -m No", json!({"cancel": {"sessionID": "s", "formID": "h", "message": "No"}})),
    ];
    for (id, ..) in &steps {
        event("form.created", form(id));
    }
    for (index, (form, answer, call)) in steps.into_iter().enumerate() {
        let id = await_item(&sandbox, "question", QUESTION, true);
        sandbox.headsup(&[vec!["answer", &id], answer.split(' ').collect()].concat());
        opencode.await_opencode_call(index + 3, call);
        event("form.replied", json!({"id": form}));
    }

    event("session.text.ended", json!({"assistantMessageID": "1", "ordinal": 0, "text": "Done."}));
    event("session.execution.succeeded", json!({}));
    await_item(&sandbox, "done", "Done.", false);
    event("session.execution.started", json!({}));
    event("session.execution.failed", json!({"error": {"message": "No quota"}}));
    await_item(&sandbox, "error", "No quota", false);
    sandbox.headsup(&["uninstall", "--yes"]);
    assert!(!sandbox.home.join(".config/opencode/plugins/headsup-tui").exists());
}

#[test]
fn gemini_is_shown_but_not_answered() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let gemini = StandIn::start(&sandbox, "python3", &["-c", GEMINI, HOOK]);
    let chat = sandbox.write("chat.jsonl", "");
    let hook = |event: &str, fields| {
        let usual = json!({"hook_event_name": event, "transcript_path": chat, "notification_type": "ToolPermission"});
        gemini.send(merged(usual, fields));
    };
    for (details, text, is_cut) in [
        (json!({"type": "exec", "command": "rm x\nls"}), "rm x\nls", false),
        (json!({"type": "edit", "filePath": "/f", "fileDiff": "-a\n+b"}), "/f\n-a\n+b", false),
        (json!({"type": "info", "prompt": "Read", "urls": ["u", "v"]}), "Read\nu\nv", false),
        (json!({"type": "mcp", "serverName": "s", "toolName": "t"}), "s\nt", true),
    ] {
        hook("Notification", json!({"details": details}));
        await_item(&sandbox, "permission", text, false);
        assert_eq!(sandbox.inbox()[0]["cut"], is_cut);
    }
    hook("BeforeTool", json!({"tool_name": "ask_user", "tool_input": questions()}));
    hook("Notification", json!({"details": {"type": "ask_user"}}));
    await_item(&sandbox, "question", QUESTION, false);
    hook("AfterAgent", json!({"prompt_response": "Done."}));
    await_item(&sandbox, "done", "Done.", false);
}
