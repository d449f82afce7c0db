//! The actor that paints by escape sequence those panes which iTerm2's API cannot reach.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use super::actor::{Mailbox, Task, Worker};
use super::health::{Delivery, FreshCauses, Health};
use super::iterm::Link;
use crate::platform::stored::Stored;
use crate::terminals::tty::{self, Marks};
use crate::terminals::{Paint, Pane, escapes};
use crate::tracking::Views;

pub enum Message {
    Paint,
    Repaint,
    Attention(Pane),
}

#[derive(Clone)]
pub struct Setup {
    pub state_dir: PathBuf,
    pub views: watch::Receiver<Views>,
    pub link: watch::Receiver<Link>,
    pub health: Health,
}

/// Paint outlasts the daemon, so the next one has to know where to clear it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Painted {
    ttys: BTreeMap<PathBuf, Marks>,
}

impl Stored for Painted {
    const FILE: &'static str = "ttys.json";
    const VERSION: u32 = 1;
}

pub struct TtyPainter {
    setup: Setup,
    painted: Painted,
    shown: BTreeMap<PathBuf, String>,
    bouncing: BTreeMap<Pane, PathBuf>,
    causes: FreshCauses,
    _following: [Task; 2],
}

/// Why this pane is painted through its tty, if it is.
pub fn reason(pane: &Pane, link: &Link) -> Option<String> {
    match pane {
        Pane::Iterm2(session) => link.obstacle(session),
        Pane::Remote(_) => Some("the session is over ssh".into()),
        Pane::Tmux { .. } => None,
    }
}

impl Worker for TtyPainter {
    type Message = Message;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Message>) -> Result<Self> {
        Ok(Self {
            painted: Painted::load(&setup.state_dir)?,
            shown: BTreeMap::new(),
            bouncing: BTreeMap::new(),
            causes: FreshCauses::default(),
            _following: [
                me.follow(&setup.views, || Message::Paint),
                me.follow(&setup.link, || Message::Paint),
            ],
            setup,
        })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        match message {
            Message::Paint => {}
            Message::Repaint => self.shown.clear(),
            Message::Attention(pane) => self.request_attention(pane),
        }
        self.paint();
        Ok(())
    }

    async fn stop(&mut self) {
        self.paint();
    }
}

impl TtyPainter {
    fn request_attention(&mut self, pane: Pane) {
        let views = self.setup.views.borrow();
        let is_ours = reason(&pane, &self.setup.link.borrow()).is_some();
        if let Some((_, view)) = views.panes().find(|(other, _)| is_ours && **other == pane)
            && let Some(tty) = tty::device(&pane, &view.paint)
            && tty::write(tty, &escapes::attention(true)).is_ok()
        {
            self.bouncing.insert(pane.clone(), tty.to_owned());
        }
    }

    fn paint(&mut self) {
        let (views, link) = (self.setup.views.borrow(), self.setup.link.borrow());
        let ours = || views.panes().filter(|(pane, _)| reason(pane, &link).is_some());
        let causes = self.causes.take(ours());
        let deliveries: Vec<_> =
            causes.iter().map(|cause| self.setup.health.begin_delivery(cause, "tty")).collect();
        let before = self.painted.clone();

        let mut wanted: BTreeMap<PathBuf, Option<&Paint>> =
            before.ttys.keys().map(|tty| (tty.clone(), None)).collect();
        for (pane, view) in views.panes() {
            let Some(tty) = tty::device(pane, &view.paint) else { continue };
            if reason(pane, &link).is_some() {
                wanted.insert(tty.to_owned(), Some(&view.paint));
            } else if wanted.remove(tty).is_some() && *link != Link::Connecting {
                // The API has taken over, and undoes our paint with its own.
                self.painted.ttys.remove(tty);
                self.shown.remove(tty);
            }
        }
        for (tty, paint) in wanted {
            let sequences =
                tty::sequences(paint, self.painted.ttys.get(&tty).copied().unwrap_or_default());
            if self.shown.get(&tty) == Some(&sequences) {
                continue;
            }
            let written =
                tty::write(&tty, &sequences).inspect_err(|error| tracing::debug!(?tty, %error));
            match paint {
                Some(paint) if written.is_ok() => {
                    self.painted.ttys.insert(tty.clone(), Marks::of(paint));
                    self.shown.insert(tty, sequences);
                }
                Some(_) => drop(self.shown.remove(&tty)),
                None => drop((self.painted.ttys.remove(&tty), self.shown.remove(&tty))),
            }
        }
        deliveries.into_iter().for_each(Delivery::arrived);

        self.bouncing.retain(|pane, tty| {
            let goes_on =
                views.panes().any(|(other, view)| other == pane && view.paint.wants_attention);
            if !goes_on {
                let _ = tty::write(tty, &escapes::attention(false));
            }
            goes_on
        });
        if self.painted != before {
            self.painted.save_or_log(&self.setup.state_dir);
        }
    }
}
