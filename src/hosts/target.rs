//! The sessions of one display target: all the state of a session actor, and its rules.

use std::collections::BTreeMap;

use super::{DisplayTarget, Role, SessionEntry, SessionView};
use crate::agents::Decoder;
use crate::agents::plain::Script;
use crate::domain::{Effect, Event, HostId, Note, Rules, SessionId, State, Time};
use crate::platform::trace::Cause;

/// What each session actor last published. Unlike the views, it is kept while headsup is disabled.
pub type Snapshots = BTreeMap<DisplayTarget, TargetSessions>;

#[derive(Clone, Debug, Default)]
pub struct TargetSessions {
    pub label: Option<String>,
    /// Boxed, since a map makes room for eleven entries, and most targets have one.
    pub sessions: BTreeMap<SessionId, Box<SessionEntry>>,
}

/// What has come of [`TargetSessions::advance`].
#[derive(Default)]
pub struct Progress {
    /// The event behind a change of state.
    pub cause: Option<Cause>,
    /// Whether a wait has begun that deserves an alert.
    pub is_alert_due: bool,
    /// Whether there is anything that the host's next checkpoint should have.
    pub has_changed: bool,
    /// When to advance again.
    pub deadline: Option<Time>,
}

impl TargetSessions {
    /// The host decides which sessions there are, and where. Their states remain ours.
    pub fn take_in(&mut self, mut update: Self) {
        for (id, own) in std::mem::take(&mut self.sessions) {
            if let Some(entry) = update.sessions.get_mut(&id) {
                entry.catch_up_with(*own);
            }
        }
        *self = update;
    }

    /// Adds what machines other than `host` have in `earlier`, since a pane that holds a login has
    /// sessions of both ends.
    pub fn keep_other_hosts(&mut self, host: &HostId, earlier: &Self) {
        let others = earlier.sessions.iter().filter(|(id, _)| id.host != *host);
        self.sessions.extend(others.map(|(id, entry)| (id.clone(), entry.clone())));
        if !host.is_local() {
            self.label.clone_from(&earlier.label);
        }
    }

    /// Applies the queued events. `is_watched` says whether the user is looking at the pane.
    pub fn advance(&mut self, now: Time, rules: Rules, is_watched: bool) -> Progress {
        let mut progress = Progress::default();
        for entry in self.sessions.values_mut() {
            let mark = |it: &SessionEntry| {
                (it.queued_events(), it.session.state(), it.session.since(), it.session.attention())
            };
            let before = mark(entry);
            entry.session.trim_history();
            entry.settle(now, rules);
            let is_in_front = entry.remote.as_ref().is_none_or(|it| it.is_in_front);
            if is_watched && is_in_front && entry.session.state().is_wait() {
                entry.session.apply(Event::Seen, now, rules);
            }
            progress.cause = entry.changed_by.take().or(progress.cause);
            progress.is_alert_due |= entry.session.take_alert(now) && entry.info.role.alerts();
            progress.has_changed |= mark(entry) != before;
            progress.deadline = progress.deadline.into_iter().chain(entry.session.deadline()).min();
        }
        progress
    }

    /// Whether something will fall due, or the clock has stepped back to before a state began.
    pub fn depends_on_the_clock(&self, now: Time) -> bool {
        let mut sessions = self.sessions.values().map(|entry| &entry.session);
        sessions.any(|it| it.deadline().is_some() || now < it.since())
    }

    /// Each session with its view, but for a shell whose pane an agent or a script has taken over.
    pub fn visible(&self) -> impl Iterator<Item = (&SessionEntry, SessionView)> {
        self.visible_entries().map(|entry| (entry, SessionView::of(entry, self.label.as_deref())))
    }

    pub(super) fn visible_entries(&self) -> impl Iterator<Item = &SessionEntry> {
        let entries = self.sessions.values().map(Box::as_ref);
        let is_covered = move |it: &SessionEntry| {
            it.info.role == Role::Shell
                && it.remote.is_none()
                && self.sessions.values().any(|other| covers(other, it))
        };
        entries.filter(move |entry| !is_covered(entry))
    }

