//! Keeping the daemon alive, and switching it off.

use std::fs;

use serde_json::Value;

use crate::support::agent::BLUE;
use crate::support::sandbox::Sandbox;
use crate::support::wait;

/// With a space, a percent sign and markup, which both formats have to escape.
const HOME: &str = "a 100% <home>";

fn lives_under(sandbox: &mut Sandbox, manager: &str) {
    sandbox
        .env
        .extend([("ANTHROPIC_API_KEY", "secret".into()), ("OTEL_SERVICE_NAME", "mine".into())]);
    let sandbox = &*sandbox;
    let _service = if manager == "launchd" { sandbox.launchd() } else { sandbox.systemd() };
    let (tmux, by_hook) = (sandbox.tmux("tmux"), sandbox.agent("api", vec![]));
    sandbox.claude("2.1.358");
    by_hook.hooks("UserPromptSubmit");
    let started_by_hook = wait::until_some("a daemon", || sandbox.answering_pid());

    let said = sandbox.headsup(&["install", "--yes"]);
    assert!(said.contains(&format!("keep the daemon alive with {manager}")), "{said}");
    let first = sandbox.answering_pid().unwrap();
    assert_ne!(first, started_by_hook);
    assert_eq!(
        sandbox.status()["service"],
        serde_json::json!({"manager": manager, "loaded": true})
    );
    let definition = sandbox.read("Library/LaunchAgents/dev.headsup.daemon.plist")
        + &sandbox.read(".config/systemd/user/headsup.service");
    assert!(definition.contains("OTEL_SERVICE_NAME") && !definition.contains("secret"));
    assert!(sandbox.headsup(&["install", "--yes"]).contains("nothing changed"));

    let said = sandbox.run_in(&tmux.env("%0"), &["diagnose", "--restart"]).success();
    assert!(said.contains(&format!("{manager} brought it back")), "{said}");

    // A changed definition is loaded anew, through launchd's refusals just after a bootout.
    sandbox.run_in(&[("TZ", "Asia/Tokyo".into())], &["install"]).success();
    assert!(sandbox.answering_pid().is_some());

    sandbox.headsup(&["stop"]);
    by_hook.hooks("Stop");
    assert_eq!(
        (&sandbox.status()["daemon"], &sandbox.status()["service"]["loaded"]),
        (&Value::Null, &false.into())
    );
    sandbox.headsup(&["start"]);
    assert_eq!(by_hook.session()["state"], "done");
    let before = sandbox.answering_pid();
    sandbox.headsup(&["restart"]);
    assert_ne!(sandbox.answering_pid(), before);

    sandbox.headsup(&["uninstall", "--yes"]);
    assert_eq!(
        (&sandbox.status()["daemon"], &sandbox.status()["service"]),
        (&Value::Null, &Value::Null)
    );
}

#[test]
fn launchd_keeps_the_daemon_alive() {
    lives_under(&mut Sandbox::with_home(HOME), "launchd");
}

#[test]
#[cfg(target_os = "linux")]
fn systemd_keeps_the_daemon_alive() {
    lives_under(&mut Sandbox::with_home(HOME), "systemd");
}

