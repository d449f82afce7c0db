//! The recordings of agents other than Claude Code on a simulated clock, and the manual's table of
//! how often each agent's state is right.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::trace_tests::{self, Replay, TRACES};
use crate::agents::{self, Agent, Caller};

const RECORDED: [&str; 4] = ["copilot", "qwen", "kimi", "pi"];

#[derive(Default)]
struct Score {
    version: String,
    sessions: usize,
    right: usize,
    /// At a free prompt, but it has run no hook yet.
    unlisted: usize,
    wrong: Vec<String>,
}

fn replay(agent: &dyn Agent, recording: &Path, score: &mut Score) {
    let dir = tempfile::tempdir().unwrap();
    let mut replay = Replay::new(dir.path());
    let home = replay.paths.home.clone();
    let text = fs::read_to_string(recording).unwrap().replace("/home/dev", home.to_str().unwrap());
    let mut process = 0;
    score.sessions += 1;
    for line in text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        replay.wait_until(line["t_ms"].as_i64().unwrap());
        let field = |name: &str| line[name].as_str().unwrap();
        match field("kind") {
            "start" => score.version = field("version").into(),
            "hook" => {
                let variable = |name: &str| line["env"][name].as_str().map(str::to_owned);
                let caller =
                    Caller { paths: &replay.paths, variable: &variable, arguments: &Vec::new };
                let report = agent.decode(&line["payload"].to_string(), &caller);
                // A headless run that the session starts is a process and a session of its own.
                if let Some(report) = report.filter(|report| !report.unattended) {
                    replay.report(agent.name(), process, report);
                }
            }
            "transcript" => replay.write(&home.join(field("file")), &line["line"], true),
            "document" => replay.write(&home.join(field("file")), field("text"), false),
            "cut" => {
                let path = home.join(field("file"));
                let (old, count) = (fs::read_to_string(&path), line["lines"].as_u64().unwrap());
                let kept = Vec::from_iter(old.as_ref().unwrap().lines().take(count as usize));
                replay.write(&path, kept.join("\n"), false);
            }
            "exit" => {
                replay.kill(process);
                process += 1;
            }
            "title" => assert_eq!(replay.title().as_deref(), Some(field("text")), "{recording:?}"),
            "expect" if replay.has_held(field("state"), &line) => score.right += 1,
            "expect" if field("state") == "idle" && replay.has_held("ended", &line) => {
                score.unlisted += 1;
            }
            "expect" => score.wrong.push(replay.account(recording, field("state"))),
            kind => assert_eq!(kind, "counts"),
        }
        replay.settle();
    }
}

fn row(label: &str, score: &Score) -> String {
    let Score { version, sessions, right, unlisted, wrong } = score;
    let total = right + unlisted + wrong.len();
    format!("| {label} | {version} | {sessions} | {right} of {total} | {unlisted} |\n")
}

fn claude_row(label: &str, with_status_files: bool) -> String {
    let traces = trace_tests::traces();
    let mut score = Score { version: "2.1.358, 2.1.327".into(), ..Score::default() };
    score.sessions = traces.len();
    for point in traces.iter().flat_map(|trace| trace_tests::replay(trace, with_status_files)) {
        match point.is_right {
            true => score.right += 1,
            false => score.wrong.push(point.account),
        }
    }
    row(label, &score)
}

#[test]
fn the_manual_shows_the_accuracy_that_the_recordings_give() {
    let mut table = String::from(
        "| Agent | Version | Recordings | Checkpoints right | Misses that are an idle session not yet listed |\n\
         |---|---|---|---|---|\n",
    );
    table += &claude_row("Claude Code", true);
    table += &claude_row("Claude Code, without its status files", false);
    let mut wrong = Vec::new();
    for name in RECORDED {
        let (agent, mut score) = (agents::named(name).unwrap(), Score::default());
        for recording in fs::read_dir(Path::new(TRACES).join(name)).unwrap() {
            replay(agent, &recording.unwrap().path(), &mut score);
        }
        table += &row(agent.label(), &score);
        wrong.extend(score.wrong);
    }
    println!("\n{table}\n{}", wrong.join("\n"));
    let manual = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/accuracy.md"));
    assert!(manual.unwrap().contains(&table), "put this table in docs/accuracy.md");
}
