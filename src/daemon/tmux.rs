//! The actor that runs tmux's batches, and publishes what they find.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;
use chrono::Utc;
use tokio::sync::watch;

use super::actor::{Mailbox, Task, Worker};
use super::health::{Delivery, Health};
use super::settings::ActiveSettings;
use crate::domain::{PaneId, ServerId};
use crate::hosts::remote::UnshownSessions;
use crate::hosts::{PaintFeed, Views};
use crate::platform::paths::Paths;
use crate::terminals::plan::{Placements, set_placements};
use crate::terminals::tmux::{Batch, NAME, Painter};
use crate::terminals::{
    HostTerminals, Paint, PaintChange, TmuxVisibility, replace_hosts, set_watched,
};

const FRAME_INTERVAL: Duration = Duration::from_millis(400);

/// Each server in use, with what went wrong if its last batch failed.
pub type Servers = BTreeMap<ServerId, Option<String>>;

pub enum Message {
    Paint,
    Reread,
    Audit,
    NextFrame,
    Painted(Box<Batch>, Result<()>),
}

#[derive(Clone)]
pub struct Setup {
    pub paths: Paths,
    pub views: watch::Receiver<Views>,
    pub active_settings: watch::Receiver<ActiveSettings>,
    pub watched: watch::Sender<BTreeSet<PaneId>>,
    pub places: watch::Sender<BTreeMap<PaneId, String>>,
    pub placements: watch::Sender<Placements>,
    pub servers: watch::Sender<Servers>,
    pub host_terminals: watch::Sender<HostTerminals>,
    pub visibility: watch::Receiver<TmuxVisibility>,
    pub health: Health,
}

pub struct TmuxConnection {
    setup: Setup,
    me: Mailbox<Message>,
    feed: PaintFeed,
    unshown: UnshownSessions,
    painter: Painter,
    /// The panes in which a client of another multiplexer runs.
    outer_panes: BTreeMap<PaneId, Paint>,
    batches: BTreeMap<ServerId, Task>,
    next_frame: Option<Task>,
    _following: [Task; 4],
}

impl Worker for TmuxConnection {
    type Message = Message;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Message>) -> Result<Self> {
        setup.host_terminals.send_modify(|hosts| hosts.retain(|_, it| it.terminal != NAME));
        Ok(Self {
            feed: PaintFeed::default(),
            unshown: UnshownSessions::default(),
            painter: Painter::load(&setup.paths)?,
            outer_panes: BTreeMap::new(),
            batches: BTreeMap::new(),
            next_frame: None,
            _following: [
                me.follow(&setup.views, || Message::Paint),
                me.follow(&setup.active_settings, || Message::Paint),
                me.follow(&setup.host_terminals.subscribe(), || Message::Paint),
                me.follow(&setup.visibility, || Message::Paint),
            ],
            setup,
            me,
        })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        self.take_changes();
        match message {
            Message::Paint => {}
            Message::Audit => self.painter.audit(),
            Message::Reread => self.painter.reread(),
            Message::NextFrame => {
                self.next_frame = None;
                self.painter.next_frame();
            }
            Message::Painted(batch, result) => self.finish(batch, result),
        }
        self.painter.save();
        self.start_batches();
        if self.next_frame.is_none() && self.painter.is_spinning() {
            self.next_frame = Some(self.me.after(FRAME_INTERVAL, Message::NextFrame));
        }
        self.publish();
        Ok(())
    }

    async fn stop(&mut self) {
        self.batches.clear();
        self.take_changes();
        self.painter.save();
        self.painter.apply_once(self.sets_up()).await;
    }
}

impl TmuxConnection {
    fn sets_up(&self) -> bool {
        self.setup.active_settings.borrow().settings().tmux.set_up
    }

    fn take_changes(&mut self) {
        let mut changes = self.feed.read(&self.setup.views.borrow(), |pane| pane.terminal == NAME);
        changes.retain(|change| !self.outer_panes.contains_key(&change.pane));
        changes.extend(self.changes_of_outer_panes());
        for change in changes {
            self.setup.host_terminals.send_if_modified(|hosts| {
                let hosts = hosts.values_mut();
                hosts.fold(false, |any, it| it.set_paint(&change.pane, change.paint.as_ref()) | any)
            });
            self.painter.want(change);
        }
        if let Some(states) = self.unshown.read(&self.setup.views.borrow(), NAME) {
            self.painter.count_elsewhere(states);
        }
    }

    fn changes_of_outer_panes(&mut self) -> Vec<PaintChange> {
        let (hosts, views) = (self.setup.host_terminals.borrow(), self.setup.views.borrow());
        let others = hosts.iter().filter(|(_, host)| host.terminal != NAME);
        let now = others.filter_map(|(tty, it)| it.as_pane(tty)).filter(|it| it.0.terminal == NAME);
        let before = std::mem::replace(&mut self.outer_panes, now.collect());
        let panes = BTreeSet::from_iter(before.keys().chain(self.outer_panes.keys()));
        let changed = panes.into_iter().filter(|&it| before.get(it) != self.outer_panes.get(it));
        let change = |pane: &PaneId| {
            let own = views.of_pane(pane);
            let paint = self.outer_panes.get(pane).or_else(|| own?.shown_paint()).cloned();
            let has_session = paint.is_some() || own.is_some();
            PaintChange { pane: pane.clone(), paint, has_session, cause: None }
        };
        changed.map(change).collect()
    }

    fn start_batches(&mut self) {
        for mut batch in self.painter.start_batches(self.sets_up()) {
            let begin = |cause| self.setup.health.begin_delivery(&cause, NAME);
            let deliveries: Vec<_> = batch.causes.drain(..).map(begin).collect();
            let id = batch.id.clone();
            let me = self.me.clone();
            let run = async move {
                let result = batch.run(|| deliveries.into_iter().for_each(Delivery::arrived)).await;
                me.send(Message::Painted(batch, result));
            };
            self.batches.insert(id, Task::spawn(run));
        }
    }

    fn finish(&mut self, batch: Box<Batch>, result: Result<()>) {
        let id = batch.id.clone();
        self.batches.remove(&id);
        if let Some(new) = self.painter.finish(batch, result, Utc::now()) {
            self.setup.places.send_replace(self.painter.places());
            let placements = self.painter.placements();
            self.setup.placements.send_if_modified(|all| set_placements(all, NAME, placements));
            self.setup
                .host_terminals
                .send_if_modified(|hosts| replace_hosts(hosts, |it| it.server == id, new));
        }
    }

    fn publish(&self) {
        let waiting_since = |pane: &PaneId| {
            let views = self.setup.views.borrow();
            let waits = views.of_pane(pane)?.sessions.iter().filter(|it| it.state.is_wait());
            waits.map(|session| session.since).min()
        };
        let panes =
            self.painter.watched(&self.setup.visibility.borrow(), waiting_since, Utc::now());
        self.setup.watched.send_if_modified(|watched| set_watched(watched, NAME, panes));
        let servers = self.painter.problems();
        self.setup.servers.send_if_modified(|old| std::mem::replace(old, servers) != *old);
    }
}
