//! The task that reads the terminals while a page is open, and runs the page's commands in them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use futures_util::future::join_all;
use tokio::sync::mpsc;

use super::exclusion::Exclusion;
use super::shared::{self, Labels, MirrorCommand, Shared};
use super::sources::{Source, pane_key};
use super::wire;
use crate::domain::{PaneId, ServerId};
use crate::hosts::SessionView;
use crate::terminals::plan::{Level, Preset, Tile, Window};
use crate::terminals::screen::Screen;
use crate::terminals::{self, Instance};

const INTERVAL: Duration = Duration::from_secs(1);
/// How long the terminals' connections outlive the last page, which may only be reloading.
const LINGER: Duration = Duration::from_secs(30);

#[derive(Default)]
struct Mirror {
    sources: BTreeMap<Instance, Source>,
    /// The latest that were sent, by pane key.
    screens: BTreeMap<String, Screen>,
    /// A server stays in view after its last agent has gone.
    tmux_servers: BTreeSet<ServerId>,
}

pub async fn keep_current(shared: &Shared, mut commands: mpsc::Receiver<MirrorCommand>) {
    let mut mirror = Mirror::default();
    let mut page_counts = shared.page_counts.subscribe();
    loop {
        let has_viewers = page_counts.borrow_and_update().viewers > 0;
        if has_viewers {
            mirror.survey(shared).await;
            mirror.show(shared).await;
        }
        tokio::select! {
            Some(command) = commands.recv() => mirror.run(command, shared).await,
            _ = page_counts.changed() => {}
            () = tokio::time::sleep(INTERVAL), if has_viewers => {}
            () = tokio::time::sleep(LINGER), if !has_viewers && !mirror.sources.is_empty() => mirror.disconnect(shared),
        }
    }
}

impl Mirror {
    async fn survey(&mut self, shared: &Shared) {
        self.tmux_servers.extend(shared.inputs.tmux_servers.borrow().iter().cloned());
        let server_of = |session: &SessionView| session.pane()?.server.clone();
        self.tmux_servers.extend(shared.sessions().iter().filter_map(server_of));
        self.tmux_servers.retain(ServerId::is_running);
        let terminals =
            Instance::listable(&self.tmux_servers, shared.inputs.daemon.is_iterm2_connected());
        let mut before = std::mem::take(&mut self.sources);
        self.sources =
            terminals.map(|it| (it.clone(), before.remove(&it).unwrap_or_default())).collect();
        let home = &shared.inputs.paths.home;
        join_all(self.sources.iter_mut().map(|(terminal, source)| source.survey(terminal, home)))
            .await;
    }

    /// Publishes the layout, and then the screens that have changed.
    async fn show(&mut self, shared: &Shared) {
        let Some((shown, labels)) = self.in_view(shared).await else { return };
        let misspelt = shared.inputs.settings.borrow().dashboard.misspelt.clone();
        let misspelt = misspelt.map(|it| format!("{it}; no pane is shown until that is mended"));
        let problems = self.sources.values().map(|source| &source.problem).chain([&misspelt]);
        let problems = problems.filter_map(Option::as_deref);
        shared::publish(
            &shared.layout,
            wire::layout(&shown, &labels, problems.collect(), &shared.inputs.paths),
        );

        let tiles: Vec<Vec<&Tile>> = shown
            .iter()
            .map(|(_, windows)| {
                windows.iter().flat_map(Window::tiles).filter(|tile| tile.frame.is_some()).collect()
            })
            .collect();
        let fetches =
            self.sources.values_mut().zip(&tiles).map(|(source, tiles)| source.screens(tiles));
        let fetched: Vec<_> = join_all(fetches).await.into_iter().flatten().collect();
        shared.screens_fetched.fetch_add(fetched.len() as u64, Ordering::Relaxed);
        // A pane may have been labelled, and have printed a secret, while its screen was on the way.
        let (shown, _) = self.in_view(shared).await.unwrap_or_default();
        let tiles = shown.iter().flat_map(|(_, windows)| windows).flat_map(Window::tiles);
        let uncovered = tiles.filter(|tile| tile.frame.is_some());
        let keys: BTreeSet<_> = uncovered.map(|tile| pane_key(&tile.pane)).collect();
        self.screens.retain(|key, _| keys.contains(key));
        shared.screens.send_if_modified(|messages| {
            let count = messages.len();
            messages.retain(|key, _| keys.contains(key));
            let mut is_modified = messages.len() != count;
            for (pane, screen) in fetched {
                let key = pane_key(&pane);
                if keys.contains(&key) && self.screens.get(&key) != Some(&screen) {
                    messages.insert(key.clone(), wire::screen(&key, &screen));
                    self.screens.insert(key, screen);
                    is_modified = true;
                }
            }
            is_modified
        });
    }

