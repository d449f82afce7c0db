//! Other agents' history, and the user's own budget.

mod declared;
mod histories;
mod prompt_log;
mod scoring;

use serde_json::json;

use crate::support::histories::typed;
use crate::support::sandbox::Sandbox;
use crate::support::spending::payload;
use crate::support::wait;

const DAY: i64 = 24 * 60;

#[test]
fn with_no_history_the_cap_is_two_and_it_says_that_it_is_for_fun() {
    let sandbox = Sandbox::new();
    let budget = sandbox.budget();
    let figures = json!([budget["cap"], budget["spent"], budget["percent_left"], budget["agents"]]);
    assert_eq!(figures, json!([2.0, 0.0, 100.0, []]));
    assert!(sandbox.headsup(&["budget"]).contains("for fun"));
}

#[test]
fn the_cap_comes_from_the_week_and_the_spend_from_every_agent() {
    let sandbox = Sandbox::at_noon();
    let ages = [(8 * DAY, 30), (7 * DAY, 20), (DAY, 5), (1, 2)];
    let prompts = ages
        .iter()
        .flat_map(|&(age, count)| (0..count).map(move |n| typed(&format!("{age}-{n}"), age, "hi")));
    sandbox.spend("s", &prompts.collect::<Vec<_>>());
    sandbox.history("gemini");

    let budget = sandbox.budget();
    assert_eq!(
        json!([budget["cap"], budget["spent"], budget["percent_left"], budget["mood"]]),
        json!([40.0, 16.0, 60.0, "tired"])
    );
    assert!(sandbox.headsup(&["budget"]).contains("60% left  16 of 40 points used"));
    sandbox.configure("[budget]\nsource = 'Ledger'");
    assert_eq!(sandbox.budget()["spent"], 0.0, "looking has charged");
}

#[test]
fn the_day_turns_in_the_zone_that_is_set() {
    let sandbox = Sandbox::at_noon();
    sandbox.spend("s", &[typed("a", 8 * 60, "hi")]);
    assert_eq!(sandbox.share("claude")["prompts_today"], 1);
    // Where it is four in the morning, eight hours ago was yesterday.
    let hours_behind =
        (chrono::Timelike::hour(&chrono::Utc::now()) as i32 - 4 + 12).rem_euclid(24) - 12;
    sandbox.configure(&format!("[budget]\ntimezone = 'etc/gmt{hours_behind:+}'"));
    assert_eq!(sandbox.share("claude")["prompts_today"], 0);
}

#[test]
fn the_status_line_shows_what_is_left() {
    let sandbox = Sandbox::at_noon();
    sandbox.configure("[statusline]\nlines = [['model', 'budget']]");
    let line = || sandbox.statusline(&payload("s", 1, 5.0, 0));
    let _daemon = sandbox.daemon();
    wait::until_eq(line, "Opus 5 │ you 100% left\n");
    sandbox.spend("s", &[typed("a", 0, "hi")]);
    wait::until_eq(line, "Opus 5 │ you 50% left\n");
}
