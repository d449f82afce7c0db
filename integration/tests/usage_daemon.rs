//! The daemon's part in usage: keeping the ledger, and telling which sessions spend.

use std::fs;
use std::os::unix::fs::symlink;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::agent::{Agent, BLUE};
use crate::support::corpus::{Corpus, QUIRKS, reported};
use crate::support::pty::Pty;
use crate::support::sandbox::{HEADSUP, Ran, Sandbox};
use crate::support::spending::{minutes_ago, now, payload, reply};
use crate::support::wait;

const DAILY: [&str; 5] = ["usage", "daily", "--json", "--timezone", "UTC"];
/// A scan yields to every other process, so beside busy tests it may get little time.
const LONG_SCAN: Duration = wait::PATIENCE.saturating_mul(8);

fn session<'a>(sandbox: &'a Sandbox, project: &str) -> Agent<'a> {
    let agent = sandbox.agent(project, Vec::new());
    agent.hooks("SessionStart UserPromptSubmit");
    agent
}

#[test]
fn the_daemon_records_calls_that_no_report_ever_saw() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    for (count, file) in [(1, "s"), (2, "s"), (3, "s/subagents/workflows/run/agent-1")] {
        sandbox.spend(file, &[reply(&count.to_string(), &minutes_ago(1), 10)]);
        wait::until_eq(|| sandbox.calls_in_ledger(), count);
    }
    fs::remove_dir_all(sandbox.home.join(".claude")).unwrap();
    assert_eq!(sandbox.output_tokens(), 30);
}

/// How many folders of this tree the process watches. A daemon also watches the way to each of its
/// settings, from its first tick on.
#[cfg(target_os = "linux")]
fn watched_folders(pid: u32, root: &std::path::Path) -> usize {
    use std::os::unix::fs::MetadataExt;

    let descriptors = fs::read_dir(format!("/proc/{pid}/fdinfo")).unwrap();
    let texts =
        Vec::from_iter(descriptors.filter_map(|it| fs::read_to_string(it.ok()?.path()).ok()));
    let watches = texts.iter().flat_map(|it| it.lines()).filter(|it| it.starts_with("inotify "));
    let watched: std::collections::HashSet<_> = watches.flat_map(|it| it.split(' ')).collect();
    let is_watched = |it: &walkdir::DirEntry| {
        watched.contains(&*format!("ino:{:x}", it.path().metadata().unwrap().ino()))
    };
    walkdir::WalkDir::new(root).into_iter().map(Result::unwrap).filter(is_watched).count()
}

#[cfg(target_os = "linux")]
#[test]
fn a_long_history_takes_few_watches_and_its_lively_folders_are_heard() {
    let sandbox = Sandbox::new();
    let call = |id: &str| [reply(id, &minutes_ago(1), 10)];
    sandbox.spend("s", &call("first"));
    let project = fs::read_dir(sandbox.home.join(".claude/projects")).unwrap().next().unwrap();
    let project = project.unwrap().path();
    let make_old = |folder: &std::path::Path| {
        fs::create_dir_all(folder).unwrap();
        fs::File::open(folder).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    };
    (0..1500).for_each(|n| make_old(&project.join(format!("old-{n}"))));
    sandbox.spend("recent/subagents/agent-1", &call("second"));
    make_old(&project);
    let daemon = sandbox.daemon();
    wait::until_eq_within(LONG_SCAN, || sandbox.calls_in_ledger(), 2);
    let watches = || watched_folders(daemon.pid(), project.parent().unwrap());
    assert_eq!(watches(), 1 + 500, "the root, and the folders below it");

    // With no session at work, no sweep comes within the wait.
    let files = ["s", "recent/subagents/agent-1", "new/subagents/agent-1", "new/subagents/agent-2"];
    for (count, file) in (3..).zip(files) {
        sandbox.spend(file, &call(&count.to_string()));
        wait::until_eq(|| sandbox.calls_in_ledger(), count);
    }
    // More changes at once than the daemon keeps the paths of.
    (0..1500).for_each(|n| fs::create_dir(project.join(format!("burst-{n}"))).unwrap());
    for count in [7, 8, 9] {
        sandbox.spend("last/subagents/agent-1", &call(&count.to_string()));
        wait::until_eq_within(LONG_SCAN, || sandbox.calls_in_ledger(), count);
    }
    assert!(watches() < 1300, "{}", watches());
}

#[test]
fn a_link_back_to_the_root_files_no_call_under_another_project() {
    let sandbox = Sandbox::new();
    let projects = sandbox.home.join(".claude/projects");
    let spend = |project: &str, id: &str| {
        let line = format!("{}\n", reply(id, &minutes_ago(1), 10));
        sandbox.append(&format!(".claude/projects/{project}/{id}.jsonl"), &line);
    };
    spend("a", "1");
    symlink(&projects, projects.join("a/early")).unwrap();
    let _daemon = sandbox.daemon();
    wait::until_eq(|| sandbox.calls_in_ledger(), 1);
    symlink(&projects, projects.join("a/late")).unwrap();
    for count in 2..5 {
        spend("b", &count.to_string());
        wait::until_eq(|| sandbox.calls_in_ledger(), count);
    }
    let report = sandbox.json(&["usage", "project", "--json"]);
    let rows = report["projects"].as_array().unwrap().iter();
    let rows = Value::from_iter(rows.map(|it| json!([it["projectPath"], it["outputTokens"]])));
    assert_eq!(rows, json!([["b", 30], ["a", 10]]));
}

