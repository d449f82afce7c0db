//! The actor that holds the one connection to iTerm2.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::sync::{oneshot, watch};
use tokio::time::Instant;

use super::actor::{Mailbox, Task, Worker};
use super::health::{Delivery, FreshCauses, Health};
use super::iterm_prompts::Shells;
use super::settings::InForce;
use super::terminals::set_watched;
use crate::agents::claude::wiring;
use crate::platform::files::Stamp;
use crate::platform::paths::Paths;
use crate::settings::Color;
use crate::telemetry::Cause;
use crate::terminals::iterm2::{self, Client, Hosts, Painter, Refusal, Sight, Wishes};
use crate::terminals::tmux::Outers;
use crate::terminals::{Pane, escapes};
use crate::tracking::Views;

/// Trying a socket that nobody listens on costs nothing and disturbs nobody.
const KNOCK_INTERVAL: Duration = Duration::from_secs(1);
/// First and longest delays after a connection breaks, and after one is refused.
const AFTER_A_BREAK: (Duration, Duration) = (Duration::from_millis(10), Duration::from_secs(4));
const AFTER_A_REFUSAL: (Duration, Duration) = (Duration::from_secs(5), Duration::from_secs(600));
/// A connection that lasts this long starts the back-off afresh.
const STABLE_AFTER: Duration = Duration::from_secs(2);
/// After this long without a connection, panes are painted through their ttys.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Link {
    #[default]
    Connecting,
    Connected {
        /// Sessions, and tmux clients' ttys, that this iTerm2 does not have.
        unknown: BTreeSet<String>,
    },
    Down(Refusal),
}

impl Link {
    /// Why the API cannot paint this session.
    pub fn obstacle(&self, session: &str) -> Option<String> {
        match self {
            Self::Connected { unknown } if unknown.contains(session) => {
                Some("iTerm2 does not know this pane".into())
            }
            Self::Connected { .. } | Self::Connecting => None,
            Self::Down(refusal) => Some(refusal.cause()),
        }
    }
}

pub enum Message {
    Paint,
    Reconcile,
    Repaint,
    Connect,
    StillConnecting,
    Connected(Result<Client, Refusal>),
    Attention(Pane),
    Titles(oneshot::Sender<Vec<(Pane, String)>>),
    /// With the tty of the tmux client that shows the pane, if it is tmux's.
    Focus(Pane, Option<String>, oneshot::Sender<Result<()>>),
    Text(String, oneshot::Sender<Result<String>>),
    ShownColor(String, oneshot::Sender<Result<Option<Color>>>),
}

#[derive(Clone)]
pub struct Setup {
    pub paths: Paths,
    pub views: watch::Receiver<Views>,
    pub in_force: watch::Receiver<InForce>,
    pub watched: watch::Sender<BTreeSet<Pane>>,
    pub link: watch::Sender<Link>,
    pub outers: watch::Receiver<Outers>,
    pub shells: Shells,
    pub sight: watch::Sender<Sight>,
    pub health: Health,
}

pub struct ITermConnection {
    setup: Setup,
    me: Mailbox<Message>,
    painter: Painter,
    hosts: Hosts,
    client: Option<(Client, Instant)>,
    /// A connection on its way, with its timer.
    attempt: Option<[Task; 2]>,
    retry: Option<Task>,
    breaks: u32,
    refusals: u32,
    /// The socket at the last attempt. A new one means that iTerm2 has started afresh.
    socket: Option<Stamp>,
    bouncing: BTreeSet<String>,
    /// By agent home: whether iTerm2's own hooks set the tab status.
    status_is_taken: BTreeMap<PathBuf, bool>,
    causes: FreshCauses,
    _following: [Task; 2],
}

impl Worker for ITermConnection {
    type Message = Message;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Message>) -> Result<Self> {
        me.send(Message::Connect);
        Ok(Self {
            painter: Painter::load(setup.paths.state_dir.clone())?,
            hosts: Hosts::default(),
            _following: [
                me.follow(&setup.views, || Message::Paint),
                me.follow(&setup.outers, || Message::Paint),
            ],
            setup,
            me,
            client: None,
            attempt: None,
            retry: None,
            breaks: 0,
            refusals: 0,
            socket: None,
            bouncing: BTreeSet::new(),
            status_is_taken: BTreeMap::new(),
            causes: FreshCauses::default(),
        })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        if let Err(error) = self.serve(message).await {
            tracing::warn!("lost iTerm2: {error:#}");
            if self.client.take().is_some_and(|(_, since)| since.elapsed() > STABLE_AFTER) {
                self.breaks = 0;
            }
            set_watched(&self.setup.watched, "iterm2", None);
            self.setup.sight.send_replace(Sight::default());
            self.set_link(match self.breaks {
                0..3 => Link::Connecting,
                _ => Link::Down(Refusal::Broken(format!("{error:#}"))),
            });
            let delay = back_off(AFTER_A_BREAK, &mut self.breaks);
            self.retry = Some(self.me.after(delay, Message::Connect));
        }
        Ok(())
    }

    async fn stop(&mut self) {
        let _ = self.paint().await;
    }
}

