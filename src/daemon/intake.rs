//! The actor through which every event enters: it runs the collector when there is cause to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use chrono::Utc;
use parking_lot::Mutex;
use tokio::sync::{oneshot, watch};
use tokio::time::Instant;

use super::actor::{Mailbox, Task, Worker};
use super::session_mailboxes::SessionMailboxes;
use super::settings::ActiveSettings;
use super::supervisor::{self, Root};
use crate::domain::PaneId;
use crate::hosts::{Collector, SessionRegistry, Views};
use crate::platform::folder_watch::FolderWatch;
use crate::platform::paths::{Paths, create_private_dir};
use crate::platform::process::ProcessId;
use crate::platform::tick;
use crate::platform::wake::{Listener, Topic};
use crate::terminals::Titles;

/// An approval fires no hook, and file events can lag by seconds on a busy Mac.
const ACTIVE_POLL: Duration = Duration::from_millis(150);
/// The journal covers what happens in between.
const SAVE_DELAY: Duration = Duration::from_millis(300);

pub enum Message {
    Journal,
    StatusFiles,
    ProcessEnded,
    Titles(Titles),
    Poll,
    /// A view has changed, perhaps with no event: the user looked, or a hold ran out.
    ViewsChanged,
    Save,
    Reconcile,
    /// Answers with every pane's label, once the journal has been read.
    Labels(oneshot::Sender<BTreeMap<PaneId, String>>),
    /// The state folder has been made anew.
    Reopen,
}

#[derive(Clone)]
pub struct Setup {
    pub paths: Paths,
    pub collector: Arc<Mutex<Collector>>,
    pub registry: Arc<Mutex<SessionRegistry>>,
    pub active_settings: watch::Receiver<ActiveSettings>,
    pub views: watch::Receiver<Views>,
    pub targets: SessionMailboxes,
    pub root: Root,
    /// Passes on each wake-up to the actor that it is for.
    pub woken: Arc<dyn Fn(Topic) + Send + Sync>,
}

pub struct Intake {
    setup: Setup,
    me: Mailbox<Message>,
    folders: FolderWatch,
    exits: BTreeMap<ProcessId, Task>,
    is_active: bool,
    /// Processes are checked once a pulse, however often files are polled.
    next_process_check: Instant,
    save: Option<Task>,
    _poll: Task,
    _wake_ups: Task,
    _views: Task,
}

impl Worker for Intake {
    type Message = Message;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Message>) -> Result<Self> {
        let mailbox = me.clone();
        let folders = FolderWatch::new(move |path| {
            // By name, since macOS reports paths with their symlinks resolved.
            let in_journal =
                path.and_then(|path| path.parent()).is_some_and(|dir| dir.ends_with("journal"));
            mailbox.nudge(if in_journal { Message::Journal } else { Message::StatusFiles });
        });
        me.send(Message::Reconcile);
        Ok(Self {
            _wake_ups: listen(&setup)?,
            _poll: me.after(Duration::ZERO, Message::Poll),
            _views: me.follow(&setup.views, || Message::ViewsChanged),
            setup,
            me,
            folders,
            exits: BTreeMap::new(),
            is_active: false,
            next_process_check: Instant::now(),
            save: None,
        })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        let (collector, registry) =
            (Arc::clone(&self.setup.collector), Arc::clone(&self.setup.registry));
        let (collector, registry, now) =
            (&mut *collector.lock(), &mut *registry.lock(), Utc::now());
        match message {
            Message::Journal => self.read_journal(collector, registry),
            Message::StatusFiles => {
                collector.schedule_all_checks();
                self.read_journal(collector, registry);
            }
            Message::ProcessEnded => collector.drop_dead(registry),
            Message::Titles(titles) => {
                // A title is only believed if no hook has come since.
                self.read_journal(collector, registry);
                collector.read_titles(&titles, registry, now);
            }
            Message::Poll => {
                if Instant::now() >= self.next_process_check {
                    self.next_process_check = tick::next();
                    collector.check_active_processes(registry, now);
                }
                self.watch_folders(collector);
                self.poll_again(collector.schedule_active_checks(registry, now));
                // Otherwise the pipe, file events and the reconciler all tell of new records.
                if collector.has_owed_looks() {
                    self.read_journal(collector, registry);
                }
            }
            Message::Labels(reply) => {
                self.read_journal(collector, registry);
                let _ = reply.send(registry.labels());
            }
            Message::ViewsChanged => self.save_soon(),
            Message::Save => self.save(collector, registry),
            Message::Reconcile => {
                collector.reload_homes();
                collector.check_every_process(registry, now);
                self.watch_folders(collector);
                self.me.nudge(Message::StatusFiles);
            }
            Message::Reopen => {
                self._wake_ups = listen(&self.setup)?;
                self.save_soon();
            }
        }
        self.dispatch(collector, registry);
        Ok(())
    }

    async fn stop(&mut self) {
        let (collector, registry) =
            (Arc::clone(&self.setup.collector), Arc::clone(&self.setup.registry));
        self.save(&mut collector.lock(), &mut registry.lock());
    }
}

