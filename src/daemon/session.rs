//! The actor of one seat: it applies its sessions' events, and publishes what they should show.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use chrono::Utc;
use parking_lot::Mutex;
use tokio::sync::watch;

use super::actor::{Mailbox, Task, Worker};
use super::instance::DaemonLock;
use super::settings::ActiveSettings;
use super::terminals::Terminals;
use crate::domain::PaneId;
use crate::domain::{Event, Time};
use crate::hosts::{DisplayTarget, SessionRegistry, TargetView, Views};

/// Events, the settings, the focus or the time have moved on.
pub struct Update;

#[derive(Clone)]
pub struct Setup {
    pub home: PathBuf,
    pub registry: Arc<Mutex<SessionRegistry>>,
    pub active_settings: watch::Receiver<ActiveSettings>,
    pub watched: watch::Receiver<BTreeSet<PaneId>>,
    pub views: watch::Sender<Views>,
    pub terminals: Terminals,
    pub daemon_lock: DaemonLock,
}

pub struct SessionActor {
    target: DisplayTarget,
    setup: Setup,
    me: Mailbox<Update>,
    _timer: Option<Task>,
    _following: [Task; 2],
}

impl Worker for SessionActor {
    type Message = Update;
    type Setup = (DisplayTarget, Setup);

    fn start((target, setup): Self::Setup, me: Mailbox<Update>) -> Result<Self> {
        let _following =
            [me.follow(&setup.active_settings, || Update), me.follow(&setup.watched, || Update)];
        let mut actor = Self { target, setup, me, _timer: None, _following };
        actor.update();
        Ok(actor)
    }

    async fn handle(&mut self, Update: Update) -> Result<()> {
        self.update();
        Ok(())
    }
}

impl SessionActor {
    pub fn name(target: &DisplayTarget) -> String {
        match target {
            DisplayTarget::Pane(pane @ PaneId::Tmux { server, .. }) => {
                format!("session {pane} of {}", server.pid)
            }
            DisplayTarget::Pane(pane) => format!("session {pane}"),
            DisplayTarget::Alone(key) => format!("session {key}"),
        }
    }

    fn update(&mut self) {
        let Setup { home, registry, active_settings, watched, views, terminals, daemon_lock } =
            &self.setup;
        let (now, active_settings, mut registry) =
            (Utc::now(), active_settings.borrow(), registry.lock());
        let (settings, rules) =
            (active_settings.settings(), active_settings.settings().sessions.rules());
        let pane = if let DisplayTarget::Pane(pane) = &self.target { Some(pane) } else { None };
        let is_watched = pane.is_some_and(|pane| watched.borrow().contains(pane));

        let (mut cause, mut alert, mut deadline) = (None, false, None::<Time>);
        for (_, entry) in registry.sessions_at(&self.target) {
            entry.settle(now, rules);
            cause = entry.changed_by.take().or(cause);
            if is_watched && entry.session.state().is_wait() {
                entry.session.apply(Event::Seen, now, rules);
            }
            alert |= entry.session.take_alert(now) && entry.info.role.alerts();
            deadline = deadline.into_iter().chain(entry.session.deadline()).min();
        }
        self._timer =
            deadline.map(|at| self.me.after((at - now).to_std().unwrap_or_default(), Update));

        let view = TargetView::of(&self.target, &mut registry, settings, home)
            .filter(|_| !active_settings.disabled);
        if let Some(pane) = pane.filter(|_| {
            alert
                && view.as_ref().is_some_and(|view| view.is_painted && view.paint.wants_attention)
                && settings.tab.attention
                && !daemon_lock.is_over()
        }) {
            terminals.request_attention(pane);
        }
        views.send_if_modified(|views| {
            views.set(&self.target, view.map(|view| TargetView { cause, ..view }))
        });
    }
}
