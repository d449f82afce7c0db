//! The three terminal actors, behind one address that routes by pane.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use tokio::sync::watch;

use super::actor::Mailbox;
use super::{iterm, tmux, tty};
use crate::control::Focused;
use crate::settings::Color;
use crate::terminals::Pane;
use crate::terminals::tmux::Server;

#[derive(Clone, Default)]
pub struct Terminals {
    pub iterm: Mailbox<iterm::Message>,
    pub tmux: Mailbox<tmux::Message>,
    pub tty: Mailbox<tty::Message>,
}

impl Terminals {
    /// An event rather than a state, so that no repaint or reconnection can repeat it.
    pub fn request_attention(&self, pane: &Pane) {
        if let Pane::Iterm2(session) = pane {
            self.iterm.send(iterm::Message::Attention(session.clone()));
        }
        self.tty.send(tty::Message::Attention(pane.clone()));
    }

    /// Looks for drift, and mends it.
    pub fn reconcile(&self) {
        self.iterm.nudge(iterm::Message::Reconcile);
        self.tmux.nudge(tmux::Message::Reread);
        self.tty.nudge(tty::Message::Paint);
    }

    /// Paints everything again, and retries a connection that was refused.
    pub fn repaint(&self) {
        self.iterm.nudge(iterm::Message::Repaint);
        self.tmux.nudge(tmux::Message::Reread);
        self.tty.nudge(tty::Message::Repaint);
    }

    pub async fn focus(&self, pane: Pane) -> Result<Focused> {
        let target = match pane {
            Pane::Iterm2(session) => iterm::Target::Session(session),
            Pane::Tmux { server, id } => {
                let Some(tty) = Server::new(server).focus(&id).await? else {
                    return Ok(Focused::Detached);
                };
                // The terminal around tmux may well not be iTerm2.
                let _ = self
                    .iterm
                    .ask(|reply| iterm::Message::Focus(iterm::Target::Tty(tty), reply))
                    .await;
                return Ok(Focused::Shown);
            }
            Pane::Remote(_) => bail!("that session's terminal is on another machine"),
        };
        self.iterm.ask(|reply| iterm::Message::Focus(target, reply)).await??;
        Ok(Focused::Shown)
    }

    /// The colour that the terminal itself says the pane has.
    pub async fn shown_color(&self, pane: Pane) -> Result<Option<Color>> {
        match pane {
            Pane::Iterm2(session) => {
                self.iterm.ask(|reply| iterm::Message::ShownColor(session, reply)).await?
            }
            Pane::Tmux { server, id } => Server::new(server).shown_color(&id).await,
            Pane::Remote(_) => bail!("a terminal cannot be read over ssh"),
        }
    }
}

/// Replaces one terminal's share of the panes that the user is looking at.
pub fn set_watched(
    watched: &watch::Sender<BTreeSet<Pane>>,
    terminal: &str,
    panes: impl IntoIterator<Item = Pane>,
) {
    watched.send_if_modified(|watched| {
        let others = watched.iter().filter(|pane| pane.terminal() != terminal).cloned();
        let new: BTreeSet<Pane> = others.chain(panes).collect();
        std::mem::replace(watched, new) != *watched
    });
}
