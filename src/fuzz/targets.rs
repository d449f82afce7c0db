//! Each target parses its input, and then uses what it got as the programs would.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use chrono::Utc;
use serde_json::Value;

use super::assert_plain;
use crate::agents::claude::activity;
use crate::agents::claude::status_payload::Payload;
use crate::agents::{AGENTS, Caller, DECODERS, DEFAULT, shell};
use crate::domain::{Event, PaneId, Rules, Session, State};
use crate::hosts::local::Collector;
use crate::hosts::{self, Views};
use crate::platform::git::Checkout;
use crate::platform::paths::Paths;
use crate::platform::process::ProcessId;
use crate::protocol::journal::record::{Entry, Hook, Record};
use crate::settings::statusline::Preset;
use crate::settings::{Color, Loaded, NamedZone, Settings, Span, TEMPLATE, quota};
use crate::statusline::{self, sample};
use crate::terminals;
use crate::terminals::escapes;
use crate::usage::calendar::Zone;

const NOW: i64 = 1_798_199_700_000;

/// The values of this field throughout the recordings in these folders of `integration/`.
fn recorded(folders: &[&str], field: &str) -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("integration");
    let entries = folders.iter().flat_map(|folder| fs::read_dir(root.join(folder)).unwrap());
    let mut found = Vec::new();
    for text in entries.filter_map(|entry| fs::read_to_string(entry.unwrap().path()).ok()) {
        let records = text.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        found.extend(records.filter(|it| it[field].is_object()).map(|it| it[field].to_string()));
    }
    found.sort();
    assert!(!found.is_empty(), "no {field} in {folders:?}");
    found
}

fn apply(events: impl IntoIterator<Item = Event>) {
    let (mut session, now) = (Session::new(Utc::now()), Utc::now());
    events.into_iter().for_each(|event| session.apply(event, now, Rules::default()));
    assert_plain(&session.detail().unwrap_or_default());
}

/// A record for each recorded hook, as if this process were the agent.
fn records(payloads: &[String], paths: &Paths) -> Vec<Vec<u8>> {
    let ProcessId { pid, started } = ProcessId::of(std::process::id()).unwrap();
    let caller = Caller { paths, variable: &|_| None, arguments: &Vec::new };
    let record = |(agent, report): (&str, _)| {
        let hook = Hook {
            agent: agent.into(),
            pid,
            started,
            pane: Some(PaneId::local("iterm2", None, "A")),
            report,
        };
        Record::new(Utc::now(), Entry::Hook(Box::new(hook))).encode().unwrap()
    };
    let caller = &caller;
    let reports = |payload| {
        DECODERS.iter().filter_map(move |it| Some((it.name(), it.decode(payload, caller)?)))
    };
    payloads.iter().map(String::as_str).flat_map(reports).map(record).collect()
}

fn restore_and_show(paths: &Paths) {
    let Ok((_, mut registry)) = Collector::restore(paths, Rules::default()) else { return };
    serde_json::to_string(&hosts::list(&registry.snapshots())).unwrap();
    for (_, view) in Views::of(&registry.snapshots(), &Settings::default(), &paths.home).iter() {
        let sequence = escapes::tab_status(Some(&view.paint));
        assert_eq!(sequence.matches(char::is_control).count(), 2, "{sequence:?}");
    }
    registry.expire(Utc::now(), &|_, _| false);
}

#[test]
fn hook_payloads() {
    let paths = Paths::all_in(Path::new("/nowhere"));
    super::text(&recorded(&["traces", "samples"], "payload"), |payload| {
        for record in records(&[payload.into()], &paths) {
            let Entry::Hook(hook) = Record::decode(&record).unwrap().entry else { unreachable!() };
            assert!(!record.contains(&b'\n'));
            apply(hook.report.events().unwrap_or_default());
        }
    });
}

#[test]
fn journal_and_checkpoint() {
    let dir = tempfile::tempdir().unwrap();
    let paths = Paths::all_in(dir.path());
    let (journal, checkpoint) = (paths.journal_dir().join("current"), paths.state("sessions.json"));
    fs::create_dir(paths.journal_dir()).unwrap();
    let mut records = records(&recorded(&["traces"], "payload"), &paths);
    fastrand::Rng::with_seed(1).shuffle(&mut records);
    let label =
        Entry::Label { pane: PaneId::local("iterm2", None, "A"), text: Some("mine".into()) };
    let label = Record::new(Utc::now(), label).encode().unwrap();
    let mut samples = Vec::new();
    for records in records.chunks(3).take(60) {
        let lines = [&records.join(&b'\n')[..], &label, b""].join(&b'\n');
        fs::write(&journal, &lines).unwrap();
        let (mut collector, mut registry) = Collector::restore(&paths, Rules::default()).unwrap();
        collector.save(&mut registry, Rules::default()).unwrap();
        samples.extend([lines, fs::read(&checkpoint).unwrap()]);
        fs::remove_file(&checkpoint).unwrap();
    }
    fs::remove_file(&journal).unwrap();
    super::bytes(&samples, |input| {
        let file = if input.starts_with(b"{\"version") { &checkpoint } else { &journal };
        fs::write(file, input).unwrap();
        restore_and_show(&paths);
        fs::remove_file(file).unwrap();
    });
}

#[test]
fn status_files() {
    super::text(&recorded(&["traces"], "content"), |text| {
        let Some(status) = DEFAULT.parse_status(text) else { return };
        assert_plain(&status.session_id.unwrap_or_default());
        apply([Event::Published(status.activity)]);
    });
}

