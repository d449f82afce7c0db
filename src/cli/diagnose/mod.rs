//! `headsup diagnose`: tests each link from the hook to this tab, and names the cure for a broken one.

mod daemon;
mod flash;
mod set_up;
mod steps;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, anyhow};
use tokio::time::{Instant, sleep};

use super::output::{self, Out};
use super::sessions;
use crate::domain::{PaneId, State};
use crate::platform::paths::Paths;
use crate::protocol::control::{self, Request};
use crate::settings::{Loaded, Settings};
use crate::terminals::{self, Check};
use steps::{Steps, Verdict};

#[derive(clap::Args)]
pub struct Args {
    /// Also kill the daemon, and wait for it to come back
    #[arg(long)]
    restart: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args, paths: &Paths, out: &mut Out) -> Result<ExitCode> {
    let mut steps = Steps::printed_to((!args.json).then_some(&mut *out));
    check_each_link(&mut steps, paths, args.restart).await;
    let (passed, steps) = (steps.have_passed(), steps.taken);
    if args.json {
        output::json(out, &serde_json::json!({"passed": passed, "steps": steps}))?;
    }
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn check_each_link(steps: &mut Steps<'_>, paths: &Paths, restart: bool) {
    let loaded = Loaded::read(paths);
    set_up::check(steps, paths, &loaded).await;
    let switch = if paths.disabled_switch().exists() {
        Err(anyhow!("headsup is disabled; run `headsup enable`"))
    } else {
        Ok("enabled".into())
    };
    if !steps.require("switch", switch) || !steps.require("daemon", daemon::reach(paths).await) {
        return;
    }
    if restart && !steps.require("restart", daemon::kill_and_await(paths).await) {
        return;
    }
    match sessions::this_pane() {
        Ok(pane) => check_terminal(steps, paths, &pane, &loaded.settings).await,
        Err(error) => steps.note("terminal", Verdict::Fail, format!("{error}; run this in one")),
    }
}

async fn check_terminal(steps: &mut Steps<'_>, paths: &Paths, pane: &PaneId, settings: &Settings) {
    let name = &pane.terminal;
    let result = match terminals::of(pane).check(pane, settings.colors.of(State::Working)).await {
        Ok(Check::ReadBack) => return flash::check(steps, paths, pane, settings).await,
        Ok(Check::Unknown(why)) => {
            return steps.note("terminal", Verdict::Warning, format!("{name}: {why}"));
        }
        Ok(Check::Accepted) => control::ask::<()>(paths, &Request::Repaint).await,
        Err(error) => Err(error),
    };
    steps.require("terminal", result.map(|()| format!("{name} has taken a colour")));
}

/// The first success, or the last failure once `timeout` has run out.
async fn within<T>(timeout: Duration, attempt: impl AsyncFn() -> Result<T>) -> Result<T> {
    let deadline = Instant::now() + timeout;
    loop {
        match attempt().await {
            Err(_) if Instant::now() < deadline => sleep(Duration::from_millis(25)).await,
            result => return result,
        }
    }
}
