//! This machine's sessions, each with the events that its actor has not yet confirmed.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use chrono::TimeDelta;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::recent::Changes;
use crate::agents;
use crate::domain::{
    ConversationId, Event, HostId, Lifecycle, PaneId, Rules, Session, SessionId, Time,
};
use crate::hosts::names::Names;
use crate::hosts::{
    DisplayTarget, Role, SessionEntry, SessionInfo, Snapshots, TargetSessions, Update,
};
use crate::platform::process::ProcessId;
use crate::platform::trace::Cause;

/// How long an unused label is kept.
const KEPT_FOR: TimeDelta = TimeDelta::days(1);

/// How a hook names its session. Most have a process to themselves; a shared server has a thread
/// for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub process: ProcessId,
    thread: Option<u64>,
}

impl Key {
    pub fn new(process: ProcessId, thread: Option<&str>) -> Self {
        Self { process, thread: thread.map(|name| xxh3_64(name.as_bytes())) }
    }

    pub fn all_of(process: ProcessId) -> RangeInclusive<Self> {
        Self { process, thread: None }..=Self { process, thread: Some(u64::MAX) }
    }

    pub fn of(entry: &SessionEntry) -> Self {
        Self::new(entry.process, entry.info.thread.as_deref())
    }

    pub fn session_id(self) -> SessionId {
        let process = [self.process.pid.into(), self.process.started].map(u64::to_le_bytes);
        let id = xxh3_64_with_seed(process.as_flattened(), self.thread.unwrap_or(0));
        SessionId { host: HostId::LOCAL, id }
    }
}

#[derive(Clone, Debug)]
pub struct Label {
    pub text: String,
    pub last_used: Time,
}

#[derive(Debug, Default)]
pub struct SessionRegistry {
    pub sessions: BTreeMap<Key, SessionEntry>,
    /// Those that are not yet in the archive, the oldest first.
    pub ended: Vec<SessionEntry>,
    /// Every session that has ended since these were last taken, as it was at its end.
    pub just_ended: Vec<SessionEntry>,
    /// What else the archive has to learn.
    pub recent: Changes,
    /// The sessions that `headsup resume` has reported, but not yet their agents.
    pub unconfirmed: BTreeSet<Key>,
    pub labels: BTreeMap<PaneId, Label>,
    pub is_label_unsaved: bool,
    names: Names<Key>,
    by_target: BTreeMap<DisplayTarget, BTreeSet<Key>>,
    /// The targets that are owed an update.
    changed: BTreeSet<DisplayTarget>,
}

impl SessionRegistry {
    pub fn info(&self, key: Key) -> Option<&SessionInfo> {
        self.sessions.get(&key).map(|entry| &entry.info)
    }

    fn target(&self, target: &DisplayTarget) -> TargetSessions {
        let named = |&key: &Key| {
            let mut entry = self.sessions[&key].clone();
            entry.name = self.names.name(key);
            (entry.id.clone(), Box::new(entry))
        };
        TargetSessions {
            label: target.pane().and_then(|pane| Some(self.labels.get(pane)?.text.clone())),
            sessions: self.by_target.get(target).into_iter().flatten().map(named).collect(),
        }
    }

    pub fn processes_in(&self, pane: &PaneId) -> Vec<ProcessId> {
        let keys = self.by_target.get(&DisplayTarget::Pane(pane.clone()));
        keys.into_iter().flatten().map(|key| key.process).collect()
    }

    pub fn snapshots(&self) -> Snapshots {
        self.by_target.keys().map(|target| (target.clone(), self.target(target))).collect()
    }

    pub fn open_conversations(&self) -> BTreeSet<ConversationId> {
        self.sessions.values().filter_map(|entry| entry.info.open_conversation()).collect()
    }

    pub fn has_news_for_a_resume(&self) -> bool {
        self.is_label_unsaved || !self.ended.is_empty() || !self.recent.is_empty()
    }

    pub fn has_updates(&self) -> bool {
        !self.changed.is_empty()
    }

    /// The target of a session that is `held_back` stays owed its update.
    pub fn take_updates(&mut self, held_back: impl Fn(&Key) -> bool) -> Vec<Update> {
        let is_ready = |it: &_| !self.by_target.get(it).into_iter().flatten().any(&held_back);
        let ready = Vec::from_iter(self.changed.extract_if(.., is_ready));
        ready.into_iter().map(|target| (target.clone(), self.target(&target))).collect()
    }

    pub fn update_every_target(&mut self) {
        self.changed.extend(self.by_target.keys().cloned());
    }

    pub fn settle_all(&mut self, now: Time, rules: Rules) {
        self.sessions.values_mut().for_each(|entry| entry.settle(now, rules));
    }

    pub fn end_replay(&mut self, now: Time, rules: Rules) {
        for entry in self.sessions.values_mut() {
            entry.session.end_replay(now, rules);
            entry.changed_by = None;
        }
    }

    pub fn expire(&mut self, now: Time, is_needed: &dyn Fn(&PaneId, &str) -> bool) {
        self.labels.retain(|pane, label| {
            let has_session = self.by_target.contains_key(&DisplayTarget::Pane(pane.clone()));
            if has_session || is_needed(pane, &label.text) {
                label.last_used = now;
            }
            now - label.last_used < KEPT_FOR
        });
    }

