//! A session's layout and screens, and the changes that the dashboard can make to it.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use async_trait::async_trait;

use super::listing::{self, ListedPane};
use super::opener::Opener;
use super::session::{Session, terminal};
use super::tabs::SessionTabs;
use super::wire::{self, Action};
use crate::domain::{PaneId, ServerId};
use crate::terminals::plan::{Frame, Level, Preset, Tab, Tile, Window};
use crate::terminals::screen::Screen;
use crate::terminals::tab_names::Tabs;
use crate::terminals::{NewTab, Opener as _, capture};

/// Each call has a connection of its own.
pub struct Mirror(pub ServerId);

impl Mirror {
    fn session(&self) -> Session {
        Session::new(self.0.clone())
    }

    fn tab(&self, panes: &[ListedPane], focused: &BTreeSet<u32>) -> Tab {
        let (size, frames) = listing::frames(panes);
        let tile = |(pane, frame): (&ListedPane, Option<Frame>)| {
            let program = pane.pane_command.split(' ').next().unwrap_or_default();
            Tile {
                pane: super::pane(&self.0, pane.id),
                title: pane.title.clone(),
                path: pane.pane_cwd.clone(),
                command: program.rsplit('/').next().unwrap_or_default().into(),
                pid: None,
                frame,
                grid: (pane.pane_content_columns.into(), pane.pane_content_rows.into()),
                is_focused: focused.contains(&pane.id),
                is_current: focused.contains(&pane.id),
                copy_of: None,
            }
        };
        Tab {
            also_in: Vec::new(),
            id: format!("tab{}", panes[0].tab_id),
            name: SessionTabs::unmarked(&panes[0].tab_name).into(),
            size,
            tiles: panes.iter().zip(frames).map(tile).collect(),
        }
    }
}

#[async_trait]
impl crate::terminals::Mirror for Mirror {
    async fn survey(&mut self) -> Result<Vec<Window>> {
        let mut session = self.session();
        let panes = session.panes().await?;
        let focused = session.clients().await?.into_values().flatten().collect();
        let tabs = panes.chunk_by(|a, b| a.tab_id == b.tab_id).map(|it| self.tab(it, &focused));
        let (tabs, name) = (tabs.collect(), session.name().await?);
        Ok(vec![Window { id: "session".into(), name, tabs, client_ttys: Vec::new() }])
    }

    async fn screens(&mut self, tiles: &[&Tile]) -> Result<Vec<(PaneId, Screen)>> {
        let (mut session, mut screens) = (self.session(), Vec::new());
        for Tile { pane, grid, .. } in tiles {
            let dump = session.dump(pane.id.parse()?, true).await?;
            screens.push((pane.clone(), capture::parse_and_wrap(&dump, grid.0 as usize)));
        }
        Ok(screens)
    }

    async fn rename(&mut self, level: Level, id: &str, name: &str) -> Result<()> {
        let (mut session, name) = (self.session(), name.to_owned());
        let action = match level {
            Level::Window => {
                ensure!(!name.is_empty(), "a Zellij session needs a name");
                // It becomes the name of a socket.
                ensure!(
                    !name.contains('/') && !name.starts_with('.'),
                    "that cannot name a session"
                );
                ensure!(!self.0.socket.with_file_name(&name).exists(), "a session has that name");
                Action::RenameSession(wire::RenameSession { name })
            }
            Level::Tab => {
                let id: u64 = id.trim_start_matches("tab").parse()?;
                let name = if name.is_empty() { format!("Tab #{}", id + 1) } else { name };
                Action::RenameTab(wire::RenameTab { id, name })
            }
            Level::Pane => {
                Action::RenamePane(wire::RenamePane { pane: terminal(id.parse()?), name })
            }
        };
        session.run(action).await.map(drop)
    }

    async fn new_tab(&mut self, _window: &str, directory: &str, preset: Preset) -> Result<()> {
        let directory = Path::new(directory);
        let mut opener = Opener::in_session(self.session()).await?;
        let mut panes =
            vec![opener.open_tab(NewTab { beside: None, like: None, directory }).await?];
        for &(index, split) in preset.splits() {
            let pane = opener.split(&panes[index], split, 0.5, directory).await?;
            panes.push(pane);
        }
        Ok(())
    }

    fn breaks_on_failure(&self) -> bool {
        false
    }
}
