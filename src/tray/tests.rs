use serde_json::{Value, json};

use super::card::{card, ring};
use super::figures::{Budget, Figures};
use super::menu::MenuInputs;
use super::protocol::{Action, Icon, Menu, Row, Sign};
use super::words::Words;
use crate::budget::Mood;
use crate::domain::Time;
use crate::platform::paths::Paths;
use crate::protocol::report::Session;
use crate::settings::language::Language;
use crate::settings::{Colors, NamedZone};
use crate::usage::calendar::{HOUR, MINUTE, Zone};
use crate::usage::quota::Account;
use crate::usage::quota::forecast::Forecast;
use crate::usage::quota::gauge::Gauge;

const NOON: i64 = 1_767_268_800;
const ORANGE: [u8; 3] = [0xe6, 0x7e, 0x22];

fn session(state: &str, more: Value) -> Session {
    let mut session = json!({
        "id": "7", "agent": "claude", "pid": 7, "state": state, "since": NOON, "label": "api",
        "name": "api",
        "cwd": "/", "address": {"iterm2": "A"}, "seen": false, "watched": false,
        "unattended": false, "tools_in_flight": 0, "stray_events": 0,
    });
    session.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    serde_json::from_value(session).unwrap()
}

fn menu(sessions: Option<&[Session]>, figures: &Figures, language: Language) -> Menu {
    menu_with(0, sessions, figures, language)
}

fn menu_with(
    restorable: usize,
    sessions: Option<&[Session]>,
    figures: &Figures,
    language: Language,
) -> Menu {
    let inputs = MenuInputs {
        restorable,
        sessions,
        is_disabled: false,
        figures,
        note: None,
        colors: &Colors::default(),
        words: Words::of(language),
        paths: &Paths { home: "/h".into(), config_dir: "/c".into(), state_dir: "/s".into() },
        zone: Zone::Named(NamedZone::UTC),
        now: Time::from_timestamp_secs(NOON).unwrap(),
    };
    Menu { card: card(&inputs), ring: ring(&inputs), ..inputs.menu() }
}

fn of(sessions: &[Session]) -> Menu {
    menu(Some(sessions), &Figures::default(), Language::English)
}

/// Rows that cannot be chosen are in brackets.
fn lines(menu: &Menu) -> Vec<String> {
    let line = |row: &Row| match row {
        Row::Separator => "--".into(),
        Row::Entry { label, action: None } => format!("[{label}]"),
        Row::Entry { label, .. } => label.clone(),
    };
    menu.rows.iter().map(line).collect()
}

#[test]
fn the_icon_has_the_most_urgent_wait_and_counts_those_that_need_you() {
    let [seen, unseen] =
        [true, false].map(|seen| move |state| session(state, json!({"seen": seen})));
    let waiting = |color, count, is_dialog| Icon::Waiting { color, count, is_dialog };
    let headless = session("needs_input", json!({"unattended": true}));
    for (sessions, icon) in [
        (vec![], Icon::Calm { color: [0xff; 3] }),
        (
            vec![headless, seen("error"), unseen("working")],
            Icon::Calm { color: [0x3a, 0x82, 0xf5] },
        ),
        (vec![seen("needs_input"), unseen("error"), seen("done")], waiting(ORANGE, 2, true)),
        (vec![unseen("error"), unseen("done")], waiting([0xe7, 0x4c, 0x3c], 2, false)),
        (vec![seen("error"), unseen("done"), unseen("idle")], waiting(ORANGE, 1, false)),
    ] {
        assert_eq!(of(&sessions).icon, icon);
    }
    assert_eq!(menu(None, &Figures::default(), Language::English).icon, Icon::Off);
}

