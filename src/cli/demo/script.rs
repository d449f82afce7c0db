//! What runs in the demo's windows.

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};

use crate::agents;
use crate::cli::output::{BOLD, DIM, Out};
use crate::cli::{dashboard, inbox, probe, sessions, status};
use crate::platform::paths::Paths;
use crate::settings::Settings;

pub const GUIDE: &str = "guide";

const DIALOG: &str = "PermissionRequest";
const COMMAND: &str = "cargo test && git push origin rate-limit";

/// A hook event, what the window says about it, and the seconds until the next.
type Step = (&'static str, &'static str, u64);

const SCRIPTS: [(&str, &[Step]); 4] = [
    (
        "api",
        &[
            ("UserPromptSubmit", "> add rate limiting to the login route", 3),
            (DIALOG, "May I run a command? Press a to see it and answer.", 60),
            ("PostToolUse", "Tidying up.", 5),
            ("Stop", "Rate limiting is in.", 6),
        ],
    ),
    (
        "web",
        &[
            ("UserPromptSubmit", "> move the settings page to the new layout", 17),
            ("Stop", "Moved.", 6),
        ],
    ),
    (
        "deploy",
        &[
            ("UserPromptSubmit", "> why did last night's release fail?", 6),
            ("StopFailure", "API error: you have reached a rate limit.", 12),
        ],
    ),
    (
        "docs",
        &[
            ("SessionStart", "(a fresh session)", 11),
            ("UserPromptSubmit", "> proofread the README", 5),
            ("Stop", "Three typos fixed.", 8),
        ],
    ),
];

const CLEAR: &str = "\x1b[H\x1b[J";

pub fn parts() -> impl Iterator<Item = &'static str> {
    [GUIDE].into_iter().chain(SCRIPTS.map(|(name, _)| name))
}

/// Never returns, but for an error.
pub async fn play(part: &str, with_dashboard: bool, paths: &Paths, out: &mut Out) -> Result<()> {
    if part == GUIDE {
        return guide(with_dashboard, paths, out).await;
    }
    let (_, steps) =
        SCRIPTS.iter().find(|(name, _)| *name == part).context("the demo has no such part")?;
    writeln!(out, "{DIM}A scripted stand-in for an agent working on \"{part}\".{DIM:#}\n")?;
    for (event, line, seconds) in steps.iter().cycle() {
        writeln!(out, "{line}  {DIM}[{event}]{DIM:#}")?;
        let payload = json!({"hook_event_name": event, "cwd": paths.home.join(part), "tool_name": "Bash", "tool_input": {"command": COMMAND}, "error": "rate_limit"});
        let pause = Duration::from_secs(*seconds);
        if *event == DIALOG {
            writeln!(out, "{}", ask(&payload, pause).await?)?;
        } else {
            probe::run_hook(agents::DEFAULT, &payload)?;
            sleep(pause).await;
        }
    }
    Ok(())
}

/// Opens a dialog through the real hook, and returns what to say of its answer.
async fn ask(payload: &Value, patience: Duration) -> Result<&'static str> {
    let hook = probe::start_hook(agents::DEFAULT, payload)?;
    // A hook that gets no answer exits when the next event closes its dialog.
    let exit = spawn_blocking(|| hook.wait_with_output());
    let printed = match timeout(patience, exit).await {
        Ok(output) => output??.stdout,
        Err(_) => Vec::new(),
    };
    let output: Value = serde_json::from_slice(&printed).unwrap_or_default();
    Ok(match output["hookSpecificOutput"]["decision"]["behavior"].as_str() {
        Some("allow") => "You allowed it. Tests pass.",
        Some(_) => "You denied it, so I will leave that.",
        None => "No answer came, so I will leave that.",
    })
}

async fn guide(with_dashboard: bool, paths: &Paths, out: &mut Out) -> Result<()> {
    let url = if with_dashboard { Some(dashboard::start(paths, Some(0)).await?) } else { None };
    let settings = Settings::default();
    loop {
        let sessions = sessions::status(paths, &settings).await.sessions;
        let items = inbox::items(paths, &settings).await?;
        writeln!(out, "{CLEAR}{BOLD}headsup demo{BOLD:#}\n")?;
        writeln!(out, "Four scripted sessions are running through the real hook and daemon.")?;
        writeln!(
            out,
            "Watch the tabs at the bottom: blue works, orange needs you, red has failed.\n"
        )?;
        if let Some(url) = &url {
            writeln!(out, "In your browser: {url}\n")?;
        }
        status::table(out, &sessions, &settings)?;
        for item in items.iter().filter(|item| item.answerable) {
            let (name, command) = (&item.session.name, &item.text);
            writeln!(out, "\n{BOLD}{name}{BOLD:#} wants to run: {command}")?;
            writeln!(
                out,
                "Press {BOLD}a{BOLD:#} to answer it. In your own tmux that is prefix + A."
            )?;
        }
        sleep(Duration::from_millis(500)).await;
    }
}
