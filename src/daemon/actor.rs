//! What every actor shares: the adapter to ractor, an address that outlives restarts, and timers.

use std::any::Any;
use std::collections::HashSet;
use std::mem::{Discriminant, discriminant};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use async_trait::async_trait;
use parking_lot::Mutex;
use ractor::{Actor, ActorProcessingErr, ActorRef};
use tokio::sync::{oneshot, watch};
use tokio::time::Instant;

use super::health::Ping;
use crate::hosts::Views;
use crate::platform::background;
pub use crate::platform::task::Task;
use crate::protocol::control::InjectedFault;

/// The work of one actor. A restart loses the value and its queued messages, so `start` reads
/// what it needs from outside, and handlers act on how things are rather than on what happened.
pub trait Worker: Sized + Send + 'static {
    type Message: Send + 'static;
    /// What the actor may reach. Cloned for each restart.
    type Setup: Clone + Send + Sync + 'static;

    /// Must be quick, since the supervisor waits. Begin slow work by a message to `me`.
    fn start(setup: Self::Setup, me: Mailbox<Self::Message>) -> Result<Self>;

    /// An error restarts the actor, as a panic does.
    fn handle(&mut self, message: Self::Message) -> impl Future<Output = Result<()>> + Send;

    /// Runs on an orderly shutdown only.
    fn stop(&mut self) -> impl Future<Output = ()> + Send {
        async {}
    }
}

/// A [`Worker::Message`], whose type only its mailbox and its worker know.
type AnyMessage = Box<dyn Any + Send>;

pub enum Envelope {
    Message(AnyMessage),
    /// A message whose sender waits for as long as the second value lives.
    Question(AnyMessage, Weak<()>),
    Check(Check),
}

/// What the supervisor can ask of any actor.
pub enum Check {
    Ping(Arc<Ping>),
    InjectedFault(InjectedFault),
}

/// A [`Worker`] of any type.
#[async_trait]
pub trait AnyWorker: Send {
    async fn handle(&mut self, message: AnyMessage) -> Result<()>;
    async fn stop(&mut self);
}

#[async_trait]
impl<W: Worker> AnyWorker for (W, Mailbox<W::Message>) {
    async fn handle(&mut self, message: AnyMessage) -> Result<()> {
        let (worker, mailbox) = self;
        let message = *message.downcast().expect("a mailbox takes only its worker's messages");
        mailbox.0.lock().pending.remove(&discriminant(&message));
        worker.handle(message).await
    }

    async fn stop(&mut self) {
        self.0.stop().await;
    }
}

pub type StartWorker = Box<dyn FnOnce(ActorRef<Envelope>) -> Result<Box<dyn AnyWorker>> + Send>;

pub fn start_worker<W: Worker>(setup: W::Setup, mailbox: Mailbox<W::Message>) -> StartWorker {
    Box::new(|actor| {
        *mailbox.0.lock() = Slot { actor: Some(actor), ..Slot::default() };
        Ok(Box::new((W::start(setup, mailbox.clone())?, mailbox)))
    })
}

/// It is not generic, since that would put some 35 KB of ractor in the program for each worker.
pub struct WorkerActor;

impl Actor for WorkerActor {
    type Msg = Envelope;
    type State = Box<dyn AnyWorker>;
    type Arguments = StartWorker;

    async fn pre_start(
        &self,
        myself: ActorRef<Envelope>,
        start: StartWorker,
    ) -> Result<Self::State, ActorProcessingErr> {
        Ok(start(myself)?)
    }

    async fn handle(
        &self,
        _myself: ActorRef<Envelope>,
        envelope: Envelope,
        worker: &mut Self::State,
    ) -> Result<(), ActorProcessingErr> {
        match envelope {
            // Acting now, as by moving the focus, would surprise a user who has seen it fail.
            Envelope::Question(_, asker) if asker.strong_count() == 0 => {}
            Envelope::Message(message) | Envelope::Question(message, _) => {
                worker.handle(message).await.map_err(|error| format!("{error:#}"))?;
            }
            Envelope::Check(Check::Ping(ping)) => drop(ping),
            Envelope::Check(Check::InjectedFault(InjectedFault::Panic)) => panic!("asked to panic"),
            Envelope::Check(Check::InjectedFault(InjectedFault::Hang)) => {
                std::future::pending().await
            }
        }
        Ok(())
    }

    async fn post_stop(
        &self,
        _myself: ActorRef<Envelope>,
        worker: &mut Self::State,
    ) -> Result<(), ActorProcessingErr> {
        worker.stop().await;
        Ok(())
    }
}

/// The address of whichever actor does a job now. What is sent while it is down is dropped.
pub struct Mailbox<M>(Arc<Mutex<Slot<M>>>);

