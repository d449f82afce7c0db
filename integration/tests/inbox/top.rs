//! Answering in `top`, and the popup that opens it.

use serde_json::{Value, json};

use super::{bash, questions};
use crate::support::sandbox::Sandbox;
use crate::support::tmux::{Screen, Tmux};
use crate::support::top::Top;
use crate::support::wait;

#[test]
fn top_answers_each_kind_of_request() {
    let sandbox = Sandbox::new();
    let (_daemon, agent) = (sandbox.daemon(), sandbox.agent("shop", vec![]));
    let top = Top::open(&sandbox);
    let answer = |tool, input: Value, shown, steps: &[(&str, &[&str])]| {
        let (hook, _) = agent.ask(&sandbox, tool, input);
        top.await_text(shown);
        top.press(&["Tab"]);
        for (offer, keys) in steps {
            top.await_text(offer);
            top.press(keys);
        }
        hook.decision()
    };
    let allowed = answer("Bash", bash("ls\x1b[2J"), r"│ ls\u{1b}[2J", &[("y allow", &["y"])]);
    assert_eq!(allowed, json!({"behavior": "allow"}));
    let denied = answer("Bash", bash("rm x"), "rm x", &[("n deny", &["n", "query", "Enter"])]);
    assert_eq!(denied, json!({"behavior": "deny", "message": "query"}));
    let plan = answer("ExitPlanMode", json!({"plan": "Do it"}), "Do it", &[("y approve", &["y"])]);
    assert_eq!(plan["behavior"], "allow");

    let steps: [(_, &[_]); 2] = [("2 Blue", &["y", "2"]), ("2 of 2: Name?", &["t", "Jo", "Enter"])];
    let chosen = answer("AskUserQuestion", questions(), "1. Red: Warm", &steps);
    assert_eq!(chosen["updatedInput"]["answers"], json!({"Colour?": "Blue", "Name?": "Jo"}));
    let options = ["A", "B", "C"].map(|label| json!({"label": label}));
    let several =
        json!({"questions": [{"question": "Which?", "options": options, "multiSelect": true}]});
    let ticked =
        answer("AskUserQuestion", several, "Which?", &[("3 C", &["3", "2", "1", "2", "Enter"])]);
    assert_eq!(ticked["updatedInput"]["answers"], json!({"Which?": "A, C"}));
}

#[test]
fn top_allows_nothing_until_all_of_it_has_been_on_screen() {
    let sandbox = Sandbox::new();
    let (_daemon, agent) = (sandbox.daemon(), sandbox.agent("shop", vec![]));
    let long = format!("{}rm -rf the-end", "true\n".repeat(25));
    let (hook, _) = agent.ask(&sandbox, "Bash", bash(&long));
    let top = Top::open(&sandbox);
    assert!(!top.await_text("Space read on").contains("allow"));
    top.press(&["y"]);
    top.press(&["Space"]);
    assert!(top.await_text("y allow").contains("the-end"));
    top.press(&["n", "Enter"]);
    assert_eq!(hook.decision()["behavior"], "deny");

    let input = bash(&"x".repeat((1 << 20) + 1));
    // A hook gives up on so long a text rather than wait for a busy daemon.
    wait::until("the long request", || {
        agent.open_dialog(json!({"tool_name": "Bash", "tool_input": input})).decision();
        sandbox.inbox().iter().any(|item| item["cut"] == true)
    });
    assert!(!top.await_text("This is cut short").contains("allow"));
}

#[test]
fn a_key_in_top_never_moves_to_another_request() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let [shop, blog] = ["shop", "blog"].map(|name| sandbox.agent(name, vec![]));
    let (_first, _) = shop.ask(&sandbox, "Bash", bash("echo first"));
    let top = Top::open(&sandbox);
    top.await_text("y allow");
    let (replacement, _) = shop.ask(&sandbox, "Bash", bash("echo second"));
    assert!(top.await_text("echo second").contains("This is another request"));
    top.press(&["y", "Tab", "n", "too"]);
    top.await_text("too▏");

    // The request is answered in its pane while a reason is typed, and another moves up.
    let (neighbour, _) = blog.ask(&sandbox, "Bash", bash("echo third"));
    shop.hooks("Stop");
    assert_eq!(replacement.decision(), Value::Null);
    top.await_text("done");
    top.press(&["y", "Enter"]);
    assert!(top.await_text("that request is gone").contains("echo third"));
    top.press(&["y", "Tab", "n", "Enter"]);
    assert_eq!(neighbour.decision()["behavior"], "deny");
}

#[test]
fn prefix_and_a_open_the_inbox_unless_the_user_has_that_key() {
    let sandbox = Sandbox::new();
    let [tmux, other] = ["tmux", "other"].map(|name| sandbox.tmux(name));
    other.run(&["bind", "A", "clock-mode"]);
    let keys = |tmux: &Tmux| tmux.run(&["list-keys", "-T", "prefix"]);
    let before = [keys(&tmux), keys(&other)];
    let screen = Screen::of(&sandbox, &tmux);
    let _daemon = sandbox.daemon();
    let shop = sandbox.agent("shop", tmux.env(&tmux.new_window()));
    let blog = sandbox.agent("blog", other.env("%0"));
    blog.hooks("UserPromptSubmit");
    let (hook, _) = shop.ask(&sandbox, "Bash", bash("make clean"));
    wait::until("both set-ups", || [&tmux, &other].iter().all(|it| keys(it).contains("@headsup")));
    assert!(!keys(&other).contains("@headsup_inbox"));

    screen.press(&["C-b", "A"]);
    screen.await_text("│ make clean");
    screen.await_text("y allow");
    screen.press(&["y", "q"]);
    assert_eq!(hook.decision()["behavior"], "allow");
    sandbox.headsup(&["disable"]);
    wait::until_eq(|| [keys(&tmux), keys(&other)], before);
    assert!(!tmux.run(&["show", "-g"]).contains("@headsup_inbox"));
}
