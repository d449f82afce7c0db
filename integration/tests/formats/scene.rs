//! A short day's use that writes every stored file, and what a later version must make of them.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::fixture::Fixture;
use crate::support::agent::{Agent, ORANGE, RED, merged};
use crate::support::histories::typed;
use crate::support::iterm::ITerm;
use crate::support::kitty::KittyStandIn;
use crate::support::pty::Pty;
use crate::support::resumable::ids;
use crate::support::sandbox::Sandbox;
use crate::support::spending::{now, payload, reply};
use crate::support::tmux::Tmux;
use crate::support::wait;

const THEIRS: &str = r#"{"statusLine": {"type": "command", "command": "date"}}"#;

pub struct Scene<'a> {
    pub sandbox: &'a Sandbox,
    /// The one that lives on, in iTerm2's tab A.
    pub agent: Agent<'a>,
    pub agent_started: Value,
    pub iterm: ITerm,
    pub tmux: Tmux<'a>,
    pub kitty: KittyStandIn,
    pub tty: Pty,
}

impl<'a> Scene<'a> {
    pub fn set(sandbox: &'a Sandbox) -> Self {
        sandbox.no_start_on_demand();
        sandbox.log_in("a@example.com");
        let kitty = KittyStandIn::new(sandbox);
        kitty.listen();
        sandbox.configure(
            "[notifications]\nafter = 0\ncommand = 'echo \"$HEADSUP_TITLE\" >> ~/told'\n\
             [statusline]\npreset = 'full'",
        );
        let iterm = sandbox.iterm();
        let mut agent = sandbox.agent("api", iterm.tab("A"));
        agent.session_id = "s".into();
        agent.hooks("SessionStart");
        let journal = sandbox.state("journal/current");
        let record: Value = serde_json::from_str(&sandbox.read(&journal)).unwrap();
        fs::remove_file(journal).unwrap();
        let agent_started = record["entry"]["hook"]["started"].clone();
        Self {
            sandbox,
            agent,
            agent_started,
            iterm,
            tmux: sandbox.tmux("tmux"),
            kitty,
            tty: Pty::open(),
        }
    }

    /// A session in each of the other kinds of terminal.
    pub fn others(&self) -> [Agent<'a>; 3] {
        [
            self.sandbox.agent("web", self.tmux.env("%0")),
            self.sandbox.agent("docs", self.kitty.env()),
            self.sandbox.agent_on("db", vec![("TERM_PROGRAM", "ghostty".into())], self.tty.stdio()),
        ]
    }

    #[track_caller]
    fn await_stored(&self, file: &str, text: &str) {
        let holds_it = || self.sandbox.read(self.sandbox.state(file)).contains(text);
        wait::until(&format!("{text} in {file}"), holds_it);
    }
}

