//! What `install` and the user have set up: settings, hooks, the service and the notifier.

use anyhow::{Context, Result, anyhow, ensure};

use super::steps::{Steps, Verdict};
use crate::agents::histories::windows_sources;
use crate::agents::{AGENTS, DEFAULT, Finding};
use crate::cli::sessions;
use crate::notifications::notifier_program;
use crate::platform::paths::{Paths, env_path};
use crate::platform::wsl;
use crate::settings::Loaded;
use crate::setup::service::Manager;
use crate::setup::{hooks, newer_files, other_agents};

pub async fn check(steps: &mut Steps<'_>, paths: &Paths, loaded: &Loaded) {
    let valid = loaded
        .error
        .as_ref()
        .map_or(Ok("valid".into()), |error| Err(anyhow!("{error}; run `headsup config edit`")));
    steps.require("settings", valid);
    loaded
        .unknown
        .iter()
        .for_each(|problem| steps.note("settings", Verdict::Warning, problem.to_string()));

    for refusal in newer_files(paths) {
        steps.note("state", Verdict::Fail, refusal);
    }

    let client = hooks::client_version().await;
    let client =
        client.with_context(|| format!("`{}` is not on PATH, or does not run", DEFAULT.name()));
    steps.advise("agent", client.map(|version| format!("{} {version}", DEFAULT.label())));
    for (home, problem) in hooks::check(paths) {
        let home = paths.abbreviate(&home);
        steps.require(
            "hooks",
            problem.map_or(Ok(format!("wired in {home}")), |problem| {
                Err(anyhow!("{home}: {problem}"))
            }),
        );
    }
    for (home, problem) in other_agents::check(paths) {
        steps.advise(
            "hooks",
            problem.map_or(Ok(format!("wired in {}", paths.abbreviate(&home))), |problem| {
                Err(anyhow!(problem))
            }),
        );
    }
    let sessions = sessions::status(paths, &loaded.settings).await.sessions;
    for agent in AGENTS {
        let own = Vec::from_iter(sessions.iter().filter(|it| it.agent == agent.name()));
        for Finding { step, is_failure, text } in agent.diagnose(paths, &own) {
            steps.note(step, if is_failure { Verdict::Fail } else { Verdict::Warning }, text);
        }
        if let Some(source) = windows_sources(*agent, paths).first() {
            let text = format!(
                "{} on Windows ({}) is counted, but has no live state: no colour, notification \
                 or inbox; run it inside WSL for those",
                agent.label(),
                source.home.display()
            );
            steps.note("windows", Verdict::Warning, text);
        }
    }
    for session in sessions {
        if let Some(advice) = session.pane_advice {
            let lost = format!(
                "{} in {} runs in a shared server, and its pane is unknown",
                session.agent, session.name
            );
            steps.note("panes", Verdict::Warning, format!("{lost}; {advice}"));
        }
    }
    let service = match Manager::installed(paths) {
        Some(manager) if manager.is_loaded().await => {
            Ok(format!("{} keeps the daemon alive", manager.name()))
        }
        Some(manager) => Err(anyhow!("{} has not loaded it; run `headsup start`", manager.name())),
        None => Err(anyhow!("none, so hooks start the daemon when they need it")),
    };
    steps.advise("service", service);
    steps.advise("notifier", notifier(paths));
}

fn notifier(paths: &Paths) -> Result<String> {
    const INSTEAD: &str = "notifications go to tmux's message line and to `notifications.command`";
    if wsl::is_inside() {
        let program = paths.abbreviate(&wsl::require_notifier()?);
        return Ok(format!("{program}; `headsup notifications test` tries it"));
    } else if cfg!(target_os = "macos") {
        notifier_program(paths).context("not installed; run `headsup install`")?;
    } else {
        let has_bus = env_path("DBUS_SESSION_BUS_ADDRESS").is_some()
            || env_path("XDG_RUNTIME_DIR").is_some_and(|dir| dir.join("bus").exists());
        ensure!(has_bus, "this login has no desktop, so {INSTEAD}");
        // `install` only assembles macOS's app, and cannot bring back a program.
        ensure!(
            notifier_program(paths).is_some(),
            "headsup-notifier is not beside headsup, so {INSTEAD}"
        );
    }
    Ok("installed; `headsup notifications test` tries it".into())
}
