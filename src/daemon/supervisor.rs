//! The root of the tree. A child that fails is restarted alone, with capped back-off, for ever.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use ractor::{Actor, ActorCell, ActorProcessingErr, ActorRef, SupervisionEvent};
use tokio::runtime::Handle;
use tokio::sync::{oneshot, watch};
use tokio::time::Instant;

use super::actor::{Check, Mailbox, StartWorker, Task, Worker, WorkerActor, start_worker};
use super::health::{Health, Ping};
use crate::domain::HostId;
use crate::hosts::{DisplayTarget, TargetSessions, Update};
use crate::protocol::control::InjectedFault;

const FIRST_DELAY: Duration = Duration::from_millis(20);
const LONGEST_DELAY: Duration = Duration::from_secs(10);
/// A child that ran this long starts its back-off afresh.
const STABLE_AFTER: Duration = Duration::from_secs(30);
const STOP_DEADLINE: Duration = Duration::from_secs(4);

pub enum Message {
    /// Passes updates on to the session actors, which it starts and stops to match. Then answers.
    Sessions(HostId, Vec<Update>, Option<oneshot::Sender<()>>),
    /// Starts the actor that follows a host, or with `None` ends it.
    Link(HostId, Option<Box<Child>>),
    WakeSessions,
    Restart(Key),
    /// Passed on to each running child that may be busy.
    Ping(Arc<Ping>),
    /// Answers whether a child has this name.
    InjectedFault(String, InjectedFault, oneshot::Sender<bool>),
    Shutdown {
        clear_paint: bool,
    },
}

/// The root's address, which its children need before it exists.
#[derive(Clone, Default)]
pub struct Root(Arc<std::sync::OnceLock<ActorRef<Message>>>);

impl Root {
    pub fn send(&self, message: Message) {
        if let Some(root) = self.0.get() {
            let _ = root.send_message(message);
        }
    }
}

/// In the order of stopping: what makes views goes before what shows them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Session(DisplayTarget),
    Link(HostId),
    Fixed(usize),
}

/// The children that come and go with the sessions.
pub trait SessionChildren: Send + Sync {
    /// The latest update of the target, if it has an actor.
    fn latest(&self, target: &DisplayTarget) -> Option<watch::Ref<'_, TargetSessions>>;
    /// Returns the child to start, if the target has none yet.
    fn deliver(&mut self, target: &DisplayTarget, update: TargetSessions) -> Option<Child>;
    fn remove(&mut self, target: &DisplayTarget);
    fn wake_by_the_clock(&self);
    fn clear_views(&self);
}

/// How to start a child, whatever its type.
trait ChildSpec: Send + Sync {
    fn start_worker(&self) -> StartWorker;
    fn check(&self, check: Check);
}

struct WorkerSpec<W: Worker>(W::Setup, Mailbox<W::Message>);

impl<W: Worker> ChildSpec for WorkerSpec<W> {
    fn start_worker(&self) -> StartWorker {
        start_worker::<W>(self.0.clone(), self.1.clone())
    }

    fn check(&self, check: Check) {
        self.1.check(check);
    }
}

pub struct Child {
    name: String,
    spec: Box<dyn ChildSpec>,
    /// `None` for the thread that most actors share.
    runtime: Option<Handle>,
    running: Option<ActorCell>,
    started: Instant,
    restarts: u32,
    delay: Duration,
    _restart: Option<Task>,
}

impl Child {
    pub fn new<W: Worker>(
        name: impl Into<String>,
        setup: W::Setup,
        mailbox: &Mailbox<W::Message>,
    ) -> Self {
        Self {
            name: name.into(),
            spec: Box::new(WorkerSpec::<W>(setup, mailbox.clone())),
            runtime: None,
            running: None,
            started: Instant::now(),
            restarts: 0,
            delay: FIRST_DELAY,
            _restart: None,
        }
    }

    /// For an actor that blocks. Its timers and tasks run on that thread too.
    pub fn on_its_own_thread(self) -> std::io::Result<Self> {
        let runtime = start_thread(&self.name)?;
        Ok(self.on_thread(Some(runtime)))
    }

    pub fn on_thread(self, runtime: Option<Handle>) -> Self {
        Self { runtime, ..self }
    }

    async fn spawn(&self, parent: ActorCell) -> anyhow::Result<ActorCell> {
        // Unnamed: ractor's names are global to the process.
        let spawn = Actor::spawn_linked(None, WorkerActor, self.spec.start_worker(), parent);
        let (actor, _) = match &self.runtime {
            Some(runtime) => runtime.spawn(spawn).await??,
            None => spawn.await?,
        };
        Ok(actor.get_cell())
    }
}

/// A thread with a runtime, which lasts as long as the daemon.
pub fn start_thread(name: &str) -> std::io::Result<Handle> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    let run = move || runtime.block_on(std::future::pending::<()>());
    std::thread::Builder::new().name(name.into()).spawn(run)?;
    Ok(handle)
}

pub struct Supervisor;

pub struct Tree {
    root: Root,
    children: BTreeMap<Key, Child>,
    sessions: Box<dyn SessionChildren>,
    /// The sessions that the daemon begins with, until their actors have started.
    restored: Vec<Update>,
    health: Health,
    is_stopping: bool,
}

impl Tree {
    /// `children` start and stop in the order given.
    pub fn new(
        root: Root,
        children: Vec<Child>,
        sessions: Box<dyn SessionChildren>,
        restored: Vec<Update>,
        health: Health,
    ) -> Self {
        let children =
            children.into_iter().enumerate().map(|(index, child)| (Key::Fixed(index), child));
        Self { root, children: children.collect(), sessions, restored, health, is_stopping: false }
    }

