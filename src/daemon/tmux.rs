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
use crate::hosts::{PaintFeed, Views};
use crate::platform::paths::Paths;
use crate::terminals::plan::{Placements, set_placements};
use crate::terminals::tmux::{Batch, NAME, Painter};
use crate::terminals::{HostTerminals, TmuxVisibility, set_watched};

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
    painter: Painter,
    batches: BTreeMap<ServerId, Task>,
    next_frame: Option<Task>,
    _following: [Task; 3],
}

impl Worker for TmuxConnection {
    type Message = Message;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Message>) -> Result<Self> {
        setup.host_terminals.send_replace(HostTerminals::new());
        Ok(Self {
            feed: PaintFeed::default(),
            painter: Painter::load(&setup.paths)?,
            batches: BTreeMap::new(),
            next_frame: None,
            _following: [
                me.follow(&setup.views, || Message::Paint),
                me.follow(&setup.active_settings, || Message::Paint),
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
        for change in self.feed.read(&self.setup.views.borrow(), |pane| pane.terminal == NAME) {
            self.setup.host_terminals.send_if_modified(|hosts| {
                let hosts = hosts.values_mut();
                hosts.fold(false, |any, it| it.set_paint(&change.pane, change.paint.as_ref()) | any)
            });
            self.painter.want(change);
        }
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
            self.setup.host_terminals.send_if_modified(|hosts| {
                let old: HostTerminals = hosts.extract_if(.., |_, it| it.server == id).collect();
                let has_changed = old != new;
                hosts.extend(new);
                has_changed
            });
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
