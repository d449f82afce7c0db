//! The step from the registry to the archive. It reads files and asks terminals, so the daemon
//! takes it away from the thread that events pass through.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use chrono::{TimeDelta, Utc};

use super::archive::{Archive, Changes};
use super::endings::{self, Aftermath, LONGEST_LOSS};
use super::layouts::Layouts;
use super::record::{EndedSession, Ending};
use crate::domain::{ConversationId, Lifecycle, Time};
use crate::hosts::SessionEntry;
use crate::hosts::local::registry::SessionRegistry;
use crate::platform::paths::Paths;
use crate::platform::process::{self, ProcessId};
use crate::platform::stored::Stored;
use crate::terminals::{self, Instance};

/// Once no session has ended for this long, a terminal that was quitting has quit.
const SETTLE: TimeDelta = TimeDelta::seconds(2);

#[derive(Default)]
pub struct Batch {
    changes: Changes,
    /// By terminal: the sessions that have ended, and that the user has not left.
    unexplained: BTreeMap<Option<Instance>, Vec<EndedSession>>,
    running: Vec<(Option<Instance>, ProcessId)>,
    open: BTreeSet<ConversationId>,
}

impl Batch {
    /// Leaves the ended sessions in the registry while more may follow, unless `is_urgent`.
    pub fn take(registry: &mut SessionRegistry, is_urgent: bool) -> Self {
        let mut batch = Self { changes: std::mem::take(&mut registry.recent), ..Self::default() };
        let ages = || registry.ended.iter().map(|entry| (Utc::now() - ended_at(entry)).abs());
        let is_settled = ages().all(|age| age > SETTLE) || ages().any(|age| age > LONGEST_LOSS);
        let is_asked_for =
            !batch.changes.dismissed.is_empty() || batch.changes.cleared_at.is_some();
        if registry.ended.is_empty() || !(is_urgent || is_settled || is_asked_for) {
            return batch;
        }
        for entry in std::mem::take(&mut registry.ended) {
            let session = record(&entry, registry);
            let terminal = session.pane.as_ref().map(Instance::of);
            if entry.resumable.is_left_on_purpose {
                batch.changes.ended.push(session);
            } else if entry.resumable.stays_offered_until.is_some() {
                batch.changes.ended.push(EndedSession { ending: Ending::Lost, ..session });
            } else {
                batch.unexplained.entry(terminal).or_default().push(session);
            }
        }
        batch.open = registry.open_conversations();
        for entry in registry.sessions.values() {
            // A shared server outlives the terminal, so it says nothing of that.
            if entry.info.open_conversation().is_some() && entry.info.search.is_none() {
                batch.running.push((entry.info.pane.as_ref().map(Instance::of), entry.process));
            }
        }
        batch
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.unexplained.is_empty()
    }

    /// Decides which of the sessions were lost.
    pub fn into_changes(mut self, paths: &Paths) -> Changes {
        let has_ended = !(self.unexplained.is_empty() && self.changes.ended.is_empty());
        let layouts = has_ended.then(|| Layouts::load(&paths.state_dir).ok()).flatten();
        let placements = BTreeMap::from_iter(layouts.unwrap_or_default().panes);
        for session in self.unexplained.values_mut().flatten().chain(&mut self.changes.ended) {
            session.placement = session.pane.as_ref().and_then(|it| placements.get(it)).cloned();
        }
        let now = Utc::now();
        for (terminal, mut sessions) in self.unexplained {
            let Some(last) = sessions.iter().max_by_key(|it| it.ended_at) else { continue };
            let has_quit = |pane| terminals::of(pane).has_quit(pane, &paths.home);
            let is_survivor = |(its_terminal, process): &(_, ProcessId)| {
                *its_terminal == terminal
                    && now - process.age() < last.ended_at
                    && process.is_alive()
            };
            let aftermath = Aftermath {
                is_gone: last.ended_at < now - process::uptime()
                    || last.pane.as_ref().is_some_and(has_quit),
                has_survivor: self.running.iter().any(is_survivor),
            };
            endings::mark_lost(&mut sessions, &aftermath);
            self.changes.ended.extend(sessions);
        }
        self.changes.ended.retain(|session| !self.open.contains(&session.conversation()));
        self.changes.ended.sort_by_key(|session| session.ended_at);
        self.changes
    }
}

/// The archive as the daemon would have it once it has caught up. It writes nothing.
pub fn read(paths: &Paths, registry: &mut SessionRegistry) -> Result<Archive> {
    let mut archive = Archive::load(&paths.state_dir)?;
    let mut changes = Batch::take(registry, true).into_changes(paths);
    changes.opened.extend(registry.open_conversations());
    archive.apply(&changes, Utc::now());
    Ok(archive)
}

fn ended_at(entry: &SessionEntry) -> Time {
    match entry.lifecycle {
        Lifecycle::Ended { at } => at,
        Lifecycle::Live | Lifecycle::Unreachable => Utc::now(),
    }
}

fn record(entry: &SessionEntry, registry: &SessionRegistry) -> EndedSession {
    let SessionEntry { info, resumable, session, .. } = entry;
    let pane = info.pane.as_ref();
    EndedSession {
        agent: info.agent.clone(),
        session_id: info.session_id.clone().unwrap_or_default(),
        cwd: info.project_dir().into(),
        launch: resumable.launch.clone().unwrap_or_default(),
        transcript: info.transcript.clone(),
        title: info.description.title().cloned(),
        label: pane.and_then(|pane| registry.labels.get(pane)).map(|label| label.text.clone()),
        number: entry.number,
        branch: info.description.project_branch.clone().or(info.description.branch.clone()),
        pane: pane.cloned(),
        ended_at: ended_at(entry),
        unfinished: session.unfinished().filter(|_| !resumable.is_left_on_purpose),
        ..EndedSession::default()
    }
}
