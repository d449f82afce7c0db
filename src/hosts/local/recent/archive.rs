//! `recent.json`: the sessions that have ended, and which of them `restore` offers.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::record::{EndedSession, Ending};
use crate::domain::{ConversationId, Time};
use crate::platform::files;
use crate::platform::stored::Stored;

const KEPT_FOR: TimeDelta = TimeDelta::days(30);
const OFFERED_FOR: TimeDelta = TimeDelta::days(7);
/// A second crash soon after the first must not push the first one's sessions off the list.
const JOINS_A_NEW_LOSS_FOR: TimeDelta = TimeDelta::days(1);
const MAX_SESSIONS: usize = 3000;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Archive {
    /// The newest first, and each conversation once.
    pub sessions: Vec<EndedSession>,
}

impl Stored for Archive {
    const FILE: &'static str = "recent.json";
    const VERSION: u32 = 1;
    /// A session leaves the checkpoint once it is in here.
    const REPLACE: fn(&Path, &[u8]) -> std::io::Result<()> =
        |path, contents| files::replace_durably(path, contents, 0o600);
}

/// What has happened since the archive was last written. Applying it twice does no harm.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Changes {
    /// Conversations that have begun to run, of which some may be in the archive.
    pub opened: BTreeSet<ConversationId>,
    pub ended: Vec<EndedSession>,
    pub dismissed: BTreeSet<ConversationId>,
    /// The user has asked to forget all that had ended by then.
    pub cleared_at: Option<Time>,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// What `headsup restore` would list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Offer {
    pub sessions: usize,
    /// When the latest of them was found to be lost.
    pub since: Option<Time>,
}

impl Archive {
    /// Returns whether that has changed anything.
    pub fn apply(&mut self, changes: &Changes, now: Time) -> bool {
        let before = self.sessions.clone();
        self.sessions.retain(|session| !changes.opened.contains(&session.conversation()));
        changes.ended.iter().for_each(|session| self.add(session.clone(), now));
        // After the clock has been set back, an older loss would seem to replace a new one.
        let offers = self.sessions.iter_mut().filter_map(|session| session.offered_since.as_mut());
        offers.for_each(|since| *since = now.min(*since));
        let latest_loss = self.offer().since.unwrap_or(now);
        for session in &mut self.sessions {
            let is_dismissed = changes.dismissed.contains(&session.conversation());
            session.offered_since.take_if(|since| {
                is_dismissed
                    || now - *since > OFFERED_FOR
                    || latest_loss - *since > JOINS_A_NEW_LOSS_FOR
            });
        }
        self.sessions.retain(|session| {
            let is_cleared = changes.cleared_at.is_some_and(|at| session.ended_at <= at);
            !is_cleared && (session.offered_since.is_some() || now - session.ended_at < KEPT_FOR)
        });
        if self.sessions.len() > MAX_SESSIONS {
            // Those on offer are the last to go, whatever their dates.
            self.sessions.sort_by_key(|session| Reverse((session.offered_since, session.ended_at)));
            self.sessions.truncate(MAX_SESSIONS);
        }
        self.sessions.sort_by_key(|session| Reverse(session.ended_at));
        self.sessions != before
    }

    fn add(&mut self, mut session: EndedSession, now: Time) {
        session.offered_since = (session.ending == Ending::Lost).then_some(now);
        let is_it = |other: &&mut EndedSession| {
            other.session_id == session.session_id && other.agent == session.agent
        };
        match self.sessions.iter_mut().find(is_it) {
            Some(known) if known.ended_at == session.ended_at => {}
            // A shared server can finish a turn after the pane that showed it has gone.
            Some(known) if known.offered_since.is_some() && session.pane.is_none() => {}
            Some(known) => *known = session,
            None => self.sessions.push(session),
        }
    }

    pub fn offered(&self) -> impl Iterator<Item = &EndedSession> {
        self.sessions.iter().filter(|session| session.offered_since.is_some())
    }

    pub fn offer(&self) -> Offer {
        let since = self.offered().filter_map(|session| session.offered_since).max();
        Offer { sessions: self.offered().count(), since }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hour(count: i64) -> Time {
        Time::UNIX_EPOCH + TimeDelta::hours(count)
    }

    fn ended(id: &str, at: i64, ending: Ending) -> Changes {
        let session = EndedSession {
            session_id: id.into(),
            ended_at: hour(at),
            ending,
            ..Default::default()
        };
        Changes { ended: vec![session], ..Changes::default() }
    }

    /// The ids in order, with a star on each that is offered.
    fn after(archive: &mut Archive, changes: &Changes, now: i64) -> String {
        archive.apply(changes, hour(now));
        let star = |it: &EndedSession| if it.offered_since.is_some() { "*" } else { "" };
        Vec::from_iter(archive.sessions.iter().map(|it| it.session_id.clone() + star(it))).join(" ")
    }

    #[test]
    fn a_new_loss_keeps_that_of_the_same_day_and_replaces_an_older_one() {
        let archive = &mut Archive::default();
        assert_eq!(after(archive, &ended("a", 0, Ending::Lost), 0), "a*");
        assert_eq!(after(archive, &ended("b", 20, Ending::Lost), 20), "b* a*");
        assert_eq!(after(archive, &ended("c", 90, Ending::Closed), 90), "c b* a*");
        assert_eq!(after(archive, &ended("d", 100, Ending::Lost), 100), "d* c b a");
        assert_eq!(after(archive, &Changes::default(), 100 + 7 * 24 + 1), "d c b a");
        assert_eq!(after(archive, &Changes::default(), 30 * 24 + 50), "d c");
    }

    #[test]
    fn a_loss_is_offered_after_the_clock_has_been_set_back() {
        let archive = &mut Archive::default();
        assert_eq!(after(archive, &ended("a", 100, Ending::Lost), 100), "a*");
        let closed = |n: usize| ended(&n.to_string(), 99, Ending::Closed).ended.remove(0);
        archive.sessions.extend((0..MAX_SESSIONS).map(closed));
        assert!(after(archive, &ended("b", 0, Ending::Lost), 0).ends_with(" b*"));
        assert_eq!((archive.sessions.len(), archive.offer().sessions), (MAX_SESSIONS, 2));
    }

    #[test]
    fn a_machine_that_was_off_for_weeks_still_offers_its_sessions() {
        assert_eq!(after(&mut Archive::default(), &ended("a", 0, Ending::Lost), 40 * 24), "a*");
    }

    #[test]
    fn a_repeated_ending_does_not_undo_a_dismissal() {
        let (archive, loss) = (&mut Archive::default(), ended("a", 0, Ending::Lost));
        let dismissed = [(String::new(), "a".to_owned())].into();
        assert_eq!(after(archive, &Changes { dismissed, ..loss.clone() }, 0), "a");
        assert_eq!(after(archive, &loss, 1), "a");
    }
}
