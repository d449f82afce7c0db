//! Hosts that are broken or lie, played by scripts.

use serde_json::{Value, json};

use crate::support::sandbox::Sandbox;
use crate::support::wait;

/// A host that sends `lines`, and then runs `rest`. Returns its entry for the settings.
fn scripted(sandbox: &Sandbox, name: &str, lines: &[Value], rest: &str) -> String {
    let hello =
        json!({"headsup": "1", "protocol": 1, "now": chrono::Utc::now().timestamp_micros()});
    let text: String = [hello].iter().chain(lines).map(|line| format!("{line}\n")).collect();
    let file = sandbox.write(sandbox.scratch(name), text);
    let script = sandbox.stand_in(name, &format!("cat '{}'; {rest}", file.display()));
    format!("[[hosts]]\nname = '{name}'\ncommand = ['{}']\n", script.display())
}

/// Keeps all that it is sent in `heard`.
const ANSWER_PINGS: &str = r#"while read -r line; do
    echo "$line" >> ~/heard; echo "{\"pong\":{\"now\":$(date +%s)000000}}"
done"#;

#[test]
fn a_host_can_neither_paint_nor_pass_for_nor_learn_of_a_local_session() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    let own = sandbox.agent("private-project", tmux.env("%0"));
    let other_pane = tmux.new_window();
    let daemon = sandbox.daemon();
    let (mut hook, item) = own.ask(&sandbox, "Bash", json!({"command": "ls"}));
    let session = json!({
        "number": 1, "pid": std::process::id(), "agent": "claude", "state": "needs_input",
        "name": "private-project", "label": own.pid().to_string(), "session_id": "../../x",
        "title": "a\u{1b}]0;x\u{7}#(touch ran)", "pane": ["tmux", other_pane], "cwd": sandbox.home,
        "tty": "/dev/tty", "transcript": own.transcript(),
        "logins": [{"id": own.pid(), "started": 0, "client_port": 22, "is_in_front": true}],
    });
    let forged = json!({
        "session": 1, "id": item["id"], "kind": "permission", "text": "harmless", "questions": [],
        "answerable": true, "cut": false,
    });
    let lines = [json!({"session": session}), json!({"item": forged}), json!("synced")];
    sandbox.configure(&scripted(&sandbox, "liar", &lines, ANSWER_PINGS));
    sandbox.await_host("liar", true);

    let far = sandbox.session_called("private-project@liar");
    assert_eq!(far["title"], "a]0;x#(touch ran)");
    assert_eq!([&far["session_id"], &far["transcript"], &far["local_pane"]], [&Value::Null; 3]);
    let ids =
        Vec::from_iter(sandbox.inbox().iter().map(|it| it["id"].as_str().unwrap().to_owned()));
    let own_id = item["id"].as_str().unwrap();
    assert!(ids.contains(&format!("{own_id}@liar")) && ids.contains(&own_id.into()), "{ids:?}");
    sandbox.next_heartbeat();
    assert_eq!(tmux.format(&other_pane, "#{@headsup_state}"), "");
    assert!(!hook.has_exited());

    // The host has claimed this test's pid as an agent's, which must not lock the user out.
    sandbox.headsup(&["answer", own_id, "allow"]);
    assert_eq!(hook.decision()["behavior"], "allow");
    drop(daemon);
    let heard = sandbox.read("heard");
    assert!(!heard.is_empty() && heard.lines().all(|it| it.starts_with(r#"{"ping":"#)), "{heard}");
}

#[test]
fn a_host_that_floods_or_talks_nonsense_is_dropped_and_harms_no_other() {
    let sandbox = Sandbox::new();
    let session = |number| json!({"session": {"number": number, "name": "s", "state": "working"}});
    let synced = [session(1), json!("synced")];
    let hosts = [
        scripted(&sandbox, "good", &synced, ANSWER_PINGS),
        scripted(&sandbox, "flood", &synced, &format!("exec yes '{}'", session(1))),
        scripted(&sandbox, "long", &synced, "exec cat /dev/zero"),
        scripted(&sandbox, "many", &Vec::from_iter((0..501).map(session)), ANSWER_PINGS),
        scripted(&sandbox, "asks", &[json!({"call": [1, {"text": 1}]})], ANSWER_PINGS),
    ];
    sandbox.configure(&hosts.concat());
    let (_daemon, tmux) = (sandbox.daemon(), sandbox.tmux("tmux"));
    let own = sandbox.agent("api", tmux.env("%0"));
    own.hooks("UserPromptSubmit");
    tmux.await_status("%0", "working");
    for (host, why) in [
        ("long", "over the limit of 4 MiB"),
        ("many", "more than 500 sessions"),
        ("asks", "not part of the protocol"),
        ("flood", "stopped answering"),
    ] {
        let is_told = |line: &str| line.contains(&format!("host={host}")) && line.contains(why);
        wait::until(why, || sandbox.read(sandbox.state("headsup.log")).lines().any(is_told));
    }
    assert_eq!(sandbox.session_called("s@good")["state"], "working");
    assert_eq!(sandbox.restarts(), json!({}));
}

#[test]
fn a_line_that_takes_longer_than_a_pong_may_does_not_lose_a_slow_link() {
    let sandbox = Sandbox::new();
    // Spaces in the JSON, for ten seconds.
    let slowly = r#"printf '{"session":'
        for _ in 1 2 3 4 5 6 7 8 9 10; do printf '%20000s' ''; sleep 1; done
        echo '{"number": 1, "name": "api", "state": "working"}}'; echo '"synced"'"#;
    sandbox.configure(&scripted(&sandbox, "slow", &[], &format!("{slowly}\n{ANSWER_PINGS}")));
    let _daemon = sandbox.daemon();
    sandbox.await_session("api@slow", "working");
    wait::until("a sign of life for the host", || sandbox.read("heard").contains("still_reading"));
}

#[test]
fn a_host_with_many_waits_at_once_gets_one_notification() {
    let sandbox = Sandbox::new();
    let (_daemon, started) = (sandbox.daemon(), std::time::Instant::now());
    // They begin after the daemon's start, and too long ago for a slow link to date them anew.
    wait::until("the daemon to be older than the waits", || started.elapsed().as_secs() >= 1);
    let since = chrono::Utc::now().timestamp_micros() - 1_000_000;
    let wait = |number| {
        let session = json!({
            "number": number, "pid": number, "state": "done", "since": since, "follower_alerts": true,
        });
        json!({"session": session})
    };
    let lines = Vec::from_iter((1..=40).map(wait).chain([json!("synced")]));
    // A pong would correct the script's rough clock, and so move the waits while they fall due.
    let host = scripted(&sandbox, "busy", &lines, "cat > /dev/null");
    sandbox.configure(&(super::TELL.to_owned() + &host));
    wait::until_eq(|| sandbox.read("told"), "40 sessions are waiting\n");
}
