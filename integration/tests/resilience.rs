//! The daemon stopped, killed, robbed and made to panic.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::agent::{BLUE, ORANGE};
use crate::support::sandbox::{HEADSUP, Running, Sandbox};
use crate::support::wait;

#[test]
fn events_wait_for_a_daemon_that_is_down_or_stalled() {
    let sandbox = Sandbox::new();
    let iterm = sandbox.iterm();
    sandbox.no_start_on_demand();
    let agent = sandbox.agent("api", iterm.tab("A"));
    agent.hooks("SessionStart UserPromptSubmit StopFailure UserPromptSubmit Stop");
    assert_eq!(agent.session()["state"], "done", "status reads the journal itself");
    let daemon = sandbox.daemon();
    iterm.await_tab("A", ORANGE);
    assert_eq!(iterm.app().writes, 1, "only the final state is painted");

    daemon.signal(libc::SIGSTOP);
    agent.hooks("UserPromptSubmit");
    assert!(sandbox.headsup(&["status"]).contains("is not answering"));
    daemon.signal(libc::SIGCONT);
    iterm.await_tab("A", BLUE);
    assert_eq!(iterm.injected("A", "RequestAttention=once"), 0);
}

#[test]
fn a_killed_daemon_resumes_with_every_session() {
    let sandbox = Sandbox::new();
    let daemon = sandbox.daemon();
    let scripts =
        ["SessionStart", "UserPromptSubmit PreToolUse", "PermissionRequest", "Stop", "StopFailure"];
    let agents = scripts.map(|script| {
        let agent = sandbox.agent("api", vec![]);
        agent.hooks(script);
        agent
    });
    agents[4].await_state("error");
    wait::until("the ledger", || agents[4].session()["usage"].is_object());
    let before = sandbox.status()["sessions"].clone();
    // First with the journal alone to go by, then with the checkpoint alone.
    drop(daemon);
    let daemon = sandbox.daemon();
    assert_eq!(sandbox.status()["sessions"], before);
    wait::until("a checkpoint", || {
        sandbox.read(sandbox.state("sessions.json")).contains("rate limit")
    });
    drop(daemon);
    fs::remove_dir_all(sandbox.state("journal")).unwrap();
    let _daemon = sandbox.daemon();
    assert_eq!(sandbox.status()["sessions"], before);
}

#[test]
fn the_journal_is_rotated_and_goes_on() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let agent = sandbox.agent(&"long/".repeat(700), vec![]);
    for _ in 0..200 {
        agent.hooks("PreToolUse");
    }
    agent.hooks("StopFailure");
    agent.await_state("error");
    wait::until("a rotation", || {
        fs::metadata(sandbox.state("journal/current")).map_or(0, |file| file.len()) < 1 << 20
    });
    agent.hooks("UserPromptSubmit");
    agent.await_state("working");
}

