//! The routes for scripts, and what goes over the websocket.

use serde_json::{Value, json};

use crate::support::agent::{BLUE, ORANGE};
use crate::support::sandbox::{HEADSUP, Sandbox};
use crate::support::wait;

#[test]
fn posted_events_colour_a_pane_and_can_be_traced() {
    let sandbox = Sandbox::new();
    sandbox.configure("shell.colors = true");
    let (tmux, iterm) = (sandbox.tmux("tmux"), sandbox.iterm());
    let agent = sandbox.agent("api", iterm.tab("A"));
    let _daemon = sandbox.daemon();
    let dashboard = sandbox.dashboard(&tmux.env("%0"));
    let post = |source, event, pane, data| {
        dashboard.post(
            "/api/hook",
            json!({"source": source, "event": event, "pane_id": pane, "data": data}),
        )
    };

    let pid =
        post("shell", "command_start", "%0", json!({"command": "make"})).json()["pid"].clone();
    assert_eq!(pid.to_string(), tmux.format("%0", "#{pane_pid}"));
    tmux.await_status("%0", "working");
    post("shell", "command_end", "%0", json!({"exit_code": 2})).json();
    tmux.await_status("%0", "error");

    agent.hooks("UserPromptSubmit");
    iterm.await_tab("A", BLUE);
    assert_eq!(post("claude-code", "Stop", "w0t0p0:A", json!({})).json()["pid"], agent.pid());
    iterm.await_tab("A", ORANGE);
    post("claude-code", "PostToolUse", "A", Value::Null).json();
    let last = || dashboard.get("/api/debug/state/A?max_history=1")["history"].clone();
    wait::until_eq(|| last()[0]["ignored"].clone(), "the turn is already over");
    assert_eq!(dashboard.get("/api/debug/state/%250")["detail"], "make: exit 2");
    assert_eq!(dashboard.get("/api/debug/states")["sessions"].as_array().unwrap().len(), 2);

    // The stand-in's panes have no process that can be watched, and nor have iTerm2's.
    iterm.tab("B");
    wait::until_eq(|| post("claude-code", "UserPromptSubmit", "B", json!({})).status, 200);
    iterm.await_tab("B", BLUE);
    post("claude-code", "Stop", "B", json!({})).json();
    iterm.await_tab("B", ORANGE);
    assert_eq!(dashboard.get("/api/debug/states")["sessions"].as_array().unwrap().len(), 3);

    assert_eq!(dashboard.get("/api/debug/state/A?max_history=0")["history"], json!([]));

    let unmirrored = post("shell", "command_start", "%9", json!({}));
    assert!(unmirrored.status == 404 && unmirrored.body.contains("is mirrored only"));
    let bad_code = post("shell", "command_end", "%0", json!({"exit_code": "bad"}));
    assert!(bad_code.status == 400 && bad_code.body.contains("exit_code"));
    assert_eq!(post("shell", "nonsense", "%0", json!({})).status, 422);
    assert_eq!(dashboard.send("GET /api/debug/state/nobody", "").status, 404);
}

#[test]
fn a_posted_shell_event_leaves_the_agent_in_its_pane_alone() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    let _daemon = sandbox.daemon();
    let dashboard = sandbox.dashboard(&tmux.env("%0"));
    for (source, event) in [("claude-code", "PermissionRequest"), ("shell", "command_start")] {
        let data = json!({"tool_name": "Bash"});
        let body = json!({"source": source, "event": event, "pane_id": "%0", "data": data});
        dashboard.post("/api/hook", body).json();
    }
    let session = dashboard.get("/api/debug/state/%250");
    assert_eq!([&session["agent"], &session["state"]], ["claude", "needs_input"]);
}

#[test]
fn the_dashboard_needs_no_control_socket() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    let second = tmux.split("%0");
    let daemon = sandbox.daemon();
    let dashboard = sandbox.dashboard(&tmux.env("%0"));
    std::fs::remove_file(sandbox.state("control")).unwrap();
    assert_eq!(dashboard.get("/api/debug/states")["daemon"]["pid"], daemon.pid());
    dashboard.post("/page/focus", json!({"key": second})).json();
    tmux.await_format(&second, "#{pane_active}", "1");
}

