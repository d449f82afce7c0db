//! Which sessions count as lost, and who is told.

use std::os::unix::net::UnixListener;

use super::{converse, set_up};
use crate::support::resumable::ids;
use crate::support::sandbox::{Sandbox, send_signal};
use crate::support::wait;

#[test]
fn a_session_that_was_left_or_whose_tab_was_closed_is_not_restored() {
    let sandbox = Sandbox::new();
    sandbox.configure("[notifications]\ncommand = 'echo \"$HEADSUP_TITLE\" >> ~/told'");
    let (daemon, tmux) = set_up(&sandbox);
    let panes = converse(&sandbox, &tmux, &["closed", "left", "a", "b"]);
    let unused = tmux.shell(&sandbox, &["new-window"], "unused");
    tmux.enter(&unused, "ID=unused claude");
    wait::until_eq(|| sandbox.conversation("unused")["state"].clone(), "idle");
    tmux.run(&["kill-window", "-t", &panes[0]]);
    sandbox.await_saved("recent.json", "\"closed\"", 1);
    assert_eq!(sandbox.status()["restorable"], 0);

    tmux.enter(&panes[1], "exit");
    wait::until("it to exit", || sandbox.conversation("left").is_null());
    tmux.quit(&sandbox);
    assert_eq!(sandbox.offered(), ["a", "b"]);
    wait::until_eq(|| sandbox.read("told"), "2 sessions can be restored\n");
    assert_eq!(ids(&sandbox.json(&["recent", "--json"]))[2..], ["left", "closed"]);

    sandbox.await_saved("layouts.json", "\"announced_at\":\"", 1);
    drop(daemon);
    let _daemon = sandbox.daemon();
    wait::until_eq(|| sandbox.status()["restorable"].clone(), 2);
    sandbox.next_heartbeat();
    assert_eq!(sandbox.read("told").lines().count(), 1);
    sandbox.headsup(&["restore", "--dismiss"]);
    wait::until_eq(|| sandbox.status()["restorable"].clone(), 0);
    assert_eq!(ids(&sandbox.json(&["recent", "--json"])).len(), 4);
}

#[test]
fn the_last_tab_is_only_closed_but_agents_that_all_crash_are_lost() {
    let sandbox = Sandbox::new();
    let (_daemon, tmux) = set_up(&sandbox);
    let left = tmux.shell(&sandbox, &["new-window"], "left");
    let right = tmux.shell(&sandbox, &["split-window", "-t", &left], "right");
    tmux.converse(&sandbox, &left, "left", "claude");
    tmux.converse(&sandbox, &right, "right", "claude");
    sandbox.await_saved("layouts.json", "\"frame\"", 2);
    tmux.run(&["kill-window", "-t", &left]);
    sandbox.await_saved("recent.json", "\"closed\"", 2);

    let panes = converse(&sandbox, &tmux, &["a", "b"]);
    for pid in ["a", "b"].map(|id| sandbox.conversation(id)["pid"].as_u64().unwrap()) {
        send_signal(pid as u32, libc::SIGKILL);
    }
    wait::until_eq(|| sandbox.status()["restorable"].clone(), 2);
    sandbox.headsup(&["restore", "--yes"]);
    assert_eq!(["a", "b"].map(|id| sandbox.conversation(id)["pane"].clone()), panes[..]);
}

#[test]
fn what_happens_after_the_daemon_has_gone_still_counts() {
    let sandbox = Sandbox::new();
    let (daemon, tmux) = set_up(&sandbox);
    let panes = converse(&sandbox, &tmux, &["old", "left"]);
    drop(daemon);
    tmux.enter(&panes[0], "clear new\rsay again");
    tmux.enter(&panes[1], "exit");
    wait::until_eq(|| sandbox.conversation("new")["state"].clone(), "done");
    wait::until("it to exit", || sandbox.conversation("left").is_null());
    tmux.quit(&sandbox);
    assert_eq!(sandbox.offered(), ["new"]);
}

#[test]
fn a_session_in_a_shared_server_is_lost_with_its_terminal() {
    let sandbox = Sandbox::new();
    let (_daemon, tmux) = set_up(&sandbox);
    let pane = tmux.shell(&sandbox, &["new-window"], "api");
    tmux.run(&["select-pane", "-t", &pane, "-T", "OC | Fix tests"]);
    let report = serde_json::json!({
        "kind": "working", "session_id": "ses_1", "cwd": sandbox.home.join("api"),
        "shared": true, "title_mark": "OC | Fix tests",
    });
    // This test's own process stands for the server, which outlives the terminal.
    let mut hook = sandbox.command(crate::support::sandbox::HOOK);
    hook.args(["--agent", "opencode"]).envs(tmux.env("%0"));
    crate::support::sandbox::feed(&mut hook, report.to_string().as_bytes()).success();
    wait::until_eq(|| sandbox.conversation("ses_1")["pane"].clone(), pane.as_str());
    tmux.quit(&sandbox);
    let listed = sandbox.json(&["restore", "--dry-run", "--json"]);
    assert_eq!(
        listed["sessions"][0]["command"],
        serde_json::json!(["opencode", "--session", "ses_1"])
    );
}

