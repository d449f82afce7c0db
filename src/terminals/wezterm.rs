//! WezTerm. Its tabs are coloured by `config/wezterm.lua`, from the user variables that we set.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;

use super::detector::{Detector, Sign};
use super::tty::{self, Dialect, Texts};
use super::{Check, Connections, Paint, Terminal, escapes};
use crate::domain::{PaneId, ServerId};
use crate::platform::command;
use crate::protocol::control::Focused;
use crate::settings::Color;

/// On macOS the program is inside the app, and only WezTerm's own shells have it on `PATH`.
const IN_APP: &str = "Applications/WezTerm.app/Contents/MacOS";

const NAME: &str = "wezterm";
pub const TERMINAL: &dyn Terminal = &Wezterm;
pub const DETECTOR: Detector = Detector {
    sign: Sign::Program("WezTerm"),
    variables: &["WEZTERM_PANE", "WEZTERM_UNIX_SOCKET"],
    pane: |environment| {
        let id = environment.number("WEZTERM_PANE")?;
        Some(PaneId::local(NAME, environment.get("WEZTERM_UNIX_SOCKET").map(ServerId::at), id))
    },
};

struct Wezterm;

#[async_trait]
impl Terminal for Wezterm {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "WezTerm"
    }

    #[cfg(test)]
    fn summary(&self) -> super::Summary {
        super::Summary { shows: "Tab colour and name", goes_to: "The pane", tested: "Read only" }
    }

    fn is_program(&self, name: &str) -> bool {
        name.starts_with("wezterm")
    }

    fn dialect(&self) -> Option<&'static Dialect> {
        Some(&Dialect { name: NAME, sequences, expires: false })
    }

    async fn focus(
        &self,
        pane: &PaneId,
        inner: Option<(&PaneId, &str)>,
        daemon: &dyn Connections,
    ) -> Result<Focused> {
        let device = match inner {
            Some((_, tty)) => Some(tty.into()),
            None => daemon.tty_of(pane).await?,
        };
        let socket = pane.server.as_ref().map(|server| &*server.socket);
        for command in focus_commands(socket, &pane.id, cfg!(target_os = "macos")) {
            command::stdout(command, Duration::from_secs(3)).await?;
        }
        // The command line selects a pane, but only Lua can raise the window that holds it.
        let request = escapes::user_variable("headsup_raise", &chrono::Utc::now().to_rfc3339());
        if let Some(device) = device {
            tty::write_with_retries(&device, &request).await?;
        }
        Ok(Focused::Shown)
    }

    async fn check(&self, _: &PaneId, _: Color) -> Result<Check> {
        Ok(Check::Unknown("colours show only with headsup's Lua snippet, and cannot be read back"))
    }
}

fn sequences(paint: Option<&Paint>, _: Texts<'_>) -> String {
    let values = paint
        .map(|paint| [paint.state.name().into(), format!("#{}", paint.color), paint.name.clone()]);
    let names = ["headsup_state", "headsup_color", "headsup_label"];
    names
        .into_iter()
        .zip(values.unwrap_or_default())
        .map(|(name, value)| escapes::user_variable(name, &value))
        .collect()
}

fn focus_commands(socket: Option<&Path>, pane: &str, is_macos: bool) -> Vec<Command> {
    let mut select = command::new("wezterm", ["cli", "activate-pane", "--pane-id", pane]);
    select.envs(socket.map(|socket| ("WEZTERM_UNIX_SOCKET", socket)));
    if !is_macos {
        return vec![select];
    }
    let [path, home] = ["PATH", "HOME"].map(|name| std::env::var(name).unwrap_or_default());
    select.env("PATH", format!("{path}:/{IN_APP}:{home}/{IN_APP}"));
    vec![select, command::new("open", ["-a", "WezTerm"])]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_macos_the_program_is_found_in_the_app_and_the_app_is_raised() {
        let [select, raise] = &focus_commands(None, "7", true)[..] else { panic!() };
        assert!(format!("{select:?}").contains(":/Applications/WezTerm.app/Contents/MacOS:"));
        assert_eq!(format!("{raise:?}"), r#""open" "-a" "WezTerm""#);
    }
}