impl Intake {
    fn read_journal(&mut self, collector: &mut Collector, registry: &mut SessionRegistry) {
        let before = collector.position();
        if collector.read_journal(registry, Utc::now()) {
            self.me.nudge(Message::Journal);
        }
        if collector.position() != before {
            self.save_soon();
        }
    }

    fn dispatch(&mut self, collector: &Collector, registry: &mut SessionRegistry) {
        let touched = registry.take_touched();
        let mut targets_changed = false;
        for target in &touched {
            let has_actor = self.setup.targets.wake(target);
            targets_changed |= has_actor != registry.sessions_at(target).next().is_some();
        }
        if targets_changed {
            self.setup.root.send(supervisor::Message::SyncSessionActors);
        }
        if !touched.is_empty() {
            self.save_soon();
            if !self.is_active {
                self.poll_again(true);
            }
        }
        self.watch_exits(collector.processes());
    }

    fn watch_exits(&mut self, processes: BTreeSet<ProcessId>) {
        self.exits.retain(|process, _| processes.contains(process));
        for process in processes {
            let me = self.me.clone();
            self.exits.entry(process).or_insert_with(|| {
                Task::spawn(async move {
                    process.ended().await;
                    me.nudge(Message::ProcessEnded);
                })
            });
        }
    }

    fn watch_folders(&mut self, collector: &Collector) {
        for folder in collector.folders() {
            if self.folders.ensure(folder) {
                self.me.nudge(Message::StatusFiles);
            }
        }
    }

    fn poll_again(&mut self, is_active: bool) {
        self.is_active = is_active;
        let at = if is_active { Instant::now() + ACTIVE_POLL } else { tick::next() };
        self._poll = self.me.at(at, Message::Poll);
    }

    fn save_soon(&mut self) {
        self.save.get_or_insert_with(|| self.me.after(SAVE_DELAY, Message::Save));
    }

    fn save(&mut self, collector: &mut Collector, registry: &mut SessionRegistry) {
        self.save = None;
        let rules = self.setup.active_settings.borrow().settings().sessions.rules();
        if let Err(error) = collector.save(registry, rules) {
            tracing::warn!("{error:#}");
        }
        if collector.wants_rotation() {
            self.save_soon();
        }
        self.me.nudge(Message::Journal);
    }
}

fn listen(setup: &Setup) -> Result<Task> {
    create_private_dir(&setup.paths.journal_dir())?;
    let mut listener =
        Listener::create(&setup.paths.wake_pipe()).context("cannot make the wake-up pipe")?;
    let woken = Arc::clone(&setup.woken);
    Ok(Task::spawn(async move { while listener.next(&*woken).await.is_ok() {} }))
}