impl ITermConnection {
    /// An error means that the connection is lost.
    async fn serve(&mut self, message: Message) -> Result<()> {
        let client = self.client.as_ref().map(|(client, _)| client);
        match (message, client) {
            (Message::Focus(pane, tty, reply), _) => drop(reply.send(self.focus(&pane, tty).await)),
            (Message::Titles(reply), Some(client)) => {
                let titles = client.titles().await?.into_iter();
                let _ = reply
                    .send(titles.map(|(session, title)| (Pane::Iterm2(session), title)).collect());
            }
            (Message::Text(session, reply), _) => drop(reply.send(self.text(&session).await)),
            (Message::ShownColor(session, reply), _) => {
                let _ = reply
                    .send(async { Painter::shown_color(self.connection()?, &session).await }.await);
            }
            (Message::Attention(pane), Some(client)) => {
                for session in self.showing(client, &pane) {
                    client.inject(&session, &escapes::attention(true)).await?;
                    self.bouncing.insert(session);
                }
            }
            (Message::Paint, Some(client)) => {
                let is_wanted = self.setup.in_force.borrow().settings().shell.iterm2_prompts;
                for (session, prompt) in client.take_prompts().into_iter().filter(|_| is_wanted) {
                    self.setup.shells.record(client, session, prompt).await?;
                }
                self.paint().await?;
            }
            (Message::Reconcile, Some(client)) => {
                self.status_is_taken.clear();
                client.refresh().await?;
                let open = client.layout(|layout| layout.sessions());
                self.setup.shells.close(|session| !open.iter().any(|id| id == session));
                self.painter.check_for_drift(client).await?;
                self.paint().await?;
            }
            (Message::Repaint, Some(_)) => {
                self.painter.forget_what_is_shown();
                self.paint().await?;
            }
            (Message::Paint | Message::Reconcile, None) => {
                if self.retry.is_none() || self.socket != self.socket_stamp() {
                    self.connect();
                }
            }
            (Message::Connect | Message::Repaint, None) => self.connect(),
            (Message::StillConnecting, None) if *self.setup.link.borrow() == Link::Connecting => {
                let why = "no reply yet; macOS may be asking for your consent";
                self.set_link(Link::Down(Refusal::Broken(why.into())));
            }
            (Message::Connected(Ok(client)), _) => self.take_up(client).await?,
            (Message::Connected(Err(refusal)), _) => self.refused(refusal),
            (
                Message::Attention(_)
                | Message::Titles(_)
                | Message::Connect
                | Message::StillConnecting,
                _,
            ) => {}
        }
        Ok(())
    }

    fn connect(&mut self) {
        let socket = self.socket_stamp();
        // A new iTerm2 owes us nothing, and an attempt on the old one may never end.
        if std::mem::replace(&mut self.socket, socket) != socket {
            (self.breaks, self.refusals, self.attempt) = (0, 0, None);
        }
        if self.attempt.is_some() {
            return;
        }
        self.retry = None;
        if socket.is_none() {
            return self.refused(Refusal::NotListening);
        }
        let (me, home) = (self.me.clone(), self.setup.paths.home.clone());
        let listener = me.clone();
        // Painting notices a closed connection, and takes in a new layout or focus.
        let on_change = Arc::new(move || listener.nudge(Message::Paint));
        let attempt = Task::spawn(async move {
            me.send(Message::Connected(iterm2::connect(&home, on_change).await))
        });
        self.attempt = Some([attempt, self.me.after(PATIENCE, Message::StillConnecting)]);
    }

    async fn take_up(&mut self, client: Client) -> Result<()> {
        self.attempt = None;
        client.subscribe().await?;
        client.refresh().await?;
        tracing::info!("connected to iTerm2");
        self.refusals = 0;
        (self.client, self.hosts) = (Some((client, Instant::now())), Hosts::default());
        self.painter.forget_what_is_shown();
        self.paint().await
    }

    fn refused(&mut self, refusal: Refusal) {
        self.attempt = None;
        let has_work = self.painter.has_paint_to_undo()
            || (self.socket.is_some() && !self.setup.outers.borrow().is_empty())
            || self.setup.views.borrow().panes().any(|(pane, _)| matches!(pane, Pane::Iterm2(_)));
        self.setup.shells.close(|_| refusal == Refusal::NotListening);
        let delay = match refusal {
            Refusal::NotListening => has_work.then_some(KNOCK_INTERVAL),
            _ if refusal.needs_the_user() => Some(back_off(AFTER_A_REFUSAL, &mut self.refusals)),
            _ => Some(back_off(AFTER_A_BREAK, &mut self.breaks)),
        };
        self.retry = delay.map(|delay| self.me.after(delay, Message::Connect));
        self.set_link(Link::Down(refusal));
    }

