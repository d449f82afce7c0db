//! The actor that colours kitty's tabs.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use tokio::sync::watch;

use super::actor::{Mailbox, Task, Worker};
use crate::hosts::Views;
use crate::terminals::kitty;
use crate::terminals::tmux::TmuxHostTerminals;

pub enum Message {
    Paint,
    Repaint,
    Retry,
}

#[derive(Clone)]
pub struct Setup {
    pub state_dir: PathBuf,
    pub views: watch::Receiver<Views>,
    pub host_terminals: watch::Receiver<TmuxHostTerminals>,
}

pub struct KittyPainter {
    setup: Setup,
    painter: kitty::Painter,
    /// The addresses whose failure has been logged.
    failing: BTreeSet<String>,
    _following: [Task; 2],
}

impl Worker for KittyPainter {
    type Message = Message;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Message>) -> Result<Self> {
        let painter = kitty::Painter::load(setup.state_dir.clone())?;
        let _following = [
            me.follow(&setup.views, || Message::Paint),
            me.follow(&setup.host_terminals, || Message::Paint),
        ];
        Ok(Self { setup, painter, failing: BTreeSet::new(), _following })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        match message {
            Message::Paint => {}
            Message::Repaint => self.painter.forget_what_is_shown(),
            Message::Retry => self.painter.forget_the_layout(),
        }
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
            self.setup.views.borrow().paints_with(&self.setup.host_terminals.borrow(), |pane| {
                pane.terminal == kitty::NAME
            });
        for (address, outcome) in self.painter.paint(&all).await {
            match outcome {
                Ok(()) => drop(self.failing.remove(&address)),
                Err(error) if self.failing.insert(address) => tracing::warn!("{error:#}"),
                Err(_) => {}
            }
        }
    }
}
