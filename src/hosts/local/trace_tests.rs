//! The recordings in `integration/traces/`, replayed through the collector on a simulated clock.

use std::collections::HashMap;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use chrono::TimeDelta;
use serde_json::{Value, json};

use super::Collector;
use crate::agents::{Caller, DEFAULT};
use crate::domain::{Rules, Time};
use crate::hosts::Role;
use crate::hosts::local::registry::SessionRegistry;
use crate::platform::paths::Paths;
use crate::platform::process::ProcessId;
use crate::protocol::journal;
use crate::protocol::journal::record::{Entry, Hook, Record, Report};

pub const TRACES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/integration/traces");
const POLL_MS: i64 = 150;
/// A state may take this long to follow the screen, and must then hold.
const GRACE_MS: i64 = 1000;

pub struct Replay {
    pub paths: Paths,
    collector: Collector,
    registry: SessionRegistry,
    processes: HashMap<u64, Child>,
    now_ms: i64,
    /// Each state of the pane, with when it began.
    shown: Vec<(i64, &'static str)>,
}

impl Replay {
    pub fn new(dir: &Path) -> Self {
        let paths = Paths::all_in(dir);
        let (collector, registry) = Collector::restore(&paths, Rules::default()).unwrap();
        Self { paths, collector, registry, processes: HashMap::new(), now_ms: 0, shown: Vec::new() }
    }

    fn now(&self) -> Time {
        Time::UNIX_EPOCH + TimeDelta::days(1) + TimeDelta::milliseconds(self.now_ms)
    }

    fn process(&mut self, recorded: u64) -> u32 {
        let stand_in = || Command::new("sleep").arg("600").spawn().unwrap();
        self.processes.entry(recorded).or_insert_with(stand_in).id()
    }

    pub fn wait_until(&mut self, ms: i64) {
        while self.now_ms / POLL_MS < ms / POLL_MS {
            self.now_ms = (self.now_ms / POLL_MS + 1) * POLL_MS;
            let now = self.now();
            self.collector.schedule_active_checks(&self.registry, now);
            while self.collector.read_journal(&mut self.registry, &|| now) {}
            self.settle();
        }
        self.now_ms = ms;
        self.settle();
    }

    pub fn settle(&mut self) {
        self.registry.settle_all(self.now(), Rules::default());
        let in_pane =
            self.registry.sessions.values().find(|entry| entry.info.role == Role::Attended);
        let state = in_pane.map_or("ended", |entry| entry.session.state().name());
        if self.shown.last().is_none_or(|last| last.1 != state) {
            self.shown.push((self.now_ms, state));
        }
    }

    pub fn write(&self, path: &Path, contents: impl Display, append: bool) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut file = File::options()
            .create(true)
            .write(true)
            .append(append)
            .truncate(!append)
            .open(path)
            .unwrap();
        writeln!(file, "{contents}").unwrap();
        // Before the process started, a status file would be taken for a dead session's.
        let epoch =
            if cfg!(target_os = "macos") && !append { chrono::Utc::now() } else { self.now() };
        file.set_modified(epoch.into()).unwrap();
    }

    fn record(&mut self, agent: &str, process: u64, report: Report, at: Time) -> Record {
        let pid = self.process(process);
        let started = ProcessId::of(pid).unwrap().started;
        let hook = Hook { agent: agent.into(), pid, started, pane: None, report };
        Record::new(at, Entry::Hook(Box::new(hook)))
    }

    pub fn report(&mut self, agent: &str, process: u64, report: Report) {
        let now = self.now();
        let record = self.record(agent, process, report, now);
        journal::append(&self.paths.journal_dir(), &record.encode().unwrap()).unwrap();
        while self.collector.read_journal(&mut self.registry, &|| now) {}
    }

    pub fn kill(&mut self, process: u64) {
        let process = self.processes.get_mut(&process).unwrap();
        process.kill().and_then(|()| process.wait()).unwrap();
        let now = self.now();
        self.collector.drop_dead(&mut self.registry, now, now);
    }

