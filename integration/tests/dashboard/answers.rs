//! Requests on the page, and who may answer them.

use std::path::Path;

use serde_json::json;

use super::browser::Browser;
use crate::support::dashboard::Dashboard;
use crate::support::sandbox::Sandbox;
use crate::support::wait;

#[test]
fn only_the_latest_address_for_answers_can_answer() {
    let sandbox = Sandbox::new();
    let (daemon, agent) = (sandbox.daemon(), sandbox.agent("shop", vec![]));
    let looking = sandbox.dashboard(&vec![]);
    let [replaced, answering] = [(); 2].map(|()| sandbox.dashboard_for_answers());
    assert_eq!(sandbox.dashboard(&vec![]).url, looking.url);
    drop(daemon);
    let _daemon = sandbox.daemon();
    assert_eq!(sandbox.dashboard(&vec![]).url, looking.url);

    let (hook, item) = agent.ask(&sandbox, "Bash", json!({"command": "ls \u{202e}\u{1b}"}));
    let listed = looking.get("/page/inbox");
    assert_eq!(listed["items"][0]["text"], r"ls \u{202e}\u{1b}");
    assert_eq!(listed["mayAnswer"], false);
    assert!(!looking.send("GET /", "").body.contains(&answering.token));
    let allow = |from: &Dashboard| {
        from.post("/page/answer", json!({"id": item["id"], "answer": "allow"})).status
    };
    assert_eq!([&looking, &replaced, &answering, &answering].map(allow), [403, 401, 200, 409]);
    assert_eq!(hook.decision(), json!({"behavior": "allow"}));
    assert!(sandbox.read(sandbox.state("headsup.log")).contains("dashboard"));

    sandbox.headsup(&["dashboard", "--stop"]);
    let again = Dashboard { token: answering.token, ..sandbox.dashboard(&vec![]) };
    assert_eq!(again.send("GET /page/inbox", "").status, 401);
}

#[test]
fn an_excluded_pane_shows_no_request_and_takes_no_answer() {
    let sandbox = Sandbox::new();
    sandbox.write(".config/headsup/config.toml", "[dashboard]\nexclude = ['secret']\n");
    let tmux = sandbox.tmux("tmux");
    let (_daemon, agent) = (sandbox.daemon(), sandbox.agent("shop", tmux.env("%0")));
    let dashboard = sandbox.dashboard_for_answers();
    let (mut hook, item) = agent.ask(&sandbox, "Bash", json!({"command": "ls"}));
    wait::until_eq(|| dashboard.get("/page/inbox")["items"][0]["text"].clone(), "ls");
    let neighbour = tmux.split("%0");
    tmux.run(&["select-pane", "-t", &neighbour, "-T", "secret"]);
    tmux.run(&["resize-pane", "-Z", "-t", &neighbour]);
    assert_eq!(dashboard.get("/page/inbox")["items"][0]["text"], "ls", "behind an excluded pane");
    tmux.run(&["rename-window", "Secret"]);
    assert_eq!(dashboard.get("/page/inbox")["items"], json!([]));
    let refused = dashboard.post("/page/answer", json!({"id": item["id"], "answer": "allow"}));
    assert_eq!((refused.status, hook.has_exited()), (409, false));
}

#[test]
fn a_proxy_is_let_in_once_a_setting_names_it() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let dashboard = sandbox.dashboard(&vec![]);
    let status = |(host, origin): (&str, &str)| {
        let line = format!("GET /page/inbox?token={}", dashboard.token);
        dashboard.raw(&line, &[("Host", host), ("Origin", origin)], "").status
    };
    let by_proxy = ["box.example", &dashboard.host].map(|host| (host, "https://box.example"));
    assert_eq!(by_proxy.map(status), [403; 2]);

    let settings = ".config/headsup/config.toml";
    sandbox.write(settings, "[dashboard]\npublic_url = 'HTTPS://Box.example:443/'\n");
    let printed = sandbox.headsup(&["dashboard", "--no-open"]);
    let public = format!("https://box.example/?token={}", dashboard.token);
    assert_eq!(printed.lines().collect::<Vec<_>>(), [&dashboard.url, &public]);
    wait::until_eq(|| by_proxy.map(status), [200; 2]);
    let foreign = [
        ("box.example", "http://box.example"),
        ("box.example", "https://other.example"),
        ("other.example", "https://box.example"),
    ];
    assert_eq!(foreign.map(status), [403; 3]);

    sandbox.write(settings, "[dashboard]\npublic_url = 'https://box.example/agents'\n");
    let checked = sandbox.run(&["config", "check"]);
    assert!((checked.stdout + &checked.stderr).contains("no path"));
}

#[test]
fn a_phone_answers_each_kind_of_request() {
    let sandbox = Sandbox::new();
    let mut browser = Browser::start(&sandbox);
    let (_daemon, agent) = (sandbox.daemon(), sandbox.agent("shop", vec![]));
    let phone = json!({"viewport": {"width": 390, "height": 844}, "hasTouch": true});
    let command = format!("echo '<b>' {}", "x".repeat(200));
    let (hook, _) = agent.ask(&sandbox, "Bash", json!({"command": command}));
    browser.open(&sandbox.dashboard(&vec![]).url, phone.clone());
    browser.await_texts(".asked pre", &[&command]);
    browser.see(".asked small:has-text('--allow-answers')");
    assert_eq!(browser.evaluate("document.querySelectorAll('.asked button').length"), 0);

    browser.open(&sandbox.dashboard_for_answers().url, phone);
    browser.call(json!(["on", ".asked input", "fill", "too long"]));
    assert_eq!(browser.evaluate("document.documentElement.scrollWidth"), 390);
    browser.on(".asked button:text('Deny')", "tap");
    assert_eq!(hook.decision(), json!({"behavior": "deny", "message": "too long"}));

    let options = json!([{"label": "Red"}, {"label": "Blue"}]);
    let questions = json!({"questions": [
        {"question": "Colours?", "options": options, "multiSelect": true},
        {"question": "Name?"},
    ]});
    let (hook, _) = agent.ask(&sandbox, "AskUserQuestion", questions);
    for colour in ["Red", "Blue"] {
        browser.on(&format!(".asked label:has-text('{colour}')"), "tap");
    }
    browser.call(json!(["on", ".asked fieldset:has-text('Name?') input", "fill", "Ada"]));
    browser.screenshot(&Path::new(env!("CARGO_TARGET_TMPDIR")).join("dashboard/answering.png"));
    browser.on(".asked button:text('Answer')", "tap");
    let answers = json!({"Colours?": "Red, Blue", "Name?": "Ada"});
    assert_eq!(hook.decision()["updatedInput"]["answers"], answers);

    // Each button is noted as it first shows, to see that a tap meant for another cannot press it.
    browser.evaluate(
        "new MutationObserver(() => { const row = document.querySelector('[data-kind=plan] .send'); \
         if (row) window.wasOff ??= row.disabled; }) \
         .observe(document.body, {childList: true, subtree: true})",
    );
    let (hook, _) = agent.ask(&sandbox, "ExitPlanMode", json!({"plan": "1. Do it"}));
    browser.on(".asked button:text('Approve')", "tap");
    assert_eq!(hook.decision()["behavior"], "allow");
    assert_eq!(browser.evaluate("window.wasOff"), true);
}