    async fn paint(&mut self) -> Result<()> {
        let outers = self.setup.outers.borrow().clone();
        if let Some((client, _)) = self.client.as_ref().filter(|_| !outers.is_empty()) {
            self.hosts.learn(client).await?;
        }
        let (wishes, causes) = self.wishes(&outers);
        let Some((client, _)) = &self.client else { return Ok(()) };
        ensure!(!client.is_closed(), "the connection closed");
        let watched = client.layout(|layout| layout.watched().cloned());
        set_watched(&self.setup.watched, "iterm2", watched.map(Pane::Iterm2));
        let sight = client.layout(|layout| self.hosts.sight(layout, &outers));
        self.setup.sight.send_if_modified(|old| std::mem::replace(old, sight) != *old);

        let deliveries: Vec<_> =
            causes.iter().map(|cause| self.setup.health.begin_delivery(cause, "iterm2")).collect();
        self.painter.paint(client, &wishes).await?;
        deliveries.into_iter().for_each(Delivery::arrived);

        let is_calm = |session: &String| {
            wishes.paints.get(session).is_none_or(|(paint, _)| !paint.wants_attention)
        };
        for session in self.bouncing.extract_if(.., is_calm).collect::<Vec<_>>() {
            client.inject(&session, &escapes::attention(false)).await?;
        }
        let unknown = self.painter.unknown().iter().chain(self.hosts.strangers(&outers));
        self.set_link(Link::Connected { unknown: unknown.cloned().collect() });
        Ok(())
    }

    fn wishes(&mut self, outers: &Outers) -> (Wishes, Vec<Cause>) {
        let (views, in_force) = (self.setup.views.borrow(), self.setup.in_force.borrow());
        let ours = || views.panes().filter(|(pane, _)| matches!(pane, Pane::Iterm2(_)));
        let has_status = self.client.as_ref().is_some_and(|(client, _)| client.has_tab_status);
        let mut is_taken = |home: &PathBuf| {
            *self
                .status_is_taken
                .entry(home.clone())
                .or_insert_with(|| wiring::has_iterm2_hooks(home))
        };
        let around_tmux = |(client, _): &(Client, _)| {
            client.layout(|layout| {
                self.hosts
                    .paints(layout, outers)
                    .map(|(id, paint)| (id.clone(), paint.clone()))
                    .collect::<Vec<_>>()
            })
        };
        let own = ours().map(|(pane, view)| (pane.to_string(), view.paint.clone()));
        let paints = own.chain(self.client.iter().flat_map(around_tmux)).map(|(session, paint)| {
            let with_status = has_status
                && in_force.settings().tab.status
                && !paint.agent_home.as_ref().is_some_and(&mut is_taken);
            (session, (paint, with_status))
        });
        (
            Wishes { paints: paints.collect(), palette: in_force.settings().palette() },
            self.causes.take(ours()),
        )
    }

    /// The sessions in which `pane` can be seen: its own, or those around tmux.
    fn showing(&self, client: &Client, pane: &Pane) -> Vec<String> {
        match pane {
            Pane::Iterm2(session) => vec![session.clone()],
            _ => client
                .layout(|layout| self.hosts.showing(layout, &self.setup.outers.borrow(), pane)),
        }
    }

    async fn focus(&mut self, pane: &Pane, tmux_client: Option<String>) -> Result<()> {
        if let Some((client, _)) = self.client.as_ref().filter(|_| tmux_client.is_some()) {
            self.hosts.learn(client).await?;
        }
        let client = self.connection()?;
        // A client that has only just been switched to the pane is not yet known to show it.
        let session = self
            .showing(client, pane)
            .pop()
            .or_else(|| self.hosts.session_on(&tmux_client?).cloned());
        let session = session.context("that pane is not in iTerm2")?;
        ensure!(client.activate(&session).await?, "that iTerm2 pane is gone");
        Ok(())
    }

    async fn text(&self, session: &str) -> Result<String> {
        let screen =
            self.connection()?.screen(session).await?.context("that iTerm2 pane is gone")?;
        Ok(screen.lines.iter().map(|line| line.text() + "\n").collect())
    }

    fn connection(&self) -> Result<&Client> {
        self.client.as_ref().map(|(client, _)| client).with_context(|| {
            match &*self.setup.link.borrow() {
                Link::Down(refusal) => format!("{}; {}", refusal.cause(), refusal.cure()),
                _ => "still connecting to iTerm2".into(),
            }
        })
    }

    fn socket_stamp(&self) -> Option<Stamp> {
        Stamp::of(&iterm2::socket_path(&self.setup.paths.home))
    }

    fn set_link(&self, link: Link) {
        self.setup.link.send_if_modified(|old| {
            if let Link::Down(refusal) = &link
                && *old != link
            {
                tracing::info!("{}", refusal.cause());
            }
            std::mem::replace(old, link) != *old
        });
    }
}

fn back_off((first, longest): (Duration, Duration), failures: &mut u32) -> Duration {
    *failures += 1;
    first.saturating_mul(2u32.saturating_pow(*failures - 1)).min(longest)
}