#[test]
fn a_pane_of_tmux_in_control_mode_shows_once_and_a_label_hides_its_copy() {
    let sandbox = Sandbox::new();
    sandbox.configure("dashboard.exclude = ['secret']");
    let (tmux, iterm) = (sandbox.tmux("tmux"), sandbox.iterm());
    let secret = tmux.new_window();
    let (pty, _client) = tmux.attach_with(&["-CC"]);
    iterm.tab_on("GATE", pty.name());
    iterm.app().open_tmux_pane("COPY", "GATE", "%0");
    iterm.app().open_tmux_pane("HIDDEN", "GATE", &secret);
    let _daemon = sandbox.daemon();
    sandbox.run_in(&tmux.env(&secret), &["label", "secret"]).success();

    // With no agent in it, the server itself is not mirrored yet.
    let mut page = sandbox.dashboard(&Vec::new()).page(true);
    assert!(!page.next_with("layout", "COPY").contains("HIDDEN"));
    sandbox.dashboard(&tmux.env("%0"));
    let layout = page.next_with("layout", ":%0");
    assert!(!layout.contains("COPY") && !layout.contains("HIDDEN"), "{layout}");
}

#[test]
fn screens_are_fetched_only_for_a_page_that_shows_them() {
    let sandbox = Sandbox::new();
    let (tmux, iterm) = (sandbox.tmux("tmux"), sandbox.iterm());
    let agent = sandbox.agent("api", iterm.tab("A"));
    let captures = tmux.count_captures();
    let fetched = || (captures(), iterm.app().desk.screens_fetched);
    let _daemon = sandbox.daemon();
    let dashboard = sandbox.dashboard(&tmux.env("%0"));
    let mut in_the_background = dashboard.page(false);
    agent.hooks("UserPromptSubmit");
    in_the_background.next_with("board", "working");
    sandbox.next_heartbeat();
    assert_eq!(fetched(), (0, 0));

    let mut page = dashboard.page(true);
    page.next("screen");
    page.next("screen");
    drop(page);
    dashboard.await_pages(1);
    // A command waits for any fetch that is under way.
    assert_eq!(dashboard.post("/page/focus", json!({"key": "none"})).status, 404);
    let before = fetched();
    assert!(before.0 > 0 && before.1 > 0);
    tmux.play("%0", "echo news");
    iterm.app().print("A", "news");
    sandbox.next_heartbeat();
    assert_eq!(fetched(), before);
}

#[test]
fn a_change_beside_a_spinner_is_sent_and_an_excluded_pane_is_never_read() {
    let sandbox = Sandbox::new();
    sandbox.configure("dashboard.exclude = ['vault']");
    let tmux = sandbox.tmux("tmux");
    let spinner = r"for n in $(seq 9999); do [ -e go ] && set -- ❌ 40 || set -- ✅ 0;
        printf '\r%s Downloading %s%% %s ' $1 $2 $n; sleep 0.1; done";
    tmux.play("%0", spinner);
    let secret = tmux.new_window();
    tmux.run(&["rename-window", "-t", &secret, "My Vault"]);
    tmux.run(&["set-hook", "-t", "main", "after-capture-pane", "set -agF @read '#{pane_id}'"]);
    let _daemon = sandbox.daemon();
    let dashboard = sandbox.dashboard(&tmux.env("%0"));
    let mut page = dashboard.page(true);
    assert!(!page.next("layout").contains("Vault"));
    page.next_with("screen", "✅");
    let read = || tmux.run(&["show", "-gqv", "@read"]);
    sandbox.write("go", "");
    // One screen may have been on its way, and another read just before the change.
    let next = std::iter::repeat_with(|| page.next("screen")).take(3).find(|it| it.contains("❌"));
    assert!(next.unwrap().contains("Downloading 40%"));
    assert!(read().contains("%0"));
    assert!(!read().contains(&secret), "{}", read());
}

