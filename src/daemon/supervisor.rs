//! The root of the tree. A child that fails is restarted alone, with capped back-off, for ever.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{BoxFuture, join_all};
use ractor::{Actor, ActorCell, ActorProcessingErr, ActorRef, SpawnErr, SupervisionEvent};
use tokio::sync::oneshot;
use tokio::time::Instant;

use super::actor::{Check, Mailbox, Task, Worker, WorkerActor};
use super::health::Health;
use super::session::SessionActor;
use super::session_mailboxes::SessionMailboxes;
use crate::hosts::DisplayTarget;
use crate::protocol::control::InjectedFault;

const FIRST_DELAY: Duration = Duration::from_millis(20);
const LONGEST_DELAY: Duration = Duration::from_secs(10);
/// A child that ran this long starts its back-off afresh.
const STABLE_AFTER: Duration = Duration::from_secs(30);
const STOP_DEADLINE: Duration = Duration::from_secs(4);

pub enum Message {
    /// Starts and stops session actors to match the roster.
    SyncSessionActors,
    Restart(Key),
    /// Answers once every running child has.
    Ping(oneshot::Sender<()>),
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
    DisplayTarget(DisplayTarget),
    Fixed(usize),
}

trait ChildSpec: Send + Sync {
    fn spawn(&self, parent: ActorCell) -> BoxFuture<'_, Result<ActorCell, SpawnErr>>;
    fn check(&self, check: Check);
}

struct WorkerSpec<W: Worker>(W::Setup, Mailbox<W::Message>);

impl<W: Worker> ChildSpec for WorkerSpec<W> {
    fn spawn(&self, parent: ActorCell) -> BoxFuture<'_, Result<ActorCell, SpawnErr>> {
        Box::pin(async move {
            let arguments = (self.0.clone(), self.1.clone());
            // Unnamed: ractor's names are global to the process.
            let (actor, _) =
                Actor::spawn_linked(None, WorkerActor::<W>::default(), arguments, parent).await?;
            Ok(actor.get_cell())
        })
    }

    fn check(&self, check: Check) {
        self.1.check(check);
    }
}

pub struct Child {
    name: String,
    spec: Box<dyn ChildSpec>,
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
            running: None,
            started: Instant::now(),
            restarts: 0,
            delay: FIRST_DELAY,
            _restart: None,
        }
    }
}

pub struct Supervisor;

pub struct Tree {
    root: Root,
    children: BTreeMap<Key, Child>,
    targets: SessionMailboxes,
    session_setup: super::session::Setup,
    health: Health,
    is_stopping: bool,
}

impl Tree {
    /// `children` start and stop in the order given.
    pub fn new(
        root: Root,
        children: Vec<Child>,
        targets: SessionMailboxes,
        session_setup: super::session::Setup,
        health: Health,
    ) -> Self {
        let children =
            children.into_iter().enumerate().map(|(index, child)| (Key::Fixed(index), child));
        Self {
            root,
            children: children.collect(),
            targets,
            session_setup,
            health,
            is_stopping: false,
        }
    }

    async fn start(&mut self, key: &Key, parent: ActorCell) {
        let Some(child) = self.children.get_mut(key).filter(|child| child.running.is_none()) else {
            return;
        };
        self.health.set_restarts(&child.name, Some(child.restarts));
        child.started = Instant::now();
        match child.spec.spawn(parent).await {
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

    async fn sync_session_actors(&mut self, parent: ActorCell) {
        let wanted = self.session_setup.registry.lock().targets();
        let empty = self.children.extract_if(
            ..,
            |key, _| matches!(key, Key::DisplayTarget(target) if !wanted.contains(target)),
        );
        for (key, child) in empty {
            child.running.inspect(ActorCell::kill);
            self.health.set_restarts(&child.name, None);
            if let Key::DisplayTarget(target) = key {
                self.targets.close(&target);
                self.session_setup.views.send_if_modified(|views| views.set(&target, None));
            }
        }
        for target in wanted {
            let key = Key::DisplayTarget(target.clone());
            if !self.children.contains_key(&key) {
                let setup = (target.clone(), self.session_setup.clone());
                let child = Child::new::<SessionActor>(
                    SessionActor::name(&target),
                    setup,
                    &self.targets.open(target),
                );
                self.children.insert(key.clone(), child);
                self.start(&key, parent.clone()).await;
            }
        }
    }

    fn ping(&self, reply: oneshot::Sender<()>) {
        let ping = |child: &Child| {
            let (sender, pong) = oneshot::channel();
            child.spec.check(Check::Ping(sender));
            pong
        };
        let pongs: Vec<_> = self.children.values().map(ping).collect();
        // A child that is down drops its sender, and is already being dealt with.
        tokio::spawn(async move {
            join_all(pongs).await;
            let _ = reply.send(());
        });
    }

    async fn shut_down(&mut self, clear_paint: bool) {
        self.is_stopping = true;
        for (key, child) in std::mem::take(&mut self.children) {
            if clear_paint && key == Key::Fixed(0) {
                self.session_setup.views.send_modify(|views| views.clear());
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
        tree.sync_session_actors(myself.get_cell()).await;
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
            Message::SyncSessionActors => tree.sync_session_actors(myself.get_cell()).await,
            Message::Restart(key) => tree.start(&key, myself.get_cell()).await,
            Message::Ping(reply) => tree.ping(reply),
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
