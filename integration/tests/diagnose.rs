//! `diagnose` passes when all is well, and names the cure for each broken link.

use crate::support::agent::{BLUE, Env};
use crate::support::kitty::KittyStandIn;
use crate::support::sandbox::{HEADSUP, Ran, Sandbox};
use crate::support::wait;

fn installed() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.headsup(&["install", "--no-service"]);
    sandbox
}

#[track_caller]
fn assert_fails(sandbox: &Sandbox, env: &Env, step: &str, cure: &str) {
    let said = sandbox.run_in(env, &["diagnose"]).failure();
    assert!(
        said.lines().any(|line| line.starts_with(&format!("✗ {step}")) && line.contains(cure)),
        "{said}"
    );
}

#[test]
fn it_flashes_over_a_busy_session_and_restores_it() {
    let sandbox = installed();
    let iterm = sandbox.iterm();
    let agent = sandbox.agent("api", iterm.tab("A"));
    agent.publish("busy");
    agent.hooks("UserPromptSubmit");
    iterm.await_tab("A", BLUE);

    let said = sandbox.run_in(&agent.env, &["diagnose", "--restart"]).success();
    for line in [
        "! agent",
        "! service",
        "a hook brought it back",
        "ffffff read back",
        "3a82f5 read back",
        "e67e22 read back",
        "✓ restore",
    ] {
        assert!(said.contains(line), "{line}: {said}");
    }
    assert_eq!((iterm.tab_color("A"), iterm.injected("A", "RequestAttention")), (BLUE.into(), 0));
    assert_eq!(sandbox.status()["sessions"].as_array().unwrap().len(), 1);
}

#[test]
fn it_starts_the_daemon_and_leaves_a_plain_pane_plain() {
    let sandbox = installed();
    let tmux = sandbox.tmux("tmux");
    let report: serde_json::Value =
        serde_json::from_str(&sandbox.run_in(&tmux.env("%0"), &["diagnose", "--json"]).success())
            .unwrap();
    assert_eq!(report["passed"], true);
    assert_eq!(tmux.run(&["show", "-p", "-t", "%0"]), "");
}

#[test]
fn broken_set_up_is_named_with_its_cure() {
    let sandbox = installed();
    let tmux = sandbox.tmux("tmux");
    let pane = tmux.env("%0");
    assert_fails(&sandbox, &vec![], "terminal", "not a pane of any terminal");
    sandbox.headsup(&["stop"]);
    assert_fails(&sandbox, &pane, "daemon", "run `headsup start`");
    sandbox.headsup(&["disable"]);
    assert_fails(&sandbox, &pane, "switch", "run `headsup enable`");
    sandbox.configure("colors.idle = 'teal'");
    assert_fails(&sandbox, &pane, "settings", "line 1: colors.idle");
    sandbox.write(".claude/settings.json", "{}");
    assert_fails(&sandbox, &pane, "hooks", "run `headsup install`");
    sandbox.write(".claude/settings.json", r#"{"disableAllHooks": true}"#);
    assert_fails(&sandbox, &pane, "hooks", "disableAllHooks is on");
}

#[test]
fn settings_that_outrank_the_users_own_are_named() {
    let sandbox = installed();
    let tmux = sandbox.tmux("tmux");
    let said = |folder: &str| {
        let mut diagnose = sandbox.command(HEADSUP);
        diagnose.arg("diagnose").envs(tmux.env("%0")).current_dir(sandbox.home.join(folder));
        Ran::from(diagnose.output().unwrap())
    };
    sandbox.write("app/src/main.rs", "");
    sandbox.write("app/.claude/settings.json", r#"{"statusLine": {"command": "theirs"}}"#);
    assert!(said("app").success().contains("~/app/.claude/settings.json: statusLine is not"));
    sandbox.write("app/.claude/settings.local.json", r#"{"disableAllHooks": true}"#);
    assert!(said("app/src").failure().contains("settings.local.json: disableAllHooks is on"));
    sandbox.write(".claude/remote-settings.json", r#"{"allowManagedHooksOnly": true}"#);
    assert_fails(&sandbox, &tmux.env("%0"), "hooks", "allowManagedHooksOnly is on");
}

#[test]
fn kitty_passes_only_if_it_takes_a_colour() {
    let sandbox = installed();
    let pane: Env = vec![("TERM", "xterm-kitty".into()), ("KITTY_WINDOW_ID", "4".into())];
    assert_fails(&sandbox, &pane, "terminal", "allow_remote_control");
    let kitty = KittyStandIn::new(&sandbox);
    assert_fails(&sandbox, &kitty.env(), "terminal", "cannot reach kitty");
    kitty.listen();
    assert!(sandbox.run_in(&kitty.env(), &["diagnose"]).success().contains("has taken a colour"));
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_desktop_it_says_where_notifications_go() {
    let mut sandbox = installed();
    sandbox.env.remove("DBUS_SESSION_BUS_ADDRESS");
    let said = sandbox.run(&["diagnose"]).failure();
    let line = said.lines().find(|line| line.contains("notifier")).unwrap();
    assert!(line.contains("no desktop") && !line.contains("install"), "{line}");
}

#[test]
fn status_has_the_sessions_first_and_then_only_what_is_wrong() {
    let sandbox = installed();
    let agent = sandbox.agent("api", Vec::new());
    agent.hooks("Stop");
    wait::until("the daemon", || sandbox.answering_pid().is_some());
    agent.await_state("done");
    let said = sandbox.headsup(&["status"]);
    assert!(said.starts_with("STATE") && said.lines().count() == 2, "{said}");
    let all = sandbox.headsup(&["status", "--verbose"]);
    assert_eq!(all.contains("iTerm2"), cfg!(target_os = "macos"), "{all}");

    sandbox.write(".claude/settings.json", "{}");
    let said = sandbox.headsup(&["status"]);
    assert!(said.lines().nth(3).unwrap().contains("hooks missing"), "{said}");
}

#[test]
fn iterm2s_refusals_are_named_and_a_cure_takes_effect_at_once() {
    let sandbox = installed();
    let mut iterm = sandbox.closed_iterm();
    let pane = iterm.tab("A");
    assert_fails(&sandbox, &pane, "terminal", "Enable Python API");
    iterm.refuse_cookies(Some(
        "execution error: Not authorized to send Apple events to iTerm2. (-1743)",
    ));
    iterm.launch();
    assert_fails(&sandbox, &pane, "terminal", "Privacy & Security > Automation");
    iterm.refuse_cookies(None);
    sandbox.run_in(&pane, &["diagnose"]).success();
}

#[test]
fn a_journal_that_cannot_be_written_fails_the_flash() {
    let sandbox = installed();
    let tmux = sandbox.tmux("tmux");
    let _daemon = sandbox.daemon();
    std::fs::create_dir(sandbox.state("journal/current")).unwrap();
    assert_fails(&sandbox, &tmux.env("%0"), "working", "the terminal shows no colour, not 3a82f5");
}
