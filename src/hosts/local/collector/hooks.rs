//! A hook's record: which session it is about, and what it tells us.

use chrono::TimeDelta;
use tracing::trace_span;

use super::Collector;
use crate::agents::plain::Script;
use crate::agents::probe::Probe;
use crate::agents::{self, Decoder, shell};
use crate::domain::{Event, Time};
use crate::hosts::local::registry::{Key, SessionRegistry};
use crate::hosts::local::source::Source;
use crate::hosts::{PaneSearch, Role, SessionInfo};
use crate::platform::process::{self, ProcessId};
use crate::platform::trace::Cause;
use crate::protocol::journal::record::{Hook, Kind, Report};
use crate::terminals;

/// A command that ends this soon counts as seen, since the user is still watching it.
const SHORT_COMMAND: TimeDelta = TimeDelta::seconds(3);

impl Collector {
    /// Returns the session, if it is still there.
    pub(super) fn apply_hook(
        &mut self,
        mut hook: Hook,
        at: Time,
        registry: &mut SessionRegistry,
    ) -> Option<Key> {
        let process = ProcessId { pid: hook.pid, started: hook.started };
        let report = &hook.report;
        let thread = report.thread_name().cloned();
        let key = Key::new(process, thread.as_deref());
        let is_accepted =
            self.sources.contains_key(&key) || (process.is_alive() && self.has_room());
        if !is_accepted {
            // Its exit can be noticed before its last hook has been read.
            let ended = registry.ended.iter_mut().filter(|entry| Key::of(entry) == key);
            ended.for_each(|entry| entry.resumable.is_left_on_purpose |= report.on_purpose);
            return None;
        }
        let known = registry.info(key).and_then(|info| info.pane.as_ref());
        if hook.pane.as_ref() != known {
            let named = hook.pane.take();
            hook.pane = match process.is_alive() {
                true => terminals::confirm(named, process.pid),
                false => known.cloned().or(named),
            };
        }
        if let Some(pane) = hook.pane.as_ref().filter(|_| !self.sources.contains_key(&key)) {
            // Or the session that this one replaces would hold its name until its exit is noticed.
            for ended in registry.processes_in(pane).into_iter().filter(|it| !it.is_alive()) {
                self.drop_process(ended, registry, at);
            }
        }
        if matches!(report.kind, Kind::Opened | Kind::Closed) {
            // The last chance for a conversation that ends here.
            self.read_description(key, registry, at);
        }
        let source = self.sources.entry(key).or_default();
        let previous = std::mem::replace(&mut source.last_active, at);
        source.startup_dialog = None;
        source.closed = match report.kind {
            Kind::Closed => true,
            Kind::Opened | Kind::Prompted | Kind::Working => false,
            _ => source.closed,
        };
        if source.closed {
            // Remember the close, so that late events are ignored. Not in a shared server,
            // where such entries would pile up.
            match thread {
                Some(_) => drop(self.sources.remove(&key)),
                None => *source = Source::closed(at),
            }
            if let Some(entry) = registry.sessions.get_mut(&key) {
                entry.resumable.is_left_on_purpose |= report.on_purpose;
                self.note_launch(entry);
            }
            registry.end(key, at);
            return None;
        }

        let mut events = report.events()?;
        // The agent's own start must not wipe what its session has been restored with.
        let is_same_conversation = |info: &SessionInfo| info.session_id == report.session_id;
        let was_restored = registry.unconfirmed.contains(&key)
            && registry.info(key).is_some_and(is_same_conversation);
        events.retain(|event| !(was_restored && *event == Event::Opened));
        if let Some((path, length)) = report.history.clone() {
            source.note_history(path, length, supersedes_history(report));
        }
        let is_an_ending = matches!(report.kind, Kind::Finished | Kind::Failed);
        if role(&hook) == Role::Shell && is_an_ending && at - previous < SHORT_COMMAND {
            events.push(Event::Seen);
        }
        let job = source.status.as_ref().and_then(|status| status.job.clone());
        let parked =
            job.and_then(|job| self.find(|status| status.parked_job.as_ref() == Some(&job)));
        if let Some(home) = report.home.as_ref().filter(|&home| !self.homes.contains_key(home))
            && let Some(agent) = agents::discovery(&hook.agent)
        {
            self.homes.insert(home.clone(), agent);
            self.new_homes.push((home.clone(), agent));
        }

        let span = trace_span!(parent: None, "intake", pid = hook.pid, agent = hook.agent);
        let cause = Cause::begin("hook", at).leads_to(&span);
        let has_history = report.history.as_ref().is_some_and(|(_, length)| *length > 0);
        if let Some(id) = report.session_id.as_ref().filter(|_| report.kind == Kind::Opened) {
            registry.leave_conversation(key, id, at);
        }
        registry.update(key, at, |info| update_info(info, hook, thread));
        if let Some(entry) = registry.sessions.get_mut(&key) {
            entry.resumable.has_history |= has_history;
        }
        let opening = events.iter().take_while(|event| **event == Event::Opened).count();
        events
            .splice(opening..opening, self.confirm_resumed(key, at, registry).unwrap_or_default());
        for event in events {
            parked.inspect(|&parked| registry.queue(parked, event.clone(), cause.clone()));
            registry.queue(key, event, cause.clone());
        }
        Some(key)
    }
}

