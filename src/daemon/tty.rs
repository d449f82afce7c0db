//! The actor that paints by escape sequence: WezTerm, Ghostty, and iTerm2 where its API cannot.

use std::path::PathBuf;

use anyhow::Result;
use tokio::sync::{oneshot, watch};

use super::actor::{Mailbox, Task, Worker};
use super::health::{Delivery, Health, NewCauses};
use super::iterm::Link;
use crate::domain::PaneId;
use crate::hosts::Views;
use crate::terminals::escapes;
use crate::terminals::tmux::TmuxHostTerminals;
use crate::terminals::tty::{self, Painter, Route};

pub enum Message {
    Paint,
    /// Ghostty's progress bar times out.
    Refresh,
    Repaint,
    Attention(PaneId),
    /// Asks for the terminal device of a session in this pane.
    Device(PaneId, oneshot::Sender<Option<PathBuf>>),
}

#[derive(Clone)]
pub struct Setup {
    pub state_dir: PathBuf,
    pub views: watch::Receiver<Views>,
    pub host_terminals: watch::Receiver<TmuxHostTerminals>,
    pub link: watch::Receiver<Link>,
    pub health: Health,
}

pub struct TtyPainter {
    setup: Setup,
    painter: Painter,
    causes: NewCauses,
    _following: [Task; 3],
}

/// Why iTerm2's API cannot paint this pane, if that is what would.
pub fn fallback_reason(pane: &PaneId, link: &Link) -> Option<String> {
    match &*pane.terminal {
        "iterm2" => link.obstacle(&pane.id),
        "ssh" => Some("the session is over ssh".into()),
        _ => None,
    }
}

fn route(pane: &PaneId, link: &Link) -> Route {
    if ["wezterm", "ghostty"].contains(&&*pane.terminal) || fallback_reason(pane, link).is_some() {
        Route::Tty
    } else if *link == Link::Connecting {
        Route::Undecided
    } else {
        Route::Api
    }
}

impl Worker for TtyPainter {
    type Message = Message;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Message>) -> Result<Self> {
        let paint = || Message::Paint;
        Ok(Self {
            painter: Painter::load(setup.state_dir.clone())?,
            causes: NewCauses::default(),
            _following: [
                me.follow(&setup.views, paint),
                me.follow(&setup.host_terminals, paint),
                me.follow(&setup.link, paint),
            ],
            setup,
        })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        match message {
            Message::Paint => {}
            Message::Refresh => self.painter.forget_what_expires(),
            Message::Repaint => self.painter.forget_what_is_shown(),
            Message::Device(pane, reply) => {
                let views = self.setup.views.borrow();
                let in_pane = views.sessions().filter(|it| it.info.pane.as_ref() == Some(&pane));
                let _ = reply.send(in_pane.filter_map(|it| it.info.tty.clone()).next());
            }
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
    fn request_attention(&self, waiting: &PaneId) {
        let (views, host_terminals) =
            (self.setup.views.borrow(), self.setup.host_terminals.borrow());
        let own = views
            .panes()
            .filter(|(pane, _)| *pane == waiting)
            .map(|(pane, view)| (pane.clone(), view.paint.clone()));
        let around = host_terminals
            .iter()
            .filter(|(_, outer)| outer.holds(waiting))
            .filter_map(|(tty, outer)| outer.as_pane(tty));
        for (pane, paint) in own
            .chain(around)
            .filter(|(pane, _)| fallback_reason(pane, &self.setup.link.borrow()).is_some())
        {
            if let Some(tty) = tty::device(&pane, &paint) {
                let _ = tty::write(tty, &escapes::bounce());
            }
        }
    }

    fn paint(&mut self) {
        let link = self.setup.link.borrow().clone();
        let is_ours = |pane: &PaneId| route(pane, &link) == Route::Tty;
        let views = self.setup.views.borrow();
        let causes = self.causes.take(views.panes().filter(|(pane, _)| is_ours(pane)));
        let deliveries: Vec<_> =
            causes.iter().map(|cause| self.setup.health.begin_delivery(cause, "tty")).collect();
        // With nothing to undo, the panes that the API paints are of no interest.
        let matters = |pane: &PaneId| is_ours(pane) || self.painter.has_paint_to_undo();
        let panes = views.paints_with(&self.setup.host_terminals.borrow(), matters);
        self.painter.paint(&panes, |pane| route(pane, &link));
        deliveries.into_iter().for_each(Delivery::arrived);
    }
}