#[test]
fn an_excluded_session_stays_hidden_in_a_group_and_through_a_link() {
    let sandbox = Sandbox::new();
    sandbox.configure("dashboard.exclude = ['secret']");
    let tmux = sandbox.tmux("tmux");
    let secrets = ["secret-a", "secret-b"].map(|it| tmux.run(&["new", "-dPF#{pane_id}", "-s", it]));
    tmux.run(&["new", "-d", "-s", "phone", "-t", "secret-a"]);
    tmux.run(&["link-window", "-d", "-s", "secret-b:0", "-t", "main:9"]);
    let _daemon = sandbox.daemon();
    let layout = sandbox.dashboard(&tmux.env("%0")).page(true).next_with("layout", ":%0\"");
    assert!(secrets.iter().all(|pane| !layout.contains(&format!(":{pane}\""))), "{layout}");
}

#[test]
fn a_pane_is_hidden_by_its_folder_and_so_is_the_preview_in_top() {
    let sandbox = Sandbox::new();
    sandbox.configure("dashboard.exclude = ['secret']");
    let tmux = sandbox.tmux("tmux");
    let folder = sandbox.home.join("secret-plan");
    std::fs::create_dir(&folder).unwrap();
    let shell = tmux.run(&["new-window", "-dPF#{pane_id}", "-c", folder.to_str().unwrap()]);
    let (relabelled, top) = (tmux.new_window(), tmux.new_window());
    let _daemon = sandbox.daemon();
    let agent = sandbox.agent("secret-shop", tmux.env(&relabelled));
    agent.hooks("Stop");
    agent.await_state("done");
    sandbox.run_in(&tmux.env(&relabelled), &["label", "shop"]).success();
    tmux.play(&top, &format!("exec {HEADSUP} top"));
    tmux.await_format(&top, "#{pane_current_command}", "headsup");
    tmux.await_format(&shell, "#{b:pane_current_path}", "secret-plan");
    let layout = sandbox.dashboard(&tmux.env("%0")).page(true).next_with("layout", ":%0\"");
    for pane in [shell, relabelled, top] {
        assert!(!layout.contains(&format!(":{pane}\"")), "{pane} is in {layout}");
    }
}

#[test]
fn a_misspelt_exclude_empties_a_page_that_is_open() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    let _daemon = sandbox.daemon();
    let mut page = sandbox.dashboard(&tmux.env("%0")).page(true);
    page.next_with("layout", ":%0\"");
    sandbox.configure("dashboard.excludes = ['secret']");
    assert!(!page.next_with("layout", "dashboard.excludes: no such setting").contains(":%0\""));
    sandbox.configure("dashboard.exclude = ['secret']");
    page.next_with("layout", ":%0\"");
}

#[test]
fn the_page_does_not_open_while_a_mistake_may_have_voided_an_exclusion() {
    let sandbox = Sandbox::new();
    for mistake in ["dashboard.excludes = ['a']", "exclude = ['a']", "dashboard.exclude = [a]"] {
        sandbox.configure(mistake);
        let refusal = sandbox.run(&["dashboard", "--no-open", "--port", "0"]).failure();
        assert!(refusal.contains("line 1") && refusal.contains("private pane"), "{refusal}");
    }
}

