//! The actor that keeps every tmux server's options current, with one batch in flight for each.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;
use chrono::Utc;
use futures_util::future::join_all;
use tokio::sync::watch;

use super::actor::{Mailbox, Task, Worker};
use super::health::{Delivery, Health, NewCauses};
use super::settings::ActiveSettings;
use super::terminals::set_watched;
use crate::domain::{PaneId, ServerId};
use crate::hosts::{DisplayTarget, Views};
use crate::platform::paths::Paths;
use crate::terminals::iterm2::TmuxVisibility;
use crate::terminals::tmux::{
    self, DesiredPaint, Paints, Presence, Server, Snapshot, TmuxHostTerminal, TmuxHostTerminals,
    Viewer,
};

const FRAME_INTERVAL: Duration = Duration::from_millis(400);

/// Each server in use, with what went wrong if its last batch failed.
pub type Servers = BTreeMap<ServerId, Option<String>>;

pub enum Message {
    Paint,
    /// A server has changed.
    Reread,
    /// A server may have changed behind our back.
    Audit,
    NextFrame,
    Painted(ServerId, Box<Result<Server>>),
}

#[derive(Clone)]
pub struct Setup {
    pub paths: Paths,
    pub views: watch::Receiver<Views>,
    pub active_settings: watch::Receiver<ActiveSettings>,
    pub watched: watch::Sender<BTreeSet<PaneId>>,
    pub servers: watch::Sender<Servers>,
    pub host_terminals: watch::Sender<TmuxHostTerminals>,
    pub visibility: watch::Receiver<TmuxVisibility>,
    pub health: Health,
}

struct Link {
    server: Server,
    /// What the latest batch was given.
    sent: Option<DesiredPaint>,
    batch: Option<Task>,
    is_stale: bool,
    is_due_an_audit: bool,
    error: Option<String>,
    causes: NewCauses,
    presence: Presence,
}

impl Link {
    fn new(id: ServerId) -> Self {
        let causes = NewCauses::default();
        Self {
            server: Server::new(id),
            sent: None,
            batch: None,
            is_stale: false,
            is_due_an_audit: false,
            error: None,
            causes,
            presence: Presence::default(),
        }
    }
}

pub struct TmuxConnection {
    setup: Setup,
    me: Mailbox<Message>,
    links: BTreeMap<ServerId, Link>,
    /// What the views asked for when they last changed.
    wanted: BTreeMap<ServerId, Paints>,
    commands: ShellCommands,
    frame: usize,
    next_frame: Option<Task>,
    _following: [Task; 3],
}