    /// Adds the session if it is new. It may move to another target.
    pub fn update(&mut self, key: Key, at: Time, change: impl FnOnce(&mut SessionInfo)) {
        let before = self.info(key);
        let mut info = before.cloned().unwrap_or_default();
        change(&mut info);
        if before == Some(&info) {
            return;
        }
        let earlier = before.and_then(SessionInfo::open_conversation);
        if let Some(opened) = info.open_conversation().filter(|it| Some(it) != earlier.as_ref()) {
            self.ended.retain(|ended| ended.info.conversation().as_ref() != Some(&opened));
            self.recent.opened.insert(opened);
        }
        let new = || {
            SessionEntry::new(
                key.session_id(),
                key.process,
                SessionInfo::default(),
                Session::new(at),
            )
        };
        let mut entry = self.remove(key).unwrap_or_else(new);
        entry.resumable.has_history &= entry.info.session_id == info.session_id;
        if info.search.is_some() && entry.info.pane != info.pane {
            // A shared server's session loses its pane when the user quits the program there.
            entry.resumable.is_left_on_purpose = info.pane.is_none();
        }
        entry.info = info;
        self.insert(key, entry);
    }

    pub fn insert(&mut self, key: Key, entry: SessionEntry) {
        self.remove(key);
        self.by_target.entry(entry.target()).or_default().insert(key);
        self.changed.insert(entry.target());
        self.sessions.insert(key, entry);
        self.update_name(key);
    }

    /// Gives a resumed session the number that it had, unless another has taken that.
    pub fn renumber(&mut self, key: Key, number: Option<u32>) {
        if let Some(entry) = self.sessions.get_mut(&key) {
            entry.number = number;
            self.changed.insert(entry.target());
            self.update_name(key);
        }
    }

    fn update_name(&mut self, key: Key) {
        if let Some(entry) = self.sessions.get_mut(&key).filter(|it| it.info.role != Role::Probe) {
            let label = entry.info.painted_pane().and_then(|pane| self.labels.get(pane));
            let label = entry.info.label(label.map(|it| it.text.as_str()));
            entry.number = Some(self.names.set(key, label, &entry.info, entry.number));
        }
        self.update_renamed_targets();
    }

    fn update_renamed_targets(&mut self) {
        let renamed = self.names.take_maybe_renamed();
        let entries = renamed.iter().filter_map(|key| self.sessions.get(key));
        self.changed.extend(entries.map(SessionEntry::target));
    }

    pub fn queue(&mut self, key: Key, event: Event, cause: Cause) {
        if let Some(entry) = self.sessions.get_mut(&key) {
            entry.push(event, cause);
            self.changed.insert(entry.target());
        }
    }

    pub fn end(&mut self, key: Key, at: Time) {
        let was_unconfirmed = self.unconfirmed.remove(&key);
        let Some(mut entry) = self.remove(key) else { return };
        entry.resumable.stays_offered_until.take_if(|until| !was_unconfirmed || *until < at);
        entry.settle(at.max(entry.session.since()), Rules::default());
        self.just_ended.push(entry.clone());
        self.remember(entry, at);
    }

    /// Ends the conversation that a process leaves for `next_id`, as by `/clear` or `/resume`.
    pub fn leave_conversation(&mut self, key: Key, next_id: &str, at: Time) {
        let is_left = |it: &&SessionEntry| it.info.session_id.as_deref() != Some(next_id);
        if let Some(mut entry) = self.sessions.get(&key).filter(is_left).cloned() {
            entry.resumable.is_left_on_purpose = true;
            entry.settle(at.max(entry.session.since()), Rules::default());
            self.remember(entry, at);
        }
    }

    /// Only a session that can be resumed is kept.
    fn remember(&mut self, mut entry: SessionEntry, at: Time) {
        let can_resume = agents::named(&entry.info.agent).is_some_and(|it| it.resume().is_some());
        let is_empty = entry.info.transcript.is_some() && !entry.has_history();
        if can_resume && entry.info.conversation().is_some() && !is_empty {
            entry.lifecycle = Lifecycle::Ended { at };
            self.ended.push(entry);
        }
    }

    pub(super) fn remove(&mut self, key: Key) -> Option<SessionEntry> {
        let entry = self.sessions.remove(&key)?;
        let target = entry.target();
        if self.by_target.get_mut(&target).is_some_and(|keys| keys.remove(&key) && keys.is_empty())
        {
            self.by_target.remove(&target);
        }
        self.changed.insert(target);
        self.names.remove(key);
        self.update_renamed_targets();
        Some(entry)
    }

    pub fn set_label(&mut self, pane: PaneId, text: Option<String>, at: Time) {
        self.is_label_unsaved = true;
        let target = DisplayTarget::Pane(pane.clone());
        match text {
            Some(text) => self.labels.insert(pane, Label { text, last_used: at }),
            None => self.labels.remove(&pane),
        };
        for key in self.by_target.get(&target).cloned().unwrap_or_default() {
            self.update_name(key);
        }
        self.changed.insert(target);
    }
}
