//! From a hook to an iTerm2 tab.

use serde_json::{Value, json};

use crate::support::agent::{BLUE, ORANGE, RED, WHITE};
use crate::support::iterm::ITerm;
use crate::support::pty::Pty;
use crate::support::sandbox::Sandbox;
use crate::support::wait;

const BOUNCE: &str = "RequestAttention=once";

#[test]
fn a_tab_follows_its_session_and_gets_its_look_back() {
    let sandbox = Sandbox::new();
    let iterm = sandbox.iterm();
    let agent = sandbox.agent("api", iterm.tab("A"));
    let green = json!({"Red Component": 0, "Green Component": 1, "Blue Component": 0, "Color Space": "sRGB"});
    let own = [
        ("Tab Color (Light)", green.clone()),
        ("Tab Color (Dark)", green),
        ("Badge Text", json!(r"\(user.x)")),
    ];
    let used = ["Use Tab Color (Light)", "Use Tab Color (Dark)"].map(|key| (key, json!(true)));
    let own = own.into_iter().chain(used).map(|(key, value)| (key.to_owned(), value));
    iterm.app().sessions.get_mut("A").unwrap().profile.extend(own);
    let _daemon = sandbox.daemon();

    for (event, color) in [
        ("SessionStart", WHITE),
        ("UserPromptSubmit", BLUE),
        ("PermissionRequest", ORANGE),
        ("PostToolUse", BLUE),
        ("StopFailure", RED),
    ] {
        agent.hooks(event);
        iterm.await_tab("A", color);
    }
    let look = || ["Badge Text", "Name", "Allow Title Setting"].map(|key| iterm.property("A", key));
    assert_eq!(look(), [json!("api"), json!("Claude · api"), json!(false)]);

    drop(agent);
    iterm.await_tab("A", "00ff00");
    assert_eq!(look(), [json!(r"\(user.x)"), json!("Default"), json!(true)]);
}

#[test]
fn a_wait_that_begins_while_the_daemon_connects_bounces_when_it_has() {
    let sandbox = Sandbox::new();
    sandbox.configure("notifications = { after = 0, command = 'touch ~/$HEADSUP_SESSION_ID' }");
    let iterm = sandbox.iterm();
    let env = iterm.tab("A");
    // After 2 s of connecting the tty has the job, so on a busy machine it may take another try.
    wait::until("a bounce", || {
        iterm.set_hung(true);
        let (agent, _daemon) = (sandbox.agent("api", env.clone()), sandbox.daemon());
        agent.hooks("UserPromptSubmit Stop");
        wait::until("the alert", || sandbox.home.join(&agent.session_id).exists());
        iterm.set_hung(false);
        iterm.await_tab("A", ORANGE);
        agent.hooks("UserPromptSubmit");
        iterm.await_tab("A", BLUE);
        iterm.injected("A", BOUNCE) == 1
    });
}

#[test]
fn the_dock_bounces_once_for_a_wait_and_never_on_a_repaint() {
    let sandbox = Sandbox::new();
    let iterm = sandbox.iterm();
    let (agent, other) =
        (sandbox.agent("api", iterm.tab("A")), sandbox.agent("web", iterm.tab("B")));
    let daemon = sandbox.daemon();
    sandbox.await_iterm2();
    agent.hooks("UserPromptSubmit Stop");
    wait::until_eq(|| iterm.injected("A", BOUNCE), 1);

    iterm.app().reset_looks();
    iterm.drop_connections();
    iterm.await_tab("A", ORANGE);
    drop(daemon);
    iterm.app().reset_looks();
    let _daemon = sandbox.daemon();
    iterm.await_tab("A", ORANGE);
    // A later wait's bounce shows that the time for a second one has passed.
    other.hooks("UserPromptSubmit Stop");
    wait::until_eq(|| iterm.injected("B", BOUNCE), 1);
    assert_eq!(iterm.injected("A", BOUNCE), 1);
}

#[test]
fn a_watched_pane_does_not_bounce_and_can_clear_itself() {
    let sandbox = Sandbox::new();
    let iterm = sandbox.iterm();
    let (agent, other) =
        (sandbox.agent("api", iterm.tab("A")), sandbox.agent("web", iterm.tab("B")));
    iterm.app().look_at("A");
    let _daemon = sandbox.daemon();
    agent.hooks("UserPromptSubmit");
    iterm.await_tab("A", BLUE);
    agent.hooks("Stop");
    other.hooks("UserPromptSubmit Stop");
    wait::until_eq(|| iterm.injected("B", BOUNCE), 1);
    assert_eq!((iterm.injected("A", BOUNCE), iterm.tab_color("A")), (0, ORANGE.into()));

    sandbox.configure("tab.clear_on_focus = true");
    iterm.await_tab("A", WHITE);
    assert_eq!(iterm.tab_color("B"), ORANGE);
    iterm.app().look_at("B");
    iterm.await_tab("B", WHITE);
}

