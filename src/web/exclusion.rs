//! Which panes stay off the page: those that `[dashboard] exclude` names, and second copies.

use std::collections::BTreeSet;
use std::path::Path;

use super::shared::Labels;
use crate::domain::PaneId;
use crate::hosts::SessionView;
use crate::settings::Dashboard;
use crate::terminals::is_multiplexer;
use crate::terminals::plan::{Tile, TmuxCopy, Window};

pub struct Exclusion {
    panes: BTreeSet<PaneId>,
    /// A pane that runs a multiplexer's client has the multiplexer's panes on its own screen.
    hides_clients: bool,
    /// `headsup top` shows the screen of any session's pane.
    hides_previews: bool,
}

impl Exclusion {
    pub fn new<'a>(
        settings: &Dashboard,
        windows: impl Iterator<Item = &'a Window> + Clone,
        labels: &Labels,
        sessions: &[SessionView],
    ) -> Self {
        let labelled = labels.iter().filter(|(_, label)| settings.excludes(label));
        let by_project = sessions.iter().filter(|session| {
            settings.excludes(&session.label) || settings.excludes_folder(&session.info.cwd)
        });
        let panes = labelled.map(|(pane, _)| pane).chain(by_project.filter_map(SessionView::pane));
        let mut panes: BTreeSet<PaneId> = panes.cloned().collect();
        for window in windows.clone() {
            for tab in &window.tabs {
                let is_named = |tile: &&Tile| {
                    let names = [&window.name, &tab.name, &tile.title];
                    names.into_iter().chain(&tab.also_in).any(|it| settings.excludes(it))
                        || settings.excludes_folder(Path::new(&tile.path))
                };
                panes.extend(tab.tiles.iter().filter(is_named).map(|tile| tile.pane.clone()));
            }
        }
        let hides_previews = !panes.is_empty();
        let is_multiplexed =
            |pane: &PaneId| pane.server.as_ref().is_some_and(|server| server.is_running());
        let multiplexed: BTreeSet<_> =
            panes.iter().filter(|it| is_multiplexed(it)).map(|it| it.id.clone()).collect();
        let is_unwanted = |TmuxCopy { pane, client_tty }: &TmuxCopy| {
            let is_mirrored = windows.clone().any(|it| it.client_ttys.contains(client_tty));
            // The copy's server may not be known, so an excluded id in any server hides it.
            multiplexed.contains(pane) || is_mirrored
        };
        let tiles = windows.clone().flat_map(Window::tiles);
        let copies = tiles.filter(|tile| tile.copy_of.as_ref().is_some_and(is_unwanted));
        panes.extend(copies.map(|tile| tile.pane.clone()));
        Self { hides_clients: !multiplexed.is_empty(), hides_previews, panes }
    }

    pub fn allows(&self, tile: &Tile) -> bool {
        let may_show_another = (self.hides_clients && is_multiplexer(&tile.command))
            || (self.hides_previews && tile.command == "headsup");
        !may_show_another && !self.panes.contains(&tile.pane)
    }

    /// `windows` without what is excluded.
    pub fn apply(&self, windows: &[Window]) -> Vec<Window> {
        let mut windows = windows.to_vec();
        windows.retain_mut(|window| {
            window.tabs.retain_mut(|tab| {
                tab.tiles.retain(|tile| self.allows(tile));
                tab.tiles.iter().any(|tile| tile.frame.is_some())
            });
            !window.tabs.is_empty()
        });
        windows
    }
}
