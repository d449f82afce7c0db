//! Gives each of kitty's tabs the colour of its most urgent session, and takes it away again.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use super::client;
use crate::domain::PaneId;
use crate::platform::stored::Stored;
use crate::settings::Color;
use crate::terminals::{Paint, Painter};

/// Windows and their colours, the most urgent first.
type Wanted = Vec<(String, Color)>;

/// Paint outlasts the daemon, so where to clear it is on disk before it is applied.
/// Each entry starts with the address of its kitty.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Painted {
    windows: BTreeSet<(String, String)>,
    /// A colour belongs to the tab, and stays when its window closes or moves.
    #[serde(default)]
    tabs: BTreeSet<(String, u64)>,
}

impl Stored for Painted {
    const FILE: &'static str = "kitty.json";
    const VERSION: u32 = 1;
}

pub struct KittyPainter {
    state_dir: PathBuf,
    painted: Painted,
    /// By address: what was wanted when that kitty was last tried.
    tried: BTreeMap<String, Wanted>,
    shown: BTreeMap<(String, u64), Color>,
}

impl KittyPainter {
    pub fn load(state_dir: PathBuf) -> Result<Self> {
        let painted = Painted::load(&state_dir)?;
        Ok(Self { state_dir, painted, tried: BTreeMap::new(), shown: BTreeMap::new() })
    }

    async fn paint_one(&mut self, address: &str, wanted: &Wanted) -> Result<()> {
        let mut rest = self.painted.clone();
        rest.windows.retain(|it| it.0 != address);
        rest.tabs.retain(|it| it.0 != address);
        let tabs = match client::tabs(address).await {
            Err(error) if client::is_gone(&error) => {
                self.record(rest);
                self.shown.retain(|it, _| it.0 != address);
                return if wanted.is_empty() { Ok(()) } else { Err(error) };
            }
            tabs => tabs?,
        };

        let (mut during, mut after, mut changes) = (self.painted.clone(), rest, Vec::new());
        for tab in tabs {
            let key = (address.to_owned(), tab.id);
            let leader = wanted.iter().find(|(window, _)| tab.holds(window));
            if let Some((window, color)) = leader {
                for painted in [&mut during, &mut after] {
                    painted.windows.insert((address.into(), window.clone()));
                    painted.tabs.insert(key.clone());
                }
                if self.shown.get(&key) != Some(color) {
                    changes.push((key, window.clone(), Some(*color)));
                }
            } else if self.painted.covers(address, &tab) {
                changes.extend(tab.first_window().map(|window| (key, window, None)));
            }
        }
        self.record(during);
        for (key, window, color) in changes {
            self.shown.remove(&key);
            client::set_tab_color(address, &window, color).await?;
            self.shown.extend(color.map(|color| (key, color)));
        }
        self.shown.retain(|key, _| after.tabs.contains(key));
        self.record(after);
        Ok(())
    }

    fn record(&mut self, painted: Painted) {
        if painted != self.painted {
            painted.save_or_log(&self.state_dir);
            self.painted = painted;
        }
    }
}

#[async_trait]
impl Painter for KittyPainter {
    fn forget_the_layout(&mut self) {
        self.tried.clear();
    }

    fn forget_what_is_shown(&mut self) {
        self.tried.clear();
        self.shown.clear();
    }

    async fn paint(&mut self, panes: &[(PaneId, Paint)]) -> Vec<(String, Result<()>)> {
        let mut by_urgency = Vec::from_iter(panes);
        by_urgency.sort_by_key(|(_, paint)| (Reverse(paint.urgency), paint.since));
        let painted = self.painted.windows.iter().map(|(address, _)| address);
        let mut wanted: BTreeMap<_, _> = painted.map(|it| (it.clone(), Wanted::new())).collect();
        for (pane, paint) in by_urgency {
            if let Some(address) = client::address(pane) {
                wanted.entry(address.into()).or_default().push((pane.id.clone(), paint.color));
            }
        }
        let mut outcomes = Vec::new();
        for (address, windows) in &wanted {
            if self.tried.get(address) != Some(windows) {
                outcomes.push((address.clone(), self.paint_one(address, windows).await));
            }
        }
        self.tried = wanted;
        outcomes
    }
}

impl Painted {
    fn covers(&self, address: &str, tab: &client::Tab) -> bool {
        self.tabs.contains(&(address.into(), tab.id))
            || self.windows.iter().any(|it| it.0 == address && tab.holds(&it.1))
    }
}