pub fn play_into(dir: PathBuf) -> Fixture {
    let sandbox = &Sandbox::at_noon();
    sandbox.write(".claude/settings.json", THEIRS);
    sandbox.headsup(&["install", "--yes", "--no-service"]);
    let scene = Scene::set(sandbox);
    let Scene { agent, iterm, .. } = &scene;
    iterm
        .app()
        .sessions
        .get_mut("A")
        .unwrap()
        .profile
        .insert("Badge Text".into(), json!("earlier"));
    sandbox.spend("old", &[reply("a", "2026-03-01T12:00:00Z", 1_000_000)]);
    sandbox.spend("old", &[reply("b", "2026-03-02T12:00:00Z", 2_000_000)]);

    // The timeline is saved on a stop, and only a crash leaves paint to undo.
    let mut daemon = sandbox.daemon();
    sandbox.run_in(&scene.tmux.env("%0"), &["tmux", "init"]).success();
    let others = scene.others();
    others.iter().chain([agent]).for_each(|agent| agent.hooks("UserPromptSubmit"));
    agent.await_state("working");
    sandbox.run_in(&agent.env, &["label", "mine"]).success();
    sandbox.dashboard(&scene.tmux.env("%0"));
    daemon.signal(libc::SIGTERM);
    daemon.0.wait().unwrap();

    let daemon = sandbox.daemon();
    let with_named_tabs = [
        [("ZELLIJ_SESSION_NAME", "a"), ("ZELLIJ_PANE_ID", "0")],
        [("STY", "5000004.a"), ("WINDOW", "0")],
        [("KONSOLE_DBUS_SERVICE", ":1.1"), ("KONSOLE_DBUS_SESSION", "/Sessions/1")],
    ]
    .map(|env| sandbox.agent("more", env.map(|(name, value)| (name, value.into())).into()));
    with_named_tabs.iter().for_each(|agent| agent.hooks("SessionStart"));
    others[0].hooks("Stop");
    others[0].await_state("done");
    wait::until("the timeline's log", || sandbox.state("timeline.jsonl").exists());
    sandbox.headsup(&["next"]);
    agent.hooks("PermissionRequest");
    iterm.await_tab("A", ORANGE);
    let read = json!({"type": "tool_use", "id": "t", "name": "Read", "input": {}});
    agent.write_transcript(json!({"type": "assistant", "message": {"id": "m", "content": [read]}}));
    agent.write_transcript(typed("p", 0, "hi"));
    let places = json!({"transcript_path": agent.transcript(), "cwd": sandbox.home});
    sandbox.statusline(&merged(payload("s", 1, 81.0, now() + 3600), places));
    for (file, text) in [
        ("notified.json", "since"),
        ("quota-alerts.json", "80"),
        ("statusline/s/digest.json", "Read"),
        ("statusline/s/repo.json", "dir"),
        ("statusline/waiting.json", "mine"),
        ("statusline/spending.json", "five_hour"),
        ("scoring.json", "heuristic"),
        ("kitty.json", "unix:"),
        ("konsole.json", ":1.1"),
        ("screen.json", "5000004"),
        ("zellij.json", "zellij"),
        ("ttys.json", "/dev/"),
        ("tmux.json", "socket"),
    ] {
        scene.await_stored(file, text);
    }
    let mut ended = sandbox.agent("gone", Vec::new());
    ended.session_id = "ended".into();
    ended.hooks("UserPromptSubmit Stop");
    ended.await_state("done");
    ended.hook_with("SessionEnd", json!({"reason": "prompt_input_exit"}));
    scene.await_stored("recent.json", "gone");
    scene.await_stored("layouts.json", "frame");
    scene.await_stored("sessions.json", "needs_input");
    drop(daemon);

    // The notifier of Windows is the one that a script can stand in for.
    let drag = r#"read -r menu; echo '{"moved": [40, 50]}'; echo '{"chosen": "quit"}'; cat"#;
    sandbox.stand_in("headsup-notifier.exe", drag);
    sandbox.run_in(&[("WSL_DISTRO_NAME", "Debian".into())], &["orb", "run"]).success();

    assert_eq!(sandbox.output_tokens(), 3_000_000);
    fs::remove_file(sandbox.state("journal/current")).unwrap();
    agent.hooks("StopFailure");
    Fixture::take_from(&scene, dir)
}

/// The transcripts and the other sessions are gone by now.
pub fn carry_on_from(fixture: &Fixture) {
    let sandbox = &Sandbox::new();
    let scene = Scene::set(sandbox);
    fixture.put_in(&scene);
    let Scene { agent, iterm, tmux, kitty, tty, .. } = scene;
    tmux.run(&["set", "-p", "-t%0", "@claude_pane_status", "working"]);

    let recent = ids(&sandbox.json(&["recent", "--json"]));
    assert_eq!(recent.contains(&"ended".into()), sandbox.state("recent.json").exists());
    let session = agent.session();
    assert_eq!([&session["state"], &session["label"]], ["error", "mine"]);
    let home = [("CLAUDE_CONFIG_DIR", fixture.ledger_home())];
    let daily = sandbox.run_in(&home, &["usage", "daily", "--json", "--timezone", "UTC"]).success();
    let daily: Value = serde_json::from_str(&daily).unwrap();
    let days = daily["daily"].as_array().unwrap().iter();
    let days: Value =
        days.map(|day| json!([day["date"], day["outputTokens"], day["totalCost"]])).collect();
    assert_eq!(days, json!([["2026-03-01", 1_000_000, 25.0], ["2026-03-02", 2_000_000, 50.0]]));
    let quota = &sandbox.json(&["usage", "--json"])["accounts"][0]["fiveHour"];
    assert_eq!(quota["usedPercentage"], 81.0);

    assert_eq!(sandbox.json(&["budget", "--json"])["problems"], json!([]));

    let _daemon = sandbox.daemon();
    iterm.await_tab("A", RED);
    assert_eq!(sandbox.dashboard(&vec![]).token, "0".repeat(32));
    sandbox.statusline(&json!({"session_id": "s"}));
    tmux.await_status("%0", "");
    tty.await_text("\x1b]9;4;0\x07");
    wait::until("kitty's tab to be reset", || kitty.backgrounds() == [Value::Null]);
    drop(agent);
    wait::until_eq(|| iterm.property("A", "Badge Text"), "earlier");

    assert_eq!(sandbox.restarts(), json!({}));
    let log = sandbox.read(sandbox.state("headsup.log"));
    assert!(log.contains("starting") && !log.contains("damaged"), "{log}");
    assert!(!sandbox.read("told").contains("quota"), "an alert was repeated");
    sandbox.headsup(&["uninstall", "--yes", "--purge"]);
    let settings: Value = serde_json::from_str(&sandbox.read(".claude/settings.json")).unwrap();
    assert_eq!(settings, serde_json::from_str::<Value>(THEIRS).unwrap());
    let left = fs::read_dir(sandbox.state("")).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(left.collect::<Vec<_>>(), ["stopped"]);
}
