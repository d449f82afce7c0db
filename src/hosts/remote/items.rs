//! A host's inbox items, as part of this machine's inbox.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use crate::domain::{HostId, State};
use crate::hosts::{Snapshots, report};
use crate::protocol::inbox::Item;
use crate::protocol::remote::{self, Number};

/// By session.
pub type Items = BTreeMap<Number, Arc<remote::Item>>;

/// The host's own id and the host's name, if `id` is that of a remote item. Since the follower adds
/// the name, no host can give an item the id of another machine's.
pub fn split_item_id(id: &str) -> Option<(&str, &str)> {
    id.split_once('@')
}

/// Adds the item of each remote session that waits, and keeps the most urgent first.
pub fn add_items<'a>(
    items: &mut Vec<Item>,
    snapshots: &Snapshots,
    items_of: impl Fn(&HostId) -> Option<&'a Items>,
) {
    let before = items.len();
    for (entry, view) in snapshots.values().flat_map(|target| target.visible_remote()) {
        let item = items_of(&entry.id.host).and_then(|items| items.get(&entry.id.id));
        let Some(item) = item.filter(|_| view.is_waiting()) else { continue };
        let remote::Item { id, kind, tool, text, questions, answerable, cut, .. } =
            (**item).clone();
        items.push(Item {
            id: format!("{id}@{}", entry.id.host),
            kind,
            tool,
            text,
            options: questions.iter().flat_map(|question| question.options.clone()).collect(),
            questions,
            answerable: answerable && !cut,
            cut,
            session: report::describe(view, entry),
        });
    }
    if items.len() > before {
        items.sort_by_key(|Item { session, .. }| {
            let state = State::named(&session.state).unwrap_or_default();
            (Reverse(state.urgency(session.seen)), session.since)
        });
    }
}