#[test]
fn a_waiting_pane_in_a_background_split_shows_on_its_tab() {
    let sandbox = Sandbox::new();
    let iterm = sandbox.iterm();
    let hidden = sandbox.agent("api", iterm.tab("A"));
    let _daemon = sandbox.daemon();
    hidden.hooks("UserPromptSubmit");
    iterm.await_tab("A", BLUE);

    let front = sandbox.agent("web", iterm.split("A", "B"));
    hidden.hooks("PermissionRequest");
    iterm.await_tab("A", ORANGE);
    assert_eq!(iterm.property("B", "Badge Text"), "");

    front.hooks("UserPromptSubmit");
    wait::until_eq(|| iterm.property("B", "Badge Text"), "web");
    assert_eq!(iterm.tab_color("B"), ORANGE);
    drop(hidden);
    iterm.await_tab("B", BLUE);
    // The colour that the split inherited was ours, and must not come back.
    drop(front);
    iterm.await_tab("B", "");
}

fn texts(iterm: &ITerm, session: &str) -> Value {
    let [badge, may_set] =
        ["Badge Text", "Allow Title Setting"].map(|it| iterm.property(session, it));
    json!([badge, iterm.title(session), may_set])
}

/// As a profile from before light and dark mode has it.
fn give_plain_green(iterm: &ITerm, session: &str) {
    let green = json!({"Red Component": 0, "Green Component": 1, "Blue Component": 0, "Color Space": "sRGB"});
    let own = [("Tab Color".into(), green), ("Use Tab Color".into(), json!(true))];
    iterm.app().session(session).profile.extend(own);
}

#[test]
fn a_copy_of_a_painted_pane_gets_the_look_that_the_pane_had_before() {
    let sandbox = Sandbox::new();
    let iterm = sandbox.iterm();
    let agent = sandbox.agent("api", iterm.tab("A"));
    give_plain_green(&iterm, "A");
    iterm.app().session("A").profile.insert("Badge Text".into(), json!("mine"));
    iterm.tab("NAMESAKE");
    iterm.app().session("NAMESAKE").profile.insert("Badge Text".into(), json!("api"));
    let daemon = sandbox.daemon();
    agent.hooks("UserPromptSubmit");
    iterm.await_tab("A", BLUE);
    let own = json!(["mine", "zsh", true]);

    iterm.split("A", "SPLIT");
    iterm.app().copy("A", "DUPLICATE", false);
    for copy in ["SPLIT", "DUPLICATE"] {
        wait::until_eq(|| texts(&iterm, copy), own.clone());
    }
    assert_eq!([iterm.tab_color("SPLIT"), iterm.tab_color("DUPLICATE")], [BLUE, "00ff00"]);

    drop(daemon);
    iterm.split("A", "UNSEEN");
    iterm.app().split_by_api("A", "SCRIPTED");
    drop(agent);
    let _daemon = sandbox.daemon();
    for session in ["A", "SPLIT", "UNSEEN", "SCRIPTED"] {
        iterm.app().look_at(session);
        iterm.await_tab(session, "00ff00");
    }
    assert_eq!(texts(&iterm, "UNSEEN"), own);
    assert_eq!(texts(&iterm, "SCRIPTED"), json!(["", "zsh", true]));
    assert_eq!(texts(&iterm, "NAMESAKE"), json!(["api", "zsh", true]));
}

#[test]
fn a_colour_that_we_sent_by_escape_sequence_is_not_kept_as_the_users() {
    let sandbox = Sandbox::new();
    let iterm = sandbox.iterm();
    let agents = ["A", "B"].map(|session| sandbox.agent("api", iterm.tab(session)));
    give_plain_green(&iterm, "B");
    for session in ["A", "B"] {
        iterm.app().session(session).receive(&format!("\x1b]1337;SetColors=tab=srgb:{ORANGE}\x07"));
        assert!(iterm.tab_color(session).contains("d8833b"));
    }
    let _daemon = sandbox.daemon();
    for ((agent, session), own) in agents.into_iter().zip(["A", "B"]).zip(["", "00ff00"]) {
        agent.hooks("UserPromptSubmit");
        iterm.await_tab(session, BLUE);
        drop(agent);
        iterm.await_tab(session, own);
    }
}

