//! Every lane, and the numbered changes that build them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use chrono::TimeDelta;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::lane::{Lane, LaneId, LaneUpdate};
use crate::domain::Time;
use crate::hosts::{DisplayTarget, Role, TargetSessions};
use crate::platform::stored::Stored;

/// Longer than any day.
const KEPT: TimeDelta = TimeDelta::hours(26);
const MAX_LANES: usize = 500;

/// Shared, so that the dashboard's thread can take a copy without holding up the daemon.
type Lanes = BTreeMap<LaneId, Arc<Lane>>;

/// `timeline.json`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Timeline {
    #[serde(serialize_with = "as_list", deserialize_with = "from_list")]
    lanes: Lanes,
    /// The number of the last change that it includes.
    changes: u64,
    /// The last time at which a daemon is known to have followed the sessions.
    pub followed_until: Time,
    #[serde(skip)]
    by_target: BTreeMap<DisplayTarget, Vec<LaneId>>,
    #[serde(skip)]
    targets: BTreeMap<LaneId, DisplayTarget>,
}

impl Stored for Timeline {
    const FILE: &'static str = "timeline.json";
    const VERSION: u32 = 1;
}

/// A line of the log.
#[derive(Clone, Serialize, Deserialize)]
pub struct Logged {
    version: u32,
    number: u64,
    at: Time,
    change: Change,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Change {
    Updated(Box<LaneUpdate>),
    Ended(LaneId),
    /// The notice of one session, or of all.
    Dismissed(Option<String>),
}

impl Timeline {
    pub fn lanes(&self) -> Vec<Arc<Lane>> {
        self.lanes.values().cloned().collect()
    }

    pub fn known_targets(&self) -> impl Iterator<Item = &DisplayTarget> {
        self.by_target.keys()
    }

    /// Takes in what is new in one target, which is gone if it has no `sessions`.
    pub fn observe(
        &mut self,
        target: &DisplayTarget,
        sessions: Option<&TargetSessions>,
        now: Time,
    ) -> Vec<Logged> {
        let mut changes = Vec::new();
        let mut present = Vec::new();
        let visible = sessions.into_iter().flat_map(TargetSessions::visible);
        for (entry, view) in visible.filter(|(entry, _)| entry.info.role != Role::Probe) {
            let id = (view.id(), view.process.started);
            let lane = self.lanes.entry(id.clone()).or_default();
            let update = LaneUpdate::of(id.clone(), entry, view, lane);
            changes.extend(update.map(|update| Change::Updated(update.into())));
            self.targets.insert(id.clone(), target.clone());
            present.push(id);
        }
        for id in self.by_target.remove(target).unwrap_or_default() {
            // A session that has moved to another target has not ended.
            if !present.contains(&id) && self.targets.get(&id) == Some(target) {
                self.targets.remove(&id);
                changes.push(Change::Ended(id));
            }
        }
        if !present.is_empty() {
            self.by_target.insert(target.clone(), present);
        }
        changes.into_iter().map(|change| self.make(change, now)).collect()
    }

    /// Takes in the sessions that a new daemon has found, with the transitions that it has replayed.
    /// A look or an exit that no daemon saw is dated to when the last one stopped following.
    pub fn resume(&mut self, restored: &[(DisplayTarget, TargetSessions)]) -> Vec<Logged> {
        let at = self.followed_until;
        let mut logged = Vec::new();
        for (target, sessions) in restored {
            logged.extend(self.observe(target, Some(sessions), at));
        }
        let live = self.lanes.iter().filter(|(_, lane)| lane.status.is_some());
        let gone = live.map(|(id, _)| id.clone()).filter(|id| !self.targets.contains_key(id));
        for id in Vec::from_iter(gone) {
            logged.push(self.make(Change::Ended(id), at));
        }
        logged
    }

    /// Dismisses the notice of one session, or all of them.
    pub fn dismiss(&mut self, id: Option<String>, now: Time) -> Logged {
        self.make(Change::Dismissed(id), now)
    }

    fn make(&mut self, change: Change, at: Time) -> Logged {
        let logged = Logged { version: Self::VERSION, number: self.changes + 1, at, change };
        self.apply(logged.clone());
        logged
    }

    /// Skips a change that it already includes.
    pub(super) fn apply(&mut self, Logged { number, at, change, .. }: Logged) {
        if number <= self.changes {
            return;
        }
        (self.changes, self.followed_until) = (number, at);
        match change {
            Change::Updated(update) => {
                Arc::make_mut(self.lanes.entry(update.id.clone()).or_default()).update(*update, at);
            }
            Change::Ended(id) => {
                if let Some(lane) = self.lanes.get_mut(&id) {
                    Arc::make_mut(lane).end(at);
                }
            }
            Change::Dismissed(id) => {
                let lanes = self.lanes.values_mut();
                let meant = lanes.filter(|lane| id.as_ref().is_none_or(|id| *id == lane.id.0));
                let notices = meant.filter_map(|lane| Arc::make_mut(lane).notice.as_mut());
                notices.for_each(|notice| notice.is_dismissed = true);
            }
        }
    }

    /// Drops what is older than a day, and past the limit the ended sessions that are oldest.
    pub fn expire(&mut self, now: Time) {
        self.followed_until = now;
        self.lanes.values_mut().for_each(|lane| Arc::make_mut(lane).forget_before(now - KEPT));
        self.lanes.retain(|_, lane| lane.status.is_some() || lane.last_active().is_some());
        let ended = self.lanes.values().filter(|lane| lane.status.is_none());
        // Shells go first, since they have no time in Today.
        let by_worth: BTreeSet<_> =
            ended.map(|it| (!it.spans.is_empty(), it.last_active(), it.id.clone())).collect();
        for (.., id) in by_worth.into_iter().take(self.lanes.len().saturating_sub(MAX_LANES)) {
            self.lanes.remove(&id);
        }
    }
}

fn as_list<S: Serializer>(lanes: &Lanes, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(lanes.values().map(Arc::as_ref))
}

fn from_list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Lanes, D::Error> {
    let lanes = Vec::<Lane>::deserialize(deserializer)?;
    Ok(lanes.into_iter().map(|lane| (lane.id.clone(), lane.into())).collect())
}
