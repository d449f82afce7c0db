//! What runs in the demo's windows.

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::json;
use tokio::time::sleep;

use crate::agents;
use crate::cli::output::{BOLD, DIM, Out};
use crate::cli::{dashboard, probe, sessions, status};
use crate::platform::paths::Paths;
use crate::settings::Settings;

pub const GUIDE: &str = "guide";

/// A hook event, what the window says about it, and the seconds until the next.
type Step = (&'static str, &'static str, u64);

const SCRIPTS: [(&str, &[Step]); 4] = [
    (
        "api",
        &[
            ("UserPromptSubmit", "> add rate limiting to the login route", 3),
            ("PermissionRequest", "May I run `cargo test`? (the script says yes in a moment)", 9),
            ("PostToolUse", "Tests pass. Tidying up.", 5),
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
        let payload = json!({"hook_event_name": event, "cwd": paths.home.join(part), "tool_name": "Bash", "error": "rate_limit"});
        probe::run_hook(agents::DEFAULT, &payload)?;
        sleep(Duration::from_secs(*seconds)).await;
    }
    Ok(())
}

async fn guide(with_dashboard: bool, paths: &Paths, out: &mut Out) -> Result<()> {
    let url = if with_dashboard { Some(dashboard::start(paths, Some(0)).await?) } else { None };
    let settings = Settings::default();
    loop {
        let sessions = sessions::status(paths, &settings).await.sessions;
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
        sleep(Duration::from_millis(500)).await;
    }
}
