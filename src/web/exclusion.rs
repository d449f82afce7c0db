//! Which panes `[dashboard] exclude` keeps off the page.

use std::collections::BTreeSet;

use super::hub::Labels;
use crate::domain::PaneId;
use crate::hosts::SessionView;
use crate::settings::Dashboard;
use crate::terminals::plan::{Tile, Window};

pub struct Exclusion {
    panes: BTreeSet<PaneId>,
    /// A pane that runs a tmux client has tmux's panes on its own screen.
    hides_tmux_clients: bool,
}

impl Exclusion {
    pub fn new<'a>(
        settings: &Dashboard,
        windows: impl Iterator<Item = &'a Window>,
        labels: &Labels,
        sessions: &[SessionView],
    ) -> Self {
        let labelled = labels.iter().filter(|(_, label)| settings.excludes(label));
        // A session in a pane with no label goes by its project's name.
        let by_project = sessions.iter().filter(|session| settings.excludes(&session.label));
        let panes = labelled.map(|(pane, _)| pane).chain(by_project.filter_map(SessionView::pane));
        let mut panes: BTreeSet<PaneId> = panes.cloned().collect();
        for window in windows {
            for tab in &window.tabs {
                let is_named = |tile: &&Tile| {
                    [&window.name, &tab.name, &tile.title].iter().any(|it| settings.excludes(it))
                };
                panes.extend(tab.tiles.iter().filter(is_named).map(|tile| tile.pane.clone()));
            }
        }
        let is_in_tmux =
            |pane: &PaneId| pane.server.as_ref().is_some_and(|server| server.is_running());
        Self { hides_tmux_clients: panes.iter().any(is_in_tmux), panes }
    }

    /// `windows` without what is excluded, or covered by a maximised pane.
    pub fn apply(&self, windows: &[Window]) -> Vec<Window> {
        let is_excluded = |tile: &Tile| {
            self.panes.contains(&tile.pane)
                || (self.hides_tmux_clients && tile.command.starts_with("tmux"))
        };
        let mut windows = windows.to_vec();
        windows.retain_mut(|window| {
            window.tabs.retain_mut(|tab| {
                tab.tiles.retain(|tile| tile.frame.is_some() && !is_excluded(tile));
                !tab.tiles.is_empty()
            });
            !window.tabs.is_empty()
        });
        windows
    }
}