    fn windows(&self) -> impl Iterator<Item = &Window> + Clone {
        self.sources.values().flat_map(|source| &source.windows)
    }

    /// `None` if the daemon does not give the labels.
    async fn exclusion(&self, shared: &Shared) -> Option<(Exclusion, Labels)> {
        let labels = shared.inputs.daemon.labels().await.ok()?;
        let settings = shared.inputs.settings.borrow().dashboard.clone();
        Some((Exclusion::new(&settings, self.windows(), &labels, &shared.sessions()), labels))
    }

    /// What may be shown of each terminal, and the labels.
    async fn in_view(&self, shared: &Shared) -> Option<(Vec<(Instance, Vec<Window>)>, Labels)> {
        let (exclusion, labels) = self.exclusion(shared).await?;
        let shown = |(terminal, source): (&Instance, &Source)| {
            (terminal.clone(), exclusion.apply(&source.windows))
        };
        Some((self.sources.iter().map(shown).collect(), labels))
    }

    /// Drops the connections, and all that was read through them.
    fn disconnect(&mut self, shared: &Shared) {
        self.sources.clear();
        self.screens.clear();
        shared.layout.send_replace(Default::default());
        shared.screens.send_replace(BTreeMap::new());
    }

    async fn run(&mut self, command: MirrorCommand, shared: &Shared) {
        match command {
            MirrorCommand::Look => {}
            MirrorCommand::InView(reply) => {
                self.survey(shared).await;
                let exclusion = self.exclusion(shared).await;
                let is_allowed =
                    |tile: &&Tile| exclusion.as_ref().is_some_and(|it| it.0.allows(tile));
                let tiles = self.windows().flat_map(Window::tiles).filter(is_allowed);
                let _ = reply.send(Ok(tiles.map(|tile| tile.pane.clone()).collect()));
            }
            MirrorCommand::Find(id, reply) => {
                self.survey(shared).await;
                let _ = reply.send(self.find(&id));
            }
            MirrorCommand::Rename { key, name, reply } => {
                self.survey(shared).await;
                let _ = reply.send(self.rename(&key, &name).await);
            }
            MirrorCommand::NewTab { window, preset, reply } => {
                self.survey(shared).await;
                let _ = reply.send(self.new_tab(&window, preset).await);
            }
        }
    }

    fn find(&self, id: &str) -> Result<Tile> {
        let tiles = self.windows().flat_map(Window::tiles);
        let mut found = tiles.filter(|tile| names_pane(id, &tile.pane));
        let tile = found.next().context("no mirrored terminal has that pane. A tmux server is mirrored only if it holds an agent, \
             or if `headsup dashboard` was run in it")?;
        ensure!(
            found.next().is_none(),
            "several tmux servers have that pane; write tmux:SERVER_PID:{id}"
        );
        Ok(tile.clone())
    }

    async fn rename(&mut self, key: &str, name: &str) -> Result<Option<PaneId>> {
        for (terminal, source) in &mut self.sources {
            let parts = source.windows.iter().flat_map(|window| {
                let tabs = window.tabs.iter().map(|tab| (Level::Tab, tab.id.clone(), None));
                let panes = window
                    .tiles()
                    .map(|it| (Level::Pane, it.pane.to_string(), Some(it.pane.clone())));
                [(Level::Window, window.id.clone(), None)].into_iter().chain(tabs).chain(panes)
            });
            let found = { parts }.find(|(_, id, _)| terminal.key(id) == key);
            if let Some((level, id, pane)) = found {
                return source.mirror()?.rename(level, &id, name).await.map(|()| pane);
            }
        }
        bail!("that window, tab or pane is gone")
    }

    /// It starts in the folder of the window's current pane, or else of its last.
    async fn new_tab(&mut self, key: &str, preset: Preset) -> Result<()> {
        for (terminal, source) in &mut self.sources {
            if let Some(window) = source.windows.iter().find(|it| terminal.key(&it.id) == key) {
                let beside = window.tiles().max_by_key(|tile| (tile.is_focused, tile.is_current));
                let (id, directory) = (window.id.clone(), beside.map(|tile| tile.path.clone()));
                return source.mirror()?.new_tab(&id, &directory.unwrap_or_default(), preset).await;
            }
        }
        bail!("that window is gone")
    }
}

/// Whether `id` is the pane's key, its id in its terminal, or its `ITERM_SESSION_ID`.
pub fn names_pane(id: &str, pane: &PaneId) -> bool {
    id == pane_key(pane) || terminals::of(pane).is_called(pane, id)
}
