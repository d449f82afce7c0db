//! iTerm2's layout and screens, and the changes that the dashboard can make to it.
//!
//! It has a connection of its own, so that no paint ever queues behind a screen.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use async_trait::async_trait;
use serde_json::Value;

use super::wire::focus::Change;
use super::wire::{self, reply, request};
use super::{Client, connect, geometry};
use crate::domain::PaneId;
use crate::terminals::escapes::literal;
use crate::terminals::plan::{Frame, Level, Preset, Tab, Tile, TmuxCopy, Window};
use crate::terminals::screen::Screen;

const SCREEN_CHANGED: i32 = 2;
/// No event tells of a new title, and a tab that is out of sight may not tell of a redraw.
const REREAD_AFTER: Duration = Duration::from_secs(10);

pub struct Mirror {
    client: Client,
    /// The variables of each window, tab and session, and when they were read.
    variables: BTreeMap<String, (Instant, Vec<Value>)>,
    /// The sessions whose screens have been fetched since their variables were read.
    captured: BTreeSet<String>,
    /// By `tmux -CC` connection.
    client_ttys: BTreeMap<String, String>,
}

impl Mirror {
    pub async fn connect(home: &Path) -> Result<Self> {
        let client = match connect(home, Arc::new(|| {})).await {
            Ok(client) => client,
            Err(refusal) => bail!("{}; {}", refusal.cause(), refusal.cure()),
        };
        let subscribe = wire::Subscribe {
            session: Some("all".into()),
            subscribe: Some(true),
            kind: Some(SCREEN_CHANGED),
            ..Default::default()
        };
        client.call(request::Body::Subscribe(subscribe)).await?;
        Ok(Self {
            client,
            variables: BTreeMap::new(),
            captured: BTreeSet::new(),
            client_ttys: BTreeMap::new(),
        })
    }

    async fn tile(
        &mut self,
        session: &wire::Summary,
        frame: Option<Frame>,
        client_tty: &str,
    ) -> Result<Tile> {
        let names = ["path", "jobName", "pid", "tmuxWindowPane"];
        let [path, command, pid, tmux_pane] = self.read(Level::Pane, session.id(), names).await?;
        Ok(Tile {
            pane: super::pane(session.id()),
            title: session.title().into(),
            path,
            command,
            pid: pid.parse().ok(),
            frame,
            grid: geometry::extent(session.grid_size),
            is_focused: false,
            is_current: false,
            copy_of: (!tmux_pane.is_empty())
                .then(|| TmuxCopy { pane: format!("%{tmux_pane}"), client_tty: client_tty.into() }),
        })
    }

    /// Where the `tmux -CC` client of a tab runs. It is empty for an ordinary tab.
    async fn client_tty(&mut self, connection: Option<&String>) -> Result<String> {
        let Some(connection) = connection else { return Ok(String::new()) };
        if !self.client_ttys.contains_key(connection) {
            let Some(gateway) = self.client.tmux_gateways().await?.remove(connection) else {
                return Ok(String::new());
            };
            let [tty] = self.client.variables(&gateway, ["tty"]).await?;
            self.client_ttys.insert(connection.clone(), tty.as_str().unwrap_or_default().into());
        }
        Ok(self.client_ttys[connection].clone())
    }

    /// Variables as text, which is empty for one that is not set.
    async fn read<const N: usize>(
        &mut self,
        level: Level,
        id: &str,
        names: [&str; N],
    ) -> Result<[String; N]> {
        if !self.variables.contains_key(id) {
            let scope = |its| (level == its).then(|| id.to_owned());
            let request = wire::Variables {
                session: scope(Level::Pane),
                tab: scope(Level::Tab),
                window: scope(Level::Window),
                get: names.map(String::from).into(),
            };
            let values = match self.client.call(request::Body::Variables(request)).await? {
                Some(reply::Body::Variables(values)) => values.json,
                _ => Vec::new(),
            };
            let values = values.iter().map(|json| serde_json::from_str(json).unwrap_or_default());
            self.variables.insert(id.into(), (Instant::now(), values.collect()));
        }
        Ok(std::array::from_fn(|index| match self.variables[id].1.get(index) {
            Some(Value::String(text)) => text.clone(),
            Some(Value::Number(number)) => number.to_string(),
            _ => String::new(),
        }))
    }
}

