//! The actor that paints by escape sequence: WezTerm, Ghostty, and iTerm2 where its API cannot.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use super::actor::{Mailbox, Task, Worker};
use super::health::{Delivery, FreshCauses, Health};
use super::iterm::Link;
use crate::platform::stored::Stored;
use crate::terminals::tmux::Outers;
use crate::terminals::tty::{self, Dialect, Marks};
use crate::terminals::{Paint, Pane, escapes};
use crate::tracking::Views;

pub enum Message {
    Paint,
    /// Ghostty's progress bar times out.
    Refresh,
    Repaint,
    Attention(Pane),
}

#[derive(Clone)]
pub struct Setup {
    pub state_dir: PathBuf,
    pub views: watch::Receiver<Views>,
    pub outers: watch::Receiver<Outers>,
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
    /// With the agent's pid, since a new pane can get the tty of one that has just closed.
    shown: BTreeMap<PathBuf, (u32, String)>,
    bouncing: Vec<PathBuf>,
    causes: FreshCauses,
    _following: [Task; 3],
}

/// Why iTerm2's API cannot paint this pane, if that is what would.
pub fn fallback_reason(pane: &Pane, link: &Link) -> Option<String> {
    match pane {
        Pane::Iterm2(session) => link.obstacle(session),
        Pane::Remote(_) => Some("the session is over ssh".into()),
        _ => None,
    }
}

fn is_ours(pane: &Pane, link: &Link) -> bool {
    matches!(pane, Pane::Wezterm { .. } | Pane::Ghostty(_)) || fallback_reason(pane, link).is_some()
}

impl Worker for TtyPainter {
    type Message = Message;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Message>) -> Result<Self> {
        let paint = || Message::Paint;
        Ok(Self {
            painted: Painted::load(&setup.state_dir)?,
            shown: BTreeMap::new(),
            bouncing: Vec::new(),
            causes: FreshCauses::default(),
            _following: [
                me.follow(&setup.views, paint),
                me.follow(&setup.outers, paint),
                me.follow(&setup.link, paint),
            ],
            setup,
        })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        match message {
            Message::Paint => {}
            Message::Refresh => {
                let ttys = &self.painted.ttys;
                self.shown.retain(|tty, _| {
                    ttys.get(tty).is_some_and(|marks| marks.dialect != Dialect::Ghostty)
                });
            }
            Message::Repaint => self.shown.clear(),
            Message::Attention(pane) => self.request_attention(&pane),
        }
        self.paint();
        Ok(())
    }

    async fn stop(&mut self) {
        self.paint();
    }
}

impl TtyPainter {
    fn request_attention(&mut self, waiting: &Pane) {
        let (views, outers) = (self.setup.views.borrow(), self.setup.outers.borrow());
        let own = views
            .panes()
            .filter(|(pane, _)| *pane == waiting)
            .map(|(pane, view)| (pane.clone(), view.paint.clone()));
        let around = outers
            .iter()
            .filter(|(_, outer)| outer.holds(waiting))
            .filter_map(|(tty, outer)| outer.as_pane(tty));
        for (pane, paint) in own
            .chain(around)
            .filter(|(pane, _)| fallback_reason(pane, &self.setup.link.borrow()).is_some())
        {
            let tty = tty::device(&pane, &paint)
                .filter(|tty| tty::write(tty, &escapes::attention(true)).is_ok());
            self.bouncing.extend(tty.map(Into::into));
        }
    }

    fn paint(&mut self) {
        let link = self.setup.link.borrow().clone();
        let causes = self
            .causes
            .take(self.setup.views.borrow().panes().filter(|(pane, _)| is_ours(pane, &link)));
        let deliveries: Vec<_> =
            causes.iter().map(|cause| self.setup.health.begin_delivery(cause, "tty")).collect();
        let before = self.painted.clone();

        // With nothing to undo, the panes that the API paints are of no interest.
        let matters = |pane: &Pane| is_ours(pane, &link) || !before.ttys.is_empty();
        let panes = self.setup.views.borrow().paints_with(&self.setup.outers.borrow(), matters);
        let mut unwanted = before.ttys.clone();
        for (pane, paint) in &panes {
            let Some(tty) = tty::device(pane, paint) else { continue };
            let marks = unwanted.remove(tty);
            if is_ours(pane, &link) {
                self.show(tty.into(), pane, paint, marks);
            } else if link != Link::Connecting {
                // The API has taken over, and undoes our paint with its own.
                self.painted.ttys.remove(tty);
                self.shown.remove(tty);
            }
        }
        for (tty, marks) in unwanted {
            let _ = tty::write(&tty, &tty::sequences(None, marks));
            self.painted.ttys.remove(&tty);
            self.shown.remove(&tty);
        }
        deliveries.into_iter().for_each(Delivery::arrived);

        let waits_on = |tty: &PathBuf| {
            panes
                .iter()
                .any(|(pane, paint)| paint.wants_attention && tty::device(pane, paint) == Some(tty))
        };
        for tty in self.bouncing.extract_if(.., |tty| !waits_on(tty)) {
            let _ = tty::write(&tty, &escapes::attention(false));
        }
        if self.painted != before {
            self.painted.save_or_log(&self.setup.state_dir);
        }
    }

    fn show(&mut self, tty: PathBuf, pane: &Pane, paint: &Paint, before: Option<Marks>) {
        let marks = Marks::of(pane, Some(paint));
        let sequences = tty::sequences(
            Some(paint),
            before.filter(|before| before.dialect == marks.dialect).unwrap_or(marks),
        );
        let wanted = (paint.pid, sequences);
        if self.shown.remove(&tty).as_ref() == Some(&wanted) || tty::write(&tty, &wanted.1).is_ok()
        {
            self.painted.ttys.insert(tty.clone(), marks);
            self.shown.insert(tty, wanted);
        }
    }
}
