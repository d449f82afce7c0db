//! Which waits have gone on long enough to tell the user. Pure: time is an argument.

#[cfg(test)]
mod tests;
mod wording;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::Notice;
use crate::domain::{HostId, Request, Time};
use crate::hosts::SessionView;
use crate::platform::stored::Stored;
use crate::settings::Notifications;

/// Even at a threshold of zero, a wait has to outlast a blip.
const SHORTEST_WAIT: Duration = Duration::from_millis(500);
/// A notification this late fell due while the machine slept or the daemon was down, or before the
/// settings changed.
const OVERDUE: TimeDelta = TimeDelta::seconds(20);

/// More than this share one notice.
const MAX_REMOTE_AT_ONCE: usize = 3;

/// The present waits that have been dealt with. Stored, so that a restart repeats none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SentAlerts {
    waits: Vec<SentAlert>,
    /// Each host whose record was found missing, and when, until it has been heard from.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub unrecorded_hosts: BTreeMap<HostId, Time>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SentAlert {
    pid: u32,
    started: u64,
    thread: Option<String>,
    since: Time,
    /// Its date before the clock stepped back, which the journal or the checkpoint may still give it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    formerly_since: Option<Time>,
    /// The notice on show for it, if any.
    notice: Option<String>,
    /// For a dialog that has been seen: when the user left it unanswered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    left_at: Option<Time>,
    #[serde(default)]
    progress: Progress,
    /// For a session on another machine: its host, and when the wait began on that one's clock.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    remote: Option<(HostId, i64)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Progress {
    /// Its reminder is not due yet.
    Pending,
    /// No route could show its notice.
    Unshown,
    #[default]
    SentAlerts,
}

/// What `SentAlerts::update` needs to know of the present.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub now: Time,
    /// What fell due before this is passed over in silence.
    pub silent_before: Time,
    /// What fell due before this was missed by the daemon before.
    pub started: Time,
    /// Whether to try again the notices that no route could show.
    pub retries: bool,
}

#[derive(Debug, PartialEq)]
pub struct Posting {
    pub notice: Notice,
    /// It has been posted before, and only showing it failed.
    pub is_retry: bool,
}

/// Whether a notice may be owed for `session`. A look ends that for a finished turn, but for a
/// dialog only while it lasts. A menu is the user's own doing, and blocks no work.
pub fn is_owed_a_notice(session: &SessionView, is_watched: bool) -> bool {
    let is_menu = session.detail.as_deref() == Some(Request::Menu.name());
    session.remote.as_ref().is_none_or(|remote| remote.alerts_here)
        && (session.wants_attention() || (session.is_waiting() && !is_watched && !is_menu))
}

fn due(session: &SessionView, from: Time, settings: &Notifications) -> Time {
    from + settings.threshold(session.state).0.max(SHORTEST_WAIT)
}

impl Stored for SentAlerts {
    const FILE: &'static str = "notified.json";
    const VERSION: u32 = 1;
}

#[derive(Debug, Default, PartialEq)]
pub struct Plan {
    /// To be done first, since a new wait's notice has the id of the one before.
    pub withdraw: Vec<String>,
    pub post: Vec<Posting>,
    /// Those whose waits `post` is about.
    pub hosts: BTreeSet<HostId>,
    pub next_due: Option<Time>,
}

impl SentAlert {
    /// Not equality: `since` is pulled back when the clock steps back.
    fn is_about(&self, session: &SessionView) -> bool {
        self.is_of(session)
            && match self.remote.as_ref().zip(session.remote.as_ref()) {
                Some(((_, since), remote)) => remote.since <= *since,
                None => session.since <= self.since,
            }
    }

    fn is_of(&self, session: &SessionView) -> bool {
        (self.pid, self.started) == (session.process.pid, session.process.started)
            && self.thread == session.info.thread
            && self.host() == session.remote.as_ref().map(|remote| &remote.id.host)
    }

    fn host(&self) -> Option<&HostId> {
        self.remote.as_ref().map(|(host, _)| host)
    }

    fn redate(&mut self, since: Time) {
        if since < self.since {
            self.formerly_since = self.formerly_since.max(Some(self.since));
        }
        self.since = since;
    }

    fn new(session: &SessionView) -> Self {
        let (pid, started) = (session.process.pid, session.process.started);
        let (thread, since) = (session.info.thread.clone(), session.since);
        Self {
            pid,
            started,
            thread,
            since,
            formerly_since: None,
            notice: None,
            left_at: None,
            progress: Progress::SentAlerts,
            remote: session.remote.as_ref().map(|remote| (remote.id.host.clone(), remote.since)),
        }
    }
}

