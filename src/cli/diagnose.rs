//! `headsup diagnose`: tests each link from the hook to this tab, and names the cure for a broken one.

use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rustix::process::Signal;
use serde::Serialize;
use tokio::time::{Instant, sleep};

use super::output::{self, BAD, GOOD, Out, WARNING};
use super::{sessions, tmux};
use crate::control::{self, Request};
use crate::daemon::instance;
use crate::notices::notifier_program;
use crate::platform::paths::Paths;
use crate::platform::process;
use crate::probe;
use crate::report::Status;
use crate::session::State;
use crate::settings::{Loaded, Settings};
use crate::setup::service::Manager;
use crate::setup::{hooks, lifecycle, newer_files, other_agents};
use crate::terminals::Pane;
use crate::text::plain;

const COLOR_PATIENCE: Duration = Duration::from_secs(2);
const CONNECT_PATIENCE: Duration = Duration::from_secs(3);
const START_PATIENCE: Duration = Duration::from_secs(8);
/// launchd waits before it restarts a process that died young.
const RESTART_PATIENCE: Duration = Duration::from_secs(35);
/// Long enough to see.
const FLASH: Duration = Duration::from_millis(400);

#[derive(clap::Args)]
pub struct Args {
    /// Also kill the daemon, and wait for it to come back
    #[arg(long)]
    restart: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Pass,
    Warning,
    Fail,
}

#[derive(Serialize)]
struct Step {
    name: &'static str,
    result: Verdict,
    message: String,
}

struct Diagnosis<'a> {
    paths: &'a Paths,
    /// `None` while collecting for JSON.
    out: Option<&'a mut Out>,
    steps: Vec<Step>,
}

pub async fn run(args: Args, paths: &Paths, out: &mut Out) -> Result<ExitCode> {
    let mut diagnosis =
        Diagnosis { paths, out: (!args.json).then_some(&mut *out), steps: Vec::new() };
    diagnosis.run(args.restart).await;
    let steps = diagnosis.steps;
    let passed = steps.iter().all(|step| step.result != Verdict::Fail);
    if args.json {
        output::json(out, &serde_json::json!({"passed": passed, "steps": steps}))?;
    }
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Diagnosis<'_> {
    async fn run(&mut self, restart: bool) {
        let (paths, loaded) = (self.paths, Loaded::read(self.paths));
        self.check_set_up(&loaded).await;
        let switch = if paths.disabled_switch().exists() {
            Err(anyhow!("headsup is disabled; run `headsup enable`"))
        } else {
            Ok("enabled".into())
        };
        if !self.require("switch", switch) || !self.require("daemon", reach_daemon(paths).await) {
            return;
        }
        if restart && !self.require("restart", kill_and_await(paths).await) {
            return;
        }
        match sessions::this_pane() {
            Ok(pane) if !matches!(pane, Pane::Iterm2(_) | Pane::Tmux { .. }) => self.note(
                "terminal",
                Verdict::Warning,
                format!("{}: colours are sent, but cannot be read back", pane.terminal()),
            ),
            Ok(pane) => self.flash(&pane, &loaded.settings).await,
            Err(error) => {
                self.note("terminal", Verdict::Fail, format!("{error}; run this in iTerm2 or tmux"))
            }
        }
    }

    async fn check_set_up(&mut self, loaded: &Loaded) {
        let paths = self.paths;
        let valid = loaded
            .error
            .as_ref()
            .map_or(Ok("valid".into()), |error| Err(anyhow!("{error}; run `headsup config edit`")));
        self.require("settings", valid);
        loaded
            .unknown
            .iter()
            .for_each(|problem| self.note("settings", Verdict::Warning, problem.to_string()));

        for refusal in newer_files(paths) {
            self.note("state", Verdict::Fail, refusal);
        }

        let client =
            hooks::client_version().await.context("`claude` is not on PATH, or does not run");
        self.advise("agent", client.map(|version| format!("Claude Code {version}")));
        for (home, problem) in hooks::check(paths) {
            let home = paths.abbreviate(&home);
            self.require(
                "hooks",
                problem.map_or(Ok(format!("wired in {home}")), |problem| {
                    Err(anyhow!("{home}: {problem}"))
                }),
            );
        }
        for (home, problem) in other_agents::check(paths) {
            self.advise(
                "hooks",
                problem.map_or(Ok(format!("wired in {}", paths.abbreviate(&home))), |problem| {
                    Err(anyhow!(problem))
                }),
            );
        }
        for session in sessions::status(paths, &loaded.settings).await.sessions {
            if let Some(advice) = session.pane_advice {
                let lost = format!(
                    "{} in {} runs in a shared server, and its pane is unknown",
                    session.agent, session.label
                );
                self.note("panes", Verdict::Warning, format!("{lost}; {advice}"));
            }
        }
        let service = match Manager::installed(paths) {
            Some(manager) if manager.is_loaded().await => {
                Ok(format!("{} keeps the daemon alive", manager.name()))
            }
            Some(manager) => {
                Err(anyhow!("{} has not loaded it; run `headsup start`", manager.name()))
            }
            None => Err(anyhow!("none, so hooks start the daemon when they need it")),
        };
        self.advise("service", service);
        let notifier = notifier_program(paths).context("not installed; run `headsup install`");
        self.advise(
            "notifier",
            notifier.map(|_| "installed; `headsup notifications test` tries it".into()),
        );
    }

    async fn flash(&mut self, pane: &Pane, settings: &Settings) {
        let paths = self.paths;
        // Has the daemon try iTerm2 again, in case the user has just applied a cure.
        let _ = control::ask::<()>(paths, &Request::Repaint).await;
        let before = within(CONNECT_PATIENCE, async || shown_color(paths, pane).await).await;
        let reachable = before
            .as_ref()
            .map(|_| format!("{} pane {pane}", pane.terminal()))
            .map_err(|error| anyhow!("{error:#}"));
        let (true, Ok(before)) = (self.require("terminal", reachable), before) else { return };
        if tmux::is_without_plugin().await
            && let Ok(advice) = tmux::advice(paths)
        {
            self.note("plugin", Verdict::Warning, format!("tmux shows no badges; {advice}"));
        }
        let true_states = true_states(paths, pane).await;

        let cwd = std::env::current_dir().unwrap_or_default();
        for (name, state) in
            [("idle", State::Idle), ("working", State::Working), ("waiting", State::NeedsInput)]
        {
            let (start, expected) =
                (Instant::now(), settings.color(state, &cwd, &paths.home).to_string());
            let shows_it = async || match shown_color(paths, pane).await? {
                Some(shown) if shown == expected => {
                    Ok(format!("{expected} read back after {} ms", start.elapsed().as_millis()))
                }
                shown => bail!(
                    "the terminal shows {}, not {expected}; run `headsup restart`",
                    shown.as_deref().unwrap_or("no colour")
                ),
            };
            let result = async {
                probe::show(state, &cwd)?;
                within(COLOR_PATIENCE, shows_it).await
            }
            .await;
            if self.require(name, result) {
                sleep(FLASH).await;
            }
        }
        let is_restored = async || {
            let has_moved_on = self::true_states(paths, pane).await != true_states;
            ensure!(
                has_moved_on || shown_color(paths, pane).await? == before,
                "the earlier colour did not come back; run `headsup resync`"
            );
            Ok("the tab is back to its true colour".to_owned())
        };
        let result = async {
            probe::end()?;
            within(COLOR_PATIENCE, is_restored).await
        }
        .await;
        self.require("restore", result);
    }

    /// Returns whether the step passed.
    fn require(&mut self, name: &'static str, result: Result<String>) -> bool {
        let passed = result.is_ok();
        self.note(
            name,
            if passed { Verdict::Pass } else { Verdict::Fail },
            result.unwrap_or_else(|error| format!("{error:#}")),
        );
        passed
    }

    fn advise(&mut self, name: &'static str, result: Result<String>) {
        let verdict = if result.is_ok() { Verdict::Pass } else { Verdict::Warning };
        self.note(name, verdict, result.unwrap_or_else(|error| format!("{error:#}")));
    }

    fn note(&mut self, name: &'static str, result: Verdict, message: String) {
        let (style, mark) = match result {
            Verdict::Pass => (GOOD, "✓"),
            Verdict::Warning => (WARNING, "!"),
            Verdict::Fail => (BAD, "✗"),
        };
        if let Some(out) = &mut self.out {
            let _ = writeln!(out, "{style}{mark}{style:#} {name:<9} {}", plain(&message));
        }
        self.steps.push(Step { name, result, message });
    }
}

