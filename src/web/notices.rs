//! The notifications panel: which changes of state deserve an entry, and when an entry goes.

use std::collections::BTreeMap;

use crate::domain::{State, Time};
use crate::hosts::SessionView;
use crate::settings::Dashboard;

#[derive(Default)]
pub struct Notices {
    /// By session id, so one a session at most: the latest replaces the one before.
    entries: BTreeMap<String, Notice>,
    known: BTreeMap<String, Known>,
}

pub struct Notice {
    /// As it was when it began to wait.
    pub session: SessionView,
    /// When its pane went idle, was looked at, moved on or closed.
    pub settled_at: Option<Time>,
}

struct Known {
    since: Time,
    /// When the task began that is still under way, dialogs and all.
    busy_since: Option<Time>,
}

impl Notices {
    /// Returns when an entry is next due to go.
    pub fn update(
        &mut self,
        sessions: &[SessionView],
        settings: &Dashboard,
        now: Time,
    ) -> Option<Time> {
        let before = std::mem::take(&mut self.known);
        for session in sessions {
            let known = before.get(&session.id());
            let began = known.and_then(|known| known.busy_since);
            let is_busy = matches!(session.state, State::Working | State::NeedsInput);
            let busy_since = is_busy.then(|| began.unwrap_or(session.since));
            self.known.insert(session.id(), Known { since: session.since, busy_since });

            let is_news = known.is_some_and(|known| known.since != session.since);
            // A dialog blocks however soon it comes.
            let was_worth_leaving = session.state == State::NeedsInput
                || began.is_some_and(|began| began + settings.short_task.0 <= session.since);
            if is_news && was_worth_leaving && session.wants_attention() {
                self.entries
                    .insert(session.id(), Notice { session: session.clone(), settled_at: None });
            }
        }
        for (id, notice) in &mut self.entries {
            let is_same_wait = |session: &SessionView| {
                session.since == notice.session.since
                    && session.id() == *id
                    && session.wants_attention()
            };
            match sessions.iter().find(|session| is_same_wait(session)) {
                Some(session) => notice.session.clone_from(session),
                None => drop(notice.settled_at.get_or_insert(now)),
            }
        }
        let expiry = |notice: &Notice| Some(notice.settled_at? + settings.dismiss_after.0);
        self.entries.retain(|_, notice| expiry(notice).is_none_or(|at| now < at));
        self.entries.values().filter_map(expiry).min()
    }

    /// Dismisses the entry of one session, or all of them.
    pub fn dismiss(&mut self, id: Option<&str>) {
        self.entries.retain(|other, _| id.is_some_and(|id| id != other));
    }

    pub fn newest_first(&self) -> Vec<&Notice> {
        let mut all: Vec<_> = self.entries.values().collect();
        all.sort_by_key(|notice| std::cmp::Reverse(notice.session.since));
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::web::timeline::tests::{at, play};

    /// The state in the panel after the script, at the second `until`.
    fn shown(script: &str, until: i64) -> Option<&'static str> {
        let (mut notices, settings) = (Notices::default(), Dashboard::default());
        let last = play(script, |sessions, now| _ = notices.update(sessions, &settings, now));
        notices.update(&last, &settings, at(until));
        notices.newest_first().first().map(|notice| notice.session.state.name())
    }

    #[test]
    fn only_waits_that_the_user_may_have_missed_are_listed() {
        for (script, expected) in [
            ("0 working, 3 done", Some("done")),
            ("0 working, 2 done", None),
            ("0 working, 2 error", None),
            ("0 working, 1 needs_input", Some("needs_input")),
            ("0 working, 1 needs_input, 8 working, 9 done", Some("done")),
            ("0 working, 9 done seen", None),
            ("9 done", None),
        ] {
            assert_eq!(shown(script, 10), expected, "{script}");
        }
    }

    #[test]
    fn an_entry_goes_a_minute_after_its_pane_stops_waiting() {
        assert_eq!(shown("0 working, 5 done", 5000), Some("done"));
        for end in ["idle", "done seen", "working", "gone"] {
            let script = format!("0 working, 5 done, 100 {end}");
            assert_eq!((shown(&script, 159), shown(&script, 160)), (Some("done"), None), "{end}");
        }
    }
}
