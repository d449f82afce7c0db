//! When this machine's files and processes are looked at, and when the checkpoint is saved.

use std::collections::BTreeMap;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::Result;
use chrono::Utc;
use tokio::sync::oneshot;
use tokio::time::Instant;

use super::listener::{Listener, OtherTopics};
use super::recent::{self, OnOffer};
use super::registry::Key;
use super::{Collector, SessionRegistry};
use crate::domain::{PaneId, Rules};
use crate::hosts::{Host, SessionEntry, TargetSessions, Update, Waker};
use crate::platform::paths::Paths;
use crate::platform::stored::Stored;
use crate::platform::tick;
use crate::terminals::Titles;

/// An approval fires no hook, and file events can lag by seconds on a busy Mac.
const ACTIVE_POLL: Duration = Duration::from_millis(150);
/// With nothing to follow, the reconciler's visits are enough. This only backs them up.
const IDLE_POLL: Duration = Duration::from_secs(60);
/// The journal covers what happens between two checkpoints. Each session lengthens the delay, so
/// that saving takes the same share of the time however many there are.
const SAVE_DELAY: Duration = Duration::from_millis(300);
const SAVE_DELAY_A_SESSION: Duration = Duration::from_millis(10);
/// What a resume needs must survive a power cut, which the journal may not.
const MAX_DELAY_FOR_A_RESUME: Duration = Duration::from_secs(1);
/// For when the last save is still running.
const DELAY_FOR_A_COMMAND: Duration = Duration::from_millis(10);

pub struct LocalHost {
    paths: Paths,
    collector: Collector,
    registry: SessionRegistry,
    recent: recent::Writer,
    other_topics: OtherTopics,
    listener: Option<Listener>,
    /// Whether some session's files may change with no hook to say so.
    is_active: bool,
    next_file_check: Instant,
    next_process_check: Instant,
    next_save: Option<Instant>,
    /// A checkpoint that is on its way to the disk, for which no event should wait.
    saving: Option<JoinHandle<()>>,
    /// The commands that wait for the next one.
    waiting_for_save: Vec<oneshot::Sender<()>>,
}

impl LocalHost {
    /// Takes up where the last daemon left off.
    pub fn restore(
        paths: &Paths,
        rules: Rules,
        other_topics: OtherTopics,
        on_offer: OnOffer,
    ) -> Result<Self> {
        let (mut collector, mut registry) = Collector::restore(paths, rules)?;
        let mut recent = recent::Writer::new(paths.clone(), on_offer);
        // The last daemon may have stopped before it took them out of the archive.
        registry.recent.opened.append(&mut registry.open_conversations());
        // Records behind a rotation that was cut short are old too, and must raise no alert.
        if collector.wants_rotation() {
            recent.prepare(&mut registry)();
            drop(collector.save(&mut registry, rules));
            collector.catch_up(&mut registry, rules);
        }
        registry.end_replay(Utc::now(), rules);
        Ok(Self {
            paths: paths.clone(),
            collector,
            registry,
            recent,
            other_topics,
            listener: None,
            is_active: false,
            next_file_check: Instant::now(),
            next_process_check: Instant::now(),
            next_save: None,
            saving: None,
            waiting_for_save: Vec::new(),
        })
    }

    /// Returns whether there is more to read already.
    fn read_journal(&mut self) -> bool {
        let before = self.collector.position();
        let has_more = self.collector.read_journal(&mut self.registry, &Utc::now);
        if self.collector.position() != before {
            self.save_soon();
        }
        has_more
    }

    fn check_on_schedule(&mut self) {
        if Instant::now() >= self.next_process_check {
            self.next_process_check = tick::next();
            self.collector.check_active_processes(&mut self.registry, Utc::now());
        }
        if let Some(listener) = &mut self.listener {
            listener.watch_folders(self.collector.folders());
        }
        self.is_active = self.collector.schedule_active_checks(&self.registry, Utc::now());
        self.next_file_check = if self.is_active {
            Instant::now() + ACTIVE_POLL
        } else if self.collector.has_active_processes(&self.registry) {
            tick::next()
        } else {
            Instant::now() + IDLE_POLL
        };
    }

    fn save_soon(&mut self) {
        let delay = SAVE_DELAY + SAVE_DELAY_A_SESSION * self.registry.sessions.len() as u32;
        let delay = if self.registry.has_news_for_a_resume() {
            delay.min(MAX_DELAY_FOR_A_RESUME)
        } else {
            delay
        };
        // A rotation keeps new records out of reach until it has finished.
        let delay = if self.collector.wants_rotation() { SAVE_DELAY } else { delay };
        let delay = if self.waiting_for_save.is_empty() { delay } else { DELAY_FOR_A_COMMAND };
        self.next_save =
            Some(self.next_save.into_iter().fold(Instant::now() + delay, Instant::min));
    }

    fn is_saving(&self) -> bool {
        self.saving.as_ref().is_some_and(|saving| !saving.is_finished())
    }

    fn save_in_background(&mut self, rules: Rules) -> Result<()> {
        self.next_save = None;
        if self.is_saving() {
            self.save_soon();
            return Ok(());
        }
        let waiting = std::mem::take(&mut self.waiting_for_save);
        let answer = || waiting.into_iter().for_each(|saved| _ = saved.send(()));
        if self.collector.wants_rotation() {
            self.save_soon();
            self.save_now(rules)?;
            answer();
        } else {
            let archive = self.prepare_archive();
            let checkpoint = self.collector.checkpoint(&mut self.registry, rules);
            let state_dir = self.paths.state_dir.clone();
            let save = move || {
                archive();
                checkpoint.save_or_log(&state_dir);
                answer();
            };
            self.saving = Some(thread::Builder::new().name("checkpoint".into()).spawn(save)?);
            self.collector.save_new_homes()?;
        }
        Ok(())
    }

