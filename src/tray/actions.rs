//! Doing what is chosen from the menu.

use std::time::Duration;

use anyhow::Result;

use super::instance::DESKTOP_VARIABLES;
use super::protocol::Action;
use crate::platform::command;
use crate::platform::paths::sibling_program;

const DEADLINE: Duration = Duration::from_secs(30);

/// Returns what the user must be shown. A success usually has nothing.
pub async fn perform(action: Action) -> Option<String> {
    let message = run(&action).await.unwrap_or_else(|error| format!("{error:#}"));
    message.lines().next().map(|line| line.trim_start_matches("headsup: ").to_owned())
}

async fn run(action: &Action) -> Result<String> {
    let mut command = std::process::Command::new(sibling_program("headsup")?);
    match action {
        Action::Focus(id) => command.args(["focus", "--", id]),
        Action::Card => command.arg("card").envs(missing_display().await),
        Action::Dashboard => command.arg("dashboard").envs(missing_display().await),
        Action::StartDaemon => command.arg("start"),
        Action::Quit => return Ok(String::new()),
    };
    let output = command::output(command, DEADLINE).await?;
    // `focus` says when nobody is attached. The pages' commands print the token, which must stay hidden.
    let is_advice = matches!(action, Action::Focus(_)) && output.status.success();
    Ok(String::from_utf8_lossy(if is_advice { &output.stdout } else { &output.stderr }).into())
}

/// A tray that the daemon has started knows no display, but systemd has it from the desktop.
pub async fn missing_display() -> Vec<(String, String)> {
    let has_display =
        ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|it| std::env::var_os(it).is_some());
    if has_display || cfg!(target_os = "macos") {
        return Vec::new();
    }
    let listing = command::new("systemctl", ["--user", "show-environment"]);
    let listing = command::stdout(listing, DEADLINE).await.unwrap_or_default();
    let variables = listing.lines().filter_map(|line| line.split_once('='));
    variables
        .filter(|(name, _)| DESKTOP_VARIABLES.contains(name))
        .map(|(name, value)| (name.into(), value.into()))
        .collect()
}
