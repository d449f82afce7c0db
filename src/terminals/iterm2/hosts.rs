//! Which iTerm2 sessions show tmux. It goes by ttys, since no variable inside tmux can be trusted.

use std::collections::BTreeMap;

use anyhow::Result;
use futures_util::future::try_join_all;
use serde_json::Value;

use super::client::Client;
use super::layout::Layout;
use crate::domain::{PaneId, ServerId};
use crate::terminals::tmux::{self, TmuxVisibility};
use crate::terminals::{HostTerminals, Paint};

/// Holds for the life of a connection.
#[derive(Default)]
pub struct Hosts {
    ttys: BTreeMap<String, String>,
    /// Under `tmux -CC`: each session's pane id, and the session in which each connection's client runs.
    tmux_panes: BTreeMap<String, String>,
    gateways: BTreeMap<String, String>,
    followed: Option<(u64, Vec<(String, ServerId)>)>,
    is_unsure: bool,
}

impl Hosts {
    /// Returns whether the layout, the focus or the tmux `clients` have changed since the last call.
    pub async fn follow(
        &mut self,
        client: &Client,
        clients: Vec<(String, ServerId)>,
    ) -> Result<bool> {
        let has_clients = !clients.is_empty();
        let now = Some((client.layout(|layout| layout.revision), clients));
        let has_moved = std::mem::replace(&mut self.followed, now) != self.followed;
        if has_moved && has_clients {
            self.learn(client).await?;
        }
        Ok(has_moved)
    }

    /// A new session may have had no tty or gateway yet, and no event tells when it gets one.
    pub fn ask_again_if_unsure(&mut self) {
        self.followed.take_if(|_| std::mem::take(&mut self.is_unsure));
    }

    /// Asks about the sessions that are new since the last call.
    pub async fn learn(&mut self, client: &Client) -> Result<()> {
        let mut sessions = client.layout(Layout::sessions);
        let connections = client.layout(|layout| {
            sessions.iter().filter_map(|id| layout.tmux_connection(id).cloned()).collect::<Vec<_>>()
        });
        if connections.iter().any(|id| !self.gateways.contains_key(id)) {
            self.gateways = client.tmux_gateways().await?;
        }
        self.is_unsure = connections.iter().any(|id| !self.gateways.contains_key(id));
        // A gateway is usually buried, and so in no tab.
        sessions.extend(self.gateways.values().cloned());
        for known in [&mut self.ttys, &mut self.tmux_panes] {
            known.retain(|id, _| sessions.contains(id));
        }
        sessions.retain(|id| !self.ttys.contains_key(id) && !self.tmux_panes.contains_key(id));
        let values =
            try_join_all(sessions.iter().map(|id| client.variables(id, ["tty", "tmuxWindowPane"])))
                .await?;
        for (session, [tty, pane]) in sessions.into_iter().zip(values) {
            match (tty, pane) {
                (_, Value::Number(pane)) => _ = self.tmux_panes.insert(session, format!("%{pane}")),
                (_, Value::String(pane)) => _ = self.tmux_panes.insert(session, format!("%{pane}")),
                (Value::String(tty), _) => _ = self.ttys.insert(session, tty),
                _ => self.is_unsure = true,
            }
        }
        Ok(())
    }

    /// The paint of each session that shows tmux panes with sessions in them.
    pub fn paints(
        &self,
        layout: &Layout,
        host_terminals: &HostTerminals,
    ) -> BTreeMap<String, Paint> {
        let plain = self.ttys.iter().filter_map(|(session, tty)| {
            Some((
                session,
                host_terminals.get(tty).filter(|outer| !outer.is_control)?.most_urgent()?,
            ))
        });
        let native = self.tmux_panes.iter().filter_map(|(session, id)| {
            Some((session, host_terminals.get(self.gateway_tty(layout, session)?)?.paints.get(id)?))
        });
        plain.chain(native).map(|(session, paint)| (session.clone(), paint.clone())).collect()
    }

    /// The sessions in which `pane` can be seen.
    pub fn showing(
        &self,
        layout: &Layout,
        host_terminals: &HostTerminals,
        pane: &PaneId,
    ) -> Vec<String> {
        if pane.terminal == super::NAME {
            return vec![pane.id.clone()];
        }
        let plain = self.ttys.iter().filter(|(_, tty)| {
            host_terminals.get(*tty).is_some_and(|outer| !outer.is_control && outer.holds(pane))
        });
        let native = self.tmux_panes.iter().filter(|(session, _)| {
            self.native_pane(layout, host_terminals, session).as_ref() == Some(pane)
        });
        plain.chain(native).map(|(session, _)| session.clone()).collect()
    }

    pub fn session_on(&self, tty: &str) -> Option<&String> {
        self.ttys.iter().find(|(_, known)| *known == tty).map(|(session, _)| session)
    }

    pub fn visibility(&self, layout: &Layout, host_terminals: &HostTerminals) -> TmuxVisibility {
        let watched = layout.watched();
        let hidden = self.ttys.iter().filter(|(session, tty)| {
            Some(*session) != watched && host_terminals.contains_key(*tty)
        });
        TmuxVisibility {
            hidden_ttys: hidden.map(|(_, tty)| tty.clone()).collect(),
            front_tty: watched
                .and_then(|session| self.ttys.get(session))
                .filter(|tty| host_terminals.contains_key(*tty))
                .cloned(),
            watched: watched.and_then(|session| self.native_pane(layout, host_terminals, session)),
        }
    }

    /// The clients that are in no session of this iTerm2.
    pub fn missing<'a>(
        &'a self,
        host_terminals: &'a HostTerminals,
    ) -> impl Iterator<Item = &'a String> {
        host_terminals.keys().filter(|tty| self.session_on(tty).is_none())
    }

    fn native_pane(
        &self,
        layout: &Layout,
        host_terminals: &HostTerminals,
        session: &str,
    ) -> Option<PaneId> {
        let server = &host_terminals.get(self.gateway_tty(layout, session)?)?.server;
        Some(tmux::pane(server, self.tmux_panes.get(session)?))
    }

    fn gateway_tty(&self, layout: &Layout, session: &str) -> Option<&String> {
        self.ttys.get(self.gateways.get(layout.tmux_connection(session)?)?)
    }
}
