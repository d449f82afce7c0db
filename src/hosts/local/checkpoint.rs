//! `sessions.json`: every session, and the place in the journal that it reflects.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use super::source::Source;
use crate::domain::{
    Activity, Attention, Description, Dialog, Evidence, Lifecycle, Outcome, PaneId, Session, State,
    Time, Turn, Unfinished,
};
use crate::hosts::local::registry::{Key, Label, SessionRegistry};
use crate::hosts::{PaneSearch, Resumable, Role, SessionEntry, SessionInfo};
use crate::platform::files;
use crate::platform::process::ProcessId;
use crate::platform::stored::Stored;
use crate::protocol::address;
use crate::protocol::journal::Position;

#[derive(Default, Serialize, Deserialize)]
pub struct Checkpoint {
    journal: Position,
    sessions: Vec<SavedSession>,
    labels: Vec<SavedLabel>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    ended: Vec<SavedSession>,
}

impl Stored for Checkpoint {
    const FILE: &'static str = "sessions.json";
    /// Version 1 differs only in the form of a pane.
    const VERSION: u32 = 2;
    /// The journal is deleted once it is in here, so this file must survive a power cut.
    const REPLACE: fn(&Path, &[u8]) -> std::io::Result<()> =
        |path, contents| files::replace_durably(path, contents, 0o600);
}

#[derive(Serialize, Deserialize)]
struct SavedLabel {
    #[serde(deserialize_with = "address::deserialize_required")]
    pane: PaneId,
    text: String,
    last_used: Time,
}

#[derive(Serialize, Deserialize)]
struct SavedSession {
    pid: u32,
    started: u64,
    agent: String,
    #[serde(default)]
    lifecycle: Lifecycle,
    role: Role,
    #[serde(default, deserialize_with = "address::deserialize")]
    pane: Option<PaneId>,
    tty: Option<PathBuf>,
    session_id: Option<String>,
    cwd: PathBuf,
    project_dir: Option<PathBuf>,
    home: Option<PathBuf>,
    thread: Option<String>,
    search: Option<SavedSearch>,
    note: Option<String>,
    #[serde(default, skip_serializing_if = "Description::is_empty")]
    description: Description,
    number: Option<u32>,
    #[serde(default, deserialize_with = "or_default")]
    resumable: Resumable,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_unconfirmed: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    unfinished: Option<Unfinished>,
    /// Only where `history` does not have it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    transcript: Option<PathBuf>,
    history: Option<(PathBuf, u64)>,
    state: String,
    since: Time,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_redated: bool,
    #[serde(default, deserialize_with = "or_default")]
    attention: Attention,
    #[serde(default, deserialize_with = "or_default")]
    published: Option<Activity>,
    #[serde(default, deserialize_with = "or_default")]
    turn: Turn,
    has_output: bool,
    failure: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    dialog: Option<Dialog>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    queued_requests: BTreeSet<String>,
    tools_in_flight: BTreeSet<String>,
    background_agents: BTreeSet<String>,
    background_shells: usize,
    turn_queued: bool,
    ended_by_user: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    has_earlier_output: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_suspended: bool,
}

#[derive(Serialize, Deserialize)]
struct SavedSearch {
    title_mark: Option<String>,
    #[serde(default, deserialize_with = "address::deserialize")]
    near: Option<PaneId>,
}

/// A name that a later version has added must not make the whole file unreadable.
fn or_default<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(
    input: D,
) -> Result<T, D::Error> {
    Ok(serde_json::from_value(Deserialize::deserialize(input)?).unwrap_or_default())
}

impl Checkpoint {
    pub fn of(
        registry: &SessionRegistry,
        sources: &BTreeMap<Key, Source>,
        journal: Position,
    ) -> Self {
        let history = |key| sources.get(key).and_then(|source| source.history.clone());
        let label = |(pane, label): (&PaneId, &Label)| SavedLabel {
            pane: pane.clone(),
            text: label.text.clone(),
            last_used: label.last_used,
        };
        Self {
            journal,
            sessions: (registry.sessions.iter())
                .map(|(key, entry)| SavedSession {
                    is_unconfirmed: registry.unconfirmed.contains(key),
                    ..SavedSession::of(entry, history(key))
                })
                .collect(),
            labels: registry.labels.iter().map(label).collect(),
            ended: registry.ended.iter().map(|entry| SavedSession::of(entry, None)).collect(),
        }
    }

    pub fn into_parts(self) -> (SessionRegistry, BTreeMap<Key, Source>, Position) {
        let mut registry = SessionRegistry::default();
        let mut sources = BTreeMap::new();
        for SavedLabel { pane, text, last_used } in self.labels {
            registry.labels.insert(pane, Label { text, last_used });
        }
        for saved in self.sessions {
            let history = saved.history.clone();
            let is_unconfirmed = saved.is_unconfirmed;
            let entry = saved.into_entry();
            let key = Key::of(&entry);
            registry.unconfirmed.extend(is_unconfirmed.then_some(key));
            sources.insert(key, Source::restored(entry.session.evidence().published, history));
            registry.insert(key, entry);
        }
        registry.ended.extend(self.ended.into_iter().map(SavedSession::into_entry));
        (registry, sources, self.journal)
    }
}

