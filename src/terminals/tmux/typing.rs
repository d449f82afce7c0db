//! Typing into a pane, through a paste buffer. `send-keys` would also reach synchronized panes, and
//! would put the text in the process list.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::client::{Client, words};
use crate::terminals::capture;
use crate::terminals::screen::Screen;
use crate::terminals::terminal::Input;

/// With the pane's tty.
pub async fn screen(client: &mut Client, pane: &str) -> Result<(Screen, PathBuf)> {
    let facts = "#{||:#{pane_in_mode},#{pane_input_off}} #{pane_tty}";
    let commands = vec![
        words(["display-message", "-p", "-t", pane, facts]),
        words(["capture-pane", "-pe", "-t", pane]),
    ];
    let printed = client.run(commands).await?;
    let (facts, captured) = printed.split_once('\n').context("that tmux pane is gone")?;
    let (is_deaf, tty) = facts.split_once(' ').context("that tmux pane is gone")?;
    ensure!(is_deaf == "0", "the pane is in copy mode, or its input is off");
    Ok((capture::parse(captured, capture::Widths::default()), tty.into()))
}

pub async fn type_in(client: &mut Client, pane: &str, input: &Input) -> Result<()> {
    // A call without input can be tried again, so it finds the program that this server talks to.
    client.run(vec![words(["has-session", "-t", pane])]).await?;
    match input {
        Input::Paste(texts) => {
            for text in texts {
                paste(client, pane, text, true).await?;
            }
            Ok(())
        }
        Input::Enter => paste(client, pane, "\r", false).await,
    }
}

/// Unless it `is_marked` as a paste, the program takes `text` for keys.
pub async fn paste(client: &Client, pane: &str, text: &str, is_marked: bool) -> Result<()> {
    // -d deletes the buffer, -r keeps line feeds from becoming Enter, and -p marks a paste.
    let flags = if is_marked { "-drp" } else { "-dr" };
    let buffer = format!("headsup{pane}");
    let load = ["load-buffer", "-b", &buffer, "-"];
    let paste = [";", "paste-buffer", flags, "-b", &buffer, "-t", pane];
    let pasted = client.feed(&[&load[..], &paste].concat(), text).await;
    if pasted.is_err() {
        let _ = client.clone().run(vec![words(["delete-buffer", "-b", &buffer])]).await;
    }
    pasted
}