/// The first success, or the last failure once `patience` has run out.
async fn within<T>(patience: Duration, attempt: impl AsyncFn() -> Result<T>) -> Result<T> {
    let deadline = Instant::now() + patience;
    loop {
        match attempt().await {
            Err(_) if Instant::now() < deadline => sleep(Duration::from_millis(25)).await,
            result => return result,
        }
    }
}

async fn reach_daemon(paths: &Paths) -> Result<String> {
    if instance::holder(paths).is_none() {
        ensure!(!paths.stopped_marker().exists(), "it was stopped; run `headsup start`");
    }
    let pid = await_daemon(paths, START_PATIENCE, None).await;
    Ok(format!(
        "answering, pid {}",
        pid.context("it does not answer; run `headsup restart`, or `headsup daemon` to see why")?
    ))
}

async fn kill_and_await(paths: &Paths) -> Result<String> {
    let (old, start) =
        (instance::holder(paths).context("the daemon has gone")?.pid, Instant::now());
    process::signal(old, Signal::KILL)?;
    let by = Manager::installed(paths).map_or("a hook", Manager::name);
    let pid = await_daemon(paths, RESTART_PATIENCE, Some(old)).await;
    let pid = pid.with_context(|| {
        format!("{by} did not bring the daemon back in 35 s; run `headsup install`")
    })?;
    Ok(format!("{by} brought it back in {:.1} s, as pid {pid}", start.elapsed().as_secs_f64()))
}

/// Meanwhile it runs the hook, which starts a daemon if no service will.
async fn await_daemon(paths: &Paths, patience: Duration, other_than: Option<u32>) -> Option<u32> {
    let attempt = async || {
        let pid = lifecycle::answering(paths).await.filter(|&pid| Some(pid) != other_than);
        if pid.is_none() {
            probe::end()?;
            sleep(Duration::from_millis(200)).await;
        }
        pid.context("no answer")
    };
    within(patience, attempt).await.ok()
}

async fn shown_color(paths: &Paths, pane: &Pane) -> Result<Option<String>> {
    control::ask(paths, &Request::ShownColor(pane.clone())).await
}

async fn true_states(paths: &Paths, pane: &Pane) -> Vec<String> {
    let sessions =
        control::ask::<Status>(paths, &Request::Status).await.map(|status| status.sessions);
    sessions
        .into_iter()
        .flatten()
        .filter(|session| session.address.as_ref() == Some(pane))
        .map(|session| session.state)
        .collect()
}
