//! From a dialog's hook to the inbox, and from an answer back to that hook.

use std::fs::File;
use std::process::Stdio;
use std::thread::sleep;
use std::time::Instant;

use serde_json::json;

use crate::live::PAUSE;
use crate::measure::{Report, Samples, time};
use crate::support::sandbox::Sandbox;

/// Both go through the control socket, as `top` does, so neither includes a command's start.
pub fn request_and_answer(report: &mut Report) {
    let sandbox = Sandbox::new();
    let iterm = sandbox.iterm();
    let agents: Vec<_> =
        (0..20).map(|n| sandbox.agent("api", iterm.tab(&format!("S{n}")))).collect();
    let _daemon = sandbox.daemon();
    agents.iter().for_each(|agent| agent.hooks("SessionStart UserPromptSubmit"));
    let asking = json!({"tool_name": "Bash", "tool_input": {"command": "cargo test ".repeat(20)}});
    let payload =
        sandbox.write(sandbox.scratch("asking"), agents[0].payload("PermissionRequest", asking));
    let baseline = which::which("true").unwrap();

    let [mut floor, mut listed, mut answered] = <[Samples; 3]>::default();
    for _ in 0..300 {
        sleep(PAUSE);
        floor.add(time(&mut sandbox.command(&baseline), &payload).1);
        sleep(PAUSE);
        let mut command = agents[0].hook_command();
        command.stdin(File::open(&payload).unwrap()).stdout(Stdio::null());
        let start = Instant::now();
        let mut hook = command.spawn().unwrap();
        let id = loop {
            let items = sandbox.ask_daemon(json!("inbox")).unwrap();
            if items[0]["answerable"] == true {
                break items[0]["id"].clone();
            }
        };
        listed.add(start.elapsed());
        sleep(PAUSE);
        let start = Instant::now();
        sandbox
            .ask_daemon(json!({"answer": {"id": id, "answer": "allow", "surface": "bench"}}))
            .unwrap();
        hook.wait().unwrap();
        answered.add(start.elapsed());
        agents[0].hooks("PostToolUse");
    }
    report.ratio(
        "A dialog's hook start to its request in the inbox",
        &listed,
        ("`true`", &floor),
        3.0,
    );
    report.ratio("An answer to that hook's exit", &answered, ("`true`", &floor), 3.0);
}
