//! The actor through which every event enters. It runs a [`Host`] on a thread of its own, and
//! passes its updates on to the session actors.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use tokio::sync::{oneshot, watch};
use tokio::time::Instant;

use super::actor::{Mailbox, Task, Worker};
use super::settings::ActiveSettings;
use super::supervisor::{self, Root};
use crate::domain::{HostId, PaneId, Rules};
use crate::hosts::{Host, JustEnded, SessionEntry, TargetSessions};
use crate::terminals::Titles;

type IsLabelNeeded = Box<dyn Fn(&PaneId, &str) -> bool + Send>;

pub enum Message {
    Poll,
    /// From a session actor.
    Confirm(TargetSessions),
    /// From a follower.
    Seen(Box<SessionEntry>),
    Titles(Titles),
    Reconcile,
    Expire(IsLabelNeeded),
    Labels(oneshot::Sender<BTreeMap<PaneId, String>>),
    /// Answers once all that has happened so far has reached the session actors.
    Sync(oneshot::Sender<()>),
    /// Answers once the sessions are on the disk.
    Save(oneshot::Sender<()>),
    /// The state folder has been made anew.
    Reopen,
}

#[derive(Clone)]
pub struct Setup {
    /// Only this actor locks it. It is kept here so that a restart loses no event.
    pub host: Arc<Mutex<dyn Host>>,
    pub active_settings: watch::Receiver<ActiveSettings>,
    pub root: Root,
    pub just_ended: watch::Sender<JustEnded>,
}

pub struct HostActor {
    setup: Setup,
    me: Mailbox<Message>,
    next_poll: Option<(Instant, Task)>,
}

impl Worker for HostActor {
    type Message = Message;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Message>) -> Result<Self> {
        me.send(Message::Reconcile);
        let actor = Self { setup, me, next_poll: None };
        actor.start_host(&mut *actor.setup.host.lock())?;
        Ok(actor)
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        let (mut host, mut synced) = (self.setup.host.lock(), None);
        match message {
            Message::Poll => {}
            Message::Confirm(applied) => host.confirm(applied),
            Message::Seen(entry) => host.mark_seen(&entry),
            Message::Titles(titles) => host.read_titles(&titles),
            Message::Reconcile => host.reconcile(),
            Message::Expire(is_needed) => host.expire(&is_needed),
            Message::Labels(reply) => drop(reply.send(host.labels())),
            Message::Sync(reply) => synced = Some(reply),
            Message::Save(reply) => host.save(reply),
            Message::Reopen => self.start_host(&mut *host)?,
        }
        let (at, updates) = (host.poll(self.rules()), host.take_updates());
        // Before the updates, so that whoever misses a session finds it there.
        let ended = host.take_ended();
        if !ended.is_empty() {
            self.setup.just_ended.send_modify(|all| all.add(ended, Instant::now().into_std()));
        }
        let has_more = at <= Instant::now();
        if let Some(reply) = synced.take_if(|_| has_more) {
            self.me.send(Message::Sync(reply));
        }
        if !updates.is_empty() || synced.is_some() {
            self.setup.root.send(supervisor::Message::Sessions(HostId::LOCAL, updates, synced));
        }
        if self.next_poll.as_ref().is_none_or(|(planned, _)| *planned != at || has_more) {
            self.next_poll = Some((at, self.me.at(at, Message::Poll)));
        }
        Ok(())
    }

    async fn stop(&mut self) {
        self.setup.host.lock().stop(self.rules());
    }
}

impl HostActor {
    fn start_host(&self, host: &mut dyn Host) -> Result<()> {
        let me = self.me.clone();
        host.start(Arc::new(move || me.nudge(Message::Poll)))
    }

    fn rules(&self) -> Rules {
        self.setup.active_settings.borrow().settings().sessions.rules()
    }
}
