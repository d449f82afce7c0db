//! The actor that reads terminal titles, for as long as some session needs them.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use chrono::Utc;
use futures_util::future::join_all;
use tokio::sync::watch;

use super::actor::{Mailbox, Task, Worker};
use super::terminals::Terminals;
use super::{host, tmux};
use crate::domain::Time;
use crate::hosts::{SessionView, Views};
use crate::terminals::{Instance, Title, TitleNeed, Titles};

pub enum Message {
    Plan,
    Read,
}

#[derive(Clone)]
pub struct Setup {
    pub views: watch::Receiver<Views>,
    pub tmux_servers: watch::Receiver<tmux::Servers>,
    pub terminals: Terminals,
    pub host: Mailbox<host::Message>,
}

pub struct TitleReader {
    setup: Setup,
    me: Mailbox<Message>,
    next: Option<(Duration, Task)>,
    _views: Task,
}

impl Worker for TitleReader {
    type Message = Message;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Message>) -> Result<Self> {
        Ok(Self {
            _views: me.follow_all_sessions(&setup.views, || Message::Plan),
            setup,
            me,
            next: None,
        })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        if let Message::Read = message {
            self.next = None;
            self.setup.host.send(host::Message::Titles(self.read().await));
        }
        let now = Utc::now();
        let wanted = self
            .setup
            .views
            .borrow()
            .local_sessions()
            .filter_map(|session| poll_interval(session, now))
            .min();
        if wanted != self.next.as_ref().map(|(poll_interval, _)| *poll_interval) {
            self.next = wanted
                .map(|poll_interval| (poll_interval, self.me.after(poll_interval, Message::Read)));
        }
        Ok(())
    }
}

impl TitleReader {
    async fn read(&self) -> Titles {
        let read_at = Utc::now();
        let mut servers: BTreeSet<_> = self.setup.tmux_servers.borrow().keys().cloned().collect();
        let near = |it: &SessionView| it.info.search.as_ref()?.near.as_ref()?.server.clone();
        servers.extend(self.setup.views.borrow().sessions().filter_map(near));
        let instances: Vec<_> = Instance::listable(&servers, true).collect();
        let reads = instances
            .iter()
            .map(|it| it.terminal().titles(it.server.as_ref(), &self.setup.terminals));
        let titles = join_all(reads).await.into_iter().flatten().flatten();
        titles.map(|(pane, text)| (pane, Title { text, read_at })).collect()
    }
}

fn poll_interval(session: &SessionView, now: Time) -> Option<Duration> {
    let need = TitleNeed {
        has_pane: session.info.pane.is_some(),
        is_searched_for: session.info.search.is_some(),
        title_tells_state: session.agent().is_some_and(|agent| agent.title_reader().is_some()),
    };
    need.poll_interval(session.state, now - session.since)
}
