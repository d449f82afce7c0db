//! Sessions come back into tmux as they were.

use serde_json::{Value, json};

use super::{converse, cut_the_power, set_up};
use crate::support::sandbox::Sandbox;
use crate::support::wait;

const LAYOUT: &str =
    "#S:#I #{?automatic-rename,,#W} #{pane_left},#{pane_top} #{b:pane_current_path}";

#[test]
fn after_a_power_cut_each_conversation_is_back_in_its_place() {
    let sandbox = Sandbox::new();
    let (daemon, tmux) = set_up(&sandbox);
    let left =
        tmux.shell(&sandbox, &["new-session", "-swork", "-nmine #[x]", "-x130", "-y40"], "api");
    let right = tmux.shell(&sandbox, &["split-window", "-hl30", "-t", &left], "web");
    let alone = tmux.shell(&sandbox, &["new-window", "-twork:4"], "docs");
    let other = tmux.shell(&sandbox, &["new-session", "-splay"], "game");
    tmux.converse(&sandbox, &left, "first", "claude --model opus 'a secret prompt'");
    tmux.converse(&sandbox, &right, "b", "TOKEN=secret CLAUDE_CONFIG_DIR=~/job claude");
    tmux.converse(&sandbox, &alone, "c", "claude");
    tmux.converse(&sandbox, &other, "d", "claude");
    tmux.enter(&left, "clear a\rsay words of a\rtitle Fix the login");
    tmux.enter(&right, "UserPromptSubmit");
    tmux.enter(&alone, "UserPromptSubmit\rPermissionRequest");
    tmux.enter(&other, "UserPromptSubmit\rInterrupt");
    tmux.run(&["move-window", "-s", &alone, "-twork:7"]);
    sandbox.run_in(&tmux.env(&right), &["label", "front end"]).success();
    for text in ["Fix the login", "front end", "needs_input", "working", "\"ended_by_user\":true"] {
        sandbox.await_saved("sessions.json", text, 1);
    }
    sandbox.await_saved("layouts.json", "\"tab\":7", 1);
    sandbox.await_saved("layouts.json", "\"frame\"", 4);
    let layout = || {
        let panes = tmux.run(&["list-panes", "-aF", LAYOUT]);
        Vec::from_iter(panes.lines().filter(|line| !line.starts_with("main")).map(String::from))
    };
    let before = layout();
    cut_the_power(&sandbox, daemon, &tmux);

    assert!(sandbox.headsup(&["status"]).contains("4 sessions can be restored"));
    let listed = sandbox.json(&["restore", "--dry-run", "--json"]);
    let facts =
        |it: &Value| json!([it["agent"], it["session_id"], it["cwd"], it["title"], it["command"]]);
    let command = ["claude", "--resume", "a", "--model", "opus"];
    let expected = json!(["claude", "a", sandbox.home.join("api"), "Fix the login", command]);
    assert_eq!(facts(&listed["sessions"][1]), expected);
    let _daemon = sandbox.daemon();
    wait::until_eq(|| sandbox.status()["restorable"].clone(), 4);
    assert_eq!(sandbox.read("launches").lines().count(), 4, "something started by itself");

    let said = sandbox.headsup(&["restore", "--yes"]);
    assert!(said.contains("front end: turn cut off") && said.contains("attach"), "{said}");
    assert_eq!(layout(), before);
    for (id, place, state, detail) in [
        ("a", "work:0.0", "done", json!("unread reply")),
        ("b", "work:0.1", "done", json!("turn cut off")),
        ("c", "work:7", "done", json!("turn cut off at a request")),
        ("d", "play:0", "idle", json!(null)),
    ] {
        tmux.await_screen(place, &format!("earlier: words of {id}"));
        let facts = || {
            json!(
                ["place", "state", "detail", "seen"].map(|it| sandbox.conversation(id)[it].clone())
            )
        };
        wait::until_eq(facts, json!([place, state, detail, false]));
    }
    assert_eq!(sandbox.conversation("b")["label"], "front end");
    assert_eq!(sandbox.conversation("b")["config_dir"], json!(sandbox.home.join("job")));
    assert_eq!(sandbox.conversation("a")["title"], "Fix the login");
    wait::until_eq(|| sandbox.status()["restorable"].clone(), 0);

    assert!(sandbox.headsup(&["restore", "--yes"]).contains("Nothing to restore"));
    assert_eq!((layout(), sandbox.read("launches").lines().count()), (before, 8));
    tmux.enter("work:0.1", "say more");
    wait::until_eq(|| sandbox.conversation("b")["detail"].clone(), Value::Null);
    for file in walkdir::WalkDir::new(sandbox.state("")).into_iter().flatten() {
        let is_text = file.file_type().is_file();
        assert!(!(is_text && sandbox.read(file.path()).contains("secret")), "{file:?}");
    }
}

