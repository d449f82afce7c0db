//! New sessions, windows and splits, on a server that is started if need be.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use async_trait::async_trait;

use super::client::{Client, Command, words};
use super::format::literal;
use super::{placements, typing};
use crate::domain::{PaneId, ServerId};
use crate::platform::paths::create_private_dir;
use crate::platform::process;
use crate::terminals::NewTab;
use crate::terminals::plan::{Placements, Split};

pub struct Opener {
    /// Its server has no pid while none runs.
    client: Client,
}

impl Opener {
    /// For whichever server has this socket now.
    pub async fn at(socket: &Path) -> Result<Self> {
        let mut client = Client::new(ServerId::at(socket));
        let pid = client.run(vec![words(["display-message", "-p", "#{pid}"])]).await;
        client.server.pid = pid.ok().and_then(|pid| pid.trim().parse().ok());
        if client.server.pid.is_none() {
            which::which("tmux").context("tmux is not on PATH")?;
        }
        Ok(Self { client })
    }

    /// Runs a command that makes a pane.
    async fn open(&mut self, mut command: Command, directory: &Path) -> Result<PaneId> {
        let directory = literal(&directory.to_string_lossy());
        command.extend(words(["-d", "-P", "-F", "#{pid} #{pane_id}", "-c", &directory]));
        let printed = self.client.run(vec![command]).await?;
        let (pid, id) = printed.trim().split_once(' ').context("tmux opened no pane")?;
        self.client.server.pid = pid.parse().ok();
        Ok(super::pane(&self.client.server, id))
    }

    async fn format(&mut self, pane: &PaneId, format: &str) -> Result<String> {
        let ask = words(["display-message", "-p", "-t", &pane.id, format]);
        Ok(self.client.run(vec![ask]).await?.trim().to_owned())
    }

    async fn open_session(&mut self, tab: NewTab<'_>, name: Command) -> Result<PaneId> {
        // A reboot empties the folder of the sockets, and tmux makes it only for its default.
        self.client.server.socket.parent().map(create_private_dir).transpose()?;
        self.client.allow_time_to_start();
        let mut command = [words(["new-session"]), name].concat();
        let Some(like) = tab.like else { return self.open(command, tab.directory).await };
        let [across, down] = [like.tab_size.0, like.tab_size.1].map(|it| it.max(10).to_string());
        command.extend(words(["-s", &literal(&like.window), "-x", &across, "-y", &down]));
        let pane = self.open(command, tab.directory).await?;
        let place = format!("{}:{}", self.format(&pane, "#{session_id}").await?, like.tab);
        // It fails if the window has that number already.
        let _ = self.client.run(vec![words(["move-window", "-s", &pane.id, "-t", &place])]).await;
        Ok(pane)
    }
}

#[async_trait]
impl crate::terminals::Opener for Opener {
    async fn placements(&mut self) -> Result<Placements> {
        if self.client.server.pid.is_none() {
            return Ok(Placements::new());
        }
        let printed = self.client.run(vec![placements::list()]).await?;
        let rows = printed.lines().filter_map(placements::parse);
        Ok(rows.map(|(id, placement)| (super::pane(&self.client.server, id), placement)).collect())
    }

    async fn open_tab(&mut self, tab: NewTab<'_>) -> Result<PaneId> {
        let name = tab.like.and_then(|like| like.tab_name.as_deref());
        let name = name.map(|name| words(["-n", &literal(name)])).unwrap_or_default();
        let present = self.placements().await?;
        let in_window = || {
            let mut panes = present.iter();
            Some(panes.find(|(_, it)| tab.like.is_none_or(|like| like.window == it.window))?.0)
        };
        let Some(beside) = tab.beside.or_else(in_window) else {
            return self.open_session(tab, name).await;
        };
        let window = present.get(beside).map(|placement| &placement.window);
        let is_free = |&number: &u32| {
            !present.values().any(|it| Some(&it.window) == window && it.tab == number)
        };
        let number = tab.like.map(|like| like.tab).filter(is_free).map(|it| it.to_string());
        let session = self.format(beside, "#{session_id}").await?;
        let place = format!("{session}:{}", number.unwrap_or_default());
        self.open([words(["new-window", "-t", &place]), name].concat(), tab.directory).await
    }

    async fn split(
        &mut self,
        pane: &PaneId,
        split: Split,
        share: f64,
        directory: &Path,
    ) -> Result<PaneId> {
        let (way, length) = match split {
            Split::SideBySide => ("-h", "#{pane_width}"),
            Split::Stacked => ("-v", "#{pane_height}"),
        };
        // In cells, since tmux rounds a percentage down, and the pane would shrink at each restore.
        let cells = (self.format(pane, length).await?.parse::<f64>()? * share).round().max(1.0);
        let command = words(["split-window", way, "-l", &cells.to_string(), "-t", &pane.id]);
        self.open(command, directory).await
    }

    async fn idle_directory(&mut self, pane: &PaneId) -> Result<Option<PathBuf>> {
        let facts =
            self.format(pane, "#{||:#{pane_in_mode},#{pane_input_off}} #{pane_pid}").await?;
        let pid = facts.strip_prefix("0 ").and_then(|pid| pid.parse().ok());
        Ok(pid.filter(|&pid| process::is_idle_shell(pid)).and_then(process::cwd))
    }

    async fn type_keys(&mut self, pane: &PaneId, keys: &str) -> Result<()> {
        typing::paste(&self.client, &pane.id, keys, false).await
    }
}
