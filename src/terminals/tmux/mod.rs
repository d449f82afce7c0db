//! tmux, through short-lived clients. A control client would be quicker, but it counts as
//! attached and focused, and changes how the user's own commands behave.

mod badges;
mod client;
mod in_use;
mod options;
mod snapshot;

use std::collections::BTreeMap;

use anyhow::{Context, Result};

pub use in_use::{save_servers_in_use, servers_in_use};
pub use snapshot::Snapshot;

use super::{Paint, TmuxServer};
use crate::platform::command::shell_word;
use crate::platform::paths::{Paths, sibling_program};
use crate::settings::Color;
use client::{Client, words};

/// By pane id.
pub type Paints = BTreeMap<String, Paint>;

/// The shell command by which tmux's hooks wake the daemon.
pub fn on_change(paths: &Paths) -> Result<String> {
    let [hook, pipe] = [sibling_program("headsup-hook")?, paths.wake_pipe()]
        .map(|path| shell_word(&path.to_string_lossy()));
    // Any output or failure would throw the user's pane into view mode.
    Ok(format!("{hook} --tmux-changed {pipe} >/dev/null 2>&1 || true"))
}

/// One server, and what it is known to hold.
#[derive(Clone, Debug)]
pub struct Server {
    client: Client,
    snapshot: Option<Snapshot>,
}

impl Server {
    pub fn new(id: TmuxServer) -> Self {
        Self { client: Client::new(id), snapshot: None }
    }

    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.snapshot.as_ref()
    }

    /// Makes the next `paint` read the server first.
    pub fn forget(&mut self) {
        self.snapshot = None;
    }

    /// Writes the options that differ from `paints`, in one batch. While there is any paint,
    /// tmux runs the shell command `on_change` when its layout or focus changes.
    pub async fn paint(&mut self, paints: &Paints, on_change: &str) -> Result<()> {
        // Taken, so that after a failure nothing is assumed.
        let known = self
            .snapshot
            .take()
            .filter(|known| paints.keys().all(|id| known.panes.contains_key(id)));
        let mut snapshot = match known {
            Some(snapshot) => snapshot,
            None => Snapshot::read(&mut self.client).await?,
        };
        self.client.run(options::update(&mut snapshot, paints, on_change)).await?;
        self.snapshot = Some(snapshot);
        Ok(())
    }

    /// Shows `pane` to the user, and returns the terminal device on which it now shows.
    /// With no client attached it only selects the pane.
    pub async fn focus(&mut self, pane: &str) -> Result<Option<String>> {
        let snapshot = Snapshot::read(&mut self.client).await?;
        let session = &snapshot.panes.get(pane).context("that tmux pane is gone")?.session;
        let viewer = snapshot
            .viewers
            .iter()
            .max_by_key(|viewer| (viewer.session == *session, viewer.activity));
        let mut commands =
            vec![words(["select-window", "-t", pane]), words(["select-pane", "-t", pane])];
        commands
            .extend(viewer.map(|viewer| words(["switch-client", "-c", &viewer.tty, "-t", pane])));
        self.client.run(commands).await?;
        Ok(viewer.map(|viewer| viewer.tty.clone()))
    }

    /// Puts `text` on the status line of every attached client, and returns how many there are.
    pub async fn announce(&mut self, text: &str) -> Result<usize> {
        let viewers = Snapshot::read(&mut self.client).await?.viewers;
        // The message is both a tmux format and a strftime format.
        let text = text.replace('#', "##").replace('%', "%%");
        let show = |tty| words(["display-message", "-d", "8000", "-c", tty, "--", &text]);
        self.client.run(viewers.iter().map(|viewer| show(&viewer.tty)).collect()).await?;
        Ok(viewers.len())
    }

    /// The colour that the pane's options hold now.
    pub async fn shown_color(&mut self, pane: &str) -> Result<Option<Color>> {
        let snapshot = Snapshot::read(&mut self.client).await?;
        Ok(snapshot.panes.get(pane).and_then(|pane| pane.options.get(options::COLOR)?.parse().ok()))
    }
}