#[test]
fn a_label_hides_its_pane_with_or_without_an_agent_and_for_as_long_as_the_pane_lives() {
    let sandbox = Sandbox::new();
    sandbox.configure("dashboard.exclude = ['secret']");
    let tmux = sandbox.tmux("tmux");
    let (secret, client) = (tmux.new_window(), tmux.new_window());
    tmux.play("%0", "for n in $(seq 9999); do echo tick $n; sleep 0.2; done");
    tmux.run(&["new-session", "-d", "-s", "other"]);
    tmux.play(&client, "S=${TMUX%%,*}; TMUX= exec tmux -S $S attach -t other");
    tmux.await_format(&client, "#{m:tmux*,#{pane_current_command}}", "1");
    let mut daemon = sandbox.daemon();
    let dashboard = sandbox.dashboard(&tmux.env("%0"));
    let is_hidden = |when: &str| {
        let mut page = dashboard.page(true);
        let key = |pane: &str| format!(":{pane}\"");
        let layout = page.next_with("layout", &key("%0"));
        assert!(!layout.contains(&key(&secret)) && !layout.contains(&key(&client)), "{when}");
        (0..3).for_each(|_| assert!(!page.next("screen").contains("KEY=abc"), "{when}"));
    };
    sandbox.run_in(&tmux.env(&secret), &["label", "secret"]).success();
    tmux.play(&secret, r"printf '\033]2;a title\007KEY=abc'");
    is_hidden("in a plain shell");

    let agent = sandbox.agent("api", tmux.env(&secret));
    agent.hooks("Stop");
    agent.await_state("done");
    drop(agent);
    wait::until_eq(|| sandbox.status()["sessions"].take(), json!([]));
    is_hidden("after an agent");

    daemon.signal(libc::SIGTERM);
    daemon.0.wait().unwrap();
    let file = sandbox.state("sessions.json");
    let mut saved: Value = serde_json::from_str(&sandbox.read(&file)).unwrap();
    *saved["labels"][0].get_mut("last_used").unwrap() = json!("2020-01-01T00:00:00Z");
    sandbox.write(file, saved.to_string());
    let _daemon = sandbox.daemon();
    wait::until("the port", || std::net::TcpStream::connect(&dashboard.host).is_ok());
    is_hidden("long after the last session");
    sandbox.headsup(&["disable"]);
    is_hidden("while disabled");
}

#[test]
fn a_stalled_page_holds_up_nothing_and_is_dropped() {
    let sandbox = Sandbox::new();
    let iterm = sandbox.iterm();
    let agent = sandbox.agent("api", iterm.tab("A"));
    let _daemon = sandbox.daemon();
    let dashboard = sandbox.dashboard(&Vec::new());
    let (_stalled, mut page) = (dashboard.page(true), dashboard.page(true));
    // Megabytes a screen, since each letter has a style of its own: the socket's buffers soon fill.
    let flood = format!("{}\n", "aB".repeat(900)).repeat(60);
    let pages = || dashboard.get("/api/debug/states")["dashboard"]["pages"].clone();
    let turns = [("UserPromptSubmit", BLUE), ("Stop", ORANGE)].into_iter().cycle();
    for (round, (event, color)) in (1..=4).zip(turns) {
        let word = format!("round{}", "x".repeat(round));
        iterm.app().print("A", &format!("{word}\n{flood}"));
        page.next_with("screen", &word);
        agent.hooks(event);
        iterm.await_tab("A", color);
    }
    wait::until_eq(pages, 1);
    agent.hooks("UserPromptSubmit");
    page.next_with("board", "working");
}

#[test]
fn the_timeline_is_kept_while_the_dashboard_is_off_and_across_a_restart() {
    let sandbox = Sandbox::at_noon();
    let agent = sandbox.agent("api", Vec::new());
    let mut daemon = sandbox.daemon();
    for (event, state) in [
        ("UserPromptSubmit", "working"),
        ("PermissionRequest", "needs_input"),
        ("PostToolUse", "working"),
    ] {
        agent.hooks(event);
        agent.await_state(state);
    }
    daemon.signal(libc::SIGTERM);
    daemon.0.wait().unwrap();
    let _daemon = sandbox.daemon();
    let lane = sandbox.dashboard(&Vec::new()).get("/page/timeline")["lanes"][0].clone();
    let spans = lane["spans"].as_array().unwrap();
    let phases: Vec<_> = spans.iter().map(|span| span["phase"].as_str().unwrap()).collect();
    assert_eq!(phases, ["working", "waiting", "working"]);
    assert_eq!([&spans[1]["from"], &spans[1]["to"]], [&spans[0]["to"], &spans[2]["from"]]);
}
