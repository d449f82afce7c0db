//! Posing as an agent to the real hook, for `diagnose` and `demo`.

use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::agents::Decoder;
use crate::agents::probe::Probe;
use crate::domain::State;
use crate::platform::paths::sibling_program;

/// Makes this pane show `state`, whatever else runs in it, until `end` or this process's exit.
pub fn show(state: State, cwd: &Path) -> Result<()> {
    let event = match state {
        State::Idle => "SessionStart",
        State::Working => "UserPromptSubmit",
        State::NeedsInput => "PermissionRequest",
        State::Done => "Stop",
        State::Error => "StopFailure",
    };
    run_hook(&Probe, &json!({"hook_event_name": event, "cwd": cwd.to_string_lossy()}))
}

pub fn end() -> Result<()> {
    run_hook(&Probe, &json!({"hook_event_name": "SessionEnd"}))
}

/// Runs the hook as a child of an agent would be run, with this process as the agent.
pub fn run_hook(agent: &dyn Decoder, payload: &Value) -> Result<()> {
    let status = start_hook(agent, payload)?.wait()?;
    ensure!(status.success(), "the hook has failed; install headsup again");
    Ok(())
}

/// As [`run_hook`], but it does not wait. A dialog's hook prints the answer, if it is given one.
pub fn start_hook(agent: &dyn Decoder, payload: &Value) -> Result<Child> {
    let program = sibling_program("headsup-hook")?;
    let mut command = Command::new(&program);
    command.args(["--agent", agent.name()]);
    command.envs(agent.pid_variable().map(|name| (name, std::process::id().to_string())));
    let cannot_run = || format!("cannot run {}; install headsup again", program.display());
    let mut hook =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().with_context(cannot_run)?;
    let written = hook
        .stdin
        .take()
        .is_some_and(|mut stdin| stdin.write_all(payload.to_string().as_bytes()).is_ok());
    ensure!(written, cannot_run());
    Ok(hook)
}