impl Worker for TmuxConnection {
    type Message = Message;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Message>) -> Result<Self> {
        let in_use = tmux::servers_in_use(&setup.paths.state_dir)?;
        let wanted = setup.views.borrow().tmux_paints();
        Ok(Self {
            wanted,
            links: in_use.into_iter().map(|id| (id.clone(), Link::new(id))).collect(),
            commands: ShellCommands {
                on_change: tmux::on_change(&setup.paths)?,
                jump: tmux::jump()?,
            },
            frame: 0,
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
        let in_use_before: Vec<ServerId> = self.links.keys().cloned().collect();
        match message {
            Message::Paint => self.wanted = self.setup.views.borrow().tmux_paints(),
            Message::Audit => self.links.values_mut().for_each(|link| link.is_due_an_audit = true),
            Message::Reread => self.links.values_mut().for_each(|link| link.is_stale = true),
            Message::NextFrame => (self.frame, self.next_frame) = (self.frame + 1, None),
            Message::Painted(id, result) => self.take_result(id, *result),
        }
        self.start_batches();
        if self.next_frame.is_none() && self.links.values().any(|link| link.server.is_spinning()) {
            self.next_frame = Some(self.me.after(FRAME_INTERVAL, Message::NextFrame));
        }
        if !self.links.keys().eq(&in_use_before) {
            tmux::save_servers_in_use(
                &self.setup.paths.state_dir,
                self.links.keys().cloned().collect(),
            );
        }
        self.publish();
        Ok(())
    }

    async fn stop(&mut self) {
        self.wanted = self.setup.views.borrow().tmux_paints();
        self.publish();
        let sets_up = self.sets_up();
        let finish = |id: ServerId| {
            let wish = self.commands.wish(self.wanted.get(&id), sets_up, None);
            async move { Server::apply_once(id, &wish).await }
        };
        join_all(std::mem::take(&mut self.links).into_keys().map(finish)).await;
    }
}

impl TmuxConnection {
    fn sets_up(&self) -> bool {
        self.setup.active_settings.borrow().settings().tmux.set_up
    }

    fn start_batches(&mut self) {
        let sets_up = self.sets_up();
        for id in self.wanted.keys() {
            self.links.entry(id.clone()).or_insert_with(|| Link::new(id.clone()));
        }
        let views = self.setup.views.borrow();
        for (id, link) in self.links.iter_mut().filter(|(_, link)| link.batch.is_none()) {
            // Only a server that spins is written to for a new frame.
            let last_frame = link
                .sent
                .as_ref()
                .and_then(|sent| sent.frame)
                .filter(|_| !link.server.is_spinning());
            let wish =
                self.commands.wish(self.wanted.get(id), sets_up, last_frame.or(Some(self.frame)));
            let is_audit = std::mem::take(&mut link.is_due_an_audit);
            if link.sent.as_ref() == Some(&wish) && !link.is_stale && !is_audit {
                continue;
            }
            let mut server = link.server.clone();
            if std::mem::take(&mut link.is_stale) {
                server.forget();
            }
            let here = views.panes().filter(|(pane, _)| tmux::server_of(pane) == Some(id));
            let causes = link.causes.take(here);
            let deliveries: Vec<_> = causes
                .iter()
                .map(|cause| self.setup.health.begin_delivery(cause, "tmux"))
                .collect();
            let (me, id) = (self.me.clone(), id.clone());
            link.sent = Some(wish.clone());
            link.batch = Some(Task::spawn(async move {
                let mut result =
                    if is_audit { server.audit(&wish).await } else { server.paint(&wish).await };
                if result.is_ok() {
                    deliveries.into_iter().for_each(Delivery::arrived);
                    result = server.keep_set_up(&wish).await;
                }
                me.send(Message::Painted(id, Box::new(result.map(|()| server))));
            }));
        }
    }

    fn take_result(&mut self, id: ServerId, result: Result<Server>) {
        let Some(link) = self.links.get_mut(&id) else { return };
        link.batch = None;
        let error =
            result.map(|server| link.server = server).err().map(|error| format!("{error:#}"));
        if let Some(error) = &error {
            link.server.forget();
            if link.error.is_none() {
                tracing::warn!(socket = %id.socket.display(), error);
            }
        }
        link.error = error;
        if let Some(snapshot) = link.server.snapshot() {
            link.presence.observe(snapshot, Utc::now());
        }
        // A server that is only slow still has our options on it, so it is tried again.
        let is_finished_with = link.error.is_none() || !id.is_running();
        if is_finished_with && link.sent.as_ref().is_some_and(|sent| sent.on_change.is_none()) {
            self.links.remove(&id);
        }
    }

    /// It takes evidence: the word of iTerm2 or of the terminal, or an act of the user's in a wait.
    fn is_looking(
        &self,
        link: &Link,
        snapshot: &Snapshot,
        viewer: &Viewer,
        pane: &PaneId,
        visibility: &TmuxVisibility,
    ) -> bool {
        let has_acted = || {
            let views = self.setup.views.borrow();
            views.get(&DisplayTarget::Pane(pane.clone())).is_some_and(|view| {
                view.sessions.iter().any(|session| {
                    session.state.is_wait()
                        && link.presence.has_acted(viewer, session.since, Utc::now())
                })
            })
        };
        viewer.is_focused
            && !visibility.hidden_ttys.contains(&viewer.tty)
            && (visibility.front_tty.as_ref() == Some(&viewer.tty)
                || snapshot.has_reported_focus(viewer)
                || has_acted())
    }

    fn publish(&self) {
        let visibility = self.setup.visibility.borrow();
        let (mut watched, mut host_terminals) =
            (Vec::from_iter(visibility.watched.clone()), TmuxHostTerminals::new());
        for (server, link) in &self.links {
            let Some(snapshot) = link.server.snapshot() else { continue };
            for viewer in snapshot.screens() {
                let pane = tmux::pane(server, &viewer.pane);
                if self.is_looking(link, snapshot, viewer, &pane, &visibility) {
                    watched.push(pane);
                }
            }
            host_terminals.extend(TmuxHostTerminal::all(
                server,
                snapshot,
                self.wanted.get(server).unwrap_or(&Paints::new()),
            ));
        }
        set_watched(&self.setup.watched, "tmux", watched);
        self.setup
            .host_terminals
            .send_if_modified(|old| std::mem::replace(old, host_terminals) != *old);
        let servers: Servers =
            self.links.iter().map(|(id, link)| (id.clone(), link.error.clone())).collect();
        self.setup.servers.send_if_modified(|old| std::mem::replace(old, servers) != *old);
    }
}

/// What tmux runs for us.
struct ShellCommands {
    on_change: String,
    jump: String,
}

impl ShellCommands {
    /// A server with no session at all gets no hooks and no set-up either.
    fn wish(&self, paints: Option<&Paints>, sets_up: bool, frame: Option<usize>) -> DesiredPaint {
        DesiredPaint {
            on_change: paints.is_some().then(|| self.on_change.clone()),
            jump: (paints.is_some() && sets_up).then(|| self.jump.clone()),
            paints: paints.cloned().unwrap_or_default(),
            frame,
        }
    }
}
