//! The actor that reads terminal titles, for as long as some session needs them.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use chrono::{TimeDelta, Utc};
use futures_util::future::join_all;
use tokio::sync::watch;

use super::actor::{Mailbox, Task, Worker};
use super::terminals::Terminals;
use super::{host, tmux};
use crate::domain::{State, Time};
use crate::hosts::{SessionView, Views};
use crate::terminals::{Instance, Title, Titles};

/// Polled, because an agent that animates its title would fire a tmux hook for each frame.
const QUICKLY: Duration = Duration::from_millis(700);
const SLOWLY: Duration = Duration::from_secs(5);
/// A TUI may show a session's mark a little after that session's latest event.
const SEARCH_TIME: TimeDelta = TimeDelta::seconds(5);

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
        let wanted =
            self.setup.views.borrow().sessions().filter_map(|session| pace(session, now)).min();
        if wanted != self.next.as_ref().map(|(pace, _)| *pace) {
            self.next = wanted.map(|pace| (pace, self.me.after(pace, Message::Read)));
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

fn pace(session: &SessionView, now: Time) -> Option<Duration> {
    let is_lost = session.info.search.is_some() && session.info.pane.is_none();
    let tells_its_state = session.info.pane.is_some()
        && session.agent().is_some_and(|agent| agent.read_title.is_some());
    match session.state {
        State::NeedsInput if tells_its_state => Some(QUICKLY),
        _ if is_lost && now - session.since < SEARCH_TIME => Some(QUICKLY),
        State::Working if tells_its_state => Some(SLOWLY),
        _ => session.info.search.is_some().then_some(SLOWLY),
    }
}
