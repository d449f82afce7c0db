//! The actor that catches what events miss: dead processes, unheard files and drifted paint.

use anyhow::Result;
use tokio::sync::oneshot;

use super::actor::{Mailbox, Task, Worker};
use super::health::Health;
use super::seats::Seats;
use super::supervisor::{self, Root};
use super::terminals::Terminals;
use super::{intake, pulse};

/// Seven seconds.
const PULSES: u32 = 8;

pub struct Reconcile;

#[derive(Clone)]
pub struct Setup {
    pub root: Root,
    pub intake: Mailbox<intake::Message>,
    pub seats: Seats,
    pub terminals: Terminals,
    pub health: Health,
}

pub struct Reconciler {
    setup: Setup,
    me: Mailbox<Reconcile>,
    _timer: Task,
    roll_call: Option<Task>,
}

impl Worker for Reconciler {
    type Message = Reconcile;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Reconcile>) -> Result<Self> {
        Ok(Self {
            setup,
            _timer: me.at(pulse::next_of_every(PULSES), Reconcile),
            me,
            roll_call: None,
        })
    }

    async fn handle(&mut self, Reconcile: Reconcile) -> Result<()> {
        self._timer = self.me.at(pulse::next_of_every(PULSES), Reconcile);
        let Setup { root, intake, seats, terminals, health } = self.setup.clone();
        if self.roll_call.as_ref().is_none_or(Task::is_finished) {
            let (reply, all_answered) = oneshot::channel();
            root.send(supervisor::Message::Ping(reply));
            self.roll_call = Some(Task::spawn(async move {
                if all_answered.await.is_ok() {
                    health.beat();
                }
            }));
        }
        root.send(supervisor::Message::MatchSeats);
        intake.nudge(intake::Message::Reconcile);
        // Timers stop while the machine sleeps, but deadlines are in wall time.
        seats.wake_all();
        terminals.reconcile();
        Ok(())
    }
}