#[test]
fn transcripts() {
    let mut samples = recorded(&["traces"], "line");
    let lines: Vec<_> =
        include_str!("../../integration/recordings/activity.jsonl").lines().collect();
    samples.extend(lines.windows(4).map(|lines| lines.join("\n")).cycle().take(samples.len()));
    super::text(&samples, |text| {
        apply(DEFAULT.read_history(text, Some(Utc::now()).filter(|_| text.len() % 2 == 0)));
        let mut tracker = activity::Tracker::default();
        text.lines().flat_map(serde_json::from_str).for_each(|line| tracker.take(&line));
        let mut scene = sample::scene(NOW, Zone::Named(NamedZone::UTC));
        scene.activity = tracker.activity();
        statusline::render(&scene, &everything().statusline, Some(80), false)
            .lines()
            .for_each(assert_plain);
    });
}

fn everything() -> Settings {
    let mut settings = Settings::default();
    settings.statusline.preset = Preset::Full;
    settings
}

#[test]
fn status_line_payloads() {
    super::bytes(&recorded(&["recordings"], "statusline"), |input| {
        let payload = Payload::parse(input);
        let mut scene = sample::scene(NOW, Zone::Named("Pacific/Kiritimati".parse().unwrap()));
        scene.report = payload.report();
        for (window, figure) in payload.observation().figures {
            let gauge = scene.quotas[window.usual_index().unwrap()].gauge.as_mut().unwrap();
            (gauge.percent, gauge.resets_at) = (figure.percent, figure.resets_at);
        }
        let columns = 5 + input.len() % 150;
        for line in
            statusline::render(&scene, &everything().statusline, Some(columns), false).lines()
        {
            assert_plain(line);
            assert!(crate::domain::text::width(line) <= columns, "{line:?}");
        }
    });
}

#[test]
fn config_files() {
    let settings = TEMPLATE.lines().map(|line| {
        line.strip_prefix('#').filter(|rest| rest.starts_with(char::is_alphabetic)).unwrap_or(line)
    });
    let whole = settings.filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join("\n");
    let mut samples: Vec<_> =
        whole.split("\n[").skip(1).map(|section| format!("[{section}")).collect();
    samples.push("[[projects]]\npath = \"~/a/*-{b,c}\"\ncolors = { done = \"abc\" }".into());
    super::text(&samples, |text| match Loaded::parse(text.into()) {
        Ok(loaded) => {
            loaded.problems().for_each(|problem| assert_plain(&problem.to_string()));
            loaded.settings.color(State::Done, Path::new("/h/a/b"), Path::new("/h"));
            let scene = sample::scene(NOW, Zone::Named(NamedZone::UTC));
            statusline::render(&scene, &loaded.settings.statusline, Some(80), false)
                .lines()
                .for_each(assert_plain);
        }
        Err(problem) => assert_plain(&problem.to_string()),
    });
}

#[test]
fn values_of_settings() {
    let samples =
        ["#3a82f5", "abc", "1h 30m", "2.5", "80%", "01:40 UTC", "Monday 17:00 Asia/Tokyo"];
    super::text(&samples, |text| {
        if let Ok(color) = text.parse::<Color>() {
            assert_eq!(color.to_string().parse(), Ok(color));
        }
        if let Ok(span) = text.parse::<Span>() {
            assert!(Utc::now() + span.0 > chrono::DateTime::UNIX_EPOCH);
            assert_eq!(span.to_string().parse(), Ok(span));
        }
        assert!(quota::Percent::try_from(text.to_owned()).ok().is_none_or(|it| it.0 <= 100));
        let time = quota::TimeOfDay::try_from(text.to_owned());
        assert!(time.is_err() || quota::TimeOfWeek::try_from(text.to_owned()).is_err());
    });
}

#[test]
fn git_heads() {
    let dir = tempfile::tempdir().unwrap();
    fs::create_dir(dir.path().join(".git")).unwrap();
    super::bytes(&["ref: refs/heads/fix/a\n".into(), "3a82f5c0".repeat(5)], |input| {
        fs::write(dir.path().join(".git/HEAD"), input).unwrap();
        let checkout = Checkout::around(dir.path()).unwrap();
        assert_plain(&statusline::branch_of(&checkout).unwrap_or_default());
    });
}

#[test]
fn environments_commands_and_titles() {
    let samples = [
        "TMUX=/tmp/tmux-0/default,12,0\nTMUX_PANE=%3",
        "ITERM_SESSION_ID=w0t1p0:6F96\nTERM_PROGRAM=iTerm.app\nSSH_TTY=/dev/pts/1",
        "TERM=xterm-kitty\nKITTY_WINDOW_ID=2\nWEZTERM_PANE=1",
        "KEY=secret sudo cargo test --release",
        "⠋ Working | api",
    ];
    super::text(&samples, |text| {
        let variables: HashMap<_, _> = text.lines().filter_map(|it| it.split_once('=')).collect();
        let pane =
            terminals::locate(&|name| variables.get(name).map(|it| it.to_string()), &|| None);
        match pane.as_ref().map(|pane| (&*pane.terminal, &*pane.id)) {
            Some(("tmux", id)) => assert!(id[1..].parse::<u32>().is_ok()),
            Some(("iterm2", id)) => assert!(!["", "all", "active"].contains(&id)),
            _ => {}
        }
        assert_plain(&shell::started(text).note.unwrap_or_default());
        let titles = AGENTS.iter().filter_map(|agent| agent.title_reader());
        apply(titles.map(|read| Event::Published(read(text))));
    });
}
