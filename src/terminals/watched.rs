//! The panes that the user is looking at, to which each terminal adds its own.

use std::collections::BTreeSet;

use crate::domain::PaneId;

/// Replaces one terminal's share. Returns whether that is a change.
pub fn set_watched(
    watched: &mut BTreeSet<PaneId>,
    terminal: &str,
    panes: impl IntoIterator<Item = PaneId>,
) -> bool {
    let others = watched.iter().filter(|pane| pane.terminal != terminal).cloned();
    let new = others.chain(panes).collect();
    std::mem::replace(watched, new) != *watched
}
