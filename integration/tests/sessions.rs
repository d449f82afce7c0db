//! Which sessions the daemon knows of, and what it makes of their files.

use std::fs;
use std::os::unix::process::CommandExt;

use serde_json::{Value, json};

use crate::support::agent::{Agent, BLUE, Env, ORANGE, RED, WHITE};
use crate::support::pty::Pty;
use crate::support::sandbox::{HOOK, Running, Sandbox, feed};
use crate::support::wait;

#[test]
fn status_has_the_promised_shape_and_starts_nothing() {
    let sandbox = Sandbox::new();
    let status = sandbox.status();
    assert_eq!((&status["daemon"], &status["sessions"]), (&Value::Null, &json!([])));
    assert_eq!(fs::read_dir(&sandbox.home).unwrap().count(), 0);

    let agent = sandbox.agent("api", vec![("ITERM_SESSION_ID", "w0t0p0:A".into())]);
    let daemon = sandbox.daemon();
    agent.hooks("UserPromptSubmit PermissionRequest");
    agent.await_state("needs_input");
    let session = agent.session();
    assert_eq!(
        json!(["agent", "session_id", "label", "cwd", "pane", "detail"].map(|key| &session[key])),
        json!(["claude", agent.session_id, "api", agent.cwd, "A", "permission: Bash"])
    );
    assert!((chrono::Utc::now().timestamp() - session["since"].as_i64().unwrap()) < 60);
    assert_eq!(sandbox.status()["daemon"]["pid"], daemon.pid());
}

#[test]
fn sessions_from_before_the_install_are_found_by_their_files() {
    let sandbox = Sandbox::new();
    let iterm = sandbox.iterm();
    let [fresh, finished, failed, busy] =
        ["A", "B", "C", "D"].map(|id| sandbox.agent(id, iterm.tab(id)));
    finished.write_transcript(json!({"type": "assistant"}));
    failed.write_transcript(
        json!({"type": "assistant", "isApiErrorMessage": true, "error": "server_error"}),
    );
    [&fresh, &finished, &failed].into_iter().for_each(|agent| agent.publish("idle"));
    busy.publish("busy");
    let _daemon = sandbox.daemon();
    for (session, color) in [("A", WHITE), ("B", ORANGE), ("C", RED), ("D", BLUE)] {
        iterm.await_tab(session, color);
    }
    assert_eq!(failed.session()["detail"], "server error");

    finished.publish_with(json!({"status": "idle", "sessionId": "after-clear"}));
    iterm.await_tab("B", WHITE);
}

#[test]
fn at_the_first_look_the_later_of_hook_and_status_file_names_the_session() {
    let sandbox = Sandbox::new();
    sandbox.no_start_on_demand();
    let [cleared, lagging] = ["api", "web"].map(|name| sandbox.agent(name, vec![]));
    for agent in [&cleared, &lagging] {
        agent.publish_with(json!({"status": "waiting", "sessionId": "in-the-file"}));
        agent.hooks("SessionStart");
    }
    // By hand, since a file's own date is coarser than a hook's.
    let file = std::fs::File::open(cleared.status_file()).unwrap();
    file.set_modified(std::time::SystemTime::now()).unwrap();
    let _daemon = sandbox.daemon();
    for (agent, id) in [(&cleared, "in-the-file"), (&lagging, lagging.session_id.as_str())] {
        wait::until_eq(|| agent.session()["state"].clone(), json!("needs_input"));
        assert_eq!(agent.session()["session_id"], id);
    }
}

#[test]
fn an_approval_shows_with_no_hook_in_every_config_folder() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let in_folder = |name| {
        sandbox
            .agent(name, vec![("CLAUDE_CONFIG_DIR", sandbox.home.join(name).display().to_string())])
    };
    let agents = [sandbox.agent("api", vec![]), in_folder("work"), in_folder("play")];
    for agent in &agents {
        agent.hooks("UserPromptSubmit PermissionRequest");
        agent.publish("waiting");
        agent.await_state("needs_input");
    }
    for agent in &agents {
        agent.publish("busy");
        agent.await_state("working");
    }
    let unannounced = in_folder("work");
    unannounced.publish("busy");
    unannounced.await_state("working");
}