#[test]
fn there_is_one_daemon_and_its_folder_is_private() {
    let sandbox = Sandbox::new();
    let daemon = sandbox.daemon();
    assert!(
        sandbox
            .run(&["daemon"])
            .failure()
            .contains(&format!("already running (pid {})", daemon.pid()))
    );
    assert_eq!(fs::metadata(sandbox.state("")).unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn a_deleted_state_folder_is_made_anew() {
    let sandbox = Sandbox::new();
    let daemon = sandbox.daemon();
    let agent = sandbox.agent("api", vec![]);
    agent.hooks("UserPromptSubmit");
    agent.await_state("working");
    fs::rename(sandbox.state(""), sandbox.scratch("trash")).unwrap();
    wait::until_eq(|| sandbox.answering_pid(), Some(daemon.pid()));
    assert_eq!(agent.session()["state"], "working");
    assert!(sandbox.read(sandbox.state("headsup.log")).contains("has been made anew"));
    agent.hooks("Stop");
    agent.await_state("done");
}

#[test]
fn a_daemon_whose_pipe_and_socket_are_deleted_can_soon_be_reached_again() {
    let sandbox = Sandbox::new();
    let daemon = sandbox.daemon();
    for name in ["wake", "control"] {
        fs::remove_file(sandbox.state(name)).unwrap();
        wait::until(name, || sandbox.state(name).exists());
        wait::until_eq(|| sandbox.answering_pid(), Some(daemon.pid()));
    }
}

#[test]
fn state_from_a_newer_version_is_refused_and_left_alone() {
    let sandbox = Sandbox::new();
    let newer = r#"{"version": 99}"#;
    sandbox.write(sandbox.state("sessions.json"), newer);
    assert!(sandbox.run(&["daemon"]).failure().contains("was written by a newer headsup"));
    assert!(sandbox.headsup(&["status"]).contains("was written by a newer headsup"));
    assert_eq!(sandbox.read(sandbox.state("sessions.json")), newer);
}

#[test]
fn a_panic_restarts_that_actor_alone_and_costs_no_state() {
    let sandbox = Sandbox::new();
    let (iterm, tmux) = (sandbox.iterm(), sandbox.tmux("tmux"));
    let (api, web) = (sandbox.agent("api", iterm.tab("A")), sandbox.agent("web", tmux.env("%0")));
    let bystander = sandbox.agent("docs", vec![]);
    let daemon = sandbox.daemon();
    bystander.hooks("StopFailure");
    api.hooks("SessionStart");
    web.hooks("SessionStart");
    tmux.await_status("%0", "waiting");

    let mut expected = json!({});
    for actor in sandbox.daemon_health()["restarts"].as_object().unwrap().keys() {
        sandbox.drill(actor, "panic");
        expected[actor] = json!(1);
        wait::until_eq(|| sandbox.status()["daemon"]["restarts"][actor].clone(), 1);
        assert_eq!(sandbox.restarts(), expected);
        for (event, color, status) in
            [("UserPromptSubmit", BLUE, "working"), ("Stop", ORANGE, "waiting")]
        {
            api.hooks(event);
            web.hooks(event);
            iterm.await_tab("A", color);
            tmux.await_status("%0", status);
        }
    }
    assert!(expected.as_object().unwrap().len() >= 11, "{expected}");
    wait::until_eq(|| sandbox.answering_pid(), Some(daemon.pid()));
    assert_eq!(bystander.session()["state"], "error");
}

#[test]
fn a_daemon_whose_tree_stops_answering_exits() {
    let mut sandbox = Sandbox::new();
    sandbox.env.insert("HEADSUP_TEST_WATCHDOG_SPEED", "5".into());
    let mut daemon = sandbox.daemon();
    sandbox.drill("intake", "hang");
    wait::until("the exit", || daemon.0.try_wait().unwrap().is_some());
    assert_eq!(daemon.0.wait().unwrap().code(), Some(1));
}

#[test]
fn a_daemon_takes_up_its_replaced_program_and_replaces_an_older_one() {
    let sandbox = Sandbox::new();
    let program = sandbox.scratch("headsup");
    let put_in_place = || {
        let staged = sandbox.scratch("staged");
        // By another process, so that no thread of ours holds it open when it is run.
        assert!(sandbox.command("cp").arg(HEADSUP).arg(&staged).status().unwrap().success());
        fs::rename(staged, &program).unwrap();
    };
    put_in_place();
    let mut old = Running(sandbox.command(&program).arg("daemon").spawn().unwrap());
    wait::until_eq(|| sandbox.answering_pid(), Some(old.pid()));
    put_in_place();
    wait::until_eq(|| sandbox.read(sandbox.state("headsup.log")).matches("starting").count(), 2);
    wait::until_eq(|| sandbox.answering_pid(), Some(old.pid()));

    fs::write(sandbox.state("daemon.lock"), "0.0.1").unwrap();
    let _new = sandbox.daemon();
    assert!(old.0.wait().unwrap().success());
    assert_ne!(sandbox.status()["daemon"], Value::Null);
}

#[test]
fn a_socket_that_a_displaced_daemon_has_left_is_replaced() {
    let sandbox = Sandbox::new();
    let daemon = sandbox.daemon();
    // A daemon that has just started tries its sockets whether or not they have changed.
    (0..4).for_each(|_| sandbox.next_heartbeat());
    drop(std::os::unix::net::UnixListener::bind(sandbox.state("other")).unwrap());
    std::fs::rename(sandbox.state("other"), sandbox.state("control")).unwrap();
    wait::until_eq(|| sandbox.answering_pid(), Some(daemon.pid()));
}