impl SentAlerts {
    /// Passes over those of a new daemon's waits that may have been told already. Some are from the
    /// clock's future, and have been dated anew. Others are overdue, and the record of them is
    /// lost: alone, or with the state folder, after which they are known by the agent's files alone.
    pub fn take_over(
        &mut self,
        restored: &[SessionView],
        settings: &Notifications,
        started: Time,
        is_record_lost: bool,
    ) {
        for session in restored {
            // Not `due`: after a small step back of the clock, a told wait can seem to be a blip.
            let is_overdue = session.since + settings.threshold(session.state).0 < started;
            let is_unrecorded = is_record_lost || session.info.is_known_by_files_alone();
            let is_redated =
                session.is_redated || session.since >= started || (is_overdue && is_unrecorded);
            let is_same = |wait: &SentAlert| {
                let may_be_misdated = is_redated || Some(session.since) <= wait.formerly_since;
                wait.is_about(session) || (may_be_misdated && wait.is_of(session))
            };
            match self.waits.iter_mut().find(|wait| is_same(wait)) {
                Some(wait) => wait.redate(session.since),
                None if is_redated => self.waits.push(SentAlert::new(session)),
                None => {}
            }
        }
    }

    /// As [`Self::take_over`], for the `waiting` sessions of each unrecorded host that is now
    /// `connected`. What was due before its record went missing may have been told.
    /// `missing_since` overrides the stored times, which a change of the clock makes wrong.
    pub fn take_over_hosts(
        &mut self,
        connected: &BTreeSet<HostId>,
        waiting: &[&SessionView],
        settings: &Notifications,
        missing_since: Option<Time>,
    ) {
        let hosts = self.unrecorded_hosts.extract_if(.., |host, _| connected.contains(host));
        let hosts = BTreeMap::from_iter(hosts);
        for session in waiting {
            if let Some(&stored) = session.remote.as_ref().and_then(|it| hosts.get(&it.id.host))
                && due(session, session.since, settings) < missing_since.unwrap_or(stored)
            {
                self.record(session, None);
            }
        }
    }

    /// Notes that no route could show the notice with this id.
    pub fn mark_unshown(&mut self, id: &str) {
        for wait in self.waits.iter_mut().filter(|wait| wait.notice.as_deref() == Some(id)) {
            (wait.notice, wait.progress) = (None, Progress::Unshown);
        }
    }

    /// Starts the wait behind this notice anew, because another request may have taken its place.
    pub fn restart(&mut self, id: &str, now: Time) {
        for wait in self.waits.iter_mut().filter(|wait| wait.notice.as_deref() == Some(id)) {
            (wait.notice, wait.left_at, wait.progress) = (None, Some(now), Progress::Pending);
        }
    }

    pub fn has_unshown(&self) -> bool {
        self.waits.iter().any(|wait| wait.progress == Progress::Unshown)
    }

    /// Whether the user has been told of this wait, on a screen or by their own command.
    pub fn has_told(&self, session: &SessionView, settings: &Notifications) -> bool {
        let is_forwarded = |wait: &SentAlert| {
            wait.progress == Progress::Unshown && !settings.command.trim().is_empty()
        };
        let known = self.waits.iter().find(|wait| wait.is_about(session));
        known.is_some_and(|wait| wait.notice.is_some() || is_forwarded(wait))
    }

    /// Passes over a wait once a machine that follows this one has told of it, which that does
    /// `after` so long. Until then the link may still be lost, which leaves it to this one.
    /// Returns that time, if it is still to come.
    pub fn hand_over(
        &mut self,
        session: &SessionView,
        after: Duration,
        settings: &Notifications,
        now: Time,
    ) -> Option<Time> {
        if self.has_told(session, settings) {
            return None;
        }
        let known = self.waits.iter().find(|wait| wait.is_about(session));
        let is_over = known.is_some_and(|wait| wait.progress == Progress::SentAlerts);
        let from = known.and_then(|wait| wait.left_at).unwrap_or(session.since);
        let told_at = Some(from + after.max(SHORTEST_WAIT)).filter(|&at| at > now && !is_over);
        if told_at.is_none() {
            self.record(session, None);
        }
        told_at
    }