/// Whether the event makes all earlier lines of the history irrelevant.
fn supersedes_history(report: &Report) -> bool {
    use Kind::{Failed, Finished, Opened, Prompted, ToolStarted, Working};
    report.subagent.is_none()
        && matches!(report.kind, Opened | Prompted | Working | ToolStarted | Finished | Failed)
}

fn role(hook: &Hook) -> Role {
    match hook.agent.as_str() {
        agent if agent == Probe.name() => Role::Probe,
        shell::NAME => Role::Shell,
        _ if hook.report.unattended => Role::Unattended,
        _ => Role::Attended,
    }
}

fn update_info(info: &mut SessionInfo, hook: Hook, thread: Option<String>) {
    info.role = role(&hook);
    let Hook { agent, pid, pane, report, .. } = hook;
    // After `exec`, the shell's process is the agent's.
    if std::mem::replace(&mut info.agent, agent) != info.agent {
        info.note = None;
        info.project_dir = None;
        info.cwd = report.cwd.clone().unwrap_or(std::mem::take(&mut info.cwd));
    }
    info.thread = thread;
    if report.shared {
        // The server's environment is that of whichever TUI started it, so its pane is only a hint.
        let mark = report.title_mark.or(info.search.take().and_then(|search| search.title_mark));
        info.search = Some(PaneSearch { title_mark: mark, near: pane });
    } else {
        info.pane = pane;
        info.tty = info.tty.take().or_else(|| process::tty(pid));
    }
    report.session_id.into_iter().for_each(|id| info.set_session_id(id));
    info.home = report.home;
    info.transcript = report.history.map(|(path, _)| path).or(info.transcript.take());
    info.note = report.note.or(info.note.take()).filter(|note| !note.is_empty());
    if let Some(cwd) = report.cwd {
        let earlier = std::mem::replace(&mut info.cwd, cwd);
        // One shell runs commands and scripts in any project, whereas an agent belongs to one.
        if info.role != Role::Shell && info.agent != Script.name() {
            let first = if earlier.as_os_str().is_empty() { info.cwd.clone() } else { earlier };
            info.project_dir.get_or_insert(report.project_dir.unwrap_or(first));
        }
    }
    let unless_empty = |text: String| Some(text).filter(|text| !text.is_empty());
    if let Some(title) = report.title {
        info.description.own_title = unless_empty(title);
    }
    if let Some(branch) = report.branch.map(unless_empty) {
        if info.cwd == info.project_dir() {
            info.description.project_branch.clone_from(&branch);
        }
        info.description.branch = branch;
    }
}
