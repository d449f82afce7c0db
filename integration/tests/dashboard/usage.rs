//! The Usage view says what `headsup usage` says, warnings included.

use serde_json::json;

use super::browser::Browser;
use crate::support::sandbox::Sandbox;
use crate::support::spending::{minutes_ago, now, payload, reply};
use crate::support::wait;

#[test]
fn a_quota_has_the_commands_forecast_and_pace_and_no_other() {
    let sandbox = Sandbox::at_noon();
    let mut browser = Browser::start(&sandbox);
    sandbox.log_in("me@example.com");
    let _daemon = sandbox.daemon();
    let mut reading = payload("one", 1, 80.0, now() + 4 * 3600);
    reading["rate_limits"]["seven_day"] =
        json!({"used_percentage": 100, "resets_at": now() + 7 * 86_400 - 900});
    sandbox.statusline(&reading);
    sandbox.backdate_readings(&[(60, 20.0), (30, 50.0), (0, 80.0)]);
    let url = format!("{}#usage", sandbox.dashboard(&Vec::new()).url);
    browser.open(&url, json!({"timezoneId": "Asia/Kathmandu"}));

    browser.await_texts(".quota p", &["80% used", "100% used"]);
    browser.await_texts(".quota > small", &["4.0× an even pace · read just now", "read just now"]);
    browser.see(".quota:has-text('100%') :text('The limit is reached')");
    browser.see(".quota:has-text('80%') :text('At this rate, full at')");
    browser.see(r".quota:has-text('100%') :text-matches('^Resets [A-Z][a-z]+ [0-9]+ [0-9:]+$')");
    let command = sandbox.headsup(&["usage"]);
    for resets in browser.call(json!(["texts", ".quota footer span"])).as_array().unwrap() {
        assert!(command.contains(&resets.as_str().unwrap().replace('R', "r")), "{command}");
    }
    browser.see("#usage .empty :text('Send an agent a prompt')");
    browser.see(".saying:text('The cap needs a day of history')");
}

#[test]
fn spending_hides_no_warning_no_day_and_no_project() {
    let sandbox = Sandbox::at_noon();
    let mut browser = Browser::start(&sandbox);
    let folder = |n| format!("/home/dev/clients/a-very-long-name-that-is-the-same/project-{n}");
    for n in 0..10 {
        let mut call = reply(&format!("m{n}"), &minutes_ago(1), 1 + 40_000 * n);
        call["cwd"] = json!(folder(n));
        if n == 1 {
            call["message"]["model"] = json!("unheard-of");
        }
        let project = folder(n).replace('/', "-");
        sandbox.append(&format!(".claude/projects/{project}/s{n}.jsonl"), &format!("{call}\n"));
    }
    sandbox.write(".config/headsup/prices.toml", "oops");
    sandbox.write(".codex/headroom/config.json", r#"{"backend": "nonsense"}"#);
    let daemon = sandbox.daemon();
    let url = format!("{}#usage", sandbox.dashboard(&Vec::new()).url);
    browser.open(&url, json!({"viewport": {"width": 390, "height": 800}, "hasTouch": true}));

    browser.see("#usage .problem:has-text('prices.toml: line 1')");
    browser.see(".budget .trouble:has-text('nothing is charged')");
    browser.see(".prices:has-text('Cost at API prices'):has-text('unheard-of')");
    browser.on("#by-project summary:text('3 more')", "tap");
    browser.see(&format!("#by-project li:has-text('{}') b:text-is('<$0.01')", folder(0)));
    browser.see(&format!("#by-project li:has-text('{}') b:text-is('unpriced')", folder(1)));
    let is_cut = "[...document.querySelectorAll('.ranking span')].some((it) => it.scrollWidth > it.clientWidth)";
    assert_eq!(browser.evaluate(is_cut), false);
    browser.on("#by-day summary", "focus");
    browser.press("Enter");
    browser.see("#by-day details b:text-is('$44.00+')");

    browser.click("input[value='7']");
    browser.click("input[value=tokens]");
    browser.call(json!(["reload"]));
    browser
        .await_texts(".controls :checked + span, #by-day header b", &["7 days", "Tokens", "1.8M"]);
    browser.see(".daily li:nth-child(7):last-child");

    drop(daemon);
    browser.see("input[value='30']:disabled");
    browser.click("input[value=cost]");
    browser.await_texts("#by-day header b", &["$44.00+"]);
    browser.click("a:text('Debug')");
    // Until the view is shown, this is its hidden headings.
    wait::until_eq(|| browser.on("#debug", "innerText"), "");
    browser.click("a:text('Usage')");

    for suffix in ["-wal", "-shm"] {
        let _ = std::fs::remove_file(sandbox.state(&format!("ledger.sqlite{suffix}")));
    }
    sandbox.write(sandbox.state("ledger.sqlite"), "no database".repeat(999));
    let _daemon = sandbox.daemon();
    browser.see("#usage .problem:has-text('ledger was damaged')");
    let ledger = rusqlite::Connection::open(sandbox.state("ledger.sqlite")).unwrap();
    ledger.pragma_update(None, "user_version", 999).unwrap();
    browser.call(json!(["reload"]));
    browser.see("#usage .problem:has-text('newer headsup')");
}
