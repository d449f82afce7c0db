//! The terminals that are mirrored, behind one type.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::domain::{PaneId, TmuxServer};
use crate::terminals::plan::{Level, Preset, Tile, Window};
use crate::terminals::screen::Screen;
use crate::terminals::{iterm2, tmux};

const CONNECT_DEADLINE: Duration = Duration::from_secs(4);
/// Each attempt leaves an entry in iTerm2's Script Console.
const RECONNECT_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Terminal {
    Iterm2,
    Tmux(TmuxServer),
}

impl Terminal {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Iterm2 => "iTerm2",
            Self::Tmux(_) => "tmux",
        }
    }

    /// A name for one of its windows, tabs or panes that nothing in another terminal has.
    pub fn key(&self, id: &str) -> String {
        match self {
            Self::Iterm2 => format!("iterm2:{id}"),
            Self::Tmux(server) => format!("tmux:{}:{id}", server.pid),
        }
    }
}

pub fn pane_key(pane: &PaneId) -> String {
    match pane {
        PaneId::Iterm2(id) => Terminal::Iterm2.key(id),
        PaneId::Tmux { server, id } => Terminal::Tmux(server.clone()).key(id),
        _ => format!("{}:{pane}", pane.terminal()),
    }
}

enum Link {
    Iterm2(iterm2::Mirror),
    Tmux(tmux::Mirror),
}

/// One terminal, and what it held when it last answered.
#[derive(Default)]
pub struct Source {
    pub windows: Vec<Window>,
    pub problem: Option<String>,
    link: Option<Link>,
    connected_at: Option<Instant>,
}

impl Source {
    pub async fn survey(&mut self, terminal: &Terminal, home: &Path) {
        let is_too_soon = self.connected_at.is_some_and(|at| at.elapsed() < RECONNECT_INTERVAL);
        if self.link.is_none() && is_too_soon {
            return;
        }
        match self.read(terminal, home).await {
            Ok(windows) => (self.windows, self.problem) = (windows, None),
            Err(error) => {
                self.link.take_if(|link| matches!(link, Link::Iterm2(_)));
                self.problem = Some(format!("{}: {error:#}", terminal.name()));
            }
        }
    }

    async fn read(&mut self, terminal: &Terminal, home: &Path) -> Result<Vec<Window>> {
        if self.link.is_none() {
            self.connected_at = Some(Instant::now());
            self.link = Some(match terminal {
                Terminal::Tmux(server) => Link::Tmux(tmux::Mirror::new(server.clone())),
                Terminal::Iterm2 => {
                    let connecting =
                        tokio::time::timeout(CONNECT_DEADLINE, iterm2::Mirror::connect(home));
                    Link::Iterm2(connecting.await.ok().context("no reply")??)
                }
            });
        }
        match self.link()? {
            Link::Iterm2(mirror) => mirror.survey().await,
            Link::Tmux(mirror) => mirror.survey().await,
        }
    }

    /// A failure, most often a pane that has just closed, is made good at the next look.
    pub async fn screens(&mut self, tiles: &[&Tile]) -> Vec<(PaneId, Screen)> {
        match self.link.as_mut().filter(|_| self.problem.is_none()) {
            Some(Link::Iterm2(mirror)) => mirror.screens(tiles).await.unwrap_or_default(),
            Some(Link::Tmux(mirror)) => mirror.screens(tiles).await.unwrap_or_default(),
            None => Vec::new(),
        }
    }

    pub async fn rename(&mut self, level: Level, id: &str, name: &str) -> Result<()> {
        match self.link()? {
            Link::Iterm2(mirror) => mirror.rename(level, id, name).await,
            Link::Tmux(mirror) => mirror.rename(level, id, name).await,
        }
    }

    pub async fn new_tab(&mut self, window: &str, directory: &str, preset: Preset) -> Result<()> {
        match self.link()? {
            Link::Iterm2(mirror) => mirror.new_tab(window, directory, preset).await,
            Link::Tmux(mirror) => mirror.new_tab(window, directory, preset).await,
        }
    }

    fn link(&mut self) -> Result<&mut Link> {
        self.link.as_mut().context("the terminal is not answering")
    }
}
