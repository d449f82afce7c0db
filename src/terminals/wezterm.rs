//! WezTerm. Its tabs are coloured by `config/wezterm.lua`, from the user variables that we set.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::{Paint, escapes};
use crate::platform::command;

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

pub async fn focus(socket: Option<&Path>, pane: &str) -> Result<()> {
    let mut wezterm = command::new("wezterm", ["cli", "activate-pane", "--pane-id", pane]);
    wezterm.envs(socket.map(|socket| ("WEZTERM_UNIX_SOCKET", socket)));
    command::stdout(wezterm, Duration::from_secs(3)).await.map(drop)
}