impl SavedSession {
    fn of(entry: &SessionEntry, history: Option<(PathBuf, u64)>) -> Self {
        let info = entry.info.clone();
        let evidence = entry.session.evidence().clone();
        Self {
            pid: entry.process.pid,
            started: entry.process.started,
            agent: info.agent,
            lifecycle: entry.lifecycle,
            role: info.role,
            pane: info.pane,
            tty: info.tty,
            session_id: info.session_id,
            cwd: info.cwd,
            project_dir: info.project_dir,
            home: info.home,
            thread: info.thread,
            search: info
                .search
                .map(|PaneSearch { title_mark, near }| SavedSearch { title_mark, near }),
            note: info.note,
            description: info.description,
            number: entry.number,
            resumable: entry.resumable.clone(),
            is_unconfirmed: false,
            unfinished: evidence.unfinished,
            transcript: info.transcript.filter(|_| history.is_none()),
            history,
            state: entry.session.state().name().to_owned(),
            since: entry.session.since(),
            is_redated: entry.session.is_redated(),
            attention: entry.session.attention(),
            published: evidence.published,
            turn: evidence.turn,
            has_output: evidence.outcome == Outcome::Output,
            failure: if let Outcome::Failure(kind) = evidence.outcome { Some(kind) } else { None },
            dialog: evidence.dialog,
            queued_requests: evidence.queued_requests,
            tools_in_flight: evidence.tools_in_flight,
            background_agents: evidence.background_agents,
            background_shells: evidence.background_shells,
            turn_queued: evidence.turn_queued,
            ended_by_user: evidence.ended_by_user,
            has_earlier_output: evidence.has_earlier_output,
            is_suspended: evidence.is_suspended,
        }
    }

    fn into_entry(self) -> SessionEntry {
        let info = SessionInfo {
            agent: self.agent,
            role: self.role,
            pane: self.pane,
            tty: self.tty,
            session_id: self.session_id,
            cwd: self.cwd,
            project_dir: self.project_dir,
            home: self.home,
            transcript: self.history.map(|(path, _)| path).or(self.transcript),
            thread: self.thread,
            search: self
                .search
                .map(|SavedSearch { title_mark, near }| PaneSearch { title_mark, near }),
            note: self.note,
            description: self.description,
        };
        let evidence = Evidence {
            published: self.published,
            turn: self.turn,
            outcome: match self.failure {
                Some(kind) => Outcome::Failure(kind),
                None if self.has_output => Outcome::Output,
                None => Outcome::Nothing,
            },
            dialog: self.dialog,
            queued_requests: self.queued_requests,
            tools_in_flight: self.tools_in_flight,
            background_agents: self.background_agents,
            background_shells: self.background_shells,
            turn_queued: self.turn_queued,
            ended_by_user: self.ended_by_user,
            has_earlier_output: self.has_earlier_output,
            is_suspended: self.is_suspended,
            unfinished: self.unfinished,
        };
        let state = State::named(&self.state).unwrap_or_default();
        let session =
            Session::restored(evidence, state, self.since, self.is_redated, self.attention);
        let process = ProcessId { pid: self.pid, started: self.started };
        let id = Key::new(process, info.thread.as_deref()).session_id();
        let mut entry = SessionEntry::new(id, process, info, session);
        entry.lifecycle = self.lifecycle;
        entry.number = self.number;
        entry.resumable = self.resumable;
        entry
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{json, to_value};

    use super::*;
    use crate::domain::Request::{Menu, Permission, Plan, Question, Startup};

    #[test]
    fn stored_names_never_change_and_an_unknown_one_reads_as_the_default() {
        fn check<T: Serialize + DeserializeOwned>(values: &[T], names: &str) {
            let names = json!(Vec::from_iter(names.split(' ')));
            assert_eq!(to_value(values).unwrap(), names);
            assert_eq!(to_value(Vec::<T>::deserialize(&names).unwrap()).unwrap(), names);
        }
        check(&[Attention::Due, Attention::Raised, Attention::Seen], "due raised seen");
        let turns = [Turn::Unknown, Turn::Free, Turn::Starting, Turn::Running, Turn::Compacting];
        check(&turns, "unknown free starting running compacting");
        check(&[Activity::Busy, Activity::Free, Activity::FreeWithShell], "busy free shell");
        let dialogs = [Permission, Question, Plan, Menu, Startup].map(Activity::Dialog);
        check(&dialogs, "permission question plan menu startup");
        assert_eq!(or_default::<_, Attention>(json!("novel")).unwrap(), Attention::Raised);
    }
}