#[test]
#[cfg(target_os = "linux")]
fn systemds_own_parser_accepts_the_unit() {
    let sandbox = Sandbox::with_home("a 100% \"quoted\" \\home");
    sandbox.logging_stand_in(
        "systemctl",
        "case $2 in enable) cp \"$HOME/.config/systemd/user/headsup.service\" $dir; exit 1 ;; esac",
    );
    assert!(sandbox.headsup(&["install"]).contains("systemd did not take the service"));
    assert!(sandbox.answering_pid().is_some() && !sandbox.state("service").exists());
    let verify = sandbox
        .command("systemd-analyze")
        .arg("verify")
        .arg(sandbox.scratch("system/headsup.service"))
        .output();
    let verdict = crate::support::sandbox::Ran::from(
        verify.expect("systemd-analyze is missing; run ./test.sh"),
    );
    assert!(verdict.code == Some(0) && !verdict.stderr.contains("headsup"), "{verdict:?}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_login_that_cannot_reach_the_manager_leaves_the_service_alone() {
    for (program, file) in
        [("systemctl", ".config/systemd/user"), ("launchctl", "Library/LaunchAgents")]
    {
        let sandbox = Sandbox::new();
        let _service = if program == "systemctl" { sandbox.systemd() } else { sandbox.launchd() };
        sandbox.headsup(&["install"]);
        let pid = sandbox.answering_pid();
        sandbox.stand_in(program, "exit 125");
        assert!(sandbox.headsup(&["install"]).contains("its service was left as it is"));
        assert!(sandbox.run(&["restart"]).failure().contains("was left running"));
        assert!(sandbox.state("service").exists() && sandbox.answering_pid() == pid);
        assert_eq!(sandbox.home.join(file).read_dir().unwrap().count(), 1);
    }
}

#[test]
fn with_a_service_installed_hooks_start_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.state("service"), "");
    sandbox.agent("api", vec![]).hooks("Stop");
    assert!(!sandbox.state("last-start").exists());
}

#[test]
fn the_kill_switch_clears_the_paint_and_silences_the_hook() {
    let sandbox = Sandbox::new();
    let (iterm, tmux) = (sandbox.iterm(), sandbox.tmux("tmux"));
    let agents = [sandbox.agent("api", iterm.tab("A")), sandbox.agent("web", tmux.env("%0"))];
    let daemon = sandbox.daemon();
    let await_paint = |color, status| {
        iterm.await_tab("A", color);
        tmux.await_status("%0", status);
    };
    agents.iter().for_each(|agent| agent.hooks("UserPromptSubmit"));
    await_paint(BLUE, "working");

    sandbox.write(".claude/hooks/.disabled", "");
    await_paint("", "");
    agents[0].hooks("PreToolUse");
    sandbox.headsup(&["enable"]);
    await_paint(BLUE, "working");

    drop(daemon);
    sandbox.headsup(&["disable"]);
    await_paint("", "");
}

#[test]
fn the_debug_switch_logs_events_and_the_log_rotates() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.state("headsup.log"), "old\n".repeat(1_400_000));
    let _daemon = sandbox.daemon();
    let (agent, log) =
        (sandbox.agent("api", vec![]), || sandbox.read(sandbox.state("headsup.log")));
    agent.hooks("UserPromptSubmit");
    agent.await_state("working");
    assert!(log().len() < 10_000 && !log().contains("prompt submitted"));
    assert!(fs::metadata(sandbox.state("headsup.log.1")).unwrap().len() > 5 << 20);

    sandbox.write(".claude/hooks/.debug", "");
    wait::until("a debug line", || {
        agent.hooks("PreToolUse");
        log().contains("tool started")
    });
}

#[test]
fn gc_removes_what_has_been_dead_for_a_day() {
    let sandbox = Sandbox::new();
    let label = |pane: &str, last_used: chrono::DateTime<chrono::Utc>| serde_json::json!({"pane": {"iterm2": pane}, "text": pane, "last_used": last_used});
    let (now, day) = (chrono::Utc::now(), chrono::TimeDelta::hours(25));
    let labels = [label("stale", now - day), label("recent", now)];
    let saved = serde_json::json!({"version": 1, "journal": {"file": 0, "offset": 0}, "sessions": [], "labels": labels});
    sandbox.write(sandbox.state("sessions.json"), saved.to_string());
    let litter = sandbox.write(sandbox.state(".headsup-staged-x"), "");
    fs::File::open(&litter).unwrap().set_modified((now - day).into()).unwrap();

    let _daemon = sandbox.daemon();
    wait::until("a sweep", || {
        !litter.exists() && !sandbox.read(sandbox.state("sessions.json")).contains("stale")
    });
    assert!(sandbox.read(sandbox.state("sessions.json")).contains("recent"));
}
