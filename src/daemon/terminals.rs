//! The terminal actors, behind one address.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use async_trait::async_trait;

use super::actor::Mailbox;
use super::remotes::Remotes;
use super::{iterm, painter, tmux, tty};
use crate::domain::PaneId;
use crate::protocol::control::Focused;
use crate::settings::Color;
use crate::terminals::screen::Screen;
use crate::terminals::{self, Connections};

#[derive(Clone)]
pub struct Terminals {
    pub iterm: Mailbox<iterm::Message>,
    pub tmux: Mailbox<tmux::Message>,
    /// By terminal.
    pub painters: BTreeMap<&'static str, Mailbox<painter::Message>>,
    pub tty: Mailbox<tty::Message>,
    /// For the panes of other machines.
    pub remotes: Remotes,
}

impl Default for Terminals {
    fn default() -> Self {
        let (iterm, tmux, tty, remotes) = Default::default();
        let painters = terminals::painters().map(|(name, _)| (name, Mailbox::default())).collect();
        Self { iterm, tmux, painters, tty, remotes }
    }
}

impl Terminals {
    /// An event rather than a state, so that no repaint or reconnection can repeat it.
    pub fn request_attention(&self, pane: &PaneId) {
        self.iterm.send(iterm::Message::Attention(pane.clone()));
        self.tty.send(tty::Message::Attention(pane.clone()));
    }

    /// Reads the terminals back, and repairs what has been changed. The painters time that themselves.
    pub fn reconcile(&self) {
        self.iterm.nudge(iterm::Message::Reconcile);
        self.tmux.nudge(tmux::Message::Audit);
        self.tty.nudge(tty::Message::Refresh);
    }

    /// Paints everything again, and retries a connection that was refused.
    pub fn repaint(&self) {
        self.iterm.nudge(iterm::Message::Repaint);
        self.tmux.nudge(tmux::Message::Reread);
        self.tty.nudge(tty::Message::Repaint);
        self.painters.values().for_each(|it| it.nudge(painter::Message::Repaint));
    }

    pub async fn focus(&self, pane: PaneId) -> Result<Focused> {
        let pane = match pane.remote_session() {
            Some(session) => self.remotes.focus(&session).await?.context("no tab here shows it")?,
            None => pane,
        };
        let focused = terminals::of(&pane).focus(&pane, None, self).await;
        // Some terminals find a pane by changing its title, and some report no change of focus.
        self.tty.nudge(tty::Message::Refresh);
        self.painters.values().for_each(|it| it.nudge(painter::Message::Look));
        focused
    }

    pub async fn text(&self, pane: PaneId) -> Result<String> {
        if let Some(session) = pane.remote_session() {
            return self.remotes.text(&session).await;
        }
        terminals::of(&pane).text(&pane, self).await
    }

    pub async fn shown_color(&self, pane: PaneId) -> Result<Option<Color>> {
        terminals::of(&pane).shown_color(&pane, self).await
    }
}

#[async_trait]
impl Connections for Terminals {
    async fn tty_of(&self, pane: &PaneId) -> Result<Option<PathBuf>> {
        self.tty.ask(|reply| tty::Message::Device(pane.clone(), reply)).await
    }

    async fn activate(&self, pane: &PaneId, client_tty: Option<&str>) -> Result<()> {
        let tty = client_tty.map(Into::into);
        self.iterm.ask(|reply| iterm::Message::Focus(pane.clone(), tty, reply)).await?
    }

    async fn session_text(&self, session: &str) -> Result<String> {
        self.iterm.ask(|reply| iterm::Message::Text(session.into(), reply)).await?
    }

    async fn session_screen(&self, session: &str) -> Result<(Screen, PathBuf)> {
        self.iterm.ask(|reply| iterm::Message::Screen(session.into(), reply)).await?
    }

    async fn send_to_session(&self, session: &str, keys: String) -> Result<()> {
        self.iterm.ask(|reply| iterm::Message::SendText(session.into(), keys, reply)).await?
    }

    async fn session_color(&self, session: &str) -> Result<Option<Color>> {
        self.iterm.ask(|reply| iterm::Message::ShownColor(session.into(), reply)).await?
    }

    async fn session_titles(&self) -> Result<Vec<(PaneId, String)>> {
        self.iterm.ask(iterm::Message::Titles).await
    }
}
