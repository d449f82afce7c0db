//! Notifications, by each route.

use crate::support::sandbox::Sandbox;
use crate::support::tmux::{FOCUS_IN, FOCUS_OUT, Screen};
use crate::support::wait;

/// Logs the arguments after `--`, one to a line.
fn osascript(sandbox: &Sandbox) {
    sandbox.stand_in(
        "osascript",
        r#"while [ "$1" = -e ]; do shift 2; done; shift; printf '%s\n' "$@" >>"$HOME/shown""#,
    );
}

#[test]
fn what_has_been_told_is_remembered_through_an_orderly_stop() {
    let sandbox = Sandbox::new();
    sandbox.configure("notifications.after = 0");
    let (mut daemon, agent) = (sandbox.daemon(), sandbox.agent("api", vec![]));
    agent.hooks("UserPromptSubmit Stop");
    let remembered =
        || sandbox.read(sandbox.state("notified.json")).contains(&format!(":{},", agent.pid()));
    wait::until("the wait to be told", remembered);
    daemon.signal(libc::SIGTERM);
    daemon.0.wait().unwrap();
    assert!(remembered());
}

#[test]
fn a_wait_that_the_clock_has_redated_is_not_told_again_even_if_that_record_is_lost() {
    let sandbox = Sandbox::new();
    sandbox.no_start_on_demand();
    let after = |span: &str| {
        let command = "echo $HEADSUP_TITLE >> ~/told";
        sandbox.configure(&format!("[notifications]\nafter = '{span}'\ncommand = '{command}'"));
    };
    let checkpoint = || sandbox.read(sandbox.state("sessions.json"));
    let [early, late] = ["api", "web"].map(|name| sandbox.agent(name, vec![]));
    after("0s");
    let daemon = sandbox.daemon();
    early.hooks("UserPromptSubmit Stop");
    wait::until_eq(|| sandbox.read("told"), "api\n");
    wait::until("the wait to be saved", || checkpoint().contains(r#""state":"done""#));
    drop(daemon);

    // To a daemon, a clock that has stepped back is a date in the future.
    let future = r#""since":"29"#;
    sandbox.write(sandbox.state("sessions.json"), checkpoint().replace(r#""since":"20"#, future));
    after("3s");
    let daemon = sandbox.daemon();
    wait::until("the new date to be saved", || !checkpoint().contains(future));
    drop(daemon);

    std::fs::remove_file(sandbox.state("notified.json")).unwrap();
    let _daemon = sandbox.daemon();
    late.hooks("UserPromptSubmit Stop");
    wait::until("a later wait to be told", || sandbox.read("told").contains("web"));
    assert_eq!(sandbox.read("told"), "api\nweb\n");
}

#[test]
fn a_turn_that_began_while_the_daemon_was_stalled_is_not_told_as_done() {
    let sandbox = Sandbox::new();
    sandbox.configure(LOG_AT_ONCE);
    let daemon = sandbox.daemon();
    let [api, web] = ["api", "web"].map(|name| sandbox.agent(name, vec![]));
    api.hooks("SessionStart");
    api.publish("idle");
    api.await_state("idle");

    daemon.signal(libc::SIGSTOP);
    api.hooks("UserPromptSubmit PreToolUse");
    api.publish("busy");
    let began = std::time::Instant::now();
    web.hooks("SessionStart");
    // More than is read at once, so the status file is looked at long after those hooks.
    let path = sandbox.state("journal/current");
    let journal = sandbox.read(&path);
    let filler = format!("{}\n", journal.lines().last().unwrap()).repeat(5000);
    std::fs::write(path, journal + &filler).unwrap();
    wait::until("a wait to be due", || began.elapsed().as_millis() > 600);
    daemon.signal(libc::SIGCONT);

    let state = || Some(api.session()["state"].clone()).filter(|it| it != "idle");
    assert_eq!(wait::until_some("a new state", state), "working");
    web.hooks("UserPromptSubmit Stop");
    wait::until("a later wait to be told", || sandbox.read("told").contains("web"));
    assert!(!sandbox.read("told").contains("api"), "{}", sandbox.read("told"));
}

#[test]
fn a_wait_is_not_told_again_after_the_daemon_and_its_state_are_both_lost() {
    let sandbox = Sandbox::new();
    sandbox.configure(LOG_AT_ONCE);
    let (daemon, api) = (sandbox.daemon(), sandbox.agent("api", vec![]));
    api.hooks("UserPromptSubmit PermissionRequest");
    api.publish("waiting");
    wait::until("the wait to be told", || sandbox.read("told").starts_with("api"));
    let (first, published) = (sandbox.read("told"), api.status_file().metadata().unwrap());
    wait::until("it to be overdue", || {
        published.modified().unwrap().elapsed().unwrap().as_secs() > 0
    });
    drop(daemon);

    std::fs::remove_dir_all(sandbox.state("")).unwrap();
    let _daemon = sandbox.daemon();
    assert_eq!(sandbox.status()["sessions"][0]["state"], "needs_input");
    let db = sandbox.agent("db", vec![]);
    db.hooks("UserPromptSubmit Stop");
    wait::until_eq(|| sandbox.read("told"), format!("{first}db: Claude has finished\n"));
}

#[test]
fn a_wait_is_told_once_with_its_facts_and_never_for_a_closed_or_watched_pane() {
    let sandbox = Sandbox::new();
    sandbox.configure(r#"notifications = { after = 0, command = 'echo "$HEADSUP_LABEL|$HEADSUP_STATE|$HEADSUP_BODY" >>"$HOME/told"' }"#);
    let tmux = sandbox.tmux("tmux");
    let (terminal, _client) = tmux.attach();
    let in_window = |name| sandbox.agent(name, tmux.env(&tmux.new_window()));
    let (watched, closed, asking) =
        (sandbox.agent("watched", tmux.env("%0")), in_window("closed"), in_window("$(touch ran)"));
    let daemon = sandbox.daemon();
    watched.hooks("UserPromptSubmit");
    tmux.await_status("%0", "working");
    tmux.await_format("%0", "#{focus-events}", "1");
    terminal.type_in(FOCUS_IN);
    wait::until_eq(|| watched.session()["watched"].clone(), true);
    watched.hooks("Stop");
    closed.hooks("UserPromptSubmit");
    closed.process.signal(libc::SIGKILL);
    closed.hooks("Stop");
    asking.hooks("UserPromptSubmit PermissionRequest");
    let first = "$(touch ran)|needs_input|Claude needs your input (permission: Bash)\n";
    wait::until_eq(|| sandbox.read("told"), first);

    for (command, status) in [("disable", ""), ("enable", "working")] {
        watched.hooks("UserPromptSubmit");
        sandbox.headsup(&[command]);
        tmux.await_status("%0", status);
    }
    drop(daemon);
    let _daemon = sandbox.daemon();
    let later = in_window("later");
    later.hooks("StopFailure");
    wait::until_eq(
        || sandbox.read("told"),
        format!("{first}later|error|Claude stopped with an error (rate limit)\n"),
    );
    assert!(!sandbox.home.join("ran").exists());
}

#[test]
fn without_the_app_osascript_gets_the_text_as_arguments() {
    let sandbox = Sandbox::new();
    osascript(&sandbox);
    sandbox.configure("notifications = { after = 0, sound = 'Ping' }");
    let _daemon = sandbox.daemon();
    let agent = sandbox.agent("-e \" & beep & \"", vec![]);
    agent.hooks("Stop");
    wait::until_eq(|| sandbox.read("shown"), "-e \" & beep & \"\nClaude has finished\nPing\n");
    assert_eq!(
        sandbox.headsup(&["notifications", "test"]),
        "Sent a test notification through osascript.\n"
    );
}

#[test]
fn with_no_desktop_tmux_shows_a_message() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox.run(&["notifications", "test"]).failure().contains("cannot show a notification")
    );
    sandbox.configure("notifications.after = 0");
    let tmux = sandbox.tmux("tmux");
    let (screen, _client) = tmux.attach();
    let _daemon = sandbox.daemon();
    let agent = sandbox.agent("#(touch ran)#{pid}#[fg=red]%H", tmux.env(&tmux.new_window()));
    agent.hooks("Stop");
    screen.await_text("#(touch ran)#{pid}#[fg=red]%H: Claude has finished");
    assert!(!sandbox.home.join("ran").exists());
}

const LOG_AT_ONCE: &str =
    r#"notifications = { after = 0, command = 'echo "$HEADSUP_TITLE: $HEADSUP_BODY" >>~/told' }"#;

#[test]
fn a_dialog_that_was_seen_reminds_once_the_user_has_left_it() {
    let sandbox = Sandbox::new();
    sandbox.configure(LOG_AT_ONCE);
    let tmux = sandbox.tmux("tmux");
    let (pane, (terminal, _client)) = (tmux.new_window(), tmux.attach());
    let agent = sandbox.agent("api", tmux.env(&pane));
    let _daemon = sandbox.daemon();
    agent.hooks("UserPromptSubmit PermissionRequest");
    let line = "api: Claude needs your input (permission: Bash)\n";
    wait::until_eq(|| sandbox.read("told"), line);

    terminal.type_in(FOCUS_IN);
    sandbox.headsup(&["next"]);
    wait::until_eq(|| agent.session()["seen"].clone(), true);
    tmux.run(&["select-window", "-t", "%0"]);
    wait::until_eq(|| sandbox.read("told"), line.repeat(2));
}

#[test]
fn the_current_pane_is_unseen_until_there_is_evidence_of_a_look() {
    let sandbox = Sandbox::new();
    sandbox.configure(LOG_AT_ONCE);
    let tmux = sandbox.tmux("tmux");
    let (terminal, _client) = tmux.attach();
    let agent = sandbox.agent("api", tmux.env("%0"));
    let _daemon = sandbox.daemon();
    let finish_unseen = |count| {
        agent.hooks("UserPromptSubmit");
        tmux.await_status("%0", "working");
        wait::until_eq(|| agent.session()["watched"].clone(), false);
        agent.hooks("Stop");
        wait::until_eq(|| sandbox.read("told"), "api: Claude has finished\n".repeat(count));
        assert_eq!(agent.session()["seen"], false);
    };

    // A terminal that never reports focus.
    finish_unseen(1);
    wait::until("a key to count as a look", || {
        terminal.type_in("x");
        agent.session()["seen"] == true
    });

    terminal.type_in(FOCUS_OUT);
    finish_unseen(2);
    terminal.type_in(FOCUS_IN);
    wait::until_eq(|| agent.session()["seen"].clone(), true);
}

#[test]
fn what_fell_due_with_no_daemon_is_told_once_with_the_most_urgent_first() {
    let sandbox = Sandbox::new();
    sandbox.configure(LOG_AT_ONCE);
    sandbox.no_start_on_demand();
    let [api, web, db] = ["api", "web", "db"].map(|name| sandbox.agent(name, vec![]));
    api.hooks("UserPromptSubmit Stop");
    web.hooks("UserPromptSubmit StopFailure");
    let due = std::time::Instant::now() + std::time::Duration::from_secs(1);
    wait::until("both to fall due", || std::time::Instant::now() > due);
    let daemon = sandbox.daemon();
    let summary = "2 sessions are waiting: web stopped with an error, api has finished\n";
    wait::until_eq(|| sandbox.read("told"), summary);

    drop(daemon);
    let _daemon = sandbox.daemon();
    db.hooks("UserPromptSubmit Stop");
    wait::until_eq(|| sandbox.read("told"), format!("{summary}db: Claude has finished\n"));
}

#[test]
fn what_no_client_could_show_is_shown_when_one_attaches_even_to_the_next_daemon() {
    for restarts in [false, true] {
        let sandbox = Sandbox::new();
        sandbox.configure(LOG_AT_ONCE);
        let tmux = sandbox.tmux("tmux");
        let [api, web] =
            ["api", "web"].map(|name| sandbox.agent(name, tmux.env(&tmux.new_window())));
        let mut daemon = Some(sandbox.daemon());
        api.hooks("UserPromptSubmit Stop");
        web.hooks("UserPromptSubmit StopFailure");
        wait::until_eq(
            || sandbox.read(sandbox.state("notified.json")).matches("unshown").count(),
            2,
        );
        wait::until_eq(|| sandbox.read("told").lines().count(), 2);
        daemon.take_if(|_| restarts);

        let screen = Screen::of(&sandbox, &tmux);
        let _daemon = daemon.unwrap_or_else(|| sandbox.daemon());
        screen.await_text("2 sessions are waiting: web stopped with an error, api has finished");
        assert_eq!(sandbox.read("told").lines().count(), 2, "the command has had both");
    }
}

#[test]
fn a_later_tmux_message_does_not_hide_a_more_urgent_one() {
    let sandbox = Sandbox::new();
    sandbox.configure("notifications.after = 0");
    let tmux = sandbox.tmux("tmux");
    let screen = Screen::of(&sandbox, &tmux);
    let [api, web] = ["api", "web"].map(|name| sandbox.agent(name, tmux.env(&tmux.new_window())));
    let _daemon = sandbox.daemon();
    web.hooks("StopFailure");
    api.hooks("Stop");
    screen.await_text("web: Claude stopped with an error (rate limit) | api: Claude has finished");
}

#[cfg(target_os = "linux")]
mod freedesktop {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    use crate::support::sandbox::{Ran, Running, Sandbox};
    use crate::support::wait;

    /// Starts a server, and returns it with the first line that it prints.
    fn serve(sandbox: &Sandbox, program: &str, arguments: &[&str]) -> (Running, String) {
        let server = sandbox
            .command(program)
            .args(arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        let mut server =
            Running(server.unwrap_or_else(|_| panic!("{program} is missing; run ./test.sh")));
        let line =
            BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        (server, line)
    }

    fn desktop(sandbox: &mut Sandbox) -> [Running; 3] {
        let socket = sandbox.scratch("bus");
        let policy = r#"<policy context="default"><allow own="*"/><allow send_type="*"/><allow receive_type="*"/></policy>"#;
        let config = sandbox.write(
            "bus.conf",
            format!(
                "<busconfig><listen>unix:path={}</listen>{policy}</busconfig>",
                socket.display()
            ),
        );
        let (bus, address) = serve(
            sandbox,
            "dbus-daemon",
            &["--print-address", "--config-file", config.to_str().unwrap()],
        );
        let (screen, display) = serve(sandbox, "Xvfb", &["-displayfd", "1", "-nolisten", "tcp"]);
        sandbox.env.extend([
            ("DBUS_SESSION_BUS_ADDRESS", address.into()),
            ("DISPLAY", format!(":{display}").into()),
        ]);
        let menu = sandbox.stand_in("menu", r#"tee "$HOME/offered" | grep -f "$HOME/choice""#);
        let dunstrc = format!("[global]\nmarkup = full\ndmenu = {}\n", menu.display());
        sandbox.write(".config/dunst/dunstrc", dunstrc);
        let dunst = Running(
            sandbox
                .command("dunst")
                .stderr(Stdio::null())
                .spawn()
                .expect("dunst is missing; run ./test.sh"),
        );
        await_count(sandbox, "0");
        [dunst, screen, bus]
    }

    fn dunstctl(sandbox: &Sandbox, arguments: &[&str]) -> String {
        Ran::from(sandbox.command("dunstctl").args(arguments).output().unwrap()).stdout
    }

    #[track_caller]
    fn await_count(sandbox: &Sandbox, count: &str) {
        wait::until_eq(|| dunstctl(sandbox, &["count", "displayed"]).trim().to_owned(), count);
    }

    #[test]
    fn a_real_server_shows_it_withdraws_it_and_its_click_focuses_the_pane() {
        let mut sandbox = Sandbox::new();
        let _desktop = desktop(&mut sandbox);
        sandbox.configure("notifications.after = 0");
        let tmux = sandbox.tmux("tmux");
        let (hidden, _client) = (tmux.new_window(), tmux.attach());
        let agent = sandbox.agent("api", tmux.env(&hidden));
        let _daemon = sandbox.daemon();
        agent.hook_with("PermissionRequest", serde_json::json!({"tool_name": "<b>"}));
        await_count(&sandbox, "1");
        agent.hooks("PreToolUse");
        await_count(&sandbox, "0");
        assert!(
            dunstctl(&sandbox, &["history"])
                .contains("Claude needs your input (permission: &lt;b&gt;)")
        );

        agent.hooks("Stop");
        await_count(&sandbox, "1");
        dunstctl(&sandbox, &["action"]);
        tmux.await_format("main", "#{pane_id}", &hidden);
        await_count(&sandbox, "0");

        assert_eq!(
            sandbox.headsup(&["notifications", "test"]),
            "Sent a test notification through the desktop.\n"
        );
        await_count(&sandbox, "1");
    }

    #[test]
    fn a_notification_shows_its_request_and_its_buttons_answer_that_one() {
        use serde_json::{Value, json};

        let mut sandbox = Sandbox::new();
        let _desktop = desktop(&mut sandbox);
        sandbox.configure("notifications = { after = 0, command = 'env >>~/told' }");
        let (_daemon, agent) = (sandbox.daemon(), sandbox.agent("api", vec![]));
        let ask = |tool, input| {
            await_count(&sandbox, "0");
            let (hook, _) = agent.ask(&sandbox, tool, input);
            await_count(&sandbox, "1");
            hook
        };
        let press = |label: &str| {
            sandbox.write("choice", format!("^#{label} "));
            dunstctl(&sandbox, &["context"]);
        };
        let has_shown = |text| dunstctl(&sandbox, &["history"]).contains(text);

        let hook = ask("Bash", json!({"command": "make <secret>"}));
        press("Allow");
        assert_eq!(hook.decision(), json!({"behavior": "allow"}));
        agent.hooks("UserPromptSubmit");
        wait::until("its withdrawal", || has_shown("Bash: make &lt;secret&gt;"));

        let hook = ask("Bash", json!({"command": "true; ".repeat(40)}));
        press("Deny");
        assert_eq!(hook.decision()["behavior"], "deny");
        assert!(!sandbox.read("offered").contains("Allow"));
        agent.hooks("UserPromptSubmit");

        // One dialog follows another, with no change of state between them.
        let replaced = ask("Bash", json!({"command": "replaced"}));
        let options = json!([{"label": "Red"}, {"label": "Blue"}]);
        let question = json!({"questions": [{"question": "Colour?", "options": options}]});
        let (hook, _) = agent.ask(&sandbox, "AskUserQuestion", question);
        wait::until("its withdrawal", || has_shown("Bash: replaced"));
        await_count(&sandbox, "1");
        press("Blue");
        assert_eq!(hook.decision()["updatedInput"]["answers"], json!({"Colour?": "Blue"}));
        assert_eq!(replaced.decision(), Value::Null);
        agent.hooks("UserPromptSubmit");

        let (told, log) = (sandbox.read("told"), sandbox.read(sandbox.state("headsup.log")));
        assert!(told.contains("HEADSUP_BODY") && !told.contains("secret"));
        assert!(log.contains("notification") && !log.contains("secret"));
        sandbox.configure(
            r#"notifications = { after = 0, command = 'echo "$HEADSUP_TEXT" >~/text' }"#,
        );
        sandbox.ask_daemon(json!("reload"));
        let _hook = ask("Bash", json!({"command": "ls"}));
        wait::until_eq(|| sandbox.read("text"), "Bash: ls\n");
    }
}
