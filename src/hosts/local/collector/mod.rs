//! Gathers the journal, status files, histories and titles into the session registry.

mod descriptions;
mod files;
mod hooks;
mod processes;
mod resumes;
mod titles;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::PathBuf;

use anyhow::Result;
use chrono::Utc;

use super::checkpoint::Checkpoint;
use super::source::Source;
use crate::agents::AGENTS;
use crate::agents::discovery::Discovery;
use crate::domain::{Rules, Time};
use crate::hosts::local::registry::{Key, SessionRegistry};
use crate::platform::files::Stamp;
use crate::platform::paths::Paths;
use crate::platform::process::{ForegroundScan, ProcessId, Suspensions};
use crate::platform::stored::Stored;
use crate::protocol::journal::record::{Entry, Record};
use crate::protocol::journal::{self, Position, Reader};

const MAX_SESSIONS: usize = 2000;
const TOO_MANY: &str =
    "the limit of 2,000 sessions is reached, so new ones are not tracked until others end";

/// Why events are being refused, if they are.
pub fn refusal(paths: &Paths, sessions: usize) -> Option<&'static str> {
    journal::refusal(&paths.journal_dir()).or((sessions >= MAX_SESSIONS).then_some(TOO_MANY))
}

type Clock<'a> = &'a dyn Fn() -> Time;

pub struct Collector {
    paths: Paths,
    journal: Reader,
    sources: BTreeMap<Key, Source>,
    /// The config folders that may hold status files, each with its agent.
    homes: BTreeMap<PathBuf, &'static dyn Discovery>,
    /// Homes that a hook has shown us, and that are not yet on disk.
    new_homes: Vec<(PathBuf, &'static dyn Discovery)>,
    /// Whether the latest new session was refused.
    is_full: bool,
    /// The sessions whose files are to be looked at once the journal has been read to its end.
    checks_due: BTreeSet<Key>,
    /// Whether to search then for the status files of sessions that we do not know.
    is_search_due: bool,
    descriptions_due: BTreeSet<Key>,
    foreground: ForegroundScan,
    suspensions: Suspensions,
}

impl Collector {
    /// The state as of now: the checkpoint, and all that has happened since. It writes nothing.
    pub fn restore(paths: &Paths, rules: Rules) -> Result<(Self, SessionRegistry)> {
        let (mut registry, sources, position) = Checkpoint::load(&paths.state_dir)?.into_parts();
        let mut collector = Self {
            paths: paths.clone(),
            journal: Reader::new(paths.journal_dir(), position),
            sources,
            homes: BTreeMap::new(),
            new_homes: Vec::new(),
            is_full: false,
            checks_due: BTreeSet::new(),
            is_search_due: false,
            descriptions_due: BTreeSet::new(),
            foreground: ForegroundScan::default(),
            suspensions: Suspensions::default(),
        };
        collector.reload_homes();
        // First, since the journal has the last words of the sessions that have ended meanwhile.
        while collector.read_records(&mut registry, &Utc::now) {
            registry.settle_all(Utc::now(), rules);
        }
        let ended_at = collector.last_sign_of_life().min(Utc::now());
        collector.end_orphans(&mut registry, ended_at);
        collector.drop_dead(&mut registry, ended_at, Utc::now());
        collector.schedule_all_checks();
        collector.catch_up(&mut registry, rules);
        // Again, for the sessions that the journal and the files have brought.
        collector.check_every_process(&mut registry, Utc::now());
        collector.catch_up(&mut registry, rules);
        collector.descriptions_due.extend(collector.sources.keys());
        collector.read_due_descriptions(&mut registry, Utc::now());
        Ok((collector, registry))
    }

    /// When the sessions that have ended unseen were last known to run.
    fn last_sign_of_life(&self) -> Time {
        let saved = Stamp::of(&self.paths.state(Checkpoint::FILE)).map(|it| it.modified.into());
        let dead = self.sources.iter().filter(|(key, _)| !key.process.is_alive());
        dead.map(|(_, source)| source.last_active).chain(saved).max().unwrap_or_else(Utc::now)
    }

