//! The Recent view.

use serde_json::json;

use super::browser::Browser;
use crate::support::sandbox::Sandbox;

#[test]
fn ended_sessions_are_listed_and_searched_but_for_the_excluded() {
    let sandbox = Sandbox::new();
    let mut browser = Browser::start(&sandbox);
    sandbox.configure("[dashboard]\nexclude = ['payroll']");
    let at = chrono::Utc::now() - chrono::TimeDelta::hours(2);
    let ended = |id: &str, title: &str, branch: &str| {
        let cwd = sandbox.home.join(id);
        json!({"agent": "claude", "session_id": id, "cwd": cwd, "title": title, "branch": branch, "ended_at": at})
    };
    let sessions = [
        ended("api", "<b>Fix</b> it", "main"),
        ended("web", "Dark mode", "night"),
        ended("payroll", "Sums", "main"),
    ];
    sandbox.write(
        sandbox.state("recent.json"),
        json!({"version": 1, "sessions": sessions}).to_string(),
    );
    let _daemon = sandbox.daemon();
    browser.open(&format!("{}#recent", sandbox.dashboard(&Vec::new()).url), json!({}));
    browser.await_texts("#recent li code", &["headsup resume api", "headsup resume web"]);
    browser.see("#recent li:has-text('<b>Fix</b> it')");
    browser.assert_accessible("the Recent view");
    browser.click("#recent input");
    browser.press("n i g");
    browser.await_texts("#recent li code", &["headsup resume web"]);
}
