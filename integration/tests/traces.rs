//! The recordings, through the real hook and daemon to a tab. Time is left out: each checkpoint
//! is waited for. The replay in `src/tracking/trace_tests.rs` holds the rules to the clock.

use std::collections::HashMap;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use serde_json::{Value, json};

use crate::support::agent::{Agent, append_line, merged};
use crate::support::sandbox::{Sandbox, feed};

const COLORS: &str = "colors = { idle = '000001', working = '000002', needs_input = '000003', done = '000004', error = '000005' }";

fn color(state: &str) -> String {
    let position =
        ["idle", "working", "needs_input", "done", "error"].iter().position(|name| *name == state);
    position.map(|index| format!("00000{}", index + 1)).unwrap_or_default()
}

fn replay(trace: &Path) {
    let sandbox = Sandbox::new();
    sandbox.configure(COLORS);
    let iterm = sandbox.iterm();
    let pane = iterm.tab("A");
    let _daemon = sandbox.daemon();
    let home = sandbox.home.join(".claude");
    let text =
        fs::read_to_string(trace).unwrap().replace("/home/dev/.claude", home.to_str().unwrap());

    let mut agents: HashMap<String, Agent> = HashMap::new();
    let mut background_agents = false;
    for line in text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let file = line["file"].as_str().unwrap_or_default();
        let mut agent = |pid: &str| {
            let agent =
                agents.entry(pid.into()).or_insert_with(|| sandbox.agent("project", pane.clone()));
            (agent.hook_command(), agent.status_file(), json!({"procStart": agent.start_time()}))
        };
        match line["kind"].as_str().unwrap() {
            "hook" => {
                let (mut hook, ..) = agent(line["env"]["CLAUDE_PID"].as_str().unwrap());
                let env = line["env"]
                    .as_object()
                    .unwrap()
                    .iter()
                    .filter(|(name, _)| *name != "CLAUDE_PID");
                hook.envs(env.map(|(name, value)| (name, value.as_str().unwrap())));
                feed(&mut hook, line["payload"].to_string().as_bytes()).success();
                if line["payload"]["hook_event_name"] == "Stop" {
                    background_agents =
                        line["payload"]["background_tasks"][0]["type"] == "subagent";
                }
            }
            "file" => match (
                agent(file.trim_matches(|c: char| !c.is_ascii_digit())),
                line["content"].clone(),
            ) {
                ((_, path, _), Value::Null) => fs::remove_file(path).unwrap(),
                ((_, path, start), content) => {
                    drop(sandbox.write(path, merged(content, start).to_string()))
                }
            },
            "transcript" => append_line(&home.join(file), &line["line"]),
            "input" => drop(agents.remove(&line["pid"].to_string())),
            _ => {
                let is_work = line["background"] == true && background_agents;
                let state = if is_work { "working" } else { line["state"].as_str().unwrap() };
                let reached =
                    catch_unwind(AssertUnwindSafe(|| iterm.await_tab("A", &color(state))));
                assert!(reached.is_ok(), "{line}\n{}", sandbox.run(&["explain", "project"]).stdout);
            }
        }
    }
}

#[test]
fn every_recording_reaches_each_of_its_checkpoints() {
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/integration/traces")).unwrap() {
        let trace = entry.unwrap().path();
        if trace.extension().is_some_and(|it| it == "jsonl") {
            println!("{}", trace.display());
            replay(&trace);
        }
    }
}
