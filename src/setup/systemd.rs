//! The systemd user unit, through `systemctl --user`.

use std::collections::BTreeMap;

use anyhow::Result;

use super::COMMAND_DEADLINE;
use crate::platform::command;

pub const UNIT: &str = "headsup.service";
const TEMPLATE: &str = include_str!("../../launchagents/headsup.service");

pub fn unit(program: &str, environment: &BTreeMap<String, String>) -> String {
    let assignment = |(name, value)| format!("Environment={}", quoted(&format!("{name}={value}")));
    let lines = TEMPLATE.lines().flat_map(|line| match line {
        "{{environment}}" => environment.iter().map(assignment).collect(),
        line => vec![line.replace("{{program}}", &quoted(program))],
    });
    lines.map(|line| line + "\n").collect()
}

/// A unit file reads C escapes inside quotes, and `%` as the start of a specifier.
fn quoted(text: &str) -> String {
    let escaped =
        text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace('\r', r"\r");
    format!("\"{}\"", escaped.replace('%', "%%"))
}

/// Containers and some WSL set-ups have `systemctl` but nothing for it to talk to.
pub async fn has_user_manager() -> bool {
    systemctl(&["show-environment"]).await.is_ok()
}

pub async fn is_active() -> bool {
    systemctl(&["is-active", UNIT]).await.is_ok()
}

pub async fn reload() -> Result<()> {
    systemctl(&["daemon-reload"]).await
}

pub async fn start() -> Result<()> {
    reload().await?;
    systemctl(&["enable", "--now", UNIT]).await
}

pub async fn stop() -> Result<()> {
    systemctl(&["disable", "--now", UNIT]).await
}

async fn systemctl(arguments: &[&str]) -> Result<()> {
    command::stdout(command::new("systemctl", ["--user"].iter().chain(arguments)), COMMAND_DEADLINE)
        .await
        .map(drop)
}