    async fn start(&mut self, key: &Key, parent: ActorCell) {
        let Some(child) = self.children.get_mut(key).filter(|child| child.running.is_none()) else {
            return;
        };
        self.health.set_restarts(&child.name, Some(child.restarts));
        child.started = Instant::now();
        match child.spawn(parent).await {
            Ok(cell) => child.running = Some(cell),
            Err(error) => self.restart_later(key, &error.to_string()),
        }
    }

    fn restart_later(&mut self, key: &Key, why: &str) {
        let Some(child) = self.children.get_mut(key) else { return };
        if child.started.elapsed() > STABLE_AFTER {
            child.delay = FIRST_DELAY;
        }
        let (root, key, delay) = (self.root.clone(), key.clone(), child.delay);
        tracing::error!(actor = child.name, why, ?delay, "restarting");
        child.running = None;
        child.restarts += 1;
        child.delay = (delay * 2).min(LONGEST_DELAY);
        child._restart = Some(Task::spawn(async move {
            tokio::time::sleep(delay).await;
            root.send(Message::Restart(key));
        }));
    }

    fn remove(&mut self, key: &Key) {
        if let Some(child) = self.children.remove(key) {
            child.running.inspect(ActorCell::kill);
            self.health.set_restarts(&child.name, None);
        }
    }

    async fn update_sessions(&mut self, host: &HostId, updates: Vec<Update>, parent: ActorCell) {
        for (target, mut update) in updates {
            if let Some(earlier) = self.sessions.latest(&target) {
                update.keep_other_hosts(host, &earlier);
            }
            let key = Key::Session(target.clone());
            if update.sessions.is_empty() {
                self.sessions.remove(&target);
                self.remove(&key);
            } else if let Some(child) = self.sessions.deliver(&target, update) {
                self.children.insert(key.clone(), child);
                self.start(&key, parent.clone()).await;
            }
        }
    }

    async fn shut_down(&mut self, clear_paint: bool) {
        self.is_stopping = true;
        for (key, child) in std::mem::take(&mut self.children) {
            if clear_paint && key == Key::Fixed(0) {
                self.sessions.clear_views();
            }
            if let Some(cell) = child.running {
                let _ = cell.stop_and_wait(None, Some(STOP_DEADLINE)).await;
            }
        }
    }
}

impl Actor for Supervisor {
    type Msg = Message;
    type State = Tree;
    type Arguments = Tree;

    async fn pre_start(
        &self,
        myself: ActorRef<Message>,
        tree: Tree,
    ) -> Result<Tree, ActorProcessingErr> {
        let _ = tree.root.0.set(myself);
        Ok(tree)
    }

    async fn post_start(
        &self,
        myself: ActorRef<Message>,
        tree: &mut Tree,
    ) -> Result<(), ActorProcessingErr> {
        // Sessions publish their views as they start, so no terminal ever sees the list half made.
        let fixed: Vec<Key> = tree.children.keys().cloned().collect();
        let restored = std::mem::take(&mut tree.restored);
        tree.update_sessions(&HostId::LOCAL, restored, myself.get_cell()).await;
        for key in fixed {
            tree.start(&key, myself.get_cell()).await;
        }
        Ok(())
    }

    async fn handle(
        &self,
        myself: ActorRef<Message>,
        message: Message,
        tree: &mut Tree,
    ) -> Result<(), ActorProcessingErr> {
        match message {
            _ if tree.is_stopping => {}
            Message::Sessions(host, updates, done) => {
                tree.update_sessions(&host, updates, myself.get_cell()).await;
                done.map(|done| done.send(()));
            }
            Message::Link(host, child) => {
                let key = Key::Link(host);
                tree.remove(&key);
                tree.children.extend(child.map(|child| (key.clone(), *child)));
                tree.start(&key, myself.get_cell()).await;
            }
            Message::WakeSessions => tree.sessions.wake_by_the_clock(),
            Message::Restart(key) => tree.start(&key, myself.get_cell()).await,
            Message::Ping(ping) => {
                tree.children.values().for_each(|it| it.spec.check(Check::Ping(ping.clone())));
            }
            Message::InjectedFault(name, drill, reply) => {
                let child = tree.children.values().find(|child| child.name == name);
                let _ = reply.send(
                    child.inspect(|child| child.spec.check(Check::InjectedFault(drill))).is_some(),
                );
            }
            Message::Shutdown { clear_paint } => {
                tree.shut_down(clear_paint).await;
                myself.stop(None);
            }
        }
        Ok(())
    }

    /// Replaces ractor's default, which stops the parent when any child ends.
    async fn handle_supervisor_evt(
        &self,
        _myself: ActorRef<Message>,
        event: SupervisionEvent,
        tree: &mut Tree,
    ) -> Result<(), ActorProcessingErr> {
        let (cell, why) = match event {
            SupervisionEvent::ActorFailed(cell, error) => (cell, error.to_string()),
            SupervisionEvent::ActorTerminated(cell, _, reason) => {
                (cell, reason.unwrap_or_default())
            }
            _ => return Ok(()),
        };
        let ended = tree.children.iter().find(|(_, child)| child.running.as_ref() == Some(&cell));
        if let Some(key) = ended.map(|(key, _)| key.clone()) {
            tree.restart_later(&key, &why);
        }
        Ok(())
    }
}
