//! The actor that catches what events miss: dead processes, changed files and changed paint.

use std::sync::{Arc, Weak};

use anyhow::Result;

use super::actor::{Mailbox, Task, Worker};
use super::health::{Health, Ping};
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
    unanswered_ping: Weak<Ping>,
}

impl Worker for Reconciler {
    type Message = Reconcile;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Reconcile>) -> Result<Self> {
        Ok(Self {
            setup,
            _timer: me.at(tick::next_of_every(tick::RECONCILE), Reconcile),
            me,
            unanswered_ping: Weak::new(),
        })
    }

    async fn handle(&mut self, Reconcile: Reconcile) -> Result<()> {
        self._timer = self.me.at(tick::next_of_every(tick::RECONCILE), Reconcile);
        let Setup { root, host, terminals, health } = &self.setup;
        if self.unanswered_ping.strong_count() == 0 {
            let ping = health.begin_ping();
            self.unanswered_ping = Arc::downgrade(&ping);
            root.send(supervisor::Message::Ping(ping));
        }
        host.nudge(host::Message::Reconcile);
        // Timers stop while the machine sleeps, but deadlines are in wall time.
        root.send(supervisor::Message::WakeSessions);
        terminals.reconcile();
        Ok(())
    }
}
