//! One mirrored terminal: its connection, and what it held when it last answered.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::domain::PaneId;
use crate::hosts::SessionView;
use crate::terminals::plan::{Tile, Window};
use crate::terminals::screen::Screen;
use crate::terminals::{Instance, Mirror, Unsupported};

/// Each attempt leaves an entry in iTerm2's Script Console.
const RECONNECT_INTERVAL: Duration = Duration::from_secs(5);

pub fn pane_key(pane: &PaneId) -> String {
    Instance::of(pane).key(&pane.id)
}

/// That of the pane which shows the session. One on a host has a key of its own while none does.
pub fn session_key(session: &SessionView) -> Option<String> {
    session.visible_in().cloned().or_else(|| session.address()).as_ref().map(pane_key)
}

#[derive(Default)]
pub struct Source {
    pub windows: Vec<Window>,
    pub problem: Option<String>,
    mirror: Option<Box<dyn Mirror>>,
    connected_at: Option<Instant>,
}

impl Source {
    pub async fn survey(&mut self, instance: &Instance, home: &Path) {
        let is_too_soon = self.connected_at.is_some_and(|at| at.elapsed() < RECONNECT_INTERVAL);
        if self.mirror.is_none() && is_too_soon {
            return;
        }
        match self.read(instance, home).await {
            Ok(windows) => (self.windows, self.problem) = (windows, None),
            Err(error) if error.is::<Unsupported>() => {}
            Err(error) => {
                self.mirror.take_if(|mirror| mirror.breaks_on_failure());
                self.problem = Some(format!("{}: {error:#}", instance.terminal().title()));
            }
        }
    }

    async fn read(&mut self, instance: &Instance, home: &Path) -> Result<Vec<Window>> {
        if self.mirror.is_none() {
            self.connected_at = Some(Instant::now());
            self.mirror = Some(instance.terminal().mirror(instance.server.as_ref(), home).await?);
        }
        self.mirror()?.survey().await
    }

    /// After a failure, most often a pane that has just closed, the next call tries again.
    pub async fn screens(&mut self, tiles: &[&Tile]) -> Vec<(PaneId, Screen)> {
        match self.mirror.as_mut().filter(|_| self.problem.is_none()) {
            Some(mirror) => mirror.screens(tiles).await.unwrap_or_default(),
            None => Vec::new(),
        }
    }

    pub fn mirror(&mut self) -> Result<&mut Box<dyn Mirror>> {
        self.mirror.as_mut().context("the terminal is not answering")
    }
}
