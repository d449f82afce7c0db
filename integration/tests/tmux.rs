//! From a hook to a real tmux.

use serde_json::json;

use crate::support::sandbox::{Sandbox, send_signal};
use crate::support::wait;

const WINDOW: &str = "#{@claude_win_status}";

#[test]
fn panes_and_windows_follow_their_sessions() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    let second = tmux.split("%0");
    let (api, web) =
        (sandbox.agent("api", tmux.env("%0")), sandbox.agent("web", tmux.env(&second)));
    let _daemon = sandbox.daemon();

    for (event, status) in [
        ("SessionStart", "waiting"),
        ("UserPromptSubmit", "working"),
        ("PermissionRequest", "need_input"),
        ("StopFailure", "error"),
    ] {
        api.hooks(event);
        tmux.await_status("%0", status);
        assert_eq!(tmux.format("%0", WINDOW), status);
    }
    assert_eq!(
        tmux.format("%0", "#{@claude_pane_pid} #{@claude_pane_flavor}"),
        format!("{} claude", api.pid())
    );
    web.hooks("UserPromptSubmit");
    tmux.await_status(&second, "working");
    assert_eq!(tmux.format(&second, WINDOW), "error");

    tmux.run(&["break-pane", "-d", "-s", "%0"]);
    tmux.await_format(&second, WINDOW, "working");
    tmux.await_format("%0", WINDOW, "error");

    drop((api, web));
    wait::until_eq(|| tmux.run(&["show", "-p", "-t", "%0", ";", "show", "-w", "-t", &second]), "");
    wait::until("our hooks to go", || {
        !tmux.run(&["show-hooks", "-g", ";", "show-hooks", "-gw"]).contains("[77]")
    });
}

#[test]
fn the_badge_is_drawn_and_a_name_stays_text() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    tmux.run(&["set", "-g", "@claude_status_icon_need_input", "Q"]);
    tmux.run(&[
        "set",
        "-g",
        "window-status-current-format",
        "<#{E:@claude_badge_win}#{@headsup_label}|#{E:@headsup_label}>",
    ]);
    let (screen, _client) = tmux.attach();
    let name = "#(touch ran)#{pid}#[fg=red];";
    let agent = sandbox.agent(name, tmux.env("%0"));
    let _daemon = sandbox.daemon();
    agent.hooks("UserPromptSubmit PermissionRequest");
    tmux.await_status("%0", "need_input");
    assert_eq!(tmux.format("%0", "#{E:@claude_badge_win}"), "#[fg=#D97757]Q#[fg=default] ");
    screen.await_text(&format!("{name}|{name}>"));
    assert!(!sandbox.home.join("ran").exists());
}

#[test]
fn a_stalled_or_replaced_server_disturbs_no_other() {
    let sandbox = Sandbox::new();
    let (stalled, healthy, old) = (sandbox.tmux("one"), sandbox.tmux("two"), sandbox.tmux("three"));
    let stale = sandbox.agent("stale", old.env("%0"));
    drop(old);
    std::fs::remove_file(sandbox.scratch("three")).unwrap();
    let new = sandbox.tmux("three");
    let (slow, quick) =
        (sandbox.agent("slow", stalled.env("%0")), sandbox.agent("quick", healthy.env("%0")));
    let vanished = sandbox.agent("vanished", healthy.env("%99"));
    let _daemon = sandbox.daemon();

    send_signal(stalled.pid, libc::SIGSTOP);
    [&stale, &slow, &vanished, &quick]
        .into_iter()
        .for_each(|agent| agent.hooks("UserPromptSubmit"));
    healthy.await_status("%0", "working");
    wait::until("the old server to be reported", || {
        sandbox.headsup(&["status"]).contains("has been replaced")
    });
    send_signal(stalled.pid, libc::SIGCONT);
    stalled.await_status("%0", "working");
    assert_eq!((new.format("%0", WINDOW), sandbox.restarts()), (String::new(), json!({})));
}

#[test]
fn drift_is_mended_and_a_quiet_server_is_only_read() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    let agent = sandbox.agent("api", tmux.env("%0"));
    let _daemon = sandbox.daemon();
    agent.hooks("UserPromptSubmit");
    tmux.await_status("%0", "working");
    tmux.run(&[
        "set",
        "-p",
        "-t",
        "%0",
        "@claude_pane_status",
        "error",
        ";",
        "set-hook",
        "-g",
        "window-linked",
        "set @x 1",
    ]);
    tmux.await_status("%0", "working");
    assert!(tmux.run(&["show-hooks", "-g", "window-linked"]).contains("[77]"));

    let real = which::which("tmux").unwrap();
    sandbox.stand_in(
        "tmux",
        &format!("echo \"$*\" >>\"$HOME/calls\"; exec {} \"$@\"", real.display()),
    );
    // A server that has not run since it was last read is left alone.
    tmux.run(&["list-sessions"]);
    sandbox.next_heartbeat();
    sandbox.next_heartbeat();
    let calls = sandbox.read("calls");
    assert!(calls.contains("list-panes") && !calls.contains(" set "), "{calls}");
}

#[test]
fn a_server_that_has_not_run_is_left_asleep_and_its_drift_is_still_mended() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    let agent = sandbox.agent("api", tmux.env("%0"));
    let _daemon = sandbox.daemon();
    agent.hooks("UserPromptSubmit Stop");
    tmux.await_format("%0", "#{@headsup_state}", "done");
    let real = which::which("tmux").unwrap();
    sandbox.logging_stand_in("tmux", &format!("exec {} \"$@\"", real.display()));
    wait::until_within(wait::PATIENCE * 4, "a reconcile that starts no client", || {
        let before = sandbox.system_calls();
        (0..2).for_each(|_| sandbox.next_heartbeat());
        sandbox.system_calls() == before
    });
    tmux.run(&["set", "-p", "-t", "%0", "@claude_pane_status", "error"]);
    tmux.await_status("%0", "waiting");
}

#[test]
fn looking_at_a_pane_marks_it_seen() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    let hidden = tmux.new_window();
    let _client = tmux.attach();
    let agent = sandbox.agent("api", tmux.env(&hidden));
    let _daemon = sandbox.daemon();
    agent.hooks("UserPromptSubmit Stop");
    tmux.await_format(&hidden, "#{@headsup_state}", "done");
    assert_eq!(agent.session()["seen"], false);
    tmux.run(&["select-window", "-t", &hidden]);
    wait::until_eq(|| agent.session()["seen"].clone(), true);
}

#[test]
fn many_panes_are_painted_however_long_the_batch() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    sandbox.no_start_on_demand();
    let agents: Vec<_> =
        (0..50).map(|_| sandbox.agent("api", tmux.env(&tmux.new_window()))).collect();
    agents.iter().for_each(|agent| agent.hooks("UserPromptSubmit"));
    let _daemon = sandbox.daemon();
    wait::until_eq(|| tmux.run(&["list-panes", "-a", "-F", WINDOW]).matches("working").count(), 50);
}