#[test]
fn idle_shells_that_have_come_back_are_used_and_no_other_pane_is_typed_into() {
    let sandbox = Sandbox::new();
    let (_daemon, old) = set_up(&sandbox);
    converse(&sandbox, &old, &["a", "b", "c", "d"]);
    old.quit(&sandbox);

    let tmux = sandbox.tmux("sockets/tmux");
    let panes = ["a", "b", "c", "d"].map(|folder| tmux.shell(&sandbox, &["new-window"], folder));
    tmux.run(&["send-keys", "-t", &panes[0], "touch half-typed "]);
    tmux.enter(&panes[1], "cat > typed");
    sandbox.write("c/script", "read -r line; echo \"$line\" > typed");
    tmux.enter(&panes[2], "exec bash script");
    tmux.enter(&panes[3], "claude --resume d");
    tmux.await_screen(&panes[0], "half-typed");
    tmux.await_format(&panes[1], "#{pane_current_command}", "cat");
    wait::until("the script", || {
        let pid = tmux.format(&panes[2], "#{pane_pid}");
        sandbox
            .command("ps")
            .args(["-oargs=", "-p", &pid])
            .output()
            .unwrap()
            .stdout
            .ends_with(b"script\n")
    });
    wait::until_eq(|| sandbox.conversation("d")["pane"].clone(), panes[3].as_str());
    assert_eq!(sandbox.offered(), ["a", "b", "c"]);

    sandbox.run_in(&tmux.env("%0"), &["restore", "--yes"]).success();
    assert_eq!(sandbox.conversation("a")["pane"], panes[0]);
    for id in ["b", "c"] {
        let pane = sandbox.conversation(id)["pane"].as_str().unwrap().to_owned();
        assert!(!panes.contains(&pane));
        assert_eq!(sandbox.read(format!("{id}/typed")), "");
    }
    assert!(!sandbox.home.join("a/half-typed").exists());
    assert_eq!(tmux.run(&["list-panes", "-a"]).lines().count(), 7);
}

#[test]
fn an_agent_that_is_silent_until_its_first_prompt_shows_and_is_not_restored_twice() {
    let sandbox = Sandbox::new();
    let (_daemon, tmux) = set_up(&sandbox);
    // As the real one, it runs its hooks from a child of the program that was started.
    let hook = format!("{} --agent codex", crate::support::sandbox::HOOK);
    let payload = r#"{\"hook_event_name\":\"$event\",\"session_id\":\"$id\",\"cwd\":\"$PWD\"}"#;
    let child = format!("while read -r event; do echo \"{payload}\" | {hook}; done");
    let child = sandbox.stand_in("codex-native", &child);
    sandbox.stand_in(
        "codex",
        &format!("echo \"codex $*\"; id=${{ID:-$2}} '{}'; exit", child.display()),
    );
    for id in ["one", "two"] {
        let pane = tmux.shell(&sandbox, &["new-window"], id);
        tmux.enter(&pane, &format!("ID={id} codex\nUserPromptSubmit\n"));
        wait::until_eq(|| sandbox.conversation(id)["state"].clone(), "working");
    }
    tmux.quit(&sandbox);

    let tmux = sandbox.tmux("sockets/tmux");
    let by_hand = tmux.shell(&sandbox, &["new-window"], "two");
    tmux.enter(&by_hand, "codex resume two");
    tmux.await_screen(&by_hand, "two\ncodex resume two");
    assert_eq!(sandbox.offered(), ["one"]);
    sandbox.headsup(&["restore", "--yes"]);
    let restored = sandbox.conversation("one");
    assert_eq!([&restored["agent"], &restored["detail"]], ["codex", "turn cut off"]);
    assert_eq!(sandbox.offered(), [""; 0]);

    tmux.enter(restored["pane"].as_str().unwrap(), "SessionStart");
    wait::until("its own process to report", || {
        sandbox.conversation("one")["pid"] != restored["pid"]
    });
    assert_eq!(sandbox.conversation("one")["detail"], "turn cut off");
    assert_eq!(sandbox.status()["sessions"].as_array().unwrap().len(), 1);
}

#[test]
fn sessions_of_one_folder_keep_their_numbers() {
    let sandbox = Sandbox::new();
    let (daemon, tmux) = set_up(&sandbox);
    let ids = ["gone", "a", "b"];
    let panes = ids.map(|_| tmux.shell(&sandbox, &["new-window"], "shop"));
    // Against the order of the tabs, in which they are restored.
    for (id, pane) in ids.iter().zip(panes.iter().rev()) {
        tmux.converse(&sandbox, pane, id, "claude");
    }
    tmux.enter(&panes[2], "exit");
    wait::until("it to exit", || sandbox.conversation("gone").is_null());
    let names = || ["a", "b"].map(|id| sandbox.conversation(id)["name"].clone());
    assert_eq!(names(), ["shop@2", "shop@3"]);
    sandbox.headsup(&["recent"]);
    cut_the_power(&sandbox, daemon, &tmux);

    let _daemon = sandbox.daemon();
    let said = sandbox.headsup(&["restore", "--yes"]);
    assert!(said.contains("✓ shop (a)") && said.contains("✓ shop (b)"), "{said}");
    wait::until_eq(names, ["shop@2", "shop@3"]);
}
