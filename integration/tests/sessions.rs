//! Which sessions the daemon knows of, and what it makes of their files.

use std::fs;

use serde_json::{Value, json};

use crate::support::agent::{BLUE, ORANGE, RED, WHITE};
use crate::support::sandbox::{HOOK, Sandbox, feed};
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
