//! The terminal around a multiplexer's client, whose tab shows the sessions inside.

use std::collections::{BTreeMap, BTreeSet};

use super::{Paint, iterm2};
use crate::domain::{PaneId, ServerId};

/// By the client's tty.
pub type HostTerminals = BTreeMap<String, HostTerminal>;

#[derive(Clone, Debug, PartialEq)]
pub struct HostTerminal {
    /// The multiplexer's name.
    pub terminal: &'static str,
    pub server: ServerId,
    /// `tmux -CC`: each pane is an iTerm2 session of its own.
    pub is_control: bool,
    /// Those of the session that the client is attached to.
    pub(super) panes: BTreeSet<String>,
    /// By pane id.
    pub paints: BTreeMap<String, Paint>,
    pub(super) host: Option<PaneId>,
    /// The client's pid, and the pane that it shows.
    pub(super) viewer: (u32, String),
}

impl HostTerminal {
    fn is_around(&self, pane: &PaneId) -> bool {
        pane.terminal == self.terminal && pane.server.as_ref() == Some(&self.server)
    }

    /// Returns whether that changes anything here.
    pub fn set_paint(&mut self, pane: &PaneId, paint: Option<&Paint>) -> bool {
        if !self.is_around(pane) || !self.panes.contains(&pane.id) {
            return false;
        }
        let before = self.paints.remove(&pane.id);
        self.paints.extend(paint.map(|paint| (pane.id.clone(), paint.clone())));
        before.as_ref() != paint
    }

    /// The client's pid if `pane` is in its session, and whether that is the pane it shows.
    pub fn viewer_of(&self, pane: &PaneId) -> Option<(u32, bool)> {
        let is_inside = self.is_around(pane) && self.panes.contains(&pane.id);
        is_inside.then(|| (self.viewer.0, self.viewer.1 == pane.id))
    }

    pub fn most_urgent(&self) -> Option<&Paint> {
        self.paints.values().max_by_key(|paint| (paint.urgency, std::cmp::Reverse(paint.since)))
    }

    pub fn holds(&self, pane: &PaneId) -> bool {
        self.is_around(pane) && self.paints.contains_key(&pane.id)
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

/// The panes around multiplexers' clients, and those of `own` that run none.
pub fn with_outer_panes(
    own: &BTreeMap<PaneId, Paint>,
    hosts: &HostTerminals,
) -> Vec<(PaneId, Paint)> {
    let runs_a_client = |paint: &Paint| {
        paint.tty.as_ref().is_some_and(|it| hosts.contains_key(&*it.to_string_lossy()))
    };
    let own = own.iter().filter(|(_, paint)| !runs_a_client(paint));
    let outer = hosts.iter().filter_map(|(tty, host)| host.as_pane(tty));
    own.map(|(pane, paint)| (pane.clone(), paint.clone())).chain(outer).collect()
}

/// Replaces those that `is_replaced` picks. Returns whether that is a change.
pub fn replace_hosts(
    hosts: &mut HostTerminals,
    is_replaced: impl Fn(&HostTerminal) -> bool,
    new: HostTerminals,
) -> bool {
    let old: HostTerminals = hosts.extract_if(.., |_, it| is_replaced(it)).collect();
    let has_changed = old != new;
    hosts.extend(new);
    has_changed
}
