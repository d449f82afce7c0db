//! The terminals around a server's clients.

use std::collections::BTreeSet;

use super::{NAME, Paints, Snapshot};
use crate::domain::ServerId;
use crate::terminals::outer::HostTerminal;

/// By the client's tty.
pub fn all(
    server: &ServerId,
    snapshot: &Snapshot,
    paints: &Paints,
) -> impl Iterator<Item = (String, HostTerminal)> {
    snapshot.viewers.iter().filter(|viewer| !viewer.tty.is_empty()).map(move |viewer| {
        let rows = snapshot.panes.iter().filter(|it| it.1.sessions.contains(&viewer.session));
        let panes: BTreeSet<_> = rows.map(|(id, _)| id.clone()).collect();
        let mut paints = paints.clone();
        paints.retain(|id, _| panes.contains(id));
        let outer = HostTerminal {
            terminal: NAME,
            server: server.clone(),
            is_control: viewer.is_control,
            panes,
            paints,
            host: viewer.host.clone(),
            viewer: (viewer.pid, viewer.pane.clone()),
        };
        (viewer.tty.clone(), outer)
    })
}
