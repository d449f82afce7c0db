//! kitty, through its remote control. The user has to set `allow_remote_control` and `listen_on`.

use std::time::Duration;

use anyhow::Result;

use crate::platform::command;
use crate::settings::Color;

const DEADLINE: Duration = Duration::from_secs(3);

/// `None` gives the tab its own colours back.
pub async fn set_tab_color(socket: &str, window: &str, color: Option<Color>) -> Result<()> {
    // Dark text, since the theme's own may be as light as the idle colour.
    let (background, text) =
        color.map_or(("NONE".into(), "NONE"), |color| (format!("#{color}"), "#000000"));
    let colors = ["active", "inactive"]
        .map(|tab| [format!("{tab}_bg={background}"), format!("{tab}_fg={text}")]);
    let mut kitten = command::new(
        "kitten",
        ["@", "--to", socket, "set-tab-color", "--match", &format!("window_id:{window}")],
    );
    kitten.args(colors.as_flattened());
    command::stdout(kitten, DEADLINE).await.map(drop)
}

pub async fn focus(socket: &str, window: &str) -> Result<()> {
    let kitten = command::new(
        "kitten",
        ["@", "--to", socket, "focus-window", "--match", &format!("id:{window}")],
    );
    command::stdout(kitten, DEADLINE).await.map(drop)
}