#[test]
fn a_half_written_or_unknown_status_is_not_believed() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let agent = sandbox.agent("api", vec![]);
    agent.publish("busy");
    agent.hooks("UserPromptSubmit");
    agent.await_state("working");
    fs::write(agent.status_file(), "{\"pid\":").unwrap();
    agent.hooks("Stop PostToolUse");
    wait::until_eq(|| agent.session()["stray_events"].clone(), 1);
    assert_eq!(agent.session()["state"], "working");
    agent.publish("dreaming");
    agent.await_state("done");
}

#[test]
fn a_killed_agent_is_gone_although_its_file_stays() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let agent = sandbox.agent("api", vec![]);
    agent.publish("busy");
    agent.await_state("working");
    // Not reaped, so its pid still exists.
    agent.process.signal(libc::SIGKILL);
    wait::until_eq(|| agent.session(), Value::Null);
}

#[test]
fn a_reused_pid_does_not_inherit_a_dead_sessions_file() {
    let sandbox = Sandbox::new();
    let (heir, witness) = (sandbox.agent("api", vec![]), sandbox.agent("web", vec![]));
    heir.publish_with(json!({"status": "busy", "procStart": "1"}));
    fs::File::open(heir.status_file()).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    witness.publish("busy");
    let _daemon = sandbox.daemon();
    witness.await_state("working");
    assert_eq!(heir.session(), Value::Null);
    heir.hooks("SessionStart");
    heir.await_state("idle");
}

#[test]
fn a_nested_run_is_listed_but_never_paints() {
    let sandbox = Sandbox::new();
    let iterm = sandbox.iterm();
    let outer = sandbox.agent("api", iterm.tab("A"));
    let mut inner = sandbox.agent("api", outer.env.clone());
    let _daemon = sandbox.daemon();
    outer.hooks("UserPromptSubmit");
    iterm.await_tab("A", BLUE);
    let writes = iterm.app().writes;

    inner.env.push(("CLAUDE_CODE_ENTRYPOINT", "sdk-cli".into()));
    inner.publish_with(json!({"status": "idle", "entrypoint": "sdk-cli"}));
    inner.hooks("SessionStart UserPromptSubmit StopFailure");
    inner.await_state("error");
    assert_eq!(inner.session()["pane"], Value::Null);
    inner.hooks("SessionEnd");
    wait::until_eq(|| inner.session(), Value::Null);
    assert_eq!(iterm.app().writes, writes);
}

#[test]
fn a_pane_in_agent_view_follows_its_job() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let pane = sandbox.agent("api", vec![]);
    let job = sandbox.agent("api", vec![("CLAUDE_CODE_SESSION_ATTENDED", "0".into())]);
    let publish = |status| job.publish_with(json!({"status": status, "kind": "bg", "jobId": "j1"}));
    pane.hooks("UserPromptSubmit");
    pane.publish_with(json!({"status": "busy", "parkedJobId": "j1"}));
    publish("waiting");
    pane.await_state("needs_input");
    publish("busy");
    pane.await_state("working");
    job.hooks("Stop");
    publish("idle");
    pane.await_state("done");
}

#[test]
fn without_claude_pid_the_agent_is_the_nearest_ancestor_that_is_no_shell() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let mut shell = sandbox.command("sh");
    feed(shell.args(["-c", "\"$0\"; true", HOOK]), br#"{"hook_event_name": "UserPromptSubmit"}"#)
        .success();
    wait::until_eq(|| sandbox.status()["sessions"][0]["pid"].clone(), std::process::id());
}