    fn prepare_archive(&mut self) -> impl FnOnce() + Send + use<> {
        if !self.registry.ended.is_empty() {
            self.collector.end_orphans(&mut self.registry, Utc::now());
            self.collector.note_launches(&mut self.registry);
        }
        let job = self.recent.prepare(&mut self.registry);
        self.registry.is_label_unsaved = false;
        if !self.registry.ended.is_empty() || self.recent.needs_another_save() {
            self.save_soon();
        }
        job
    }

    fn save_now(&mut self, rules: Rules) -> Result<()> {
        self.saving.take().map(JoinHandle::join);
        self.prepare_archive()();
        self.collector.save(&mut self.registry, rules)?;
        self.collector.save_new_homes()
    }
}

impl Host for LocalHost {
    fn start(&mut self, waker: Waker) -> Result<()> {
        self.listener = Some(Listener::start(&self.paths, waker, self.other_topics.clone())?);
        self.registry.update_every_target();
        self.save_soon();
        Ok(())
    }

    fn poll(&mut self, rules: Rules) -> Instant {
        // Before new events are read, since a save would apply them ahead of their actors.
        let is_save_due = self.next_save.is_some_and(|at| at <= Instant::now());
        if is_save_due && let Err(error) = self.save_in_background(rules) {
            tracing::warn!("{error:#}");
        }
        let heard = self.listener.as_mut().map(Listener::take_heard).unwrap_or_default();
        if heard.has_lost_some {
            self.collector.schedule_all_checks();
        }
        heard.status_files.iter().for_each(|file| self.collector.schedule_check_of(file));
        for process in heard.exits {
            self.collector.drop_process(process, &mut self.registry, Utc::now());
        }
        let is_scheduled = self.next_file_check <= Instant::now();
        if is_scheduled {
            self.check_on_schedule();
        }
        // An idle tick reads nothing, since the pipe and file events both tell of new records.
        let is_idle_tick = is_scheduled && !heard.has_records && !self.collector.has_checks_due();
        if !is_idle_tick && self.read_journal() {
            return Instant::now();
        }
        if self.registry.has_updates() && !std::mem::replace(&mut self.is_active, true) {
            self.next_file_check = Instant::now() + ACTIVE_POLL;
        }
        self.next_save.into_iter().fold(self.next_file_check, Instant::min)
    }

    fn reconcile(&mut self) {
        self.collector.reload_homes();
        self.collector.check_every_process(&mut self.registry, Utc::now());
        self.collector.schedule_all_checks();
        self.next_file_check = Instant::now();
        if let Some(listener) = &mut self.listener {
            listener.watch_only_exits_of(self.collector.processes());
        }
    }

    fn take_updates(&mut self) -> Vec<Update> {
        // New hooks beside an outdated status file can make a running turn look finished.
        // Before the start, nothing is shown yet and every session is wanted.
        let is_half_read = |key: &Key| self.listener.is_some() && self.collector.is_check_due(key);
        let updates = self.registry.take_updates(is_half_read);
        if let Some(listener) = &mut self.listener {
            let entries = updates.iter().flat_map(|(_, target)| target.sessions.values());
            entries.for_each(|entry| listener.watch_exit(entry.process));
        }
        if !updates.is_empty()
            && (self.next_save.is_none() || self.registry.has_news_for_a_resume())
        {
            self.save_soon();
        }
        updates
    }

    fn take_ended(&mut self) -> Vec<SessionEntry> {
        std::mem::take(&mut self.registry.just_ended)
    }

    fn mark_seen(&mut self, entry: &SessionEntry) {
        let cause = crate::platform::trace::Cause::untraced(Utc::now());
        self.registry.queue(Key::of(entry), crate::domain::Event::Seen, cause);
    }

    fn confirm(&mut self, applied: TargetSessions) {
        for entry in applied.sessions.into_values() {
            if let Some(own) = self.registry.sessions.get_mut(&Key::of(&entry)) {
                own.catch_up_with(*entry);
            }
        }
        // It may be the first sign here that a session is active.
        self.next_file_check = self.next_file_check.min(tick::next());
        if self.next_save.is_none() {
            self.save_soon();
        }
    }

    fn read_titles(&mut self, titles: &Titles) {
        // A title counts only if no hook has come since it was read.
        self.read_journal();
        self.collector.read_titles(titles, &mut self.registry, Utc::now());
    }

    fn labels(&mut self) -> BTreeMap<PaneId, String> {
        while self.read_journal() {}
        self.registry.labels.iter().map(|(pane, it)| (pane.clone(), it.text.clone())).collect()
    }

    fn expire(&mut self, is_needed: &dyn Fn(&PaneId, &str) -> bool) {
        self.registry.expire(Utc::now(), is_needed);
        self.save_soon();
    }

    fn save(&mut self, saved: oneshot::Sender<()>) {
        // The dashboard asks every few seconds, mostly with nothing to save.
        if self.next_save.is_none() && !self.is_saving() {
            let _ = saved.send(());
            return;
        }
        self.waiting_for_save.retain(|it| !it.is_closed());
        self.waiting_for_save.push(saved);
        self.next_save = Some(Instant::now());
    }

    fn stop(&mut self, rules: Rules) {
        self.listener = None;
        if let Err(error) = self.save_now(rules) {
            tracing::warn!("{error:#}");
        }
    }
}
