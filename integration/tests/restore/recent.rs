//! Finding an ended session, and resuming it.

use std::fs;

use serde_json::{Value, json};

use super::{converse, set_up};
use crate::support::resumable::ids;
use crate::support::sandbox::{HEADSUP, Sandbox};
use crate::support::wait;

#[test]
fn an_ended_session_is_found_by_its_words_and_resumed_here_or_in_a_tab() {
    let sandbox = Sandbox::new();
    let (_daemon, tmux) = set_up(&sandbox);
    let panes = converse(&sandbox, &tmux, &["shop-api", "shop-web"]);
    tmux.enter(&panes[0], "title Fix the Login");
    let transcript = sandbox.home.join(".claude/projects/p/shop-web.jsonl");
    let line =
        json!({"type": "user", "gitBranch": "dark-mode", "cwd": sandbox.home.join("shop-web")});
    crate::support::agent::append_line(&transcript, &line);
    sandbox.await_saved("sessions.json", "Fix the Login", 1);
    sandbox.await_saved("sessions.json", "dark-mode", 1);
    for (pane, id) in panes.iter().zip(["shop-api", "shop-web"]) {
        tmux.enter(pane, "exit");
        wait::until("it to exit", || sandbox.conversation(id).is_null());
    }
    let found = |words: &[&str]| ids(&sandbox.json(&[&["recent", "--json"], words].concat()));
    assert_eq!(found(&[]), ["shop-web", "shop-api"]);
    assert_eq!(
        [found(&["login", "FIX"]), found(&["dark"]), found(&["p-api"])],
        [["shop-api"], ["shop-web"], ["shop-api"]]
    );
    assert!(sandbox.headsup(&["recent"]).contains("Fix the Login"));
    assert!(sandbox.run(&["resume", "shop"]).failure().contains("fits 2 ended sessions"));
    assert!(sandbox.run(&["resume", "cart"]).failure().contains("no ended session"));

    tmux.enter(&panes[1], &format!("{HEADSUP} resume login api"));
    tmux.await_screen(&panes[1], "earlier: words of shop-api");
    wait::until_eq(
        || sandbox.conversation("shop-api")["cwd"].clone(),
        json!(sandbox.home.join("shop-api")),
    );
    assert!(sandbox.run(&["resume", "shop-api"]).failure().contains("running already"));

    sandbox.run_in(&tmux.env("%0"), &["resume", "shop-web", "--tab"]).success();
    let pane = sandbox.conversation("shop-web")["pane"].as_str().unwrap().to_owned();
    assert!(!panes.contains(&pane));
    tmux.await_screen(&pane, "earlier: words of shop-web");
    assert_eq!(found(&[]), [""; 0]);
}

#[test]
fn a_conversation_that_was_cleared_is_recent_and_can_be_resumed_beside_the_new_one() {
    let sandbox = Sandbox::new();
    let (_daemon, tmux) = set_up(&sandbox);
    let pane = tmux.shell(&sandbox, &["new-window"], "api-old");
    tmux.converse(&sandbox, &pane, "first", "claude --resume first");
    tmux.enter(&pane, "clear second\rsay more");
    sandbox.await_saved("recent.json", r#""session_id":"first""#, 1);
    assert_eq!(ids(&sandbox.json(&["recent", "--json"])), ["first"]);
    assert_eq!(sandbox.offered(), [""; 0]);

    converse(&sandbox, &tmux, &["api"]);
    assert!(sandbox.run(&["resume", "api"]).failure().contains("api is running already"));
    // The process that has left it still names it on its command line.
    sandbox.run_in(&tmux.env("%0"), &["resume", "first", "--tab"]).success();
    assert_ne!(sandbox.conversation("first")["pid"], sandbox.conversation("second")["pid"]);
    assert_eq!(ids(&sandbox.json(&["recent", "--json"])), [""; 0]);
}

#[test]
fn top_says_how_many_can_be_restored_and_resumes_one() {
    let sandbox = Sandbox::new();
    let (_daemon, old) = set_up(&sandbox);
    converse(&sandbox, &old, &["apples", "pears"]);
    let tmux = sandbox.tmux("viewer");
    tmux.run(&["respawn-pane", "-k", "-t%0", HEADSUP, "top"]);
    old.quit(&sandbox);
    tmux.await_screen("%0", "2 sessions can be restored");
    tmux.run(&["send-keys", "-t%0", "r"]);
    tmux.await_screen("%0", "~/pears");
    tmux.enter("%0", "appl");
    wait::until_eq(|| sandbox.conversation("apples")["place"].clone(), "main:1");
    assert_eq!(sandbox.offered(), ["pears"]);
}

#[test]
fn the_records_go_after_30_days_on_request_and_with_a_purge() {
    let sandbox = Sandbox::new();
    let ended = |id: &str, days| {
        let at = chrono::Utc::now() - chrono::TimeDelta::days(days);
        json!({"agent": "claude", "session_id": id, "cwd": "/src/api", "ended_at": at})
    };
    let records = json!({"version": 1, "sessions": [ended("young", 29), ended("aged", 31)]});
    let store = || sandbox.write(sandbox.state("recent.json"), records.to_string());
    store();
    assert_eq!(ids(&sandbox.json(&["recent", "--json"])), ["young"]);
    let daemon = sandbox.daemon();
    wait::until("the old one to go", || {
        !sandbox.read(sandbox.state("recent.json")).contains("aged")
    });
    assert!(sandbox.headsup(&["usage", "forget", "--yes"]).contains("`headsup recent --clear`"));
    assert_eq!(ids(&sandbox.json(&["recent", "--json"])), ["young"]);
    sandbox.headsup(&["recent", "--clear"]);
    assert_eq!(sandbox.json(&["recent", "--json"])["sessions"], Value::Array(vec![]));
    assert!(!sandbox.read(sandbox.state("recent.json")).contains("young"));

    drop(daemon);
    let file = store();
    assert!(sandbox.headsup(&["uninstall", "--yes"]).contains("list of ended sessions are kept"));
    assert!(fs::exists(&file).unwrap());
    assert!(sandbox.headsup(&["uninstall", "--yes", "--purge"]).contains("list of ended sessions"));
    assert!(!fs::exists(&file).unwrap());
}

#[test]
fn a_title_that_is_written_just_before_the_end_is_kept() {
    let sandbox = Sandbox::new();
    let (daemon, agent) = (sandbox.daemon(), sandbox.agent("api", vec![]));
    agent.hooks("UserPromptSubmit Stop");
    agent.await_state("done");
    daemon.signal(libc::SIGSTOP);
    agent.write_transcript(json!({"type": "ai-title", "aiTitle": "Last words"}));
    agent.hooks("SessionEnd");
    daemon.signal(libc::SIGCONT);
    sandbox.await_saved("recent.json", "Last words", 1);
}

#[test]
fn clearing_the_list_asks_while_sessions_can_be_restored() {
    let sandbox = Sandbox::new();
    let (_daemon, tmux) = set_up(&sandbox);
    converse(&sandbox, &tmux, &["api"]);
    tmux.quit(&sandbox);
    let viewer = sandbox.tmux("viewer");
    for (answer, said, left) in [("", "nothing was deleted", 1), ("y", "is deleted", 0)] {
        let pane = viewer.shell(&sandbox, &["new-window"], "api");
        viewer.enter(&pane, &format!("{HEADSUP} recent --clear"));
        viewer.await_screen(&pane, "1 session can still be restored");
        viewer.enter(&pane, answer);
        viewer.await_screen(&pane, said);
        assert_eq!(sandbox.offered().len(), left);
    }
}
