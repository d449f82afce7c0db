//! Painting a terminal whose tabs have names but no colours: each name gets a mark in front.
//!
//! The name is read anew before each change, so one that the user gives meanwhile is kept.

use std::collections::{BTreeMap, BTreeSet};
use std::marker::PhantomData;
use std::path::PathBuf;

use anyhow::Result;
use async_trait::async_trait;
use chrono::Utc;
use serde::{Deserialize, Serialize};

use super::outer::HostTerminal;
use super::viewers::Viewers;
use super::{HostTerminals, Paint, Painter, TmuxVisibility};
use crate::domain::{PaneId, ServerId, State, Time};
use crate::platform::stored::Stored;

const STATES: [State; 5] =
    [State::Idle, State::Working, State::NeedsInput, State::Done, State::Error];

/// The tabs of one running copy of a terminal.
#[async_trait]
pub trait Tabs: Send + Sized + 'static {
    /// That of its terminal.
    const NAME: &'static str;
    /// Where the marked tabs are recorded.
    const FILE: &'static str;

    /// The space is one that does not break, so that no name which a user types looks marked.
    fn mark(state: State) -> &'static str {
        match state {
            State::Idle => "⚪\u{a0}",
            State::Working => "🔵\u{a0}",
            State::NeedsInput | State::Done => "🟠\u{a0}",
            State::Error => "🔴\u{a0}",
        }
    }

    fn unmarked(name: &str) -> &str {
        STATES.into_iter().find_map(|state| name.strip_prefix(Self::mark(state))).unwrap_or(name)
    }

    fn new(server: ServerId) -> Self;
    fn is_running(&self) -> bool;

    /// At least the tabs that hold one of `panes`. Unless `may_have_moved`, a pane is where it was.
    async fn list(&mut self, panes: &BTreeSet<&str>, may_have_moved: bool)
    -> Result<Vec<NamedTab>>;
    async fn rename(&mut self, tab: &str, name: &str) -> Result<()>;

    /// A multiplexer's clients.
    async fn viewers(&mut self) -> Result<Viewers> {
        Ok(Viewers::default())
    }

    /// Called after each round of the calls above.
    fn disconnect(&mut self) {}
}

pub struct NamedTab {
    pub id: String,
    pub name: String,
    pub panes: Vec<String>,
}

impl NamedTab {
    pub fn of_one_pane(id: &str, name: String) -> Self {
        Self { id: id.into(), name, panes: vec![id.into()] }
    }
}

/// A mark outlasts the daemon, so its pane is on disk before it is made.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
struct Marked<T> {
    panes: BTreeSet<PaneId>,
    #[serde(skip)]
    terminal: PhantomData<T>,
}

impl<T> Default for Marked<T> {
    fn default() -> Self {
        Self { panes: BTreeSet::new(), terminal: PhantomData }
    }
}

impl<T: Tabs> Stored for Marked<T> {
    const FILE: &'static str = T::FILE;
    const VERSION: u32 = 1;
}

/// By pane id.
type Paints = BTreeMap<String, Paint>;

struct Server<T> {
    tabs: T,
    paints: Paints,
    /// What of `paints` was last tried. `None` asks for everything to be read again.
    tried: Option<Vec<(String, State, Time)>>,
    viewers: Viewers,
}

pub struct TabNamePainter<T> {
    state_dir: PathBuf,
    marked: Marked<T>,
    servers: BTreeMap<ServerId, Server<T>>,
}

impl<T: Tabs> TabNamePainter<T> {
    pub fn load(state_dir: PathBuf) -> Result<Box<dyn Painter>> {
        Ok(Box::new(Self {
            marked: Marked::load(&state_dir)?,
            state_dir,
            servers: BTreeMap::new(),
        }))
    }

    fn record(&mut self, panes: BTreeSet<PaneId>) {
        if std::mem::replace(&mut self.marked.panes, panes) != self.marked.panes {
            self.marked.save_or_log(&self.state_dir);
        }
    }
}

impl<T: Tabs> Server<T> {
    fn new(id: &ServerId) -> Self {
        let (paints, tried, viewers) = Default::default();
        Self { tabs: T::new(id.clone()), paints, tried, viewers }
    }

