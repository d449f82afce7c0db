//! The page's main paths in Firefox.

use serde_json::json;

use super::browser::{Browser, pane};
use crate::support::sandbox::Sandbox;
use crate::support::spending::{minutes_ago, now, payload, reply};

#[test]
fn every_view_works_and_the_page_reconnects() {
    let sandbox = Sandbox::at_noon();
    let mut browser = Browser::firefox(&sandbox);
    let tmux = sandbox.tmux("tmux");
    let second = tmux.split("%0");
    tmux.play(&second, "echo hello");
    let agent = sandbox.agent("api", tmux.env(&second));
    sandbox.log_in("me@example.com");
    sandbox.spend("one", &[reply("a", &minutes_ago(1), 80_000)]);
    let daemon = sandbox.daemon();
    sandbox.statusline(&payload("one", 1, 42.0, now() + 3600));
    browser.open(&sandbox.dashboard(&tmux.env("%0")).url, json!({}));

    browser.see(".screen text:text('hello')");
    agent.hooks("UserPromptSubmit PermissionRequest");
    browser.click("#needs .card:has-text('Wants permission to use Bash')");
    tmux.await_format(&second, "#{pane_active}", "1");
    browser.on(&format!("{} .go", pane(&second)), "focus");
    browser.press("z");
    browser.see(".enlarged text:text('hello')");
    browser.press("Escape");
    browser.see(".go:focus");
    browser.press("r");
    browser.enter_name("renamed");
    browser.await_texts("#needs .card b", &["renamed"]);
    browser.click(".new-tab");
    browser.click(".menu :text-is('Single')");
    browser.see(".tab >> nth=1 >> .go:focus");
    browser.press("h");
    browser.await_texts("#hidden", &["Hidden: 1"]);
    browser.click("#bell");
    browser.see("#notices .card");
    browser.press("Escape");

    browser.click("a:text('Usage')");
    browser.await_texts(".quota strong, #by-day header b", &["42%", "$2.00"]);
    browser.see(".budget[data-mood]");
    drop(daemon);
    browser.see("#connection");
    let _daemon = sandbox.daemon();
    browser.click("a:text('Today')");
    browser.see(".track .waiting");
    browser.click("a:text('Debug')");
    browser.see(".steps :text('permission: Bash')");
}
