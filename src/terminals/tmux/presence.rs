//! Whether anyone is looking at a client. tmux calls a client focused until its terminal says
//! otherwise, and many terminals say nothing, so that flag alone proves nothing.

use std::collections::BTreeMap;

use chrono::TimeDelta;

use super::snapshot::{Snapshot, Viewer};
use crate::domain::Time;

/// How long the user counts as present after a key. No hook reports keys, so it outlasts an audit.
const PRESENT_FOR: TimeDelta = TimeDelta::seconds(10);

#[derive(Debug, Default)]
pub struct Presence {
    /// By tty: the pane that it shows, and when it was seen to go there. `None` before the first look.
    clients: Option<BTreeMap<String, (String, Option<Time>)>>,
}

impl Presence {
    pub fn observe(&mut self, snapshot: &Snapshot, now: Time) {
        let client = |viewer: &Viewer| {
            let moved = self.clients.as_ref().and_then(|known| match known.get(&viewer.tty) {
                Some((pane, moved)) if *pane == viewer.pane => *moved,
                _ => Some(now),
            });
            (viewer.tty.clone(), (viewer.pane.clone(), moved))
        };
        self.clients = Some(snapshot.screens().map(client).collect());
    }

    /// Whether the user has lately pressed a key in this client, or gone to its pane, after `since`.
    pub fn has_acted(&self, viewer: &Viewer, since: Time, now: Time) -> bool {
        let moved = self.clients.as_ref().and_then(|clients| clients.get(&viewer.tty)?.1);
        let typed = Time::from_timestamp_secs(viewer.activity);
        moved.max(typed).is_some_and(|at| at > since && now - at < PRESENT_FOR)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(seconds: i64) -> Time {
        Time::UNIX_EPOCH + TimeDelta::seconds(seconds)
    }

    fn showing(pane: &str, activity: i64) -> Snapshot {
        let viewer = Viewer { pane: pane.into(), activity, ..Viewer::default() };
        Snapshot { viewers: vec![viewer], ..Snapshot::default() }
    }

    #[test]
    fn only_a_recent_key_or_move_during_the_wait_counts() {
        let (mut presence, since) = (Presence::default(), at(100));
        for (now, pane, activity, expected) in [
            (101, "%1", 99, false),
            (105, "%1", 103, true),
            (114, "%1", 103, false),
            (120, "%2", 103, true),
            (131, "%2", 103, false),
        ] {
            let snapshot = showing(pane, activity);
            presence.observe(&snapshot, at(now));
            assert_eq!(presence.has_acted(&snapshot.viewers[0], since, at(now)), expected, "{now}");
        }
    }
}