#[test]
fn the_pinned_title_shows_and_goes_with_its_session() {
    let sandbox = Sandbox::new();
    let iterm = sandbox.iterm();
    let _daemon = sandbox.daemon();
    // The job alone, as by default, and the name alone.
    for (session, parts, pinned) in [("A", 2, "Claude · api (zsh)"), ("B", 1, "Claude · api")] {
        let agent = sandbox.agent("api", iterm.tab(session));
        iterm.app().session(session).profile.insert("Title Components".into(), json!(parts));
        let before = iterm.title(session);
        agent.hooks("SessionStart");
        wait::until_eq(|| iterm.title(session), pinned);
        drop(agent);
        wait::until_eq(|| iterm.title(session), before.as_str());

        // An agent gives a title of its own before its first hook, and more after it.
        let agent = sandbox.agent("api", iterm.tab(&format!("{session}2")));
        let session = &format!("{session}2");
        iterm.app().session(session).profile.insert("Title Components".into(), json!(parts));
        iterm.app().session(session).receive("\x1b]0;Claude Code\x07");
        agent.hooks("SessionStart");
        wait::until_eq(|| iterm.title(session), pinned);
        iterm.app().session(session).receive("\x1b]0;Fixing the tests\x07");
        assert_eq!(iterm.title(session), pinned);
        drop(agent);
        wait::until_eq(|| iterm.title(session), before.as_str());
    }
}

#[test]
fn the_tab_status_is_set_on_3_7_unless_iterm2_sets_it_itself() {
    let sandbox = Sandbox::new();
    let iterm = sandbox.iterm();
    iterm.app().protocol = "1.17";
    let theirs =
        json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "/x/cc-status"}]}]}});
    sandbox.write("work/settings.json", theirs.to_string());
    let mut integrated = sandbox.agent("web", iterm.tab("B"));
    integrated.env.push(("CLAUDE_CONFIG_DIR", sandbox.home.join("work").display().to_string()));
    let agent = sandbox.agent("api", iterm.tab("A"));
    let _daemon = sandbox.daemon();

    integrated.hooks("UserPromptSubmit");
    iterm.await_tab("B", BLUE);
    agent.hooks("UserPromptSubmit PermissionRequest");
    wait::until_eq(
        || iterm.injected("A", "21337;status=waiting;indicator=#e67e22;detail=permission: Bash"),
        1,
    );
    drop(agent);
    wait::until_eq(|| iterm.injected("A", "21337;status=;"), 1);
    assert_eq!(iterm.injected("B", "21337"), 0);
}

#[test]
fn tabs_come_right_after_a_late_start_a_drop_a_hang_and_a_restart() {
    let sandbox = Sandbox::new();
    let mut iterm = sandbox.closed_iterm();
    let agent = sandbox.agent("api", iterm.tab("A"));
    let daemon = sandbox.daemon();
    agent.hooks("UserPromptSubmit");
    agent.await_state("working");
    assert_eq!(iterm.osascript_calls(), Vec::<String>::new());
    iterm.launch();
    iterm.await_tab("A", BLUE);

    iterm.app().reset_looks();
    iterm.drop_connections();
    iterm.await_tab("A", BLUE);

    iterm.set_hung(true);
    agent.hooks("StopFailure");
    wait::until_eq(|| sandbox.status()["daemon"]["iterm2"]["connected"].clone(), false);
    iterm.drop_connections();
    iterm.set_hung(false);
    iterm.await_tab("A", RED);

    iterm.quit();
    iterm.launch();
    iterm.await_tab("A", RED);
    wait::until_eq(|| sandbox.answering_pid(), Some(daemon.pid()));
    assert_eq!(sandbox.restarts(), json!({}));
    assert_eq!(iterm.injected("A", "21337"), 0, "3.6 has no tab status");
}

#[test]
fn drift_is_mended_and_nothing_else_is_rewritten() {
    let sandbox = Sandbox::new();
    let iterm = sandbox.iterm();
    let agents = [sandbox.agent("api", iterm.tab("A")), sandbox.agent("web", iterm.tab("B"))];
    let _daemon = sandbox.daemon();
    for (agent, session) in agents.iter().zip(["A", "B"]) {
        agent.hooks("UserPromptSubmit");
        iterm.await_tab(session, BLUE);
    }
    let writes = iterm.app().writes;
    iterm
        .app()
        .sessions
        .get_mut("B")
        .unwrap()
        .profile
        .insert("Use Tab Color (Dark)".into(), json!(false));
    iterm.await_tab("B", BLUE);
    assert_eq!(iterm.app().writes, writes + 1);
}

