//! New windows, tabs and splits, over a connection of their own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use async_trait::async_trait;

use super::{Client, connect, pane};
use crate::domain::PaneId;
use crate::platform::process;
use crate::terminals::NewTab;
use crate::terminals::plan::{Placements, Split};

pub struct Opener(Client);

impl Opener {
    pub async fn connect(home: &Path) -> Result<Self> {
        let client = connect(home, Arc::new(|| ())).await;
        Ok(Self(client.map_err(|it| anyhow!("{}; {}", it.cause(), it.cure()))?))
    }
}

#[async_trait]
impl crate::terminals::Opener for Opener {
    async fn placements(&mut self) -> Result<Placements> {
        self.0.refresh().await?;
        Ok(self.0.layout(|layout| layout.placements.clone()))
    }

    async fn open_tab(&mut self, tab: NewTab<'_>) -> Result<PaneId> {
        let present = self.placements().await?;
        let window = match tab.beside {
            Some(beside) => present.get(beside),
            None => {
                present.values().find(|it| tab.like.is_none_or(|like| like.window == it.window))
            }
        };
        let window = window.map(|placement| placement.window.as_str());
        self.0.create_tab(window, &tab.directory.to_string_lossy()).await.map(pane)
    }

    /// iTerm2 shares the room out evenly.
    async fn split(&mut self, old: &PaneId, split: Split, _: f64, folder: &Path) -> Result<PaneId> {
        self.0.split_pane(&old.id, split, &folder.to_string_lossy()).await.map(pane)
    }

    async fn idle_directory(&mut self, pane: &PaneId) -> Result<Option<PathBuf>> {
        let [pid] = self.0.variables(&pane.id, ["jobPid"]).await?;
        let pid = pid.as_u64().and_then(|pid| u32::try_from(pid).ok());
        Ok(pid.filter(|&pid| process::is_idle_shell(pid)).and_then(process::cwd))
    }

    async fn type_keys(&mut self, pane: &PaneId, keys: &str) -> Result<()> {
        ensure!(self.0.send_text(&pane.id, keys.into()).await?, "that iTerm2 pane is gone");
        Ok(())
    }
}
