//! The actor of one display target. It owns its sessions' state, applies their events, and
//! publishes a snapshot and a view after each change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use chrono::Utc;
use tokio::sync::watch;

use super::actor::{Mailbox, Task, Worker};
use super::handover::Handover;
use super::instance::DaemonLock;
use super::settings::ActiveSettings;
use super::supervisor::{Child, SessionChildren};
use super::terminals::Terminals;
use crate::domain::{PaneId, ServerId};
use crate::hosts::{DisplayTarget, Snapshots, TargetSessions, TargetView, Views};

/// The host's update, the settings, the focus or the time have changed.
pub struct Advance;

#[derive(Clone)]
pub struct Setup {
    pub home: PathBuf,
    pub active_settings: watch::Receiver<ActiveSettings>,
    pub watched: watch::Receiver<BTreeSet<PaneId>>,
    pub snapshots: watch::Sender<Snapshots>,
    pub views: watch::Sender<Views>,
    /// Gives the host what its checkpoint should have.
    pub confirm: Arc<dyn Fn(TargetSessions) + Send + Sync>,
    pub terminals: Terminals,
    pub daemon_lock: DaemonLock,
    pub handover: Handover,
}

pub struct SessionActor {
    target: DisplayTarget,
    state: TargetSessions,
    update: watch::Receiver<TargetSessions>,
    setup: Setup,
    me: Mailbox<Advance>,
    _timer: Option<Task>,
    _following: [Task; 2],
}

impl Worker for SessionActor {
    type Message = Advance;
    type Setup = (DisplayTarget, watch::Receiver<TargetSessions>, Setup);

    fn start((target, mut update, setup): Self::Setup, me: Mailbox<Advance>) -> Result<Self> {
        let _following =
            [me.follow(&setup.active_settings, || Advance), me.follow(&setup.watched, || Advance)];
        // After a restart, it goes on from what it last published.
        let state = setup.snapshots.borrow().get(&target).cloned().unwrap_or_default();
        update.mark_changed();
        let mut actor = Self { target, state, update, setup, me, _timer: None, _following };
        actor.advance();
        Ok(actor)
    }

    async fn handle(&mut self, Advance: Advance) -> Result<()> {
        self.advance();
        Ok(())
    }
}

impl SessionActor {
    fn advance(&mut self) {
        // The supervisor has dropped this target, and nothing of it must be published again.
        let Ok(has_update) = self.update.has_changed() else { return };
        if has_update {
            self.state.take_in(self.update.borrow_and_update().clone());
        }
        let Self { target, state, setup, .. } = self;
        let (now, active) = (Utc::now(), setup.active_settings.borrow());
        let settings = active.settings();
        let is_watched = target.pane().is_some_and(|pane| setup.watched.borrow().contains(pane));
        let progress = state.advance(now, settings.sessions.rules(), is_watched);
        let delay = progress.deadline.map(|at| (at - now).to_std().unwrap_or_default());
        self._timer = delay.map(|delay| self.me.after(delay, Advance));

        let view = TargetView::of(state, settings, &setup.home).filter(|_| !active.disabled);
        if let Some(pane) = target.pane()
            && progress.is_alert_due
            && view.as_ref().is_some_and(|view| view.is_painted && view.paint.wants_attention)
            && settings.tab.attention
            && view
                .iter()
                .flat_map(|it| it.sessions.first())
                .all(|it| !setup.handover.is_taken(&it.id()))
            && !setup.daemon_lock.is_over()
        {
            setup.terminals.request_attention(pane);
        }
        let view = view.map(|view| TargetView { cause: progress.cause, ..view });
        setup.views.send_if_modified(|views| views.set(target, view));
        if has_update || progress.has_changed {
            setup.snapshots.send_modify(|all| drop(all.insert(target.clone(), state.clone())));
        }
        if progress.has_changed {
            (setup.confirm)(state.clone());
        }
    }
}

/// Each session actor's address, and its host's latest update.
pub struct SessionActors {
    setup: Setup,
    running: BTreeMap<DisplayTarget, (watch::Sender<TargetSessions>, Mailbox<Advance>)>,
}

impl SessionActors {
    pub fn new(setup: Setup) -> Self {
        Self { setup, running: BTreeMap::new() }
    }
}

impl SessionChildren for SessionActors {
    fn latest(&self, target: &DisplayTarget) -> Option<watch::Ref<'_, TargetSessions>> {
        Some(self.running.get(target)?.0.borrow())
    }

    fn deliver(&mut self, target: &DisplayTarget, update: TargetSessions) -> Option<Child> {
        if let Some((latest, mailbox)) = self.running.get(target) {
            latest.send_replace(update);
            mailbox.nudge(Advance);
            return None;
        }
        let name = name(target, &update);
        let ((latest, update), mailbox) = (watch::channel(update), Mailbox::default());
        let setup = (target.clone(), update, self.setup.clone());
        let child = Child::new::<SessionActor>(name, setup, &mailbox);
        self.running.insert(target.clone(), (latest, mailbox));
        Some(child)
    }

    fn remove(&mut self, target: &DisplayTarget) {
        self.running.remove(target);
        self.setup.snapshots.send_modify(|all| drop(all.remove(target)));
        self.setup.views.send_if_modified(|views| views.set(target, None));
    }

    fn wake_by_the_clock(&self) {
        let (snapshots, now) = (self.setup.snapshots.borrow(), Utc::now());
        let awaiting = snapshots.iter().filter(|(_, state)| state.depends_on_the_clock(now));
        let running = awaiting.filter_map(|(target, _)| self.running.get(target));
        running.for_each(|(_, mailbox)| mailbox.nudge(Advance));
    }

    fn clear_views(&self) {
        self.setup.views.send_modify(Views::clear);
    }
}

fn name(target: &DisplayTarget, sessions: &TargetSessions) -> String {
    match target {
        DisplayTarget::Pane(
            pane @ PaneId { server: Some(ServerId { pid: Some(pid), .. }), .. },
        ) => {
            format!("session {pane} of {pid}")
        }
        DisplayTarget::Pane(pane) => format!("session {pane}"),
        DisplayTarget::Alone(_) => {
            format!("session {}", String::from_iter(sessions.visible().map(|(_, view)| view.id())))
        }
    }
}