    /// `None` if nothing has changed. `marked` are its panes that have or had a session.
    async fn update(&mut self, marked: &BTreeSet<&str>) -> Option<Result<()>> {
        let wanted = self.paints.iter().map(|(id, it)| (id.clone(), it.state, it.since)).collect();
        let before = self.tried.replace(wanted);
        if before == self.tried {
            return None;
        }
        let mut outcome = self.rename_tabs(marked, before.is_none()).await;
        if before.is_none() || self.paints.values().any(|paint| paint.state.is_wait()) {
            self.viewers = self.tabs.viewers().await.unwrap_or_else(|error| {
                outcome = Err(error);
                Viewers::default()
            });
        }
        self.tabs.disconnect();
        Some(outcome)
    }

    async fn rename_tabs(&mut self, marked: &BTreeSet<&str>, may_have_moved: bool) -> Result<()> {
        for tab in self.tabs.list(marked, may_have_moved).await? {
            let paints = tab.panes.iter().filter_map(|pane| self.paints.get(pane));
            let mark = paints.max_by_key(|paint| paint.urgency).map_or("", |it| T::mark(it.state));
            let name = format!("{mark}{}", T::unmarked(&tab.name));
            if name != tab.name {
                self.tabs.rename(&tab.id, &name).await?;
            }
        }
        Ok(())
    }
}

#[async_trait]
impl<T: Tabs> Painter for TabNamePainter<T> {
    async fn paint(&mut self, panes: &[(PaneId, Paint)]) -> Vec<(String, Result<()>)> {
        let wanted: BTreeSet<_> = panes.iter().map(|(pane, _)| pane.clone()).collect();
        let mut marked = &self.marked.panes | &wanted;
        self.record(marked.clone());
        for id in marked.iter().filter_map(|pane| pane.server.as_ref()) {
            self.servers.entry(id.clone()).or_insert_with(|| Server::new(id)).paints.clear();
        }
        for (pane, paint) in panes {
            let server = pane.server.as_ref().and_then(|id| self.servers.get_mut(id));
            server.map(|server| server.paints.insert(pane.id.clone(), paint.clone()));
        }

        let mut outcomes = Vec::new();
        for (id, server) in &mut self.servers {
            let is_here = |pane: &PaneId| pane.server.as_ref() == Some(id);
            let ids = marked.iter().filter(|it| is_here(it)).map(|it| it.id.as_str()).collect();
            let is_clear = if server.tabs.is_running() {
                let Some(outcome) = server.update(&ids).await else { continue };
                let is_clear = outcome.is_ok();
                outcomes.push((id.socket.display().to_string(), outcome));
                is_clear
            } else {
                server.viewers = Viewers::default();
                true
            };
            marked.retain(|pane| !is_clear || !is_here(pane) || wanted.contains(pane));
        }
        self.servers.retain(|id, _| marked.iter().any(|pane| pane.server.as_ref() == Some(id)));
        self.record(marked);
        outcomes
    }

    fn forget_the_layout(&mut self) {
        self.servers.values_mut().for_each(|server| server.tried = None);
    }

    fn forget_what_is_shown(&mut self) {
        self.forget_the_layout();
    }

    fn host_terminals(&self) -> HostTerminals {
        let around = self.servers.iter().flat_map(|(id, Server { viewers, paints, .. })| {
            viewers.clients.iter().map(move |client| {
                let outer = HostTerminal {
                    terminal: T::NAME,
                    server: id.clone(),
                    is_control: false,
                    panes: paints.keys().cloned().collect(),
                    paints: paints.clone(),
                    host: client.host.clone(),
                    viewer: (client.pid, viewers.shown.first().cloned().unwrap_or_default()),
                };
                (client.tty.clone(), outer)
            })
        });
        around.collect()
    }

    /// Only panes that wait. Nothing reports that the user has left a pane, so one that was watched
    /// while it worked might not be by the end of its turn.
    fn watched(&self, visibility: &TmuxVisibility) -> Vec<PaneId> {
        let mut watched = Vec::new();
        for (server, Server { viewers, paints, .. }) in &self.servers {
            for (id, paint) in paints.iter().filter(|(_, paint)| paint.state.is_wait()) {
                if viewers.watch(id, paint.since, visibility, Utc::now()) {
                    watched.push(PaneId::local(T::NAME, Some(server.clone()), id));
                }
            }
        }
        watched
    }
}