#[async_trait]
impl crate::terminals::Mirror for Mirror {
    async fn survey(&mut self) -> Result<Vec<Window>> {
        let redrawn = self.client.take_redrawn();
        self.variables.retain(|id, (at, _)| at.elapsed() < REREAD_AFTER && !redrawn.contains(id));
        self.captured.retain(|id| self.variables.contains_key(id));
        let (Some(reply::Body::ListSessions(tree)), Some(reply::Body::Focus(focus))) = (
            self.client.call(request::Body::ListSessions(wire::Empty {})).await?,
            self.client.call(request::Body::Focus(wire::Empty {})).await?,
        ) else {
            bail!("iTerm2 did not list its sessions");
        };
        let has =
            |change: Change| focus.changes.iter().any(|it| it.change.as_ref() == Some(&change));
        let is_in_front = |window: &str| {
            const RESIGNED: i32 = 2;
            focus.changes.iter().any(|focus| {
                matches!(&focus.change, Some(Change::Window(it)) if it.id() == window && it.status() != RESIGNED)
            })
        };

        let mut windows = Vec::new();
        for window in &tree.windows {
            let mut tabs = Vec::new();
            for tab in &window.tabs {
                let is_selected = has(Change::SelectedTab(tab.id().into()));
                let client_tty = self.client_tty(tab.tmux_connection_id.as_ref()).await?;
                let (size, placed) = tab.root.as_ref().map(geometry::place).unwrap_or_default();
                let shown = placed.into_iter().map(|(session, frame)| (session, Some(frame)));
                let sessions: Vec<_> =
                    shown.chain(tab.minimized.iter().map(|it| (it, None))).collect();
                let mut tiles = Vec::new();
                for (session, frame) in sessions {
                    let is_current = is_selected && has(Change::ActiveSession(session.id().into()));
                    let is_focused = is_current && is_in_front(window.id());
                    let tile = self.tile(session, frame, &client_tty).await?;
                    tiles.push(Tile { is_focused, is_current, ..tile });
                }
                let [name] = self.read(Level::Tab, tab.id(), ["title"]).await?;
                tabs.push(Tab { id: tab.id().into(), name, also_in: Vec::new(), size, tiles });
            }
            let [name] = self.read(Level::Window, window.id(), ["titleOverride"]).await?;
            windows.push(Window { id: window.id().into(), name, tabs, client_ttys: Vec::new() });
        }
        Ok(windows)
    }

    /// The screens of those `tiles` that may have changed since they were last fetched.
    async fn screens(&mut self, tiles: &[&Tile]) -> Result<Vec<(PaneId, Screen)>> {
        self.captured.retain(|id| tiles.iter().any(|tile| tile.pane.to_string() == *id));
        let mut screens = Vec::new();
        for Tile { pane, .. } in tiles {
            if !self.captured.insert(pane.to_string()) {
                continue;
            }
            let screen = self.client.screen(&pane.to_string()).await?;
            screens.extend(screen.map(|screen| (pane.clone(), screen)));
        }
        Ok(screens)
    }

    async fn rename(&mut self, level: Level, id: &str, name: &str) -> Result<()> {
        // The argument is a template, and so is the title that it becomes.
        let name = literal(&literal(name)).replace('"', "\\\"");
        let request = wire::Invoke {
            method: Some(wire::Method { receiver: Some(id.into()) }),
            invocation: Some(match level {
                Level::Pane => format!("iterm2.set_name(name: \"{name}\")"),
                Level::Tab | Level::Window => format!("iterm2.set_title(title: \"{name}\")"),
            }),
        };
        self.variables.remove(id);
        match self.client.call(request::Body::Invoke(request)).await? {
            Some(reply::Body::Invoke(wire::Invoked { error: None })) => Ok(()),
            Some(reply::Body::Invoke(wire::Invoked { error: Some(error) })) => {
                bail!("iTerm2 refused the name: {}", error.reason())
            }
            _ => bail!("this iTerm2 cannot rename"),
        }
    }

    async fn new_tab(&mut self, window: &str, directory: &str, preset: Preset) -> Result<()> {
        let mut sessions = vec![self.client.create_tab(Some(window), directory).await?];
        for &(index, split) in preset.splits() {
            sessions.push(self.client.split_pane(&sessions[index], split, directory).await?);
        }
        Ok(())
    }

    fn breaks_on_failure(&self) -> bool {
        true
    }
}