#[test]
fn the_menu_lists_sessions_each_account_and_the_budget() {
    let sessions = [
        session("needs_input", json!({"detail": "permission: Bash", "since": NOON - 200})),
        session("working", json!({"detail": "Edit", "since": NOON - 200, "address": null})),
    ];
    let gauge = |window: &str, percent, hours: i64, forecast| Gauge {
        window: serde_json::from_value(window.into()).unwrap(),
        percent,
        resets_at: NOON * 1000 + hours * HOUR,
        forecast,
    };
    let steady = Forecast::default();
    let filling = Forecast { full_at: Some(NOON * 1000 + 70 * MINUTE), ..steady };
    let claude = Account::nameless("claude", "/h/.claude".into());
    let accounts = vec![
        (
            Account { email: Some("me@example.com".into()), ..claude },
            vec![gauge("five_hour", 81.9, 2, Some(filling)), gauge("seven_day", 4.0, 106, None)],
        ),
        (
            Account::nameless("codex", "/h/.codex".into()),
            vec![
                gauge("five_hour", 0.0, 1, Some(steady)),
                gauge("30_day:Spark", 9.0, 3, Some(steady)),
            ],
        ),
    ];
    let figures = Figures {
        accounts,
        budget: Some(Budget { cap: 18.0, spent: 4.126, percent_left: 77.1, mood: Mood::Fresh }),
        problems: Vec::new(),
    };
    let english = menu(Some(&sessions), &figures, Language::English);
    assert_eq!(
        lines(&english),
        [
            "[1 session needs you]",
            "▲ api · needs input · permission: Bash · 3m",
            "[● api · working]",
            "--",
            "[me@example.com · ~/.claude]",
            "[5-hour limit: 81% used · full at 13:10 · resets 14:00]",
            "[7-day limit: ~4% used · resets Mon 22:00]",
            "--",
            "[~/.codex]",
            "[5-hour limit: 0% used · resets 13:00]",
            "[Spark 30-day limit: 9% used · resets 15:00]",
            "--",
            "[Your budget: 77% left · 4.13 / 18 points]",
            "--",
            "Open the card",
            "Open the dashboard",
            "Quit",
        ]
    );
    assert_eq!(english.tooltip, "1 session needs you · Your budget: 77% left");
    let chinese = menu(Some(&sessions), &figures, Language::Chinese);
    assert_eq!(chinese.tooltip, "1 个会话在等你 · 今日精力：剩余 77%");

    let card = english.card;
    assert_eq!([card.headline, card.aside], ["1 session needs you", "1 working"]);
    let [entry] = &card.entries[..] else { panic!("{:?}", card.entries) };
    assert_eq!((entry.sign, &entry.action), (Sign::Dialog, &Some(Action::Focus("7".into()))));
    assert_eq!([&entry.detail, &entry.waited], ["needs input · permission: Bash", "3m"]);
    let quota = |it: &super::protocol::Quota| {
        format!("{}|{}|{}|{}", it.account.as_deref().unwrap_or(""), it.name, it.when, it.figure)
    };
    assert_eq!(
        card.quotas.iter().map(quota).collect::<Vec<_>>(),
        [
            "me@example.com · ~/.claude|5-hour limit|full at 13:10|19% left",
            "|7-day limit|resets Mon 22:00|~96% left",
            "~/.codex|5-hour limit|resets 13:00|100% left",
            "|Spark 30-day limit|resets 15:00|91% left",
        ]
    );
    let budget = chinese.card.budget.unwrap();
    assert_eq!([budget.figure, budget.saying], ["77%", "精神饱满，还有好多想问的。"]);
}

#[test]
fn the_ring_is_the_fullest_quota_that_the_server_gave_or_else_the_budget() {
    let figures = |used: &[(f64, bool)]| {
        let gauge = |&(percent, is_read): &(f64, bool)| Gauge {
            window: serde_json::from_value("five_hour".into()).unwrap(),
            percent,
            resets_at: NOON * 1000,
            forecast: is_read.then(Forecast::default),
        };
        let account = |it| (Account::nameless("claude", "/h/.claude".into()), vec![gauge(it)]);
        Figures {
            accounts: used.iter().map(account).collect(),
            budget: Some(Budget { cap: 10.0, spent: 6.0, percent_left: 40.0, mood: Mood::Tired }),
            problems: Vec::new(),
        }
    };
    let shown = |used: &[(f64, bool)]| menu(Some(&[]), &figures(used), Language::English);
    assert_eq!(shown(&[(10.0, true), (81.9, true), (95.0, false)]).ring, Some(19));
    assert_eq!(shown(&[(104.0, true)]).ring, Some(0));
    assert_eq!(shown(&[(95.0, false)]).ring, Some(40));
    assert_eq!(of(&[]).ring, None);
    let many = shown(&[5, 1, 6, 7, 2, 8, 9, 3].map(|used| (f64::from(used), true))).card.quotas;
    assert_eq!(many.iter().map(|it| it.percent_left).collect::<Vec<_>>(), [95, 94, 93, 92, 91, 97]);
}

#[test]
fn names_are_one_short_line_and_a_long_list_is_cut() {
    let label = format!("{{}}\n\x1b[1m\0\u{202e}{}", "长".repeat(500));
    let menu = of(&vec![session("done", json!({"name": label})); 1000]);
    assert_eq!(lines(&menu)[1], format!("✓ {{}} [1m{}… · done", "长".repeat(12)));
    let more = Row::Entry { label: "980 more…".into(), action: Some(Action::Dashboard) };
    assert_eq!(menu.rows[21], more);
    assert_eq!(menu.tooltip, "1000 sessions need you");
    assert_eq!(menu.card.entries[0].name, format!("{{}} [1m{}…", "长".repeat(116)));
    assert_eq!(menu.card.entries.last().unwrap().name, "901 more…");
}

#[test]
fn the_menu_says_how_many_sessions_can_be_restored() {
    let after_a_loss = menu_with(7, Some(&[]), &Figures::default(), Language::English);
    assert_eq!(lines(&after_a_loss)[2], "[7 can be restored: run headsup restore]");
    assert!(!lines(&of(&[])).concat().contains("restore"));
}

#[test]
fn a_lost_host_does_not_read_as_all_clear() {
    let lost = session("unreachable", json!({"reachable": false, "host": "devbox"}));
    assert_eq!(of(&[session("working", json!({})), lost]).card.headline, "A host is unreachable");
}