#[test]
fn an_agent_that_is_still_exiting_is_waited_for() {
    let sandbox = Sandbox::new();
    let (_daemon, tmux) = set_up(&sandbox);
    let agent = sandbox.agent("api", tmux.env("%0"));
    std::fs::create_dir(&agent.cwd).unwrap();
    agent.write_transcript(serde_json::json!({}));
    agent.hooks("UserPromptSubmit");
    agent.await_state("working");
    tmux.run(&["kill-server"]);
    let id = agent.session_id.clone();
    std::thread::scope(|scope| {
        let restore = scope.spawn(|| sandbox.headsup(&["restore", "--dismiss"]));
        wait::until("it to start", || sandbox.state("restore.lock").exists());
        assert_eq!(agent.session()["state"], "working");
        drop(agent);
        assert!(restore.join().unwrap().contains("Dismissed 1 session"));
    });
    assert_eq!(ids(&sandbox.json(&["recent", "--json"])), [id]);
}

#[test]
fn no_session_is_missed_if_the_terminal_quits_while_the_offer_is_read() {
    let sandbox = Sandbox::new();
    let (daemon, tmux) = set_up(&sandbox);
    let agents = ["slow", "quick"].map(|name| {
        let agent = sandbox.agent(name, tmux.env(&tmux.new_window()));
        std::fs::create_dir(&agent.cwd).unwrap();
        agent.write_transcript(serde_json::json!({}));
        agent.hooks("UserPromptSubmit");
        agent.await_state("working");
        agent
    });
    sandbox.headsup(&["recent"]);
    drop(daemon);

    // Each reading begins with a request to the daemon, so a stand-in for it can pause one.
    std::fs::remove_file(sandbox.state("control")).unwrap();
    let control = UnixListener::bind(sandbox.state("control")).unwrap();
    control.set_nonblocking(true).unwrap();
    std::thread::scope(|scope| {
        let restore = scope.spawn(|| sandbox.json(&["restore", "--dry-run", "--json", "--local"]));
        let mut agents = Vec::from(agents);
        wait::until("the list", || {
            if let Ok(_reading) = control.accept() {
                if agents.len() == 2 {
                    let server = tmux.run(&["display-message", "-p", "#{pid}"]);
                    send_signal(server.trim().parse().unwrap(), libc::SIGKILL);
                }
                agents.pop();
            }
            restore.is_finished()
        });
        assert_eq!(restore.join().unwrap()["sessions"].as_array().unwrap().len(), 2);
    });
}

#[test]
fn an_exit_on_purpose_counts_even_if_its_hook_is_read_after_the_process_has_ended() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let agents = ["left", "killed"].map(|name| sandbox.agent(name, Vec::new()));
    for agent in &agents {
        agent.hooks("UserPromptSubmit Stop");
        agent.await_state("done");
    }
    let daemon_pid = sandbox.answering_pid().unwrap();
    send_signal(daemon_pid, libc::SIGSTOP);
    agents[0].hook_with("SessionEnd", serde_json::json!({"reason": "prompt_input_exit"}));
    drop(agents);
    send_signal(daemon_pid, libc::SIGCONT);
    sandbox.await_saved("recent.json", "\"closed\"", 2);
}

#[test]
fn a_session_that_came_and_went_between_two_checkpoints_is_listed() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    for _ in 0..5 {
        let agent = sandbox.agent("api", Vec::new());
        agent.write_transcript(serde_json::json!({}));
        agent.hooks("UserPromptSubmit");
        agent.await_state("working");
        let id = agent.session_id.clone();
        drop(agent);
        assert!(ids(&sandbox.json(&["recent", "--json"])).contains(&id));
    }
}

#[test]
fn a_list_makes_an_idle_daemon_save_nothing() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let saved_at = || {
        sandbox.headsup(&["recent"]);
        sandbox.state("sessions.json").metadata().unwrap().modified().unwrap()
    };
    wait::until("two lists with no save between them", || saved_at() == saved_at());
}