#[test]
fn a_report_beside_a_scanning_daemon_or_after_a_killed_one_is_exact() {
    let sandbox = Sandbox::new();
    let corpus = Corpus::write(&sandbox.home.join(".claude"), 200, 10 << 20, &QUIRKS);
    let killed = sandbox.daemon();
    wait::until_within(LONG_SCAN, "a commit", || sandbox.calls_in_ledger() > 0);
    drop(killed);
    let _daemon = sandbox.daemon();
    assert_eq!(reported(&sandbox.json(&DAILY)), corpus.truth);
}

#[test]
fn a_scan_that_cannot_go_on_delays_no_colour() {
    let sandbox = Sandbox::new();
    sandbox.spend("s", &[reply("a", &minutes_ago(1), 10)]);
    let lock = fs::File::open(sandbox.write(sandbox.state("ledger.lock"), "")).unwrap();
    lock.lock().unwrap();
    let (iterm, _daemon) = (sandbox.iterm(), sandbox.daemon());
    let agent = sandbox.agent("api", iterm.tab("A"));
    agent.hooks("SessionStart UserPromptSubmit");
    iterm.await_tab("A", BLUE);
    assert_eq!(sandbox.calls_in_ledger(), 0);
    drop(lock);
    wait::until_eq(|| sandbox.calls_in_ledger(), 1);
}

#[test]
fn the_daemon_replaces_a_damaged_ledger_and_status_says_so() {
    let sandbox = Sandbox::new();
    sandbox.spend("s", &[reply("a", &minutes_ago(1), 10)]);
    sandbox.write(sandbox.state("ledger.sqlite"), "x".repeat(5000));
    let _daemon = sandbox.daemon();
    wait::until("a notice", || sandbox.headsup(&["status"]).contains("ledger.damaged-"));
    wait::until_eq(|| sandbox.calls_in_ledger(), 1);
}

#[test]
fn status_has_each_sessions_tokens_and_cost() {
    let sandbox = Sandbox::new();
    let daemon = sandbox.daemon();
    let (api, web) = (session(&sandbox, "api"), session(&sandbox, "web"));
    api.write_transcript(reply("a", &minutes_ago(600), 1_000_000));
    api.write_transcript(reply("b", &minutes_ago(1), 200_000));
    wait::until_eq(|| api.session()["usage"]["totalCost"].clone(), 30.0);
    assert_eq!(web.session()["usage"]["totalTokens"], 0);
    drop(daemon);
    let long = session(&sandbox, &"long".repeat(20));
    long.hook_with("PermissionRequest", json!({"tool_name": "mcp__a_long_server__a_long_tool"}));
    let table =
        Ran::from(sandbox.command(HEADSUP).arg("status").env("COLUMNS", "60").output().unwrap());
    assert!(
        ["1.2M  $30.00", "needs_input "].iter().all(|it| table.stdout.contains(it)),
        "{table:?}"
    );
}

#[test]
fn the_overview_names_the_live_sessions_that_spend_the_window_fastest_first() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let [slow, fast, _idle] = ["slow", "fast", "idle"].map(|name| session(&sandbox, name));
    slow.write_transcript(reply("before", &minutes_ago(280), 9_000_000));
    slow.write_transcript(reply("a", &minutes_ago(60), 500_000));
    fast.write_transcript(reply("b", &minutes_ago(2), 200_000));
    sandbox.spend("ended", &[reply("c", &minutes_ago(1), 300_000)]);
    sandbox.statusline(&payload("s", 1, 40.0, now() + 3600));

    let spenders = || -> Value {
        let report = sandbox.json(&["usage", "--json"]);
        let sessions = report["accounts"][0]["fiveHour"]["sessions"].as_array().unwrap().iter();
        sessions.map(|it| json!([it["label"], it["share"], it["recentCost"]])).collect()
    };
    wait::until_eq(spenders, json!([["fast", 0.2, 5.0], ["slow", 0.5, 0.0]]));
    let text = sandbox.headsup(&["usage"]);
    assert!(text.lines().any(|line| line.starts_with("fast") && line.contains("20%")), "{text}");
}

#[test]
fn a_long_scan_shows_progress_on_a_terminal_only() {
    let (sandbox, terminal) = (Sandbox::new(), Pty::open());
    sandbox.write(".claude/projects/p/s.jsonl", "{}\n".repeat(12 << 20));
    assert_eq!(sandbox.run(&DAILY).stderr, "");
    fs::remove_dir_all(sandbox.state("")).unwrap();
    assert!(terminal.control(sandbox.command(HEADSUP).args(DAILY)).status().unwrap().success());
    terminal.await_text("Reading transcripts");
}
