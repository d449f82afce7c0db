//! Answering, sending to and reading a session on a host.

use serde_json::json;

use super::Machines;
use crate::support::asking::id_of;
use crate::support::sshd::Network;
use crate::support::top::Top;
use crate::support::wait;

#[test]
fn an_answer_reaches_its_request_once_and_a_doubt_is_named() {
    let machines = Machines::new();
    let Machines { here, there, sshd } = &machines;
    let _daemons = machines.connect();
    let (agent, own) = (there.agent("api", vec![]), here.agent("mine", vec![]));
    own.hooks("UserPromptSubmit");

    let (hook, item) = agent.ask(here, "Bash", json!({"command": "rm -r secret-folder"}));
    assert_eq!([&item["text"], &item["session"]["host"]], ["rm -r secret-folder", "devbox"]);
    let answer = ["answer", id_of(&item), "deny", "--message", "no"];
    let as_agent = here.run_in(&[("CLAUDE_PID", own.pid().to_string())], &answer).failure();
    assert!(as_agent.contains("inside an agent"), "{as_agent}");
    here.headsup(&answer);
    assert_eq!(hook.decision(), json!({"behavior": "deny", "message": "no"}));
    assert!(here.run(&answer).failure().contains("that request is gone"));

    // What was written to a link that is then lost is never sent again.
    let (mut hook, item) = agent.ask(here, "Bash", json!({"command": "ls"}));
    let answer = ["answer", id_of(&item), "allow"];
    sshd.set_network(Network::Stalled);
    let doubt = here.run(&answer).failure();
    assert!(doubt.contains("may or may not have reached the agent"), "{doubt}");
    assert!(here.run(&answer).failure().contains("unreachable, so nothing was sent"));
    sshd.set_network(Network::Cut);
    sshd.set_network(Network::Up);
    here.await_host("devbox", true);
    assert!(!hook.has_exited());
    here.headsup(&answer);
    assert_eq!(hook.decision()["behavior"], "allow");

    agent.hook_with("Stop", json!({"last_assistant_message": "All \u{1b}[31mdone."}));
    here.await_session("api@devbox", "done");
    wait::until_eq(|| here.run(&["read", "api@devbox"]).stdout, "All \\u{1b}[31mdone.\n");
    for file in walkdir::WalkDir::new(here.state("")).into_iter().flatten() {
        let stored = if file.file_type().is_file() { here.read(file.path()) } else { continue };
        assert!(!stored.contains("secret-folder"), "{}", file.path().display());
    }
}

#[test]
fn a_host_cannot_answer_to_the_name_of_a_session_on_another() {
    let machines = Machines::new();
    let Machines { here, there, .. } = &machines;
    let _daemons = machines.connect();
    let agent = there.agent("api@other", vec![]);
    agent.hooks("SessionStart");
    here.await_session("api@other@devbox", "idle");
    let refusal = here.run(&["send", "api@other", "secret"]).failure();
    assert!(refusal.contains("no session is called"), "{refusal}");
}

#[test]
fn a_prompt_is_typed_into_the_pane_on_the_host() {
    let machines = Machines::new();
    let Machines { here, there, .. } = &machines;
    let _daemons = machines.connect();
    let _tmux = crate::inbox::send::start(there, "exec prompt");
    here.await_session("shop@devbox", "idle");
    here.headsup(&["send", "shop@devbox", "hi"]);
    assert_eq!(there.read("typed"), "\x1b[200~hi\x1b[201~\r");
    assert_eq!(here.session_called("shop@devbox")["state"], "working");
    assert!(here.run(&["send", "shop", "again"]).failure().contains("it is in a turn"));
}

#[test]
fn top_and_the_dashboard_show_a_hosts_request_and_answer_it() {
    let machines = Machines::new();
    let Machines { here, there, sshd } = &machines;
    let (_daemons, agent) = (machines.connect(), there.agent("api", vec![]));

    let (hook, _) = agent.ask(here, "Bash", json!({"command": "make first"}));
    let top = Top::open(here);
    assert!(top.await_text("make first").contains("api@devbox"));
    top.press(&["Tab"]);
    top.await_text("y allow");
    top.press(&["y"]);
    assert_eq!(hook.decision()["behavior"], "allow");

    let dashboard = here.dashboard_for_answers();
    let (hook, item) = agent.ask(here, "Bash", json!({"command": "make second"}));
    wait::until_eq(|| dashboard.get("/page/inbox")["items"][0]["text"].clone(), "make second");
    dashboard.page(false).next_with("board", "api@devbox");
    let allowed = dashboard.post("/page/answer", json!({"id": item["id"], "answer": "allow"}));
    assert_eq!(allowed.status, 200, "{}", allowed.body);
    assert_eq!(hook.decision()["behavior"], "allow");

    sshd.set_network(Network::Cut);
    top.await_text("unreachable");
}
