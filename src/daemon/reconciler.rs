//! The actor that catches what events miss: dead processes, changed files and changed paint.

use anyhow::Result;
use tokio::sync::oneshot;

use super::actor::{Mailbox, Task, Worker};
use super::health::Health;
use super::host;
use super::supervisor::{self, Root};
use super::terminals::Terminals;
use crate::platform::tick;

pub struct Reconcile;

#[derive(Clone)]
pub struct Setup {
    pub root: Root,
    pub host: Mailbox<host::Message>,
    pub terminals: Terminals,
    pub health: Health,
}

pub struct Reconciler {
    setup: Setup,
    me: Mailbox<Reconcile>,
    _timer: Task,
    ping_all: Option<Task>,
}

impl Worker for Reconciler {
    type Message = Reconcile;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Reconcile>) -> Result<Self> {
        Ok(Self {
            setup,
            _timer: me.at(tick::next_of_every(tick::RECONCILE), Reconcile),
            me,
            ping_all: None,
        })
    }

    async fn handle(&mut self, Reconcile: Reconcile) -> Result<()> {
        self._timer = self.me.at(tick::next_of_every(tick::RECONCILE), Reconcile);
        let Setup { root, host, terminals, health } = self.setup.clone();
        if self.ping_all.as_ref().is_none_or(Task::is_finished) {
            let (reply, all_answered) = oneshot::channel();
            root.send(supervisor::Message::Ping(reply));
            self.ping_all = Some(Task::spawn(async move {
                if all_answered.await.is_ok() {
                    health.beat();
                }
            }));
        }
        host.nudge(host::Message::Reconcile);
        // Timers stop while the machine sleeps, but deadlines are in wall time.
        root.send(supervisor::Message::WakeSessions);
        terminals.reconcile();
        Ok(())
    }
}