struct Slot<M> {
    actor: Option<ActorRef<Envelope>>,
    pending: HashSet<Discriminant<M>>,
    /// Whether it has been sent anything since the last ping.
    may_be_busy: bool,
}

impl<M> Default for Slot<M> {
    fn default() -> Self {
        Self { actor: None, pending: HashSet::new(), may_be_busy: false }
    }
}

impl<M> Clone for Mailbox<M> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<M> Default for Mailbox<M> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<M: Send + 'static> Mailbox<M> {
    pub fn send(&self, message: M) {
        self.post(Envelope::Message(Box::new(message)));
    }

    /// Sends `message` unless one of its kind is already waiting, which keeps the queue short.
    pub fn nudge(&self, message: M) {
        let is_new = self.0.lock().pending.insert(discriminant(&message));
        if is_new {
            self.send(message);
        }
    }

    pub async fn ask<R>(&self, question: impl FnOnce(oneshot::Sender<R>) -> M) -> Result<R> {
        const TIMEOUT: Duration = Duration::from_secs(8);
        let (reply, answer) = oneshot::channel();
        let asker = Arc::new(());
        self.post(Envelope::Question(Box::new(question(reply)), Arc::downgrade(&asker)));
        let answer = tokio::time::timeout(TIMEOUT, answer).await.ok().and_then(Result::ok);
        answer.context("a part of the daemon is not answering; see `headsup status`")
    }

    /// Sends `message` now, and again whenever `source` changes, as [`Self::nudge`] does.
    pub fn follow<T>(&self, source: &watch::Receiver<T>, message: fn() -> M) -> Task
    where
        T: Send + Sync + 'static,
    {
        let (me, mut source) = (self.clone(), source.clone());
        source.mark_changed();
        Task::spawn(async move {
            while source.changed().await.is_ok() {
                me.nudge(message());
            }
        })
    }

    /// As [`Self::follow`], for an actor that goes over every session at each change.
    pub fn follow_all_sessions(&self, views: &watch::Receiver<Views>, message: fn() -> M) -> Task {
        self.follow_at_the_pace_of(views, views, message)
    }

    /// Beyond 50 targets in `views`, each adds a millisecond between nudges. So going over every
    /// session takes no larger share of the time on a busy machine, and seldom delays a colour.
    pub fn follow_at_the_pace_of<T: Send + Sync + 'static>(
        &self,
        views: &watch::Receiver<Views>,
        source: &watch::Receiver<T>,
        message: fn() -> M,
    ) -> Task {
        let (me, views, mut source) = (self.clone(), views.clone(), source.clone());
        source.mark_changed();
        Task::spawn(async move {
            while source.changed().await.is_ok() {
                me.nudge(message());
                let pause = views.borrow().iter().len().saturating_sub(50);
                if pause > 0 {
                    tokio::time::sleep(Duration::from_millis(pause as u64)).await;
                }
            }
        })
    }

    /// Nudges once, after `delay`. Dropping the task cancels it.
    pub fn after(&self, delay: Duration, message: M) -> Task {
        self.at(Instant::now() + delay, message)
    }

    pub fn at(&self, at: Instant, message: M) -> Task {
        self.when(tokio::time::sleep_until(at), message)
    }

    pub fn when(&self, moment: impl Future<Output = ()> + Send + 'static, message: M) -> Task {
        let me = self.clone();
        Task::spawn(async move {
            moment.await;
            me.nudge(message);
        })
    }

    /// Does `work` on a thread of low priority, and sends its result: `None` if it has panicked.
    pub fn offload<T: Send + 'static>(
        &self,
        thread_name: &str,
        work: impl FnOnce() -> T + Send + 'static,
        message: fn(Option<T>) -> M,
    ) -> Result<Task> {
        let (me, (done, result)) = (self.clone(), oneshot::channel());
        thread::Builder::new().name(thread_name.into()).spawn(move || {
            background::lower_thread_priority();
            done.send(work()).ok()
        })?;
        Ok(Task::spawn(async move { me.send(message(result.await.ok())) }))
    }

    pub(super) fn check(&self, check: Check) {
        match check {
            // An actor can hang only over a message, and most get none from one ping to the next.
            Check::Ping(_) if !std::mem::take(&mut self.0.lock().may_be_busy) => {}
            Check::Ping(_) => self.deliver(Envelope::Check(check)),
            Check::InjectedFault(_) => self.post(Envelope::Check(check)),
        }
    }

    fn post(&self, envelope: Envelope) {
        self.deliver(envelope);
        // Afterwards, so that the ping which clears it is behind this message.
        self.0.lock().may_be_busy = true;
    }

    fn deliver(&self, envelope: Envelope) {
        let actor = self.0.lock().actor.clone();
        if let Some(actor) = actor {
            let _ = actor.send_message(envelope);
        }
    }
}