    /// After a periodic check.
    pub fn title(&mut self) -> Option<String> {
        let now = self.now();
        self.collector.schedule_all_checks();
        while self.collector.read_journal(&mut self.registry, &|| now) {}
        self.registry.sessions.values().next()?.info.description.title().cloned()
    }

    /// Whether `state` has been shown for as long as the screen of this checkpoint had, but for the grace.
    pub fn has_held(&self, state: &str, checkpoint: &Value) -> bool {
        let (since, actual) = *self.shown.last().unwrap();
        actual == state && since <= self.now_ms - checkpoint["held_ms"].as_i64().unwrap() + GRACE_MS
    }

    pub fn account(&self, trace: &Path, expected: &str) -> String {
        format!("{}: {expected} at {} ms, but {:?}", trace.display(), self.now_ms, self.shown)
    }

    fn act(&mut self, line: &Value) {
        let now = self.now();
        let home = DEFAULT.default_home(&self.paths);
        let file = line["file"].as_str().unwrap_or_default();
        match line["kind"].as_str().unwrap() {
            "hook" => {
                let variable = |name: &str| line["env"][name].as_str().map(str::to_owned);
                let Some(report) = DEFAULT.decode(
                    &line["payload"].to_string(),
                    &Caller { paths: &self.paths, variable: &variable, arguments: &Vec::new },
                ) else {
                    return;
                };
                self.report("claude", variable("CLAUDE_PID").unwrap().parse().unwrap(), report);
            }
            "file" => {
                let pid =
                    self.process(file.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap());
                match &line["content"] {
                    Value::Null => fs::remove_file(DEFAULT.status_file(&home, pid)).unwrap(),
                    content => self.write(&DEFAULT.status_file(&home, pid), content, false),
                }
                self.collector.schedule_all_checks();
                while self.collector.read_journal(&mut self.registry, &|| now) {}
            }
            "transcript" => self.write(&home.join(file), &line["line"], true),
            _ => self.kill(line["pid"].as_u64().unwrap()),
        }
        self.settle();
    }
}

impl Drop for Replay {
    fn drop(&mut self) {
        for process in self.processes.values_mut() {
            let _ = process.kill().and_then(|()| process.wait());
        }
    }
}

pub struct Checkpoint {
    pub is_right: bool,
    /// How many prompts had been submitted.
    turn: usize,
    pub account: String,
}

pub fn replay(trace: &Path, with_status_files: bool) -> Vec<Checkpoint> {
    let dir = tempfile::tempdir().unwrap();
    let mut replay = Replay::new(dir.path());
    // The project's own folder keeps its name, since that of the transcript derives from it.
    let text = fs::read_to_string(trace)
        .unwrap()
        .replace("/home/dev/.claude", &format!("{}/.claude", dir.path().display()));
    let mut checkpoints = Vec::new();
    let mut turn = 0;
    let mut background_agents = false;
    for line in text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        replay.wait_until(line["t_ms"].as_i64().unwrap());
        turn += usize::from(line["payload"]["hook_event_name"] == "UserPromptSubmit");
        if line["payload"]["hook_event_name"] == "Stop" {
            background_agents = line["payload"]["background_tasks"][0]["type"] == "subagent";
        }
        if let Some(state) = line["state"].as_str() {
            // On screen the prompt is free, but a background agent counts as work.
            let expected =
                if line["background"] == true && background_agents { "working" } else { state };
            let (is_right, account) =
                (replay.has_held(expected, &line), replay.account(trace, expected));
            checkpoints.push(Checkpoint { is_right, turn, account });
        } else if with_status_files || line["kind"] != "file" {
            replay.act(&line);
        }
    }
    checkpoints
}

pub fn traces() -> Vec<PathBuf> {
    let dir = fs::read_dir(TRACES).unwrap();
    let traces: Vec<_> = dir
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|it| it == "jsonl"))
        .collect();
    assert_eq!(traces.len(), 49);
    traces
}

fn wrong<'a>(checkpoints: impl IntoIterator<Item = &'a Checkpoint>) -> Vec<&'a str> {
    checkpoints
        .into_iter()
        .filter(|point| !point.is_right)
        .map(|point| point.account.as_str())
        .collect()
}

