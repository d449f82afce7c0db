//! What it takes to resume a session, and the sessions that `headsup resume` starts.
//!
//! That command reports its own process just before it becomes the agent. So the session shows at
//! once, even for an agent that runs no hook until its first prompt.

use std::collections::BTreeMap;
use std::path::Path;

use chrono::TimeDelta;

use super::Collector;
use crate::agents;
use crate::domain::{Event, Launch, Time};
use crate::hosts::local::registry::{Key, SessionRegistry};
use crate::hosts::local::source::Source;
use crate::hosts::{SessionEntry, SessionInfo};
use crate::platform::process;
use crate::platform::trace::Cause;
use crate::protocol::journal::record::Resumed;
use crate::terminals::{self, Instance};

/// An agent that cannot start, as after a bad upgrade, has exited by then.
const LONGEST_START: TimeDelta = TimeDelta::seconds(3);

impl Collector {
    pub(super) fn apply_resumed(
        &mut self,
        resumed: Resumed,
        at: Time,
        registry: &mut SessionRegistry,
    ) {
        let Resumed { hook, launch, transcript, title, number, unfinished, was_offered } = resumed;
        let Some(key) = self.apply_hook(hook, at, registry) else { return };
        registry.update(key, at, |info| {
            info.transcript = transcript;
            info.description.own_title = title;
        });
        if let Some(entry) = registry.sessions.get_mut(&key) {
            entry.resumable.launch = Some(launch);
            entry.resumable.has_history = true;
            entry.resumable.stays_offered_until = was_offered.then(|| at + LONGEST_START);
        }
        registry.renumber(key, number);
        registry.unconfirmed.insert(key);
        if let Some(unfinished) = unfinished {
            registry.queue(key, Event::Restored(unfinished), Cause::untraced(at));
        }
    }

    /// Takes a hook as the first word of a resumed agent, if one is expected. An agent may run
    /// its hooks from another process, whose session then replaces the one that was reported.
    /// Returns the events that carry its state over.
    pub(super) fn confirm_resumed(
        &mut self,
        key: Key,
        at: Time,
        registry: &mut SessionRegistry,
    ) -> Option<Vec<Event>> {
        if registry.unconfirmed.is_empty() || registry.unconfirmed.remove(&key) {
            return None;
        }
        let new = registry.info(key).filter(|info| info.role.alerts())?;
        let is_same = |old: &SessionInfo| {
            old.agent == new.agent
                && (old.session_id == new.session_id
                    || (old.pane.is_some() && old.pane == new.pane))
        };
        let old =
            *registry.unconfirmed.iter().find(|&&old| registry.info(old).is_some_and(is_same))?;
        self.sources.insert(old, Source::closed(at));
        registry.unconfirmed.remove(&old);
        let mut old = registry.remove(old)?;
        if registry.info(key)?.session_id != old.info.session_id {
            return None;
        }
        old.settle(at, Default::default());
        registry.update(key, at, |info| {
            info.pane = info.pane.take().or(old.info.pane.clone());
            info.description.own_title =
                info.description.own_title.take().or(old.info.description.own_title.clone());
        });
        registry.renumber(key, old.number);
        registry.sessions.get_mut(&key)?.resumable = old.resumable;
        let restored = Event::Restored(old.session.evidence().unfinished?);
        Some([restored].into_iter().chain(old.session.seen().then_some(Event::Seen)).collect())
    }

    /// Reads what is not yet known. It runs before a checkpoint, so that no colour waits for it.
    pub fn note_launches(&self, registry: &mut SessionRegistry) {
        for entry in registry.sessions.values_mut().chain(&mut registry.ended) {
            self.note_launch(entry);
        }
    }

    pub(super) fn note_launch(&self, entry: &mut SessionEntry) {
        if entry.resumable.launch.is_none() && entry.info.session_id.is_some() {
            entry.resumable.launch = Some(self.launch(entry));
        }
        entry.resumable.has_history = entry.has_history();
    }

    fn launch(&self, SessionEntry { info, process, .. }: &SessionEntry) -> Launch {
        let Some(resume) = agents::named(&info.agent).and_then(|agent| agent.resume()) else {
            return Launch::default();
        };
        let pid = process.is_alive().then_some(process.pid);
        let variable = resume.home_variable;
        let given = pid.and_then(|pid| process::environment(pid, &[variable]).remove(variable));
        let given = given.filter(|dir| !dir.is_empty());
        let default = agents::discovery(&info.agent).map(|agent| agent.default_home(&self.paths));
        // A shared server's arguments are not those of the session's own program.
        let arguments = pid.filter(|_| info.search.is_none()).map(process::arguments);
        Launch {
            flags: resume.kept(&arguments.unwrap_or_default()),
            home: match given {
                Some(dir) => Some(info.project_dir().join(self.paths.expand(Path::new(&dir)))),
                None => info.home.clone().filter(|home| default.is_some_and(|it| it != *home)),
            },
        }
    }

    /// Ends each session of a shared server whose terminal has quit, since its process runs on.
    pub fn end_orphans(&mut self, registry: &mut SessionRegistry, at: Time) {
        let mut has_quit = BTreeMap::new();
        let is_orphan = |(_, entry): &(&Key, &SessionEntry)| {
            entry.info.pane.as_ref().filter(|_| entry.info.search.is_some()).is_some_and(|pane| {
                let ask = || terminals::of(pane).has_quit(pane, &self.paths.home);
                *has_quit.entry(Instance::of(pane)).or_insert_with(ask)
            })
        };
        for key in Vec::from_iter(registry.sessions.iter().filter(is_orphan).map(|it| *it.0)) {
            self.sources.remove(&key);
            registry.end(key, at);
        }
    }
}
