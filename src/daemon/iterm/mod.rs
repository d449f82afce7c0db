//! The actor that holds the one connection to iTerm2.

mod connector;
mod painting;
mod prompts;
mod requests;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use tokio::sync::{oneshot, watch};

pub use crate::terminals::Link;
pub use prompts::Shells;

use super::actor::{Mailbox, Task, Worker};
use super::health::Health;
use super::settings::ActiveSettings;
use crate::domain::PaneId;
use crate::hosts::{PaintFeed, TargetView, Views};
use crate::platform::paths::Paths;
use crate::settings::Color;
use crate::terminals::iterm2::{self, Client, Hosts, Painter, Refusal};
use crate::terminals::plan::Placements;
use crate::terminals::screen::Screen;
use crate::terminals::{HostTerminals, TmuxVisibility, escapes, set_watched};
use connector::Connector;

pub enum Message {
    Paint,
    Reconcile,
    Repaint,
    Connect,
    StillConnecting,
    Connected(Result<Client, Refusal>),
    Attention(PaneId),
    Titles(oneshot::Sender<Vec<(PaneId, String)>>),
    /// With the tty of the tmux client that shows the pane, if it is tmux's.
    Focus(PaneId, Option<String>, oneshot::Sender<Result<()>>),
    Text(String, oneshot::Sender<Result<String>>),
    /// Answered with the session's tty too.
    Screen(String, oneshot::Sender<Result<(Screen, PathBuf)>>),
    SendText(String, String, oneshot::Sender<Result<()>>),
    ShownColor(String, oneshot::Sender<Result<Option<Color>>>),
}

#[derive(Clone)]
pub struct Setup {
    pub paths: Paths,
    pub views: watch::Receiver<Views>,
    pub active_settings: watch::Receiver<ActiveSettings>,
    pub watched: watch::Sender<BTreeSet<PaneId>>,
    pub link: watch::Sender<Link>,
    pub placements: watch::Sender<Placements>,
    pub host_terminals: watch::Receiver<HostTerminals>,
    pub shells: Shells,
    pub visibility: watch::Sender<TmuxVisibility>,
    pub health: Health,
}

pub struct ITermConnection {
    setup: Setup,
    connector: Connector,
    painter: Painter,
    hosts: Hosts,
    client: Option<Client>,
    /// Waits that began while a connection was on its way, for which no tty has asked for attention.
    pending_attention: BTreeSet<PaneId>,
    /// By agent home: whether iTerm2's own hooks set the tab status.
    status_is_taken: BTreeMap<PathBuf, bool>,
    feed: PaintFeed,
    _following: [Task; 3],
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
                me.follow(&setup.active_settings, || Message::Paint),
                me.follow(&setup.host_terminals, || Message::Paint),
            ],
            connector: Connector::new(setup.paths.home.clone(), setup.link.clone(), me),
            setup,
            client: None,
            pending_attention: BTreeSet::new(),
            status_is_taken: BTreeMap::new(),
            feed: PaintFeed::default(),
        })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        if let Err(error) = self.serve(message).await {
            self.client = None;
            self.setup.watched.send_if_modified(|watched| set_watched(watched, iterm2::NAME, None));
            self.setup.visibility.send_replace(TmuxVisibility::default());
            self.connector.lost(&error);
        }
        if *self.setup.link.borrow() != Link::Connecting {
            self.pending_attention.clear();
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
        match (message, self.client.as_ref()) {
            (Message::Focus(pane, tty, reply), _) => drop(reply.send(self.focus(&pane, tty).await)),
            (Message::Titles(reply), Some(client)) => {
                let titles = client.titles().await?.into_iter();
                let _ = reply
                    .send(titles.map(|(session, title)| (iterm2::pane(session), title)).collect());
            }
            (Message::Text(session, reply), _) => drop(reply.send(self.text(&session).await)),
            (Message::Screen(session, reply), _) => drop(reply.send(self.screen(&session).await)),
            (Message::SendText(session, keys, reply), _) => {
                drop(reply.send(self.send_text(&session, keys).await))
            }
            (Message::ShownColor(session, reply), _) => {
                drop(reply.send(self.shown_color(&session).await))
            }
            (Message::Attention(pane), Some(_)) => self.bounce(&pane).await?,
            (Message::Attention(pane), None) => {
                if *self.setup.link.borrow() == Link::Connecting {
                    self.pending_attention.insert(pane);
                }
            }
            (Message::Paint, Some(client)) => {
                let is_wanted = self.setup.active_settings.borrow().settings().shell.iterm2_prompts;
                for (session, prompt) in client.take_prompts().into_iter().filter(|_| is_wanted) {
                    self.setup.shells.record(client, session, prompt).await?;
                }
                self.paint().await?;
            }
            (Message::Reconcile, Some(client)) => {
                self.painter.check_for_drift(client).await?;
                self.setup.shells.close(|session| client.layout(|it| it.tab_of(session).is_none()));
                self.check_who_sets_the_status();
                self.hosts.ask_again_if_unsure();
                self.paint().await?;
            }
            (Message::Repaint, Some(_)) => {
                self.painter.forget_what_is_shown();
                self.paint().await?;
            }
            (Message::Paint | Message::Reconcile, None) => {
                if self.connector.is_worth_trying() {
                    self.connector.connect();
                }
            }
            (Message::Connect | Message::Repaint, None) => self.connector.connect(),
            (Message::StillConnecting, None) => self.connector.still_connecting(),
            (Message::Connected(Ok(client)), _) => self.start_using(client).await?,
            (Message::Connected(Err(refusal)), _) => self.refused(refusal),
            (Message::Titles(_) | Message::Connect | Message::StillConnecting, _) => {}
        }
        Ok(())
    }

    async fn start_using(&mut self, client: Client) -> Result<()> {
        client.subscribe().await?;
        client.refresh().await?;
        tracing::info!("connected to iTerm2");
        self.connector.connected();
        self.client = Some(client);
        self.hosts = Hosts::default();
        self.painter.forget_what_is_shown();
        self.paint().await?;
        while let Some(pane) = self.pending_attention.pop_first() {
            let still_waits = (self.setup.views.borrow().of_pane(&pane))
                .and_then(TargetView::shown_paint)
                .is_some_and(|paint| paint.wants_attention);
            if still_waits {
                self.bounce(&pane).await?;
            }
        }
        Ok(())
    }

    async fn bounce(&mut self, pane: &PaneId) -> Result<()> {
        let Some(client) = &self.client else { return Ok(()) };
        for session in self.showing(client, pane) {
            client.inject(&session, &escapes::bounce()).await?;
        }
        Ok(())
    }

    fn refused(&mut self, refusal: Refusal) {
        self.take_changes();
        let has_work = self.painter.has_paint_to_undo()
            || (self.connector.has_found_a_socket()
                && !self.setup.host_terminals.borrow().is_empty())
            || !self.painter.desired.is_empty();
        self.setup.shells.close(|_| refusal == Refusal::NotListening);
        self.connector.refused(refusal, has_work);
    }
}
