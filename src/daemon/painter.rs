//! The actor for each terminal that has a [`Painter`]. It takes that terminal's name.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use tokio::sync::watch;

use super::actor::{Mailbox, Task, Worker};
use crate::domain::PaneId;
use crate::hosts::{PaintFeed, Views};
use crate::platform::tick;
use crate::terminals::{
    HostTerminals, LoadPainter, Paint, PaintChange, Painter, TmuxVisibility, replace_hosts,
    set_watched, with_outer_panes,
};

pub enum Message {
    Paint,
    Repaint,
    /// Reads the terminal back, and tries again what has failed.
    Check,
    /// The user may have come to one of a multiplexer's panes.
    Look,
}

#[derive(Clone)]
pub struct Setup {
    pub terminal: &'static str,
    pub load: LoadPainter,
    pub state_dir: PathBuf,
    pub views: watch::Receiver<Views>,
    pub host_terminals: watch::Sender<HostTerminals>,
    pub watched: watch::Sender<BTreeSet<PaneId>>,
    pub visibility: watch::Receiver<TmuxVisibility>,
}

pub struct TerminalPainter {
    setup: Setup,
    me: Mailbox<Message>,
    painter: Box<dyn Painter>,
    feed: PaintFeed,
    host_terminals: watch::Receiver<HostTerminals>,
    paints: BTreeMap<PaneId, Paint>,
    /// The servers whose failure has been logged.
    failing: BTreeSet<String>,
    next_check: Option<Task>,
    _following: [Task; 3],
}

impl Worker for TerminalPainter {
    type Message = Message;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Message>) -> Result<Self> {
        let painter = (setup.load)(setup.state_dir.clone())?;
        let mut host_terminals = setup.host_terminals.subscribe();
        // So that the first message clears what an earlier daemon has left.
        host_terminals.mark_changed();
        let _following = [
            me.follow(&setup.views, || Message::Paint),
            me.follow(&host_terminals, || Message::Paint),
            me.follow(&setup.visibility, || Message::Look),
        ];
        let (feed, paints, failing, next_check) = Default::default();
        Ok(Self {
            setup,
            me,
            painter,
            feed,
            host_terminals,
            paints,
            failing,
            next_check,
            _following,
        })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        match message {
            Message::Paint if !self.take_changes() => return Ok(()),
            Message::Paint => {}
            Message::Repaint => self.painter.forget_what_is_shown(),
            Message::Look if self.painter.host_terminals().is_empty() => return Ok(()),
            Message::Look => self.painter.forget_the_layout(),
            Message::Check => {
                self.next_check = None;
                self.painter.forget_the_layout();
                // This asks every server, so one with no outcome has gone.
                let asked = self.paint().await;
                self.failing.retain(|server| asked.contains(server));
                return Ok(());
            }
        }
        self.paint().await;
        Ok(())
    }

    async fn stop(&mut self) {
        self.paint().await;
    }
}

impl TerminalPainter {
    /// Returns whether there were any.
    fn take_changes(&mut self) -> bool {
        let is_ours = |pane: &PaneId| pane.terminal == self.setup.terminal;
        let changes = self.feed.read(&self.setup.views.borrow(), is_ours);
        let has_any = !changes.is_empty();
        for PaintChange { pane, paint, .. } in changes {
            self.paints.remove(&pane);
            self.paints.extend(paint.map(|paint| (pane, paint)));
        }
        has_any | self.host_terminals.borrow_and_update().has_changed()
    }

    /// Returns the servers that were asked.
    async fn paint(&mut self) -> Vec<String> {
        self.take_changes();
        let mut panes = with_outer_panes(&self.paints, &self.host_terminals.borrow());
        panes.retain(|(pane, _)| pane.terminal == self.setup.terminal);
        let outcomes = self.painter.paint(&panes).await;
        for (server, outcome) in &outcomes {
            match outcome {
                Ok(()) => drop(self.failing.remove(server)),
                Err(error) if self.failing.insert(server.clone()) => tracing::warn!("{error:#}"),
                Err(_) => {}
            }
        }
        // Most users have only one of these terminals, so the actors of the others never wake.
        if self.next_check.is_none() && !(panes.is_empty() && self.failing.is_empty()) {
            let reconcile = tick::next_of_every(tick::RECONCILE);
            self.next_check = Some(self.me.at(reconcile, Message::Check));
        }
        let Setup { terminal, host_terminals, watched, visibility, .. } = &self.setup;
        let around = self.painter.host_terminals();
        host_terminals
            .send_if_modified(|all| replace_hosts(all, |it| it.terminal == *terminal, around));
        let panes = self.painter.watched(&visibility.borrow());
        watched.send_if_modified(|all| set_watched(all, terminal, panes));
        outcomes.into_iter().map(|(server, _)| server).collect()
    }
}