#[test]
fn settings_apply_without_a_restart_and_a_bad_value_keeps_the_last_good() {
    let sandbox = Sandbox::new();
    let iterm = sandbox.iterm();
    let (api, web) = (sandbox.agent("api", iterm.tab("A")), sandbox.agent("web", iterm.tab("B")));
    let daemon = sandbox.daemon();
    api.hooks("UserPromptSubmit");
    web.hooks("UserPromptSubmit");
    iterm.await_tab("A", BLUE);

    sandbox.configure(
        "\u{feff}colors.working = '#112233'\r\ntab = { badge = '{project}: {state}', title = '' }\r\n\
         [[projects]]\r\npath = '*/web'\r\ncolors.working = '445566'",
    );
    iterm.await_tab("A", "112233");
    iterm.await_tab("B", "445566");
    assert_eq!(
        [iterm.property("A", "Badge Text"), iterm.property("A", "Name")],
        ["api: working", "Default"]
    );

    sandbox.configure("[colors]\nidle = 'fff'\nworking = 'teal'");
    let complaint = "config.toml line 3: colors.working: \"teal\" is not a colour";
    wait::until("the daemon to notice", || {
        sandbox.read(sandbox.state("headsup.log")).contains(complaint)
    });
    assert!(sandbox.headsup(&["status"]).contains(complaint));
    assert_eq!(iterm.tab_color("A"), "112233");
    drop(daemon);
    iterm.app().reset_looks();
    let _daemon = sandbox.daemon();
    iterm.await_tab("A", "112233");
}

#[test]
fn a_background_shell_is_done_unless_the_setting_says_otherwise() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let agent = sandbox.agent("api", vec![]);
    agent.hook_with(
        "Stop",
        json!({"background_tasks": [{"id": "b", "type": "shell", "status": "running"}]}),
    );
    agent.await_state("done");
    assert_eq!(agent.session()["detail"], "1 background shell");
    sandbox.configure("sessions.background_shell = 'Working'");
    agent.await_state("working");
}

#[track_caller]
fn await_shown(agent: &Agent, state: &str, detail: Option<&str>) {
    let shown = || json!(["state", "detail"].map(|key| agent.session()[key].clone()));
    wait::until_eq(shown, json!([state, detail]));
}

#[test]
fn a_stopped_process_is_suspended_until_it_continues() {
    let sandbox = Sandbox::new();
    sandbox.no_start_on_demand();
    let tmux = sandbox.tmux("tmux");
    let agent = sandbox.agent("api", tmux.env("%0"));
    agent.hooks("UserPromptSubmit");
    agent.publish("busy");
    agent.process.signal(libc::SIGSTOP);
    await_shown(&agent, "idle", Some("suspended"));

    let _daemon = sandbox.daemon();
    tmux.await_format("%0", "#{@headsup_state}", "idle");
    for (signal, state) in [(libc::SIGCONT, "working"), (libc::SIGSTOP, "idle")] {
        agent.process.signal(signal);
        tmux.await_format("%0", "#{@headsup_state}", state);
    }
    await_shown(&agent, "idle", Some("suspended"));
    agent.process.signal(libc::SIGCONT);
    agent.hooks("Stop");
    agent.publish("idle");
    await_shown(&agent, "done", None);
}

/// A process called `claude` in the foreground of `terminal`, which writes nothing.
fn silent_claude<'a>(sandbox: &'a Sandbox, env: Env, terminal: &Pty, option: &str) -> Agent<'a> {
    let mut agent = sandbox.agent("api", env);
    fs::create_dir_all(&agent.cwd).unwrap();
    let mut command = sandbox.command("bash");
    command.arg0("claude").args(["-c", "read", option]).current_dir(&agent.cwd);
    agent.process =
        Running(terminal.control(&mut command).envs(agent.env.clone()).spawn().unwrap());
    agent
}

#[test]
fn claude_needs_input_at_a_dialog_that_comes_before_its_first_file_and_hook() {
    let sandbox = Sandbox::new();
    let (tmux, iterm) = (sandbox.tmux("tmux"), sandbox.iterm());
    let terminals = [(); 4].map(|()| Pty::open());
    let _daemon = sandbox.daemon();
    let elsewhere = vec![("HOME", sandbox.scratch("other").display().to_string())];
    let _of_another_user = silent_claude(&sandbox, elsewhere, &terminals[0], "--verbose");
    let _headless = silent_claude(&sandbox, vec![], &terminals[1], "--print");
    // Its tty is not really tmux's, so it needs tmux's `TERM` too, as in a container.
    let in_tmux = [tmux.env("%0"), vec![("TERM", "tmux-256color".into())]].concat();
    let trusted = silent_claude(&sandbox, in_tmux, &terminals[2], "--verbose");
    let refused = silent_claude(&sandbox, iterm.tab("A"), &terminals[3], "--verbose");
    tmux.await_status("%0", "need_input");
    iterm.await_tab("A", ORANGE);
    await_shown(&trusted, "needs_input", Some("start-up dialog"));
    assert_eq!(trusted.session()["label"], "api");
    assert_eq!(sandbox.status()["sessions"].as_array().unwrap().len(), 2);

    trusted.hooks("SessionStart");
    await_shown(&trusted, "idle", None);
    drop(refused);
    iterm.await_tab("A", "");
}

