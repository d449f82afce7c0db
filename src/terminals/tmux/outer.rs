//! The terminal around a tmux client, whose tab shows the sessions inside.

use std::collections::BTreeMap;

use super::{Paints, Snapshot};
use crate::domain::{PaneId, ServerId};
use crate::terminals::{Paint, iterm2};

/// By the client's tty.
pub type TmuxHostTerminals = BTreeMap<String, TmuxHostTerminal>;

#[derive(Clone, Debug, PartialEq)]
pub struct TmuxHostTerminal {
    pub server: ServerId,
    /// `tmux -CC`: each pane is an iTerm2 session of its own.
    pub is_control: bool,
    /// Of the panes in the session that the client is attached to.
    pub paints: Paints,
    host: Option<PaneId>,
}

impl TmuxHostTerminal {
    pub fn all(
        server: &ServerId,
        snapshot: &Snapshot,
        paints: &Paints,
    ) -> impl Iterator<Item = (String, Self)> {
        snapshot.viewers.iter().filter(|viewer| !viewer.tty.is_empty()).map(move |viewer| {
            let mut paints = paints.clone();
            paints.retain(|id, _| {
                snapshot.panes.get(id).is_some_and(|pane| pane.sessions.contains(&viewer.session))
            });
            let outer = Self {
                server: server.clone(),
                is_control: viewer.is_control,
                paints,
                host: viewer.host.clone(),
            };
            (viewer.tty.clone(), outer)
        })
    }

    pub fn most_urgent(&self) -> Option<&Paint> {
        self.paints.values().max_by_key(|paint| (paint.urgency, std::cmp::Reverse(paint.since)))
    }

    pub fn holds(&self, pane: &PaneId) -> bool {
        super::server_of(pane) == Some(&self.server) && self.paints.contains_key(&pane.id)
    }

    /// The outer pane with its paint, for the routes that need no API. An iTerm2 pane goes by the
    /// client's tty here, since even a client's `ITERM_SESSION_ID` may be someone else's.
    pub fn as_pane(&self, tty: &str) -> Option<(PaneId, Paint)> {
        let pane = match self.host.clone().filter(|_| !self.is_control)? {
            host if host.terminal == iterm2::NAME => iterm2::pane(tty),
            host => host,
        };
        Some((pane, Paint { tty: Some(tty.into()), ..self.most_urgent()?.clone() }))
    }
}
