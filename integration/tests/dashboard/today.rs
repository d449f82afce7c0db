//! Today, Debug and the bell: what they keep when the daemon is stopped or killed.

use chrono::{DateTime, TimeDelta, Timelike, Utc};
use serde_json::{Value, json};

use super::browser::Browser;
use crate::support::agent::Agent;
use crate::support::sandbox::Sandbox;
use crate::support::wait;

/// Runs a hook while no daemon does, and dates its record `minutes` before `now`.
fn hook_ago(sandbox: &Sandbox, agent: &Agent, event: &str, now: DateTime<Utc>, minutes: i64) {
    agent.hooks(event);
    let file = sandbox.state("journal/current");
    let journal = sandbox.read(&file);
    let (earlier, last) = journal.trim_end().rsplit_once('\n').unwrap_or(("", &journal));
    let mut record: Value = serde_json::from_str(last).unwrap();
    record["at"] = json!((now - TimeDelta::minutes(minutes)).timestamp_micros());
    std::fs::write(file, format!("{earlier}\n{record}\n")).unwrap();
}

#[test]
fn totals_are_the_same_with_and_without_a_kill_or_a_stop() {
    // More transitions than a session's own history holds.
    let turns = (0..20).flat_map(|n| [("UserPromptSubmit", 200 - 8 * n), ("Stop", 194 - 8 * n)]);
    let events = Vec::from_iter(turns.chain([("SessionStart", 40)]));
    for signal in [None, Some(libc::SIGKILL), Some(libc::SIGTERM)] {
        let sandbox = Sandbox::at_noon();
        sandbox.no_start_on_demand();
        let agent = sandbox.agent("api", Vec::new());
        let now = Utc::now();
        for (index, &(event, minutes)) in events.iter().enumerate() {
            hook_ago(&sandbox, &agent, event, now, minutes);
            if let Some(signal) = signal.filter(|_| index == 2) {
                let mut daemon = sandbox.daemon();
                // Once the checkpoint has these events, the journal will not bring them again.
                wait::until("a checkpoint", || sandbox.state("sessions.json").exists());
                daemon.signal(signal);
                daemon.0.wait().unwrap();
            }
        }
        let _daemon = sandbox.daemon();
        let lane = sandbox.dashboard(&Vec::new()).get("/page/timeline")["lanes"][0].take();
        assert_eq!([&lane["worked"], &lane["waited"]], [20 * 360, 20 * 120], "{signal:?}");
    }
}

#[test]
fn a_kill_empties_neither_today_nor_debug_nor_the_bell() {
    let sandbox = Sandbox::at_noon();
    let mut browser = Browser::start(&sandbox);
    sandbox.no_start_on_demand();
    let [api, web, docs] = ["api", "web", "docs"].map(|name| sandbox.agent(name, Vec::new()));
    let now = Utc::now();
    hook_ago(&sandbox, &api, "UserPromptSubmit", now, 70);
    hook_ago(&sandbox, &api, "StopFailure", now, 8);
    hook_ago(&sandbox, &api, "SessionStart", now, 7);
    let daemon = sandbox.daemon();
    let url = sandbox.dashboard(&Vec::new()).url;
    let phone = json!({"viewport": {"width": 390, "height": 800}, "timezoneId": "Asia/Kathmandu"});
    browser.open(&format!("{url}#debug"), phone);
    // Its first event is a dialog.
    web.hooks("PermissionRequest");
    docs.hooks("PermissionRequest");
    browser.await_texts("#bell .count", &["2"]);
    docs.hooks("SessionStart");
    web.write_transcript(json!({"type": "ai-title", "aiTitle": "Fix login"}));
    browser.see("summary:has-text('Fix login')");
    browser.await_texts("#bell .count", &["1"]);
    drop(api);
    browser.see("summary:has-text('api') :text('Ended')");
    wait::until("the log", || sandbox.read(sandbox.state("timeline.jsonl")).contains("ended"));

    drop(daemon);
    browser.see("#connection");
    let _daemon = sandbox.daemon();
    browser.see("body[data-connection=live]");
    browser.call(json!(["reload"]));
    browser.await_texts("#notices .card b", &["docs", "web"]);
    browser.await_texts("#bell .count", &["1"]);
    browser.see("details:has(summary:has-text('Claude')) .steps :text('permission: Bash')");
    browser.click("summary:has-text('api'):has-text('Ended')");
    let failed = now - TimeDelta::minutes(8) + TimeDelta::hours(12 - i64::from(now.hour()));
    let when = failed.format("%b %-d").to_string();
    let clock = failed.format("%H:%M:%S");
    browser
        .see(&format!(".steps li:has-text('rate limit'):has-text('{when}'):has-text('{clock}')"));
    browser.see("#debug .zone");

    browser.click("a:text('Today')");
    browser.see(".lanes tr:has(th:has-text('api'):has-text('~/api')) td:text-is('1h 2m 0s')");
    browser.await_texts(".lanes .title", &["Fix login"]);
    let adds_up = "[[0, 4], [1, 3]].every(([tile, column]) => {
        const seconds = (it) => it.textContent.match(/\\d+/g).reduce((sum, n) => sum * 60 + +n, 0);
        const rows = [...document.querySelectorAll(`.lanes tbody tr > :nth-child(${column})`)];
        const total = seconds(document.querySelectorAll('#timeline dd')[tile]);
        return rows.length == 3 && rows.reduce((sum, it) => sum + seconds(it), 0) == total;
    })";
    assert_eq!(browser.evaluate(adds_up), true);

    browser.open(&format!("{url}#debug"), json!({"locale": "zh-CN"}));
    browser.see(".steps :text('对话框已打开 · 授权：Bash')");
    let select = "getSelection().selectAllChildren(document.querySelector('.steps time'))";
    browser.evaluate(select);
    let selected = browser.evaluate("String(getSelection())");
    [&web, &docs].iter().for_each(|agent| agent.hooks("UserPromptSubmit StopFailure"));
    browser.await_texts("details[open] .pill", &["失败"; 2]);
    assert_eq!((browser.evaluate("String(getSelection())"), selected == ""), (selected, false));
}

#[test]
fn the_page_says_that_headsup_is_disabled_and_posted_events_are_refused() {
    let sandbox = Sandbox::new();
    let mut browser = Browser::start(&sandbox);
    let tmux = sandbox.tmux("tmux");
    let _daemon = sandbox.daemon();
    let dashboard = sandbox.dashboard(&tmux.env("%0"));
    browser.open(&dashboard.url, json!({}));
    let event = json!({"source": "shell", "event": "command_start", "pane_id": "%0"});
    sandbox.headsup(&["disable"]);
    browser.see("#disabled :text('headsup enable')");
    let refused = dashboard.post("/api/hook", event.clone());
    assert!(refused.status == 409 && refused.body.contains("disabled"));
    sandbox.headsup(&["enable"]);
    browser.see(".calm");
    assert_eq!(dashboard.post("/api/hook", event).status, 200);
}