#[test]
fn a_launcher_called_claude_gives_way_to_the_session_that_it_starts() {
    let sandbox = Sandbox::new();
    let terminal = Pty::open();
    let _daemon = sandbox.daemon();
    let launcher = silent_claude(&sandbox, vec![], &terminal, "--verbose");
    launcher.await_state("needs_input");
    let agent = sandbox.agent_on("api", vec![], terminal.stdio());
    agent.publish("idle");
    agent.await_state("idle");
    wait::until_eq(|| launcher.session(), Value::Null);
}

#[test]
fn the_resume_picker_is_a_menu_also_after_a_restart() {
    let sandbox = Sandbox::new();
    let terminal = Pty::open();
    let daemon = sandbox.daemon();
    let agent = silent_claude(&sandbox, vec![], &terminal, "--resume");
    agent.publish_with(json!({}));
    await_shown(&agent, "needs_input", Some("menu"));
    wait::until("a checkpoint", || sandbox.read(sandbox.state("sessions.json")).contains("menu"));
    drop(daemon);
    let _daemon = sandbox.daemon();
    await_shown(&agent, "needs_input", Some("menu"));
    agent.publish("idle");
    await_shown(&agent, "idle", None);
}

#[test]
fn sessions_that_change_past_the_journals_limit_are_right_when_the_daemon_returns() {
    let sandbox = Sandbox::new();
    sandbox.no_start_on_demand();
    let cases = [
        ("PreToolUse PostToolUse Stop SubagentStop", json!("done")),
        ("Stop UserPromptSubmit Stop UserPromptSubmit", json!("working")),
        ("Stop UserPromptSubmit StopFailure PostToolUse", json!("error")),
        (
            "PreToolUse PermissionRequest PostToolUse PreToolUse PermissionRequest",
            json!("needs_input"),
        ),
        ("Stop SessionEnd", Value::Null),
    ];
    let agents = cases.each_ref().map(|_| sandbox.agent("api", vec![]));
    agents.iter().for_each(|agent| agent.hooks("UserPromptSubmit"));
    let journal = fs::File::options().write(true).open(sandbox.state("journal/current")).unwrap();
    journal.set_len(65 << 20).unwrap();
    agents.iter().zip(&cases).for_each(|(agent, (events, _))| agent.hooks(events));

    let _daemon = sandbox.daemon();
    let states = || agents.each_ref().map(|agent| agent.session()["state"].clone());
    wait::until_eq(states, cases.map(|(_, state)| state));
    agents[1].hooks("Stop");
    agents[1].await_state("done");
    assert_eq!(fs::read_dir(sandbox.state("journal")).unwrap().count(), 1);
}

#[test]
fn sessions_that_change_while_headsup_is_disabled_are_right_after_enable() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    let panes = [(); 3].map(|()| tmux.new_window());
    let [failed, ended, script] = panes.each_ref().map(|pane| sandbox.agent("api", tmux.env(pane)));
    let emit = |state| {
        sandbox.run_in(&script.env, &["emit", state, "--pid", &script.pid().to_string()]).success()
    };
    let badges = || panes.each_ref().map(|pane| tmux.format(pane, "#{@headsup_state}"));
    let daemon = sandbox.daemon();
    [&failed, &ended].iter().for_each(|agent| agent.hooks("UserPromptSubmit"));
    emit("working");
    wait::until_eq(badges, ["working"; 3]);

    sandbox.headsup(&["disable"]);
    wait::until_eq(badges, [""; 3]);
    failed.hooks("StopFailure");
    drop(daemon);
    fs::remove_file(sandbox.state("stopped")).unwrap();
    ended.hooks("SessionEnd");
    emit("done");
    assert!(!sandbox.state("last-start").exists(), "no hook starts a daemon meanwhile");
    sandbox.headsup(&["enable"]);
    wait::until_eq(badges, ["error", "", "done"]);
}
