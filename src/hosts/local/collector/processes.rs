//! What only the process table tells: that an agent has ended, has been suspended, or is held up
//! by a dialog before it has written anything.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use chrono::TimeDelta;

use super::Collector;
use crate::agents::AGENTS;
use crate::domain::{Event, Request, State, Time};
use crate::hosts::local::registry::{Key, SessionRegistry};
use crate::hosts::local::source::Source;
use crate::hosts::{SessionEntry, SessionInfo};
use crate::platform::process::{self, ProcessId};
use crate::platform::trace::Cause;
use crate::terminals;

const ABANDONED_AFTER: TimeDelta = TimeDelta::hours(1);
/// An agent writes its status file in a tenth of this time, unless it has something to ask.
const START_TIME: Duration = Duration::from_secs(3);

impl Collector {
    pub fn check_every_process(&mut self, registry: &mut SessionRegistry, now: Time) {
        self.drop_dead(registry, now, now);
        self.end_orphans(registry, now);
        let found = self.foreground.all(START_TIME);
        self.add_starting_sessions(found, registry, now);
    }

    pub fn has_active_processes(&self, registry: &SessionRegistry) -> bool {
        self.foreground.has_young_ones() || registry.sessions.values().any(is_active)
    }

    /// Checks only working, waiting or suspended sessions, so that idle sessions cost nothing.
    pub fn check_active_processes(&mut self, registry: &mut SessionRegistry, now: Time) {
        let active = registry.sessions.iter().filter(|(_, entry)| is_active(entry));
        let mut stopped = BTreeMap::new();
        for key in Vec::from_iter(active.map(|(key, _)| *key)) {
            let process = key.process;
            if let Some(is_stopped) =
                stopped.entry(process).or_insert_with(|| self.suspensions.is_stopped(process))
            {
                record_suspension(key, *is_stopped, registry, now);
            }
        }
        let found = self.foreground.old_enough(START_TIME);
        self.add_starting_sessions(found, registry, now);
    }

    pub fn drop_process(&mut self, process: ProcessId, registry: &mut SessionRegistry, at: Time) {
        for key in Vec::from_iter(self.sources.range(Key::all_of(process)).map(|(key, _)| *key)) {
            self.read_description(key, registry, at);
            self.sources.remove(&key);
            registry.end(key, at);
        }
    }

    /// Drops the sessions that have ended, and notes which of the others are suspended.
    pub fn drop_dead(&mut self, registry: &mut SessionRegistry, ended_at: Time, now: Time) {
        self.sources.retain(|&key, _| {
            let is_abandoned = registry.sessions.get(&key).is_some_and(|it| is_abandoned(it, now));
            let is_stopped = self.suspensions.is_stopped(key.process).filter(|_| !is_abandoned);
            match is_stopped {
                Some(is_stopped) => record_suspension(key, is_stopped, registry, now),
                None => registry.end(key, ended_at),
            }
            is_stopped.is_some()
        });
        self.suspensions.keep_only(|it| self.sources.range(Key::all_of(it)).next().is_some());
    }

    fn add_starting_sessions(
        &mut self,
        found: Vec<ProcessId>,
        registry: &mut SessionRegistry,
        now: Time,
    ) {
        for process in found {
            let key = Key::new(process, None);
            if !self.sources.contains_key(&key)
                && let Some(info) = self.starting_session(process.pid)
                && self.has_room()
            {
                registry.update(key, now, |slot| *slot = info);
                self.sources.entry(key).or_default().startup_dialog = Some(Request::Startup);
                self.checks_due.insert(key);
            }
        }
        self.sources.retain(|&key, source| {
            let is_launcher = is_launcher(key, source, registry);
            if is_launcher {
                registry.end(key, now);
            }
            !is_launcher
        });
    }

    /// Describes the process if it is an interactive agent of this user's with no status file yet.
    fn starting_session(&self, pid: u32) -> Option<SessionInfo> {
        let arguments = process::arguments(pid);
        let mut agents = AGENTS.iter().filter_map(|agent| agent.discovery());
        let agent = agents.find(|agent| agent.starts_a_session(&arguments))?;
        if !process::is_interactive(pid) || process::is_in_container(pid) {
            return None;
        }
        let environment = process::environment(pid, &["HOME", agent.home_variable()]);
        environment.get("HOME").filter(|home| Path::new(home) == self.paths.home)?;
        let cwd = process::cwd(pid)?;
        let home = match environment.get(agent.home_variable()).filter(|dir| !dir.is_empty()) {
            Some(dir) => cwd.join(self.paths.expand(Path::new(dir))),
            None => agent.default_home(&self.paths),
        };
        (!agent.status_file(&home, pid).exists()).then(|| SessionInfo {
            agent: agent.name().into(),
            pane: terminals::pane_of_process(pid),
            tty: process::tty(pid),
            cwd,
            home: Some(home),
            ..SessionInfo::default()
        })
    }
}

fn is_active(SessionEntry { session, .. }: &SessionEntry) -> bool {
    matches!(session.state(), State::Working | State::NeedsInput) || session.evidence().is_suspended
}

fn record_suspension(key: Key, is_stopped: bool, registry: &mut SessionRegistry, now: Time) {
    let known = registry.sessions.get(&key).map(|entry| entry.session.evidence().is_suspended);
    if known == Some(!is_stopped) {
        let event = if is_stopped { Event::Suspended } else { Event::Resumed };
        registry.queue(key, event, Cause::untraced(now));
    }
}

/// A shared server outlives its TUIs, so its sessions end after a long idle time with no pane.
fn is_abandoned(SessionEntry { info, session, .. }: &SessionEntry, now: Time) -> bool {
    info.search.is_some()
        && info.pane.is_none()
        && matches!(session.state(), State::Idle | State::Done | State::Error)
        && now - session.since() > ABANDONED_AFTER
}

/// A version manager's shim has the agent's name, but only its child is the session.
fn is_launcher(key: Key, source: &Source, registry: &SessionRegistry) -> bool {
    let order = |process: ProcessId| (process.started, process.pid);
    source.startup_dialog == Some(Request::Startup)
        && registry.info(key).is_some_and(|info| {
            registry.sessions.values().any(|other| {
                (&other.info.agent, &other.info.tty) == (&info.agent, &info.tty)
                    && order(other.process) > order(key.process)
            })
        })
}
