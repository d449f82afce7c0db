//! New tabs and splits, and where each pane is.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use async_trait::async_trait;

use super::connection::Connection;
use super::listing;
use super::session::Session;
use super::tabs::SessionTabs;
use super::wire::{self, Action};
use crate::domain::{PaneId, ServerId};
use crate::platform::process;
use crate::terminals::NewTab;
use crate::terminals::plan::{Placement, Placements, Split};
use crate::terminals::tab_names::Tabs;

/// Zellij gives no size to a tab that is made with no client attached.
const NOT_ATTACHED: &str = "attach to a Zellij session, and try again there";

pub struct Opener(Session);

impl Opener {
    /// In `server`, or else in the session that has its name now.
    pub async fn after(server: &ServerId) -> Result<Self> {
        let mut session = Session::new(server.clone());
        if !session.is_running() {
            ensure!(session.takes_pane_ids(), "run this in a session of Zellij 0.44 or later");
            let successor = Connection::at(&server.socket).await.ok().context(NOT_ATTACHED)?;
            // As its own panes name it, which differs if it has been renamed.
            session.server = successor.pid().and_then(Session::around).context(NOT_ATTACHED)?;
        }
        session.require_pane_ids()?;
        Self::in_session(session).await
    }

    pub async fn in_session(mut session: Session) -> Result<Self> {
        ensure!(!session.clients().await?.is_empty(), NOT_ATTACHED);
        Ok(Self(session))
    }

    /// Runs an action that makes a pane. A new tab's pane is listed only a moment later.
    async fn open(&mut self, action: Action) -> Result<PaneId> {
        let client = self.0.clients().await?.into_keys().next().context(NOT_ATTACHED)?;
        let before: BTreeSet<_> = self.0.panes().await?.iter().map(|pane| pane.id).collect();
        // A busy Zellij opens the pane and answers late, so the listing decides.
        let answer = self.0.run_for(Some(client), action).await;
        // It may yet print the new id, which would be taken for the next answer.
        self.0.disconnect();
        for _ in 0..30 {
            if let Some(new) = self.0.panes().await?.iter().find(|it| !before.contains(&it.id)) {
                return Ok(super::pane(&self.0.server, new.id));
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        answer?;
        bail!("Zellij opened no pane; is its window too small?")
    }
}

pub async fn placements(session: &mut Session) -> Result<Placements> {
    let (panes, window) = (session.panes().await?, session.name().await?);
    let mut all = Placements::new();
    for tab in panes.chunk_by(|a, b| a.tab_id == b.tab_id) {
        let (tab_size, frames) = listing::frames(tab);
        let is_maximised = tab.iter().any(|pane| pane.is_fullscreen);
        for (pane, frame) in tab.iter().zip(frames) {
            let name = SessionTabs::unmarked(&pane.tab_name);
            let placement = Placement {
                window: window.clone(),
                tab: pane.tab_position,
                tab_name: (!name.starts_with("Tab #")).then(|| name.into()),
                tab_size,
                frame: frame.filter(|_| !is_maximised),
            };
            all.insert(super::pane(&session.server, pane.id), placement);
        }
    }
    Ok(all)
}

#[async_trait]
impl crate::terminals::Opener for Opener {
    async fn placements(&mut self) -> Result<Placements> {
        placements(&mut self.0).await
    }

    async fn open_tab(&mut self, tab: NewTab<'_>) -> Result<PaneId> {
        let name = tab.like.and_then(|like| like.tab_name.clone());
        let directory = tab.directory.to_str().filter(|it| !it.is_empty()).map(String::from);
        self.open(Action::NewTab(wire::NewTab { name, takes_focus: true, directory })).await
    }

    /// Zellij halves the pane that has the focus, and starts the new shell in that pane's folder.
    async fn split(&mut self, old: &PaneId, split: Split, _: f64, _: &Path) -> Result<PaneId> {
        ensure!(self.0.focus(old.id.parse()?).await?, NOT_ATTACHED);
        let direction = if split == Split::SideBySide { 2 } else { 4 };
        self.open(Action::NewPane(wire::NewPane { direction })).await
    }

    async fn idle_directory(&mut self, pane: &PaneId) -> Result<Option<PathBuf>> {
        let is_its_shell = |&pid: &u32| {
            process::parent(pid) == self.0.server.pid
                && process::environment(pid, &["ZELLIJ_PANE_ID"]).values().eq([&pane.id])
        };
        let shell = process::foreground().map(|(pid, _)| pid).find(is_its_shell);
        Ok(shell.filter(|&pid| process::is_idle_shell(pid)).and_then(process::cwd))
    }

    async fn type_keys(&mut self, pane: &PaneId, keys: &str) -> Result<()> {
        let written = self.0.write(pane.id.parse()?, keys).await;
        // The caller now waits for the command to start.
        self.0.disconnect();
        written
    }
}
