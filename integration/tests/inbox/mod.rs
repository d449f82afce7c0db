//! `inbox`, `answer` and `read`, with the real hook.

mod other_agents;
mod race;
pub mod send;
mod top;

use serde_json::{Value, json};

use crate::support::asking::id_of;
use crate::support::sandbox::{HEADSUP, Ran, Sandbox};
use crate::support::wait;

fn bash(command: &str) -> Value {
    json!({"command": command, "description": "Tidy up"})
}

fn questions() -> Value {
    let options = json!([{"label": "Red", "description": "Warm"}, {"label": "Blue"}]);
    json!({"questions": [{"question": "Colour?", "options": options}, {"question": "Name?"}]})
}

#[test]
fn each_kind_of_request_is_shown_whole_and_takes_its_answer() {
    let sandbox = Sandbox::new();
    let (_daemon, agent) = (sandbox.daemon(), sandbox.agent("shop", vec![]));
    let (command, plan) = ("rm -rf node_modules &&\ngit push --force", json!({"plan": "1. Do it"}));
    let edit = json!({"file_path": "/a.rs", "old_string": "old", "new_string": "new"});
    let mut answered = questions();
    answered["answers"] = json!({"Colour?": "Blue", "Name?": "-x y"});
    for (tool, input, kind, text, answer, decision) in [
        (
            "Bash",
            bash(command),
            "permission",
            command,
            &["allow"][..],
            json!({"behavior": "allow"}),
        ),
        (
            "Edit",
            edit,
            "permission",
            "/a.rs\n-old\n+new",
            &["deny", "--message", "not that file"],
            json!({"behavior": "deny", "message": "not that file"}),
        ),
        (
            "AskUserQuestion",
            questions(),
            "question",
            "Colour?\n1. Red: Warm\n2. Blue\n\nName?",
            &["--text", "blue", "--text", "-x y"],
            json!({"behavior": "allow", "updatedInput": answered}),
        ),
        (
            "ExitPlanMode",
            plan.clone(),
            "plan",
            "1. Do it",
            &["Allow"],
            json!({"behavior": "allow", "updatedInput": plan}),
        ),
    ] {
        let (hook, item) = agent.ask(&sandbox, tool, input);
        let shown = [&item["kind"], &item["tool"], &item["text"], &item["session"]["label"]];
        assert_eq!(shown, [kind, tool, text, "shop"]);
        let options = if kind == "question" { json!(["Red", "Blue"]) } else { json!([]) };
        assert_eq!(item["options"], options);
        let command = [&["answer", id_of(&item)], answer].concat();
        sandbox.headsup(&command);
        assert_eq!(hook.decision(), decision);
        assert!(sandbox.run(&command).failure().contains("gone"));
        assert_eq!(sandbox.inbox().len(), 0);
    }
    let log = sandbox.read(sandbox.state("headsup.log"));
    assert!(log.contains(r#"answered surface="command" tool="Edit" answer="deny""#), "{log}");
}

#[test]
fn an_answer_that_does_not_fit_sends_nothing() {
    let sandbox = Sandbox::new();
    let (_daemon, agent) = (sandbox.daemon(), sandbox.agent("shop", vec![]));
    let (hook, item) = agent.ask(&sandbox, "AskUserQuestion", questions());
    for (answer, cure) in [
        (&["allow"][..], "--text"),
        (&["--text", "Red"], "one --text for each question"),
        (&["allow", "--message", "x"], "goes with deny"),
    ] {
        let refusal = sandbox.run(&[&["answer", id_of(&item)], answer].concat()).failure();
        assert!(refusal.contains(cure), "{refusal}");
    }
    sandbox.headsup(&["answer", id_of(&item), "deny"]);
    assert_eq!(hook.decision()["behavior"], "deny");
}

#[test]
fn a_waiting_hook_exits_in_silence_when_its_dialog_or_the_daemon_goes() {
    let sandbox = Sandbox::new();
    let (daemon, agent) = (sandbox.daemon(), sandbox.agent("shop", vec![]));
    let ask = || {
        let asked = agent.ask(&sandbox, "Bash", bash("ls"));
        agent.publish("waiting");
        wait::until("the status", || {
            sandbox.headsup(&["explain", "shop"]);
            sandbox.read(sandbox.state("sessions.json")).contains(r#""published":"permission""#)
        });
        asked
    };
    let (in_the_pane, item) = ask();
    agent.publish("busy");
    assert_eq!(in_the_pane.decision(), Value::Null);
    assert!(sandbox.run(&["answer", id_of(&item), "allow"]).failure().contains("gone"));

    agent.publish("waiting");
    let ((replaced, _), (escaped, item)) = (ask(), ask());
    assert_eq!(replaced.decision(), Value::Null);
    escaped.0.signal(libc::SIGTERM);
    assert_eq!(escaped.decision(), Value::Null);
    wait::until_eq(|| sandbox.inbox()[0]["answerable"].clone(), false);
    assert!(sandbox.run(&["answer", id_of(&item), "allow"]).failure().contains("from outside"));

    let (disabled, _) = ask();
    sandbox.write(".claude/hooks/.disabled", "");
    assert_eq!(disabled.decision(), Value::Null);
    sandbox.headsup(&["enable"]);
    wait::until_eq(|| sandbox.inbox().len(), 1);

    let (orphaned, _) = ask();
    drop(daemon);
    assert_eq!(orphaned.decision(), Value::Null);
    let item = sandbox.inbox().remove(0);
    assert_eq!([&item["text"], &item["answerable"]], [&json!("permission: Bash"), &json!(false)]);
    let input = json!({"tool_name": "Bash", "tool_input": bash("ls")});
    assert_eq!(agent.open_dialog(input).decision(), Value::Null);
}

#[test]
fn no_hook_waits_where_that_would_hold_up_the_agent_or_hide_a_part() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let asking = |command: &str| json!({"tool_name": "Bash", "tool_input": bash(command)});
    let headless = sandbox.agent("ci", vec![("CLAUDE_CODE_ENTRYPOINT", "sdk-cli".into())]);
    assert_eq!(headless.open_dialog(asking("ls")).decision(), Value::Null);

    let agent = sandbox.agent("shop", vec![]);
    let mut of_subagent = asking("make");
    of_subagent["agent_id"] = "helper".into();
    let huge = "x".repeat(2 << 20);
    for (fields, text, is_cut) in
        [(of_subagent, "make", false), (asking(&huge), &huge[..1 << 20], true)]
    {
        assert_eq!(agent.open_dialog(fields).decision(), Value::Null);
        wait::until("the text", || sandbox.inbox().iter().any(|item| item["text"] == text));
        let item = sandbox.inbox().remove(0);
        assert_eq!([&item["answerable"], &item["cut"]], [false, is_cut]);
        assert!(!sandbox.headsup(&["inbox"]).contains("allow"));
        sandbox.run(&["answer", id_of(&item), "allow"]).failure();
    }
}

#[test]
fn a_command_inside_an_agent_cannot_answer() {
    let sandbox = Sandbox::new();
    let (_daemon, agent) = (sandbox.daemon(), sandbox.agent("shop", vec![]));
    let (hook, item) = agent.ask(&sandbox, "Bash", bash("ls"));
    let answer = ["answer", id_of(&item), "allow"];
    let by_variable = sandbox.run_in(&[("CLAUDE_PID", agent.pid().to_string())], &answer);
    assert!(by_variable.failure().contains("inside an agent"));

    // A neighbour that runs its own hook, and then a command with a clean environment.
    let script = r#"echo '{"hook_event_name": "SessionStart"}' | CLAUDE_PID=$$ "$0-hook"; sh -c '"$0" "$@"; exit' "$0" "$@"; exit"#;
    let neighbour = sandbox.command("sh").args(["-c", script, HEADSUP]).args(answer).output();
    assert!(Ran::from(neighbour.unwrap()).failure().contains("inside an agent"));

    sandbox.headsup(&["answer", id_of(&item), "deny"]);
    assert_eq!(hook.decision()["behavior"], "deny");
}

#[test]
fn replies_and_errors_are_listed_by_urgency_and_read_with_or_without_the_daemon() {
    let sandbox = Sandbox::new();
    let daemon = sandbox.daemon();
    let [done, failed, asking] =
        ["done", "failed", "asking"].map(|name| sandbox.agent(name, vec![]));
    let reply = (1..=9).map(|n| format!("line {n}\n")).collect::<String>();
    done.hook_with("Stop", json!({"last_assistant_message": reply}));
    failed.hook_with(
        "StopFailure",
        json!({"error": "server_error", "last_assistant_message": "API Error: 500"}),
    );
    let _hook = asking.ask(&sandbox, "Bash", bash("ls"));
    let texts = || sandbox.inbox().iter().map(|item| item["text"].clone()).collect::<Vec<_>>();
    wait::until_eq(texts, ["ls", "API Error: 500", &reply]);
    let listed = sandbox.headsup(&["inbox"]);
    assert!(listed.contains("│ line 9") && !listed.contains("line 3"), "{listed}");
    assert_eq!(sandbox.headsup(&["read", "done"]), reply);
    assert!(sandbox.run(&["read", "asking"]).failure().contains("no reply"));

    drop(daemon);
    for (id, text) in [("old", "Earlier"), ("new", "First"), ("new", "Second")] {
        let message = json!({"id": id, "content": [{"type": "text", "text": text}]});
        done.write_transcript(json!({"type": "assistant", "message": message}));
    }
    assert_eq!(sandbox.headsup(&["read", "done"]), "First\nSecond\n");
    assert_eq!(texts(), ["permission: Bash", "server error", "First\nSecond"]);
}

#[test]
fn the_list_says_when_a_question_takes_several_options() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    for takes_several in [false, true] {
        let options = ["A", "B"].map(|label| json!({"label": label}));
        let question = json!({"question": "?", "options": options, "multiSelect": takes_several});
        let agent = sandbox.agent("shop", vec![]);
        let _hook = agent.ask(&sandbox, "AskUserQuestion", json!({"questions": [question]}));
        assert_eq!(sandbox.headsup(&["inbox"]).contains("put commas"), takes_several);
    }
}

#[test]
fn the_text_stays_text_and_reaches_no_file() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/hooks/.debug", "");
    let tmux = sandbox.tmux("tmux");
    let (mut daemon, agent) = (sandbox.daemon(), sandbox.agent("shop", tmux.env("%0")));
    agent.hook_with("Stop", json!({"last_assistant_message": "marmalade"}));
    let (hook, item) =
        agent.ask(&sandbox, "Bash", bash("marmalade\r\x1b[2Kls \u{202e}txt\u{200b}"));
    let listed = sandbox.headsup(&["inbox"]);
    assert!(listed.contains(r"│ marmalade\u{d}\u{1b}[2Kls \u{202e}txt\u{200b}"), "{listed}");
    tmux.await_format("%0", "#{@headsup_state}", "needs_input");
    assert!(!tmux.run(&["show", "-p", "-t%0", ";", "show", "-g"]).contains("marmalade"));
    sandbox.headsup(&["answer", id_of(&item), "deny", "--message", "no marmalade"]);
    assert_eq!(hook.decision()["message"], "no marmalade");
    daemon.signal(libc::SIGTERM);
    daemon.0.wait().unwrap();
    for file in walkdir::WalkDir::new(&sandbox.home).into_iter().flatten() {
        let bytes = file.file_type().is_file().then(|| std::fs::read(file.path()).unwrap());
        assert!(
            !String::from_utf8_lossy(&bytes.unwrap_or_default()).contains("marmalade"),
            "{file:?}"
        );
    }
}

#[test]
fn an_answered_request_is_not_told_again_but_the_next_one_is() {
    let sandbox = Sandbox::new();
    sandbox.configure("[notifications]\nafter = 0\ncommand = 'echo $HEADSUP_STATE >> ~/told'\n");
    sandbox.stand_in("osascript", "");
    let (_daemon, agent) = (sandbox.daemon(), sandbox.agent("api", vec![]));
    let (hook, item) = agent.ask(&sandbox, "Bash", bash("sleep 99"));
    wait::until_eq(|| sandbox.read("told"), "needs_input\n");
    sandbox.headsup(&["answer", id_of(&item), "allow"]);
    assert_eq!(hook.decision()["behavior"], "allow");
    sandbox.next_heartbeat();
    assert_eq!(sandbox.read("told"), "needs_input\n");
    let _next = agent.ask(&sandbox, "Bash", bash("ls"));
    wait::until_eq(|| sandbox.read("told"), "needs_input\nneeds_input\n");
}