    /// As [`Self::update`]. What is known of the waits on `lost` hosts stays, since they may go on.
    pub fn update_except(
        &mut self,
        lost: &BTreeSet<HostId>,
        mut waiting: Vec<&SessionView>,
        settings: &Notifications,
        moment: Moment,
    ) -> Plan {
        waiting.retain(|it| it.remote.as_ref().is_none_or(|it| !lost.contains(&it.id.host)));
        let is_lost = |wait: &mut SentAlert| wait.host().is_some_and(|host| lost.contains(host));
        let kept = Vec::from_iter(self.waits.extract_if(.., is_lost));
        let plan = self.update(&waiting, settings, moment);
        self.waits.extend(kept);
        plan
    }

    /// `waiting` are the sessions that are owed a notice.
    pub fn update(
        &mut self,
        waiting: &[&SessionView],
        settings: &Notifications,
        moment: Moment,
    ) -> Plan {
        let mut plan = Plan { withdraw: self.follow(waiting, moment.now), ..Plan::default() };
        if !settings.enabled {
            return plan;
        }
        let (mut on_time, mut late) = (Vec::new(), Vec::new());
        for &session in waiting {
            let known = self.waits.iter().find(|wait| wait.is_about(session));
            let from = known.and_then(|wait| wait.left_at).unwrap_or(session.since);
            let due = due(session, from, settings);
            match known.map_or(Progress::Pending, |wait| wait.progress) {
                Progress::Unshown if moment.retries => late.push(session),
                Progress::Unshown | Progress::SentAlerts => {}
                Progress::Pending if due > moment.now => {
                    plan.next_due = Some(plan.next_due.map_or(due, |next| next.min(due)))
                }
                Progress::Pending if due < moment.silent_before => {
                    self.record(session, None);
                }
                Progress::Pending if due < moment.started || moment.now - due > OVERDUE => {
                    late.push(session)
                }
                Progress::Pending => on_time.push(session),
            }
        }
        // A host chooses how many waits it has, and when they fall due.
        if on_time.iter().filter(|session| session.remote.is_some()).count() > MAX_REMOTE_AT_ONCE {
            late.extend(on_time.extract_if(.., |session| session.remote.is_some()));
        }
        let remote = on_time.iter().chain(&late).filter_map(|session| session.remote.as_ref());
        plan.hosts = remote.map(|remote| remote.id.host.clone()).collect();
        late.sort_by_key(|session| session.rank());
        for sessions in on_time.chunks(1).chain((!late.is_empty()).then_some(&late[..])) {
            let notice = match sessions {
                [session] => wording::notice(session, moment.now),
                several => wording::summary(several),
            };
            let mut is_retry = true;
            for session in sessions {
                is_retry &= self.record(session, Some(notice.id.clone())) == Progress::Unshown;
            }
            plan.post.push(Posting { notice, is_retry });
        }
        plan
    }

    /// Forgets the waits that are over, and starts the reminder of each dialog that has been seen
    /// and left. Returns the notices that are about nothing any more.
    fn follow(&mut self, waiting: &[&SessionView], now: Time) -> Vec<String> {
        let notices = |told: &Self| {
            told.waits.iter().filter_map(|wait| wait.notice.clone()).collect::<BTreeSet<_>>()
        };
        let before = notices(self);
        self.waits.retain_mut(|wait| {
            let Some(session) = waiting.iter().find(|session| wait.is_about(session)) else {
                return false;
            };
            wait.redate(session.since);
            wait.left_at = wait.left_at.map(|left_at| left_at.min(now));
            wait.remote = SentAlert::new(session).remote;
            // A glance can be over before we hear of it.
            !session.seen || wait.left_at.is_some()
        });
        for session in waiting.iter().filter(|session| session.seen) {
            if !self.waits.iter().any(|wait| wait.is_about(session)) {
                let (left_at, progress) = (Some(now), Progress::Pending);
                self.waits.push(SentAlert { left_at, progress, ..SentAlert::new(session) });
            }
        }
        before.difference(&notices(self)).cloned().collect()
    }

    /// Notes that a wait has been told, and returns how far it had come before.
    fn record(&mut self, session: &SessionView, notice: Option<String>) -> Progress {
        match self.waits.iter_mut().find(|wait| wait.is_about(session)) {
            Some(wait) => {
                wait.notice = notice;
                std::mem::replace(&mut wait.progress, Progress::SentAlerts)
            }
            None => {
                self.waits.push(SentAlert { notice, ..SentAlert::new(session) });
                Progress::Pending
            }
        }
    }
}
