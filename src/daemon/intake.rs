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
use super::folder_watch::FolderWatch;
use super::pulse;
use super::seats::Seats;
use super::settings::InForce;
use super::supervisor::{self, Root};
use crate::platform::paths::{Paths, create_private_dir};
use crate::platform::process::ProcessId;
use crate::platform::wake::{Listener, Topic};
use crate::terminals::{Pane, Titles};
use crate::tracking::{Collector, Roster, Views};

/// An approval fires no hook, and file events can lag by seconds on a busy Mac.
const LIVELY_POLL: Duration = Duration::from_millis(150);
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
    Labels(oneshot::Sender<BTreeMap<Pane, String>>),
    /// The state folder has been made anew.
    Reopen,
}

#[derive(Clone)]
pub struct Setup {
    pub paths: Paths,
    pub collector: Arc<Mutex<Collector>>,
    pub roster: Arc<Mutex<Roster>>,
    pub in_force: watch::Receiver<InForce>,
    pub views: watch::Receiver<Views>,
    pub seats: Seats,
    pub root: Root,
    /// Passes on each wake-up to the actor that it is for.
    pub woken: Arc<dyn Fn(Topic) + Send + Sync>,
}

pub struct Intake {
    setup: Setup,
    me: Mailbox<Message>,
    folders: FolderWatch,
    exits: BTreeMap<ProcessId, Task>,
    is_lively: bool,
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
            is_lively: false,
            next_process_check: Instant::now(),
            save: None,
        })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        let (collector, roster) =
            (Arc::clone(&self.setup.collector), Arc::clone(&self.setup.roster));
        let (collector, roster, now) = (&mut *collector.lock(), &mut *roster.lock(), Utc::now());
        match message {
            Message::Journal => self.read_journal(collector, roster),
            Message::StatusFiles => {
                collector.owe_every_look();
                self.read_journal(collector, roster);
            }
            Message::ProcessEnded => collector.drop_dead(roster),
            Message::Titles(titles) => {
                // A title is only believed if no hook has come since.
                self.read_journal(collector, roster);
                collector.read_titles(&titles, roster, now);
            }
            Message::Poll => {
                if Instant::now() >= self.next_process_check {
                    self.next_process_check = pulse::next();
                    collector.check_active_processes(roster, now);
                }
                self.watch_folders(collector);
                self.poll_again(collector.owe_lively_looks(roster, now));
                // Otherwise the pipe, file events and the reconciler all tell of new records.
                if collector.has_owed_looks() {
                    self.read_journal(collector, roster);
                }
            }
            Message::Labels(reply) => {
                self.read_journal(collector, roster);
                let _ = reply.send(roster.labels());
            }
            Message::ViewsChanged => self.save_soon(),
            Message::Save => self.save(collector, roster),
            Message::Reconcile => {
                collector.reload_homes();
                collector.check_every_process(roster, now);
                self.watch_folders(collector);
                self.me.nudge(Message::StatusFiles);
            }
            Message::Reopen => {
                self._wake_ups = listen(&self.setup)?;
                self.save_soon();
            }
        }
        self.dispatch(collector, roster);
        Ok(())
    }

    async fn stop(&mut self) {
        let (collector, roster) =
            (Arc::clone(&self.setup.collector), Arc::clone(&self.setup.roster));
        self.save(&mut collector.lock(), &mut roster.lock());
    }
}

impl Intake {
    fn read_journal(&mut self, collector: &mut Collector, roster: &mut Roster) {
        let before = collector.position();
        if collector.read_journal(roster, Utc::now()) {
            self.me.nudge(Message::Journal);
        }
        if collector.position() != before {
            self.save_soon();
        }
    }

    fn dispatch(&mut self, collector: &Collector, roster: &mut Roster) {
        let touched = roster.take_touched();
        let mut seats_changed = false;
        for seat in &touched {
            let has_actor = self.setup.seats.wake(seat);
            seats_changed |= has_actor != roster.seated(seat).next().is_some();
        }
        if seats_changed {
            self.setup.root.send(supervisor::Message::MatchSeats);
        }
        if !touched.is_empty() {
            self.save_soon();
            if !self.is_lively {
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

    fn poll_again(&mut self, is_lively: bool) {
        self.is_lively = is_lively;
        let at = if is_lively { Instant::now() + LIVELY_POLL } else { pulse::next() };
        self._poll = self.me.at(at, Message::Poll);
    }

    fn save_soon(&mut self) {
        self.save.get_or_insert_with(|| self.me.after(SAVE_DELAY, Message::Save));
    }

    fn save(&mut self, collector: &mut Collector, roster: &mut Roster) {
        self.save = None;
        let rules = self.setup.in_force.borrow().settings().sessions.rules();
        if let Err(error) = collector.save(roster, rules) {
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
