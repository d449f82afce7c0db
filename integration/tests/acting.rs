//! `next`, `watch`, `wait` and `top`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use chrono::Utc;
use serde_json::{Value, json};

use crate::support::agent::ORANGE;
use crate::support::sandbox::{HEADSUP, Running, Sandbox, feed, send_signal};
use crate::support::wait;
use crate::support::watch::Watch;

#[test]
fn next_goes_by_urgency_across_terminals_and_cycles() {
    let sandbox = Sandbox::new();
    let (iterm, one, two) = (sandbox.iterm(), sandbox.tmux("one"), sandbox.tmux("two"));
    let _daemon = sandbox.daemon();
    assert_eq!(sandbox.headsup(&["next"]), "No session is waiting.\n");
    let panes = [
        (iterm.tab("A"), "Stop"),
        (one.env("%0"), "PermissionRequest"),
        (two.env("%0"), "PermissionRequest"),
        (iterm.tab("B"), "UserPromptSubmit"),
    ];
    let _agents = panes.map(|(env, event)| {
        let agent = sandbox.agent("api", env);
        agent.hooks(event);
        agent
    });
    iterm.await_tab("A", ORANGE);
    two.await_status("%0", "need_input");

    for _ in 0..2 {
        assert!(sandbox.headsup(&["next"]).ends_with("/one attach -t %0\n"));
        assert!(sandbox.headsup(&["next"]).ends_with("/two attach -t %0\n"));
        assert_eq!(sandbox.headsup(&["next"]), "");
        assert_eq!(iterm.app().in_front().as_deref(), Some("A"));
        iterm.app().look_at("B");
        wait::until("the focus to move", || sandbox.status()["sessions"][2]["watched"] == true);
    }
}

#[test]
fn next_moves_the_client_that_was_just_typed_in_if_the_panes_own_cannot_be_raised() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    let (_daemon, agent) = (sandbox.daemon(), sandbox.agent("api", tmux.env("%0")));
    let _forgotten = tmux.attach();
    let attached_at = Utc::now().timestamp();
    let (desk, _client) = tmux.attach();
    tmux.run(&["new", "-d", "-s", "desk"]);
    tmux.run(&["switch-client", "-c", &desk.name(), "-t", "desk"]);
    agent.hooks("PermissionRequest");
    tmux.await_status("%0", "need_input");
    wait::until("the jump key", || tmux.run(&["list-keys", "-Tprefix"]).contains("@headsup_jump"));
    // tmux tells the time of input in whole seconds.
    wait::until("the next second", || Utc::now().timestamp() > attached_at);
    desk.type_in("\x02C");
    wait::until_eq(|| tmux.run(&["list-clients", "-F#{pane_id}"]), "%0\n%0");
}

#[test]
fn focus_keeps_a_client_in_its_own_session_of_a_group() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    let pane = tmux.new_window();
    tmux.run(&["select-window", "-t", "%0"]);
    let (_daemon, agent) = (sandbox.daemon(), sandbox.agent("api", tmux.env(&pane)));
    let _client = tmux.attach();
    tmux.run(&["new", "-d", "-s", "phone", "-t", "main"]);
    agent.hooks("PermissionRequest");
    tmux.await_status(&pane, "need_input");
    sandbox.headsup(&["focus", "api"]);
    let shown = tmux.run(&["list-sessions", "-F#S #{session_attached} #{pane_id}"]);
    assert_eq!(shown, format!("main 1 {pane}\nphone 0 %0"));
}

