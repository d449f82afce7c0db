//! The actor that colours kitty's tabs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use super::actor::{Mailbox, Task, Worker};
use crate::platform::stored::Stored;
use crate::settings::Color;
use crate::terminals::tmux::Outers;
use crate::terminals::{Pane, kitty};
use crate::tracking::Views;

pub enum Message {
    Paint,
    Repaint,
    Retry,
}

#[derive(Clone)]
pub struct Setup {
    pub state_dir: PathBuf,
    pub views: watch::Receiver<Views>,
    pub outers: watch::Receiver<Outers>,
}

/// kitty's socket, and a window in it.
type Window = (String, String);

/// Paint outlasts the daemon, so the next one has to know where to clear it.
#[derive(Default, Serialize, Deserialize)]
struct Painted {
    windows: Vec<Window>,
}

impl Stored for Painted {
    const FILE: &'static str = "kitty.json";
    const VERSION: u32 = 1;
}

pub struct KittyPainter {
    setup: Setup,
    /// `None` where it is not known which colour of ours is on show.
    shown: BTreeMap<Window, Option<Color>>,
    failed: BTreeSet<Window>,
    _following: [Task; 2],
}

impl Worker for KittyPainter {
    type Message = Message;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Message>) -> Result<Self> {
        let shown = Painted::load(&setup.state_dir)?
            .windows
            .into_iter()
            .map(|window| (window, None))
            .collect();
        let _following = [
            me.follow(&setup.views, || Message::Paint),
            me.follow(&setup.outers, || Message::Paint),
        ];
        Ok(Self { setup, shown, failed: BTreeSet::new(), _following })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        let is_in_doubt = |window: &Window| match message {
            Message::Paint => false,
            Message::Repaint => true,
            Message::Retry => self.failed.contains(window),
        };
        self.shown
            .iter_mut()
            .filter(|(it, _)| is_in_doubt(it))
            .for_each(|(_, color)| *color = None);
        self.paint().await;
        Ok(())
    }

    async fn stop(&mut self) {
        self.paint().await;
    }
}

impl KittyPainter {
    async fn paint(&mut self) {
        let all =
            self.setup.views.borrow().paints_with(&self.setup.outers.borrow(), |pane| {
                matches!(pane, Pane::Kitty { .. })
            });
        let wanted = all.into_iter().filter_map(|(pane, paint)| match pane {
            Pane::Kitty { socket, id } => Some(((socket?, id), Some(paint.color))),
            _ => None,
        });
        let before = std::mem::replace(&mut self.shown, wanted.collect());
        if !before.keys().eq(self.shown.keys()) {
            Painted { windows: self.shown.keys().cloned().collect() }
                .save_or_log(&self.setup.state_dir);
        }
        let cleared = Vec::from_iter(before.keys().filter(|it| !self.shown.contains_key(*it)));
        // The colour is the tab's, which a window that is cleared may share with another.
        let is_due = |window: &Window, color| {
            before.get(window) != Some(color) || cleared.iter().any(|it| it.0 == window.0)
        };
        let due = self.shown.iter().filter(|(window, color)| is_due(window, color));
        let set = async |(window, color): (&Window, &Option<Color>)| {
            (window.clone(), kitty::set_tab_color(&window.0, &window.1, *color).await)
        };
        let mut results = join_all(cleared.iter().map(|&window| set((window, &None)))).await;
        results.extend(join_all(due.map(set)).await);
        for (window, result) in results {
            match result {
                Ok(()) => drop(self.failed.remove(&window)),
                Err(error) if self.failed.insert(window) => tracing::warn!("{error:#}"),
                Err(_) => {}
            }
        }
        self.failed.retain(|window| self.shown.contains_key(window));
    }
}
