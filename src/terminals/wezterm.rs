//! WezTerm. Its tabs are coloured by `config/wezterm.lua`, from the user variables that we set.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::{Paint, escapes, tty};
use crate::platform::command;

/// On macOS the program is inside the app, and only WezTerm's own shells have it on `PATH`.
const IN_APP: &str = "Applications/WezTerm.app/Contents/MacOS";

pub fn sequences(paint: Option<&Paint>) -> String {
    let values = paint
        .map(|paint| [paint.state.name().into(), format!("#{}", paint.color), paint.label.clone()]);
    let names = ["headsup_state", "headsup_color", "headsup_label"];
    names
        .into_iter()
        .zip(values.unwrap_or_default())
        .map(|(name, value)| escapes::user_variable(name, &value))
        .collect()
}

/// `device` is the pane's tty.
pub async fn focus(socket: Option<&Path>, pane: &str, device: Option<&Path>) -> Result<()> {
    for command in focus_commands(socket, pane, cfg!(target_os = "macos")) {
        command::stdout(command, Duration::from_secs(3)).await?;
    }
    // The command line selects a pane, but only Lua can raise the window that holds it.
    let request = escapes::user_variable("headsup_raise", &chrono::Utc::now().to_rfc3339());
    Ok(device.map_or(Ok(()), |device| tty::write(device, &request))?)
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
