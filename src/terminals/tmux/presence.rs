//! Whether anyone is looking at a client. tmux calls a client focused until its terminal says
//! otherwise, and many terminals say nothing, so that flag alone proves nothing.

use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;

use super::snapshot::{Snapshot, Viewer};
use crate::domain::{PaneId, Time};

/// How long the user counts as present after a key. No hook reports keys, so it outlasts an audit.
const PRESENT_FOR: TimeDelta = TimeDelta::seconds(10);

/// What the user can see of tmux, as far as iTerm2 knows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TmuxVisibility {
    /// Clients in a tab that is not in front. tmux itself cannot tell without `focus-events`.
    pub hidden_ttys: BTreeSet<String>,
    /// The client in the tab that is in front.
    pub front_tty: Option<String>,
    /// Under `tmux -CC`, where tmux cannot tell at all.
    pub watched: Option<PaneId>,
}

#[derive(Debug, Default)]
pub struct Presence {
    /// Each with whether its terminal has reported that it has the focus.
    screens: Vec<(Viewer, bool)>,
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
        self.screens =
            snapshot.screens().map(|it| (it.clone(), snapshot.has_reported_focus(it))).collect();
    }

    /// For when the server does not answer.
    pub fn forget_screens(&mut self) {
        self.screens.clear();
    }

    /// The panes that iTerm2 or the terminal says are in front, or in which the user has acted
    /// during a wait.
    pub fn watched(
        &self,
        visibility: &TmuxVisibility,
        waiting_since: impl Fn(&str) -> Option<Time>,
        now: Time,
    ) -> impl Iterator<Item = &str> {
        let is_watched = move |(viewer, has_reported_focus): &&(Viewer, bool)| {
            viewer.is_focused
                && !visibility.hidden_ttys.contains(&viewer.tty)
                && (visibility.front_tty.as_ref() == Some(&viewer.tty)
                    || *has_reported_focus
                    || waiting_since(&viewer.pane)
                        .is_some_and(|since| self.has_acted(viewer, since, now)))
        };
        self.screens.iter().filter(is_watched).map(|(viewer, _)| &*viewer.pane)
    }

    /// Whether the user has lately pressed a key in this client, or gone to its pane, after `since`.
    fn has_acted(&self, viewer: &Viewer, since: Time, now: Time) -> bool {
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
        let viewer = Viewer { pane: pane.into(), activity, is_focused: true, ..Viewer::default() };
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
            let visibility = TmuxVisibility::default();
            let watched = presence.watched(&visibility, |_| Some(since), at(now)).next();
            assert_eq!(watched, expected.then_some(pane));
        }
    }
}
