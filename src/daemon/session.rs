//! The actor of one seat: it applies its sessions' events, and publishes what they should show.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use chrono::Utc;
use parking_lot::Mutex;
use tokio::sync::watch;

use super::actor::{Mailbox, Task, Worker};
use super::instance::Tenure;
use super::settings::InForce;
use super::terminals::Terminals;
use crate::session::{Event, Time};
use crate::terminals::Pane;
use crate::tracking::{Roster, Seat, SeatView, Views};

/// Events, the settings, the focus or the time have moved on.
pub struct Update;

#[derive(Clone)]
pub struct Setup {
    pub home: PathBuf,
    pub roster: Arc<Mutex<Roster>>,
    pub in_force: watch::Receiver<InForce>,
    pub watched: watch::Receiver<BTreeSet<Pane>>,
    pub views: watch::Sender<Views>,
    pub terminals: Terminals,
    pub tenure: Tenure,
}

pub struct SessionActor {
    seat: Seat,
    setup: Setup,
    me: Mailbox<Update>,
    _timer: Option<Task>,
    _following: [Task; 2],
}

impl Worker for SessionActor {
    type Message = Update;
    type Setup = (Seat, Setup);

    fn start((seat, setup): Self::Setup, me: Mailbox<Update>) -> Result<Self> {
        let _following =
            [me.follow(&setup.in_force, || Update), me.follow(&setup.watched, || Update)];
        let mut actor = Self { seat, setup, me, _timer: None, _following };
        actor.update();
        Ok(actor)
    }

    async fn handle(&mut self, Update: Update) -> Result<()> {
        self.update();
        Ok(())
    }
}

impl SessionActor {
    pub fn name(seat: &Seat) -> String {
        match seat {
            Seat::Pane(pane @ Pane::Tmux { server, .. }) => {
                format!("session {pane} of {}", server.pid)
            }
            Seat::Pane(pane) => format!("session {pane}"),
            Seat::Alone(key) => format!("session {key}"),
        }
    }

    fn update(&mut self) {
        let Setup { home, roster, in_force, watched, views, terminals, tenure } = &self.setup;
        let (now, in_force, mut roster) = (Utc::now(), in_force.borrow(), roster.lock());
        let (settings, rules) = (in_force.settings(), in_force.settings().sessions.rules());
        let pane = if let Seat::Pane(pane) = &self.seat { Some(pane) } else { None };
        let is_watched = pane.is_some_and(|pane| watched.borrow().contains(pane));

        let (mut cause, mut alert, mut deadline) = (None, false, None::<Time>);
        for (_, tracked) in roster.seated(&self.seat) {
            tracked.settle(now, rules);
            cause = tracked.changed_by.take().or(cause);
            if is_watched && tracked.session.state().is_wait() {
                tracked.session.apply(Event::Seen, now, rules);
            }
            alert |= tracked.session.take_alert(now) && tracked.facts.role.alerts();
            deadline = deadline.into_iter().chain(tracked.session.deadline()).min();
        }
        self._timer =
            deadline.map(|at| self.me.after((at - now).to_std().unwrap_or_default(), Update));

        let view =
            SeatView::of(&self.seat, &mut roster, settings, home).filter(|_| !in_force.disabled);
        if let Some(pane) = pane.filter(|_| {
            alert
                && view.as_ref().is_some_and(|view| view.is_painted && view.paint.wants_attention)
                && settings.tab.attention
                && !tenure.is_over()
        }) {
            terminals.request_attention(pane);
        }
        views.send_if_modified(|views| match (view, views.0.get(&self.seat)) {
            (None, _) => views.0.remove(&self.seat).is_some(),
            (Some(new), Some(old))
                if (&new.sessions, &new.paint, new.is_painted)
                    == (&old.sessions, &old.paint, old.is_painted) =>
            {
                false
            }
            (Some(new), old) => {
                let cause = cause.or_else(|| old?.cause.clone());
                views.0.insert(self.seat.clone(), SeatView { cause, ..new });
                true
            }
        });
    }
}