#[test]
fn every_checkpoint_is_right() {
    let checkpoints: Vec<_> = traces().iter().flat_map(|trace| replay(trace, true)).collect();
    assert_eq!(wrong(&checkpoints), [""; 0]);
    println!("{} checkpoints", checkpoints.len());
}

#[test]
fn without_status_files_94_percent_are_and_the_next_turn_corrects_the_rest() {
    let runs: Vec<_> = traces().iter().map(|trace| replay(trace, false)).collect();
    let misses = wrong(runs.iter().flatten());
    let total = runs.iter().flatten().count();
    println!("{} of {total} checkpoints; the misses: {misses:#?}", total - misses.len());
    assert!(misses.len() * 100 <= total * 6);
    for run in &runs {
        let first_wrong_turn = run.iter().find(|point| !point.is_right).map(|point| point.turn);
        let later =
            run.iter().filter(|point| first_wrong_turn.is_some_and(|turn| point.turn > turn));
        assert_eq!(wrong(later), [""; 0]);
    }
}

#[test]
fn a_status_file_waits_for_the_hooks_that_came_before_it() {
    let hook = |event| {
        let payload = json!({"hook_event_name": event, "session_id": "s", "cwd": "/api"});
        json!({"kind": "hook", "env": {"CLAUDE_PID": "1"}, "payload": payload})
    };
    let file = |status| {
        let content = json!({"sessionId": "s", "cwd": "/api", "status": status});
        json!({"kind": "file", "file": "1.json", "content": content})
    };
    for (before, expected) in [
        (vec![], vec!["ended", "done"]),
        (vec![hook("UserPromptSubmit"), file("busy")], vec!["working", "done"]),
    ] {
        let dir = tempfile::tempdir().unwrap();
        let mut replay = Replay::new(dir.path());
        before.iter().for_each(|line| replay.act(line));
        replay.wait_until(1000);
        // In mid-rotation, new records are out of reach.
        let journal = replay.paths.journal_dir();
        journal::append(&journal, b"").unwrap();
        fs::rename(journal.join("current"), journal.join("retired")).unwrap();
        [hook("Stop"), file("idle")].iter().for_each(|line| replay.act(line));
        replay.wait_until(2000);

        replay.collector.save(&mut replay.registry, Rules::default()).unwrap();
        replay.wait_until(4000);
        assert_eq!(Vec::from_iter(replay.shown.iter().map(|(_, state)| *state)), expected);
    }
}

#[test]
fn a_hook_that_comes_during_a_read_keeps_its_own_time() {
    for hook_at_tick in 0..3 {
        let dir = tempfile::tempdir().unwrap();
        let mut replay = Replay::new(dir.path());
        let (start, paths) = (replay.now(), replay.paths.clone());
        let caller = Caller { paths: &paths, variable: &|_| None, arguments: &Vec::new };
        let report = |event| {
            let payload = json!({"hook_event_name": event, "session_id": "s", "cwd": "/w"});
            DEFAULT.decode(&payload.to_string(), &caller).unwrap()
        };
        replay.report("claude", 1, report("UserPromptSubmit"));
        // A change to the session's files makes the collector read the journal a second time.
        let pid = replay.process(1);
        let status = json!({"pid": pid, "sessionId": "s", "status": "idle"});
        replay.write(&DEFAULT.status_file(&DEFAULT.default_home(&paths), pid), status, false);
        replay.collector.schedule_all_checks();

        let hook_at = start + TimeDelta::milliseconds(10 * hook_at_tick + 5);
        let record = replay.record("claude", 1, report("StopFailure"), hook_at).encode().unwrap();
        let ticks = std::cell::Cell::new(0);
        let clock = || {
            let tick = ticks.replace(ticks.get() + 1);
            if tick == hook_at_tick {
                journal::append(&paths.journal_dir(), &record).unwrap();
            }
            start + TimeDelta::milliseconds(10 * tick)
        };
        for _ in 0..3 {
            replay.collector.read_journal(&mut replay.registry, &clock);
        }
        replay.registry.settle_all(clock(), Rules::default());
        let session = &replay.registry.sessions.values().next().unwrap().session;
        assert_eq!((session.state().name(), session.since()), ("error", hook_at));
    }
}