    pub fn catch_up(&mut self, registry: &mut SessionRegistry, rules: Rules) {
        while self.read_journal(registry, &Utc::now) {
            registry.settle_all(Utc::now(), rules);
        }
        registry.settle_all(Utc::now(), rules);
    }

    /// Reads the next of the journal's records or, at its end, the files that are due for a check.
    /// Returns whether there is more to do already.
    pub fn read_journal(&mut self, registry: &mut SessionRegistry, clock: Clock) -> bool {
        let has_more = self.read_records(registry, clock) || self.run_due_checks(registry, clock);
        if !has_more {
            self.read_due_descriptions(registry, clock());
        }
        has_more
    }

    pub fn position(&self) -> Position {
        self.journal.position()
    }

    pub fn processes(&self) -> BTreeSet<ProcessId> {
        self.sources.keys().map(|key| key.process).collect()
    }

    /// The folders whose changes matter: the journal's, then those of the status files.
    pub fn folders(&self) -> impl Iterator<Item = PathBuf> {
        let status_folders = self.homes.iter().map(|(home, agent)| agent.status_dir(home));
        [self.paths.journal_dir()].into_iter().chain(status_folders)
    }

    pub fn reload_homes(&mut self) {
        self.homes.retain(|home, _| home.exists());
        for agent in AGENTS.iter().filter_map(|agent| agent.discovery()) {
            self.homes.extend(agent.known_homes(&self.paths).into_iter().map(|home| (home, agent)));
        }
    }

    /// Saves the sessions with the journal position that they reflect, and rotates the journal
    /// when it is due.
    pub fn save(&mut self, registry: &mut SessionRegistry, rules: Rules) -> Result<()> {
        let retired = if self.journal.wants_rotation() { self.journal.rotate()? } else { None };
        if let Some(retired) = retired {
            self.catch_up(registry, rules);
            let saved = self.checkpoint(registry, rules).save(&self.paths.state_dir);
            // Even on a full disk: the journal cannot be read past this file until it is gone.
            self.journal.finish(retired)?;
            saved?;
        }
        self.checkpoint(registry, rules).save(&self.paths.state_dir)
    }

    pub fn save_new_homes(&mut self) -> Result<()> {
        let mut homes = std::mem::take(&mut self.new_homes).into_iter();
        homes.try_for_each(|(home, agent)| agent.remember_home(&self.paths, home))
    }

    /// While true, call `save` again soon: new records are out of reach until it has finished.
    pub fn wants_rotation(&self) -> bool {
        self.journal.wants_rotation()
    }

    /// Events that are still queued are applied first, since the journal's position is past them.
    pub fn checkpoint(&self, registry: &mut SessionRegistry, rules: Rules) -> Checkpoint {
        registry.settle_all(Utc::now(), rules);
        self.note_launches(registry);
        Checkpoint::of(registry, &self.sources, self.journal.position())
    }

    fn read_records(&mut self, registry: &mut SessionRegistry, clock: Clock) -> bool {
        let mut records = Vec::new();
        let read: io::Result<bool> = self.journal.read(|line| records.extend(Record::decode(line)));
        // Only now, or a record that has just come would seem to be from the future. It would get an
        // earlier time than a restart gives it, and its wait would pass for a new one.
        let now = clock();
        for Record { at, entry, .. } in records {
            match entry {
                Entry::Hook(hook) => {
                    // File events can lag far behind a hook.
                    let key = self.apply_hook(*hook, at.min(now), registry);
                    self.checks_due.extend(key);
                }
                Entry::Label { pane, text } => registry.set_label(pane, text, at),
                Entry::Resumed(resumed) => self.apply_resumed(*resumed, at.min(now), registry),
                Entry::Dismissed(conversation) => {
                    _ = registry.recent.dismissed.insert(conversation)
                }
                Entry::RecentCleared => registry.recent.cleared_at = Some(at),
            }
        }
        read.inspect_err(|error| tracing::warn!(%error, "cannot read the journal")).unwrap_or(false)
    }

    fn has_room(&mut self) -> bool {
        let was_full = std::mem::replace(&mut self.is_full, self.sources.len() >= MAX_SESSIONS);
        if self.is_full && !was_full {
            tracing::warn!("{TOO_MANY}");
        }
        !self.is_full
    }
}
