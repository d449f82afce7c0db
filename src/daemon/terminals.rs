//! The terminal actors, behind one address that routes by pane.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use tokio::sync::watch;

use super::actor::Mailbox;
use super::{iterm, kitty, tmux, tty};
use crate::domain::PaneId;
use crate::protocol::control::Focused;
use crate::settings::Color;
use crate::terminals::tmux::Server;
use crate::terminals::{self};

#[derive(Clone, Default)]
pub struct Terminals {
    pub iterm: Mailbox<iterm::Message>,
    pub tmux: Mailbox<tmux::Message>,
    pub kitty: Mailbox<kitty::Message>,
    pub tty: Mailbox<tty::Message>,
}

impl Terminals {
    /// An event rather than a state, so that no repaint or reconnection can repeat it.
    pub fn request_attention(&self, pane: &PaneId) {
        self.iterm.send(iterm::Message::Attention(pane.clone()));
        self.tty.send(tty::Message::Attention(pane.clone()));
    }

    /// Looks for drift, and mends it.
    pub fn reconcile(&self) {
        self.iterm.nudge(iterm::Message::Reconcile);
        self.tmux.nudge(tmux::Message::Audit);
        self.tty.nudge(tty::Message::Refresh);
        self.kitty.nudge(kitty::Message::Retry);
    }

    /// Paints everything again, and retries a connection that was refused.
    pub fn repaint(&self) {
        self.iterm.nudge(iterm::Message::Repaint);
        self.tmux.nudge(tmux::Message::Reread);
        self.tty.nudge(tty::Message::Repaint);
        self.kitty.nudge(kitty::Message::Repaint);
    }

    pub async fn focus(&self, pane: PaneId) -> Result<Focused> {
        let PaneId::Tmux { server, id } = &pane else {
            let device = match pane {
                PaneId::Wezterm { .. } => {
                    self.tty.ask(|it| tty::Message::Device(pane.clone(), it)).await?
                }
                _ => None,
            };
            return self.raise(&pane, device).await.map(|()| Focused::Shown);
        };
        let Some(viewer) = Server::new(server.clone()).focus(id).await? else {
            return Ok(Focused::Detached);
        };
        let raised = match &viewer.host {
            Some(host @ (PaneId::Kitty { .. } | PaneId::Wezterm { .. })) => {
                self.raise(host, Some(viewer.tty.into())).await
            }
            // iTerm2 is asked by the client's tty, which finds it whatever the environment says.
            host => {
                let focus = |reply| iterm::Message::Focus(pane.clone(), Some(viewer.tty), reply);
                let raised = self.iterm.ask(focus).await.flatten();
                if matches!(host, Some(PaneId::Iterm2(_))) { raised } else { Ok(()) }
            }
        };
        // A terminal that is in front already needs no raising.
        if !viewer.is_focused {
            raised.context("tmux shows the pane, but its window cannot be raised")?;
        }
        Ok(Focused::Shown)
    }

    /// Brings a terminal's own pane to the front. `device` is its tty.
    async fn raise(&self, pane: &PaneId, device: Option<PathBuf>) -> Result<()> {
        match pane {
            PaneId::Iterm2(_) | PaneId::Tmux { .. } => {
                self.iterm.ask(|reply| iterm::Message::Focus(pane.clone(), None, reply)).await?
            }
            PaneId::Wezterm { socket, id } => {
                terminals::wezterm::focus(socket.as_deref(), id, device.as_deref()).await
            }
            PaneId::Kitty { socket: Some(socket), id } => terminals::kitty::focus(socket, id).await,
            PaneId::Kitty { socket: None, .. } => {
                bail!("set allow_remote_control and listen_on in kitty.conf")
            }
            PaneId::Ghostty(_) => bail!("Ghostty has no way to bring a pane forward"),
            PaneId::Remote(_) => bail!("that session's terminal is on another machine"),
        }
    }

    /// The text on the pane's screen.
    pub async fn text(&self, pane: PaneId) -> Result<String> {
        match pane {
            PaneId::Iterm2(session) => {
                self.iterm.ask(|reply| iterm::Message::Text(session, reply)).await?
            }
            PaneId::Tmux { server, id } => Server::new(server).text(&id).await,
            _ => bail!("only iTerm2 and tmux can be read back"),
        }
    }

    /// The colour that the terminal itself says the pane has.
    pub async fn shown_color(&self, pane: PaneId) -> Result<Option<Color>> {
        match pane {
            PaneId::Iterm2(session) => {
                self.iterm.ask(|reply| iterm::Message::ShownColor(session, reply)).await?
            }
            PaneId::Tmux { server, id } => Server::new(server).shown_color(&id).await,
            _ => bail!("only iTerm2 and tmux can be read back"),
        }
    }
}

/// Replaces one terminal's share of the panes that the user is looking at.
pub fn set_watched(
    watched: &watch::Sender<BTreeSet<PaneId>>,
    terminal: &str,
    panes: impl IntoIterator<Item = PaneId>,
) {
    watched.send_if_modified(|watched| {
        let others = watched.iter().filter(|pane| pane.terminal() != terminal).cloned();
        let new: BTreeSet<PaneId> = others.chain(panes).collect();
        std::mem::replace(watched, new) != *watched
    });
}