#[test]
fn watch_streams_every_transition_and_outlives_the_daemon() {
    let sandbox = Sandbox::new();
    let daemon = sandbox.daemon();
    let agent = sandbox.agent("api", vec![]);
    agent.hooks("SessionStart");
    agent.await_state("idle");
    let mut watch = Running(
        sandbox.command(HEADSUP).args(["watch", "--json"]).stdout(Stdio::piped()).spawn().unwrap(),
    );
    let (sender, lines) = std::sync::mpsc::channel();
    let stdout = BufReader::new(watch.0.stdout.take().unwrap());
    std::thread::spawn(move || {
        stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let expect = |transitions: &[&str]| {
        for expected in transitions {
            let line: Value =
                serde_json::from_str(&lines.recv_timeout(wait::PATIENCE).unwrap()).unwrap();
            assert_eq!(line["session"]["label"], "api");
            assert_eq!(
                format!(
                    "{}>{}",
                    line["from"].as_str().unwrap_or_default(),
                    line["to"].as_str().unwrap()
                ),
                *expected
            );
        }
    };
    expect(&[">idle"]);
    daemon.signal(libc::SIGSTOP);
    agent.hooks("UserPromptSubmit PermissionRequest PostToolUse Stop");
    daemon.signal(libc::SIGCONT);
    expect(&["idle>working", "working>needs_input", "needs_input>working", "working>done"]);
    drop(daemon);
    agent.hooks("UserPromptSubmit");
    expect(&["done>working"]);
    let _daemon = sandbox.daemon();
    drop(agent);
    expect(&["working>ended"]);
}

#[test]
fn an_ambiguous_name_is_an_error_that_lists_the_candidates() {
    let sandbox = Sandbox::new();
    let (one, two) = (sandbox.tmux("one"), sandbox.tmux("two"));
    let _daemon = sandbox.daemon();
    let (busy, done) = (sandbox.agent("shop", one.env("%0")), sandbox.agent("shop", two.env("%0")));
    busy.hooks("UserPromptSubmit");
    done.hooks("Stop");
    done.await_state("done");
    let waited = sandbox.run(&["wait", "shop", "--until", "done"]);
    let others = [["focus", "shop"], ["explain", "SHOP"], ["focus", "%0"]];
    for ran in others.iter().map(|args| sandbox.run(args)).chain([waited]) {
        let said = ran.failure();
        assert!(said.contains(&format!("\n  {}  working", busy.pid())), "{said}");
        assert!(said.contains(&format!("\n  {}  done", done.pid())), "{said}");
    }
    let pid = done.pid().to_string();
    sandbox.headsup(&["wait", &pid, "--until", "done"]);
    sandbox.headsup(&["focus", &pid]);
    let dashboard = sandbox.dashboard(&Vec::new());
    assert_eq!(dashboard.send("GET /api/debug/state/%250", "").status, 409);
}

#[test]
fn wait_returns_on_its_state_on_the_sessions_end_and_on_time() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let (api, web) = (sandbox.agent("api", vec![]), sandbox.agent("web", vec![]));
    api.hooks("UserPromptSubmit");
    web.hooks("Stop");
    web.await_state("done");
    assert!(sandbox.headsup(&["wait", "--until", "waiting"]).ends_with("web: done\n"));
    assert_eq!(
        sandbox.run(&["wait", "api", "--until", "done", "--timeout", "0.1"]).code,
        Some(124)
    );
    assert_eq!(sandbox.run(&["wait", "--until", "finished"]).code, Some(2));

    let start = |until| {
        let mut waiter = sandbox.command(HEADSUP);
        let mut waiter = Running(
            waiter
                .args(["wait", "docs", "--until", until])
                .stdout(Stdio::null())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap(),
        );
        let said =
            BufReader::new(waiter.0.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
        assert!(said.contains("yet; waiting for one"));
        waiter
    };
    let (mut for_error, mut in_vain) = (start("done,error"), start("needs_input"));
    let exit =
        |waiter: &mut Running| wait::until_some("an exit", || waiter.0.try_wait().unwrap()).code();
    let docs = sandbox.agent("docs", vec![]);
    docs.hooks("StopFailure");
    assert_eq!(exit(&mut for_error), Some(0));
    sandbox.headsup(&["wait", "docs", "--until", "error"]);
    drop(docs);
    assert_eq!(exit(&mut in_vain), Some(1));
}

#[test]
fn watch_reports_the_state_that_a_session_had_just_before_its_end() {
    let sandbox = Sandbox::new();
    let (daemon, agent) = (sandbox.daemon(), sandbox.agent("api", vec![]));
    agent.hooks("UserPromptSubmit");
    let watch = Watch::start(&sandbox);
    let changes = || watch.changes();
    wait::until_eq(changes, ["api: working"]);
    // So the daemon reads both at once.
    daemon.signal(libc::SIGSTOP);
    agent.hooks("Stop SessionEnd");
    daemon.signal(libc::SIGCONT);
    wait::until_eq(changes, ["api: working", "api: working → done", "api: done → ended"]);
}

#[test]
fn with_no_daemon_watch_reports_the_last_state_too() {
    let sandbox = Sandbox::new();
    sandbox.no_start_on_demand();
    let agent = sandbox.agent("api", vec![]);
    agent.hooks("UserPromptSubmit");
    let watch = Watch::start(&sandbox);
    let changes = || watch.changes();
    wait::until_eq(changes, ["api: working"]);
    watch.process.signal(libc::SIGSTOP);
    agent.hooks("Stop SessionEnd");
    watch.process.signal(libc::SIGCONT);
    wait::until_eq(changes, ["api: working", "api: working → done", "api: done → ended"]);
    assert_eq!(sandbox.status().get("ended"), None);
}

#[test]
fn top_lists_previews_filters_and_jumps_and_restores_the_terminal() {
    let sandbox = Sandbox::new();
    let (tmux, viewer) = (sandbox.tmux("tmux"), sandbox.tmux("viewer"));
    let asking = tmux.run(&["new-window", "-dP", "-F#{pane_id}", "echo May I; sleep 3600"]);
    let (api, web) = (
        sandbox.agent("api", tmux.env(&asking)),
        sandbox.agent("web", tmux.env(&tmux.new_window())),
    );
    sandbox.codex_limits();
    sandbox.headsup(&["usage"]);
    let daemon = sandbox.daemon();
    web.hooks("UserPromptSubmit");
    api.hooks("PermissionRequest");
    sandbox.write("api/.git/HEAD", "ref: refs/heads/topic\n");
    let limits = json!({"five_hour": {"used_percentage": 50, "resets_at": chrono::Utc::now().timestamp() + 3600}});
    let payload = json!({"session_id": api.session_id, "context_window": {"used_percentage": 42}, "rate_limits": limits});
    let mut status_line = sandbox.command(env!("CARGO_BIN_EXE_headsup-statusline"));
    feed(&mut status_line, payload.to_string().as_bytes()).success();

    let top = viewer.run(&["new-window", "-P", "-F#{pane_id}", "sh"]);
    let keys = |keys: &[&str]| viewer.run(&[&["send-keys", "-t", &top], keys].concat());
    let shows = |text: &str| {
        wait::until_eq(
            || {
                Some(viewer.run(&["capture-pane", "-pt", &top]))
                    .filter(|screen| !screen.contains(text))
            },
            None,
        )
    };
    let start = || {
        keys(&[
            &format!(
                "clear; sh -c 'echo $$ >pid; HEADSUP_DRILLS=1 exec {HEADSUP} top'; stty -a | grep -c -e -icanon"
            ),
            "Enter",
        ]);
        shows("▶ needs_input");
    };
    start();
    ["May I", "topic", "42%", "██████████░░░░░░░░░░  50%"].into_iter().for_each(shows);
    ["~/.codex 30-day", "~/.codex Spark 5-hour"].into_iter().for_each(shows);
    viewer.run(&["resize-window", "-t", &top, "-x", "53"]);
    shows("FOR SESSION          DETAIL");
    viewer.run(&["resize-window", "-t", &top, "-x", "100"]);
    drop(daemon);
    shows("the daemon is not running");
    let _daemon = sandbox.daemon();
    web.hooks("StopFailure");
    shows("rate limit");
    let iterm = sandbox.iterm();
    let docs = sandbox.agent("docs", iterm.tab("A"));
    iterm.app().print("A", "Proofreading");
    docs.hooks("UserPromptSubmit");
    shows("docs");
    keys(&["Down", "Down"]);
    shows("Proofreading");
    // The filter takes in the folder, whose random name could hold any short word.
    keys(&["/", "home/web"]);
    shows("▶ error");
    keys(&["Enter"]);
    tmux.await_format("main", "#{@headsup_label}", "web");

    // The last makes a background task panic.
    for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGUSR1] {
        viewer.await_format(&top, "#{alternate_on} #{cursor_flag}", "0 1");
        shows("0\n");
        start();
        send_signal(sandbox.read("pid").trim().parse().unwrap(), signal);
    }
    viewer.await_format(&top, "#{alternate_on} #{cursor_flag}", "0 1");
    ["a drill", "\n0\n"].into_iter().for_each(shows);
}