    pub fn visible_remote(&self) -> impl Iterator<Item = (&SessionEntry, SessionView)> {
        let entries = self.sessions.values().filter(|entry| entry.remote.is_some());
        entries.map(|entry| (&**entry, SessionView::of(entry, None)))
    }
}

/// A script stays listed after it has finished, but gives way to the shell's next command.
fn covers(entry: &SessionEntry, shell: &SessionEntry) -> bool {
    let is_later_command = |note: &Note| {
        note.at > entry.session.since()
            && matches!(note.effect, Effect::Changed { to: State::Working, .. })
    };
    let has_given_way = entry.info.agent == Script.name()
        && entry.session.state() != State::Working
        && shell.session.history().any(is_later_command);
    entry.info.role == Role::Attended && !has_given_way
}

/// Every session of every target.
pub fn entries(snapshots: &Snapshots) -> impl Iterator<Item = &SessionEntry> {
    snapshots.values().flat_map(|target| target.sessions.values()).map(Box::as_ref)
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;
    use proptest::prelude::*;

    use super::*;
    use crate::domain::{Session, State};
    use crate::hosts::SessionInfo;
    use crate::platform::process::ProcessId;

    fn entry() -> SessionEntry {
        let (id, process) =
            (SessionId { host: HostId::LOCAL, id: 1 }, ProcessId { pid: 1, started: 1 });
        SessionEntry::new(id, process, SessionInfo::default(), Session::new(Time::UNIX_EPOCH))
    }

    fn holding(entry: &SessionEntry) -> TargetSessions {
        TargetSessions { label: None, sessions: [(entry.id.clone(), entry.clone().into())].into() }
    }

    fn at(second: usize) -> Time {
        Time::UNIX_EPOCH + TimeDelta::seconds(second as i64)
    }

    #[test]
    fn an_update_that_is_older_than_a_look_does_not_undo_it() {
        let (mut at_host, mut actor) = (entry(), TargetSessions::default());
        at_host.push(Event::Failed { kind: "error".into() }, Cause::untraced(at(0)));
        for is_watched in [true, false] {
            actor.take_in(holding(&at_host));
            assert!(!actor.advance(at(1), Rules::default(), is_watched).is_alert_due);
        }
        let (_, view) = actor.visible().next().unwrap();
        assert_eq!((view.state, view.seen), (State::Error, true));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        /// After each event, the host may or may not settle its own copy for a checkpoint, send an
        /// update and hear the confirmation, and the actor may be restarted.
        #[test]
        fn each_event_is_applied_once_whatever_is_lost_on_the_way(
            steps in prop::collection::vec(any::<[bool; 4]>(), 1..14),
        ) {
            let (mut at_host, mut actor, rules) = (entry(), TargetSessions::default(), Rules::default());
            let mut direct = entry();
            for (second, &[saves, sends, confirms, restarts]) in steps.iter().enumerate() {
                let event = [Event::Continued, Event::Failed { kind: "error".into() }][second % 2].clone();
                direct.push(event.clone(), Cause::untraced(at(second)));
                at_host.push(event, Cause::untraced(at(second)));
                saves.then(|| at_host.settle(at(second), rules));
                restarts.then(|| actor = TargetSessions::default());
                sends.then(|| actor.take_in(holding(&at_host)));
                actor.advance(at(second), rules, false);
                if let Some(applied) = actor.sessions.values().next().filter(|_| confirms) {
                    at_host.catch_up_with(*applied.clone());
                }
            }
            actor.take_in(holding(&at_host));
            actor.advance(at(99), rules, false);
            direct.settle(at(99), rules);
            let history = |entry: &SessionEntry| Vec::from_iter(entry.session.history().cloned());
            prop_assert_eq!(history(&actor.sessions[&direct.id]), history(&direct));
        }
    }
}
