//! The links to other machines, behind one address. There is one for each of `[[hosts]]`.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use chrono::Utc;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use tokio::runtime::Handle;
use tokio::sync::{oneshot, watch};
use tokio::time::{Instant, sleep, timeout};

use super::actor::Mailbox;
use super::link::{self, LinkActor, LinkState, LinkStates};
use super::settings::ActiveSettings;
use super::supervisor::{self, Child, Root};
use crate::domain::text::plain;
use crate::domain::{Answer, HostId, PaneId, SessionId};
use crate::hosts::SessionEntry;
use crate::hosts::remote::Mirror;
use crate::platform::paths::Paths;
use crate::protocol::remote::{ANSWER_IN_DOUBT, Call};
use crate::protocol::report::Session;
use crate::settings::Host;

/// Longer than it takes to notice a lost link, and shorter than a command waits.
const CALL_TIMEOUT: Duration = Duration::from_secs(12);
/// For a host to report the login that it has switched to a session.
const LOGIN_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
pub struct Remotes {
    pub states: watch::Sender<LinkStates>,
}

impl Remotes {
    async fn call<T: DeserializeOwned>(&self, host: &HostId, call: Call) -> Result<T> {
        let doubt = match call {
            Call::Answer { .. } => ANSWER_IN_DOUBT,
            Call::Send { .. } => "the prompt may or may not have been submitted",
            _ => "try again later",
        };
        let (reply, replied) = oneshot::channel();
        let mailbox = self.states.borrow().get(host).map(|state| state.mailbox.clone());
        mailbox.context("that host has been removed")?.send(link::Message::Call(call, reply));
        let replied = timeout(CALL_TIMEOUT, replied).await.ok().and_then(Result::ok);
        let replied = replied.with_context(|| format!("{host} did not reply; {doubt}"))?;
        let value = replied.with_context(|| host.to_string())?;
        serde_json::from_str(value.get())
            .map_err(|_| anyhow!("the reply of {host} made no sense; {doubt}"))
    }

    pub fn just_ended(&self, now: std::time::Instant) -> Vec<Session> {
        self.states.borrow().values().flat_map(|it| it.mirror.lock().just_ended.list(now)).collect()
    }

    /// `id` is the host's own.
    pub async fn answer(&self, host: &str, id: &str, answer: Answer) -> Result<()> {
        let known = self.states.borrow().keys().find(|it| it.is_called(host)).cloned();
        let host = known.with_context(|| format!("no host is called {}", plain(host)))?;
        self.call(&host, Call::Answer { id: id.into(), answer }).await
    }

    pub async fn send(&self, to: &SessionId, text: String, is_from_agent: bool) -> Result<()> {
        self.call(&to.host, Call::Send { session: to.id, text, is_from_agent }).await
    }

    pub async fn last_reply(&self, session: &SessionId) -> Result<Option<String>> {
        self.call(&session.host, Call::LastReply(session.id)).await
    }

    pub async fn text(&self, session: &SessionId) -> Result<String> {
        let screen: String = self.call(&session.host, Call::Text(session.id)).await?;
        Ok(Vec::from_iter(screen.lines().map(plain)).join("\n"))
    }

    /// Selects the session's pane on its host, and returns the pane here that shows it.
    /// `None` means that a new login could.
    pub async fn focus(&self, session: &SessionId) -> Result<Option<PaneId>> {
        let is_shown: Option<bool> = self.call(&session.host, Call::Focus(session.id)).await?;
        let deadline = Instant::now() + LOGIN_TIMEOUT;
        loop {
            let pane = self.local_pane(session);
            if pane.is_some() || is_shown != Some(true) || Instant::now() > deadline {
                let why = "no tab here shows that session, and it is in no tmux to attach to";
                ensure!(pane.is_some() || is_shown.is_some(), why);
                return Ok(pane);
            }
            sleep(Duration::from_millis(20)).await;
        }
    }

    fn local_pane(&self, session: &SessionId) -> Option<PaneId> {
        let mirror = Arc::clone(&self.states.borrow().get(&session.host)?.mirror);
        mirror.lock().entry(session.id)?.info.pane.clone()
    }

    /// Tells a session's host when the user has looked at its wait here.
    pub fn pass_on_look(&self, entry: &SessionEntry) {
        if let Some(remote) = entry.remote.as_ref().filter(|it| !it.is_seen_there)
            && entry.session.seen()
            && let Some(state) = self.states.borrow().get(&entry.id.host)
        {
            state.mailbox.send(link::Message::Seen(entry.id.id, remote.since));
        }
    }

    /// Cuts short the back-off of each link that is down.
    pub fn reconnect(&self) {
        self.states.borrow().values().for_each(|it| it.mailbox.nudge(link::Message::Connect));
    }
}

/// Starts and stops the link actors. They share one thread, so that no host can slow a local paint.
pub struct LinkStarter {
    pub remotes: Remotes,
    pub root: Root,
    pub inbox_changes: watch::Sender<()>,
    pub active_settings: watch::Receiver<ActiveSettings>,
    pub thread: OnceLock<Handle>,
}

impl LinkStarter {
    pub fn follow_settings(&self) -> Result<()> {
        let wanted = self.active_settings.borrow().settings().hosts.clone();
        let mut removed = Vec::new();
        self.remotes.states.send_if_modified(|states| {
            removed
                .extend(states.extract_if(.., |_, it| wanted.iter().all(|host| *host != it.host)));
            !removed.is_empty()
        });
        for (name, state) in removed {
            let mut mirror = state.mirror.lock();
            mirror.close();
            let updates = mirror.take_updates(Utc::now());
            self.root.send(supervisor::Message::Sessions(name.clone(), updates, None));
            self.root.send(supervisor::Message::Link(name, None));
            self.inbox_changes.send_replace(());
        }
        let is_new = |host: &&Host| !self.remotes.states.borrow().contains_key(&host.name);
        wanted.iter().filter(is_new).try_for_each(|host| self.start(host))
    }

    fn start(&self, host: &Host) -> Result<()> {
        if self.thread.get().is_none() {
            let _ = self.thread.set(supervisor::start_thread("hosts")?);
        }
        let mirror = Arc::new(Mutex::new(Mirror::new(host.name.clone(), Utc::now())));
        let setup = link::Setup {
            paths: Paths::from_env()?,
            host: host.clone(),
            mirror: Arc::clone(&mirror),
            states: self.remotes.states.clone(),
            inbox_changes: self.inbox_changes.clone(),
            active_settings: self.active_settings.clone(),
            root: self.root.clone(),
        };
        let mailbox = Mailbox::default();
        let child = Child::new::<LinkActor>(format!("host {}", host.name), setup, &mailbox);
        let (is_connected, problem, items) = Default::default();
        let state = LinkState { host: host.clone(), is_connected, problem, items, mailbox, mirror };
        self.remotes.states.send_modify(|states| drop(states.insert(host.name.clone(), state)));
        let child = child.on_thread(self.thread.get().cloned());
        self.root.send(supervisor::Message::Link(host.name.clone(), Some(child.into())));
        Ok(())
    }
}