#[test]
fn a_look_is_restored_by_the_next_daemon_and_on_a_clean_stop() {
    let sandbox = Sandbox::new();
    let iterm = sandbox.iterm();
    let (ending, staying) =
        (sandbox.agent("api", iterm.tab("A")), sandbox.agent("web", iterm.tab("B")));
    let daemon = sandbox.daemon();
    for (agent, session) in [(&ending, "A"), (&staying, "B")] {
        agent.hooks("UserPromptSubmit");
        iterm.await_tab(session, BLUE);
    }
    drop((daemon, ending));
    let mut daemon = sandbox.daemon();
    iterm.await_tab("A", "");
    assert_eq!(
        (iterm.property("A", "Name"), iterm.tab_color("B")),
        (json!("Default"), BLUE.into())
    );

    daemon.signal(libc::SIGTERM);
    assert!(daemon.0.wait().unwrap().success());
    assert_eq!(
        (iterm.property("B", "Name"), iterm.tab_color("B")),
        (json!("Default"), String::new())
    );
}

#[test]
fn when_automation_is_refused_the_tty_is_painted_and_iterm2_is_left_in_peace() {
    let sandbox = Sandbox::new();
    let (iterm, pty) = (sandbox.iterm(), Pty::open());
    iterm.refuse_cookies(Some(
        "execution error: Not authorized to send Apple events to iTerm2. (-1743)",
    ));
    let agent = sandbox.agent_on("api", iterm.tab("A"), pty.stdio());
    let _daemon = sandbox.daemon();
    for _ in 0..10 {
        agent.hooks("Stop UserPromptSubmit");
    }
    agent.hooks("StopFailure");
    pty.await_text("\x1b]1337;SetColors=tab=srgb:e74c3c\x07\x1b]1337;SetBadgeFormat=YXBp\x07\x1b]0;Claude · api\x07");
    pty.await_text(BOUNCE);
    let status = sandbox.headsup(&["status"]);
    assert!(
        status.contains("api is painted by escape sequence: macOS refused Automation"),
        "{status}"
    );
    assert!(iterm.osascript_calls().len() <= 2, "{:?}", iterm.osascript_calls());

    drop(agent);
    pty.await_text("\x1b]1337;SetColors=tab=default\x07\x1b]1337;SetBadgeFormat=\x07\x1b]0;\x07");
}

#[test]
fn a_session_that_takes_over_a_tty_is_painted_although_it_looks_the_same() {
    let (sandbox, pty) = (Sandbox::new(), Pty::open());
    let start = || {
        let agent = sandbox.agent_on("api", vec![("SSH_TTY", pty.name())], pty.stdio());
        agent.hooks("UserPromptSubmit");
        agent
    };
    let (daemon, first) = (sandbox.daemon(), start());
    let paints = || pty.written().matches("SetColors=tab=srgb:3a82f5").count();
    wait::until_eq(paints, 1);
    daemon.signal(libc::SIGSTOP);
    drop(first);
    let _second = start();
    daemon.signal(libc::SIGCONT);
    wait::until_eq(paints, 2);
}

#[test]
fn with_the_api_off_or_over_ssh_the_tty_is_painted() {
    let sandbox = Sandbox::new();
    let iterm = sandbox.closed_iterm();
    let _daemon = sandbox.daemon();
    for (is_remote, pty) in &[(false, Pty::open()), (true, Pty::open())] {
        let is_remote = *is_remote;
        let env = if is_remote { vec![("SSH_TTY", pty.name())] } else { iterm.tab("A") };
        let agent = sandbox.agent_on("api", env, pty.stdio());
        agent.hooks("UserPromptSubmit");
        pty.await_text("SetColors=tab=srgb:3a82f5");
        let why = if is_remote {
            "the session is over ssh"
        } else {
            "iTerm2 is not running, or its API is off"
        };
        assert_eq!(agent.session()["tty_fallback"], why);
    }
}

#[test]
fn a_projects_name_stays_text() {
    let sandbox = Sandbox::new();
    let iterm = sandbox.iterm();
    let agent = sandbox.agent("\x1b]0;x\x07\\(iterm2.alert())", iterm.tab("A"));
    let _daemon = sandbox.daemon();
    agent.hooks("UserPromptSubmit");
    iterm.await_tab("A", BLUE);
    assert_eq!(iterm.property("A", "Badge Text"), r"]0;x\\(iterm2.alert())");
    assert_eq!(iterm.property("A", "Name"), r"Claude · ]0;x\\(iterm2.alert())");
    assert!(!sandbox.headsup(&["status"]).contains(['\x1b', '\x07']));
}
