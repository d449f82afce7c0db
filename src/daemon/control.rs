//! The actor that answers commands.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::{oneshot, watch};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::actor::{Mailbox, Task, Worker};
use super::health::Health;
use super::inbox::InboxHandle;
use super::iterm::Link;
use super::link::LinkState;
use super::send::PromptSender;
use super::supervisor::{self, Root};
use super::terminals::Terminals;
use super::{dashboard, host, instance, serve, settings, tmux};
use crate::domain::{PaneId, Prompt, SessionId, text};
use crate::hosts::local::recent::Offer;
use crate::hosts::{self, Snapshots, Views};
use crate::platform::paths::Paths;
use crate::platform::socket;
use crate::protocol::control::{Focused, Request, SUMMARY_CHUNK_BYTES, SummaryLine};
use crate::protocol::report::{self, Latency, Status, TmuxConnection};

const MAX_REQUEST_BYTES: u64 = 64 << 10;
const MAX_CLIENTS: usize = 64;
/// Subscribers have their own limit, since they stay connected and would crowd out commands.
const MAX_SUBSCRIBERS: usize = 256;
const MAX_FOLLOWERS: usize = 16;
const SYNC_DEADLINE: Duration = Duration::from_millis(300);
const CLIENT_DEADLINE: Duration = Duration::from_secs(15);

/// The state folder has been made anew.
pub struct Reopen;

#[derive(Clone)]
pub struct Setup {
    pub paths: Paths,
    pub root: Root,
    pub host: Mailbox<host::Message>,
    pub snapshots: watch::Receiver<Snapshots>,
    pub views: watch::Receiver<Views>,
    pub watched: watch::Receiver<BTreeSet<PaneId>>,
    pub places: watch::Receiver<BTreeMap<PaneId, String>>,
    pub offer: watch::Receiver<Offer>,
    pub just_ended: watch::Receiver<hosts::JustEnded>,
    pub health: Health,
    pub link: watch::Receiver<Link>,
    pub tmux_servers: watch::Receiver<tmux::Servers>,
    pub terminals: Terminals,
    pub inbox: InboxHandle,
    pub inbox_changes: watch::Receiver<()>,
    pub settings: Mailbox<settings::Look>,
    pub dashboard: Mailbox<dashboard::Message>,
    pub serve: serve::Setup,
}

pub struct Control {
    setup: Setup,
    _server: Task,
}

impl Worker for Control {
    type Message = Reopen;
    type Setup = Setup;

    fn start(setup: Setup, _me: Mailbox<Reopen>) -> Result<Self> {
        Ok(Self { _server: setup.listen()?, setup })
    }

    async fn handle(&mut self, Reopen: Reopen) -> Result<()> {
        self._server = self.setup.listen()?;
        Ok(())
    }
}

enum Served {
    Answered,
    Subscriber(UnixStream),
    Follower(UnixStream),
}

async fn read_request(stream: &mut UnixStream) -> Result<Request> {
    let mut line = Vec::new();
    BufReader::new(stream.take(MAX_REQUEST_BYTES + 1)).read_until(b'\n', &mut line).await?;
    ensure!(line.len() as u64 <= MAX_REQUEST_BYTES, "the request is over the limit of 64 KiB");
    serde_json::from_slice(&line)
        .context("the daemon does not know this request; run `headsup restart`")
}

/// The reply to a request that has succeeded.
fn json(reply: impl serde::Serialize) -> Result<Vec<u8>> {
    Ok(serde_json::to_vec(&Ok::<_, ()>(reply))?)
}

fn pid_of(client: &UnixStream) -> Result<u32> {
    let pid = client.peer_cred()?.pid().and_then(|pid| u32::try_from(pid).ok());
    pid.filter(|&pid| pid > 0).context("cannot tell which program is answering")
}

impl Setup {
    fn listen(&self) -> Result<Task> {
        let listener = socket::listen(&self.paths.control_socket())
            .context("cannot open the control socket")?;
        Ok(Task::spawn(self.clone().accept(listener)))
    }

    async fn accept(self, listener: UnixListener) {
        let (mut clients, mut subscribers) = (JoinSet::new(), JoinSet::new());
        let mut followers = JoinSet::new();
        loop {
            tokio::select! {
                accepted = listener.accept(), if clients.len() < MAX_CLIENTS => match accepted {
                    Ok((stream, _)) => drop(clients.spawn(timeout(CLIENT_DEADLINE, self.clone().serve(stream)))),
                    // Most likely the process is out of file descriptors for the moment.
                    Err(_) => sleep(Duration::from_millis(100)).await,
                },
                Some(served) = clients.join_next() => match served {
                    // A subscriber past the limit is dropped, and falls back to polling.
                    Ok(Ok(Ok(Served::Subscriber(stream)))) if subscribers.len() < MAX_SUBSCRIBERS => {
                        subscribers.spawn(timeout(CLIENT_DEADLINE, self.clone().send_changes(stream)));
                    }
                    Ok(Ok(Ok(Served::Follower(stream)))) if followers.len() < MAX_FOLLOWERS => {
                        if let Ok(pid) = pid_of(&stream) {
                            followers.spawn(serve::serve(self.serve.clone(), self.paths.clone(), stream, pid));
                        }
                    }
                    _ => {}
                },
                Some(_) = followers.join_next() => {}
                Some(_) = subscribers.join_next() => {}
            }
        }
    }

    async fn serve(self, mut stream: UnixStream) -> Result<Served> {
        let reply = match read_request(&mut stream).await {
            Ok(Request::Subscribe) => return Ok(Served::Subscriber(stream)),
            Ok(Request::Serve) => return Ok(Served::Follower(stream)),
            Ok(Request::Summary) => return self.send_summary(stream).await,
            Ok(request) => self.answer(request, &stream).await,
            Err(error) => Err(error),
        };
        let refusal = |error| serde_json::to_vec(&Err::<(), _>(format!("{error:#}")));
        stream.write_all(&reply.or_else(refusal)?).await?;
        Ok(Served::Answered)
    }

    async fn send_summary(&self, mut stream: UnixStream) -> Result<Served> {
        self.catch_up().await;
        let mut unsent = Vec::new();
        for mut session in hosts::list_without_history(&self.snapshots.borrow()) {
            self.add_terminal_facts(&mut session);
            serde_json::to_writer(&mut unsent, &SummaryLine::Session(session))?;
            unsent.push(b'\n');
            // The sessions are locked, so this must not wait for the client.
            if unsent.len() >= SUMMARY_CHUNK_BYTES {
                unsent.drain(..stream.try_write(&unsent).unwrap_or(0));
            }
        }
        unsent.extend(json(self.status_with(Vec::new()))?);
        stream.write_all(&unsent).await?;
        Ok(Served::Answered)
    }

    async fn send_changes(mut self, mut stream: UnixStream) -> Result<()> {
        loop {
            self.views.mark_unchanged();
            self.inbox_changes.mark_unchanged();
            self.offer.mark_unchanged();
            let mut status = self.status();
            let now = std::time::Instant::now();
            status.ended = self.just_ended.borrow().list(now);
            status.ended.extend(self.terminals.remotes.just_ended(now));
            stream.write_all((serde_json::to_string(&status)? + "\n").as_bytes()).await?;
            tokio::select! {
                changed = self.views.changed() => changed?,
                changed = self.inbox_changes.changed() => changed?,
                changed = self.offer.changed() => changed?,
            }
            // Debounce for 10 ms, so that terminals paint first.
            sleep(Duration::from_millis(10)).await;
        }
    }

    async fn answer(&self, request: Request, client: &UnixStream) -> Result<Vec<u8>> {
        match request {
            Request::Summary | Request::Subscribe | Request::Serve => {
                unreachable!("`serve` keeps the stream for these")
            }
            Request::Status => {
                self.catch_up().await;
                return json(self.status());
            }
            Request::Inbox => {
                self.catch_up().await;
                let mut items = self.inbox.items().await?;
                items.iter_mut().for_each(|item| self.add_terminal_facts(&mut item.session));
                return json(items);
            }
            Request::Answer { id, answer, surface } => {
                self.catch_up().await;
                self.refuse_agents(client)?;
                self.inbox.answer(id, answer, &text::fit(&text::plain(&surface), 20)).await?;
            }
            Request::Send { session, text } if let Some(remote) = self.remote_session(&session) => {
                self.catch_up().await;
                let is_from_agent = self.refuse_agents(client).is_err();
                self.terminals.remotes.send(&remote, text, is_from_agent).await?;
            }
            Request::Send { session, text } => {
                let prompt = Prompt::new(&text).map_err(anyhow::Error::msg)?;
                let Self { snapshots, terminals, .. } = self;
                let sender = PromptSender { session: &session, snapshots, terminals };
                self.catch_up().await;
                if sender.may_meet_a_dialog(&prompt) {
                    self.refuse_agents(client).context("nothing was typed")?;
                }
                sender.submit(&prompt).await?;
            }
            Request::LastReply(session) if let Some(remote) = self.remote_session(&session) => {
                return json(self.terminals.remotes.last_reply(&remote).await?);
            }
            Request::LastReply(session) => return json(self.inbox.last_reply(session).await?),
            Request::Focus(pane) => return json(self.focus(pane).await?),
            Request::ShownColor(pane) => {
                return json(
                    self.terminals.shown_color(pane).await?.map(|color| color.to_string()),
                );
            }
            Request::StartDashboard { port, tmux, language, allows_answers } => {
                if allows_answers {
                    self.catch_up().await;
                    self.refuse_agents(client)?;
                }
                let start = |reply| dashboard::Message::Start {
                    port,
                    tmux,
                    language,
                    allows_answers,
                    reply,
                };
                return json(self.dashboard.ask(start).await??);
            }
            Request::StopDashboard => {
                return json(self.dashboard.ask(dashboard::Message::Stop).await??);
            }
            Request::Text(pane) => return json(self.terminals.text(pane).await?),
            Request::Reload => self.settings.nudge(settings::Look),
            Request::Save => self.host.ask(host::Message::Save).await?,
            Request::Reconnect => self.terminals.remotes.reconnect(),
            Request::Repaint => self.terminals.repaint(),
            Request::Drill { actor, drill } => {
                ensure!(std::env::var_os("HEADSUP_DRILLS").is_some(), "drills are off");
                let (reply, exists) = oneshot::channel();
                self.root.send(supervisor::Message::InjectedFault(actor, drill, reply));
                ensure!(exists.await?, "no such actor");
            }
        }
        json(())
    }

    /// A session on a host is selected there, and then its login is brought forward here.
    pub async fn focus(&self, pane: PaneId) -> Result<Focused> {
        let pane = match pane.remote_session() {
            Some(session) => self.terminals.remotes.focus(&session).await?,
            None => Some(pane),
        };
        let Some(pane) = pane else { return Ok(Focused::Detached) };
        self.terminals.focus(pane).await
    }

    /// So that a script which has just sent an event finds it in the answer.
    pub async fn catch_up(&self) {
        let _ = timeout(SYNC_DEADLINE, self.host.ask(host::Message::Sync)).await;
    }

    fn refuse_agents(&self, client: &UnixStream) -> Result<()> {
        hosts::inbox::refuse_agents(&self.snapshots.borrow(), pid_of(client)?)
    }

    /// `None` unless the session that commands know as `id` is on another machine.
    fn remote_session(&self, id: &str) -> Option<SessionId> {
        let snapshots = self.snapshots.borrow();
        let mut remote = snapshots.values().flat_map(|target| target.visible_remote());
        remote.find(|(_, view)| view.id() == id).map(|(entry, _)| entry.id.clone())
    }

    fn add_terminal_facts(&self, session: &mut report::Session) {
        let is_watched = |pane: &PaneId| self.watched.borrow().contains(pane);
        session.watched = session.visible_in.as_ref().is_some_and(is_watched);
        let Some(pane) = session.address.as_ref().filter(|it| it.host.is_local()) else { return };
        session.place = self.places.borrow().get(pane).cloned();
        session.tty_fallback = self.link.borrow().fallback_reason(pane);
    }

    pub fn status(&self) -> Status {
        let mut sessions = hosts::list(&self.snapshots.borrow());
        sessions.iter_mut().for_each(|session| self.add_terminal_facts(session));
        self.status_with(sessions)
    }

    fn status_with(&self, sessions: Vec<report::Session>) -> Status {
        let (snapshots, link, readings) =
            (self.snapshots.borrow(), self.link.borrow(), self.health.readings());
        let servers = self.tmux_servers.borrow();
        let tmux = servers.iter().map(|(server, problem)| TmuxConnection {
            socket: server.socket.clone(),
            connected: problem.is_none(),
            problem: problem.clone(),
        });
        let links = self.terminals.remotes.states.borrow();
        let problem =
            |it: &LinkState| Some((it.host.name.to_string(), it.problem.as_ref()?.to_string()));
        let host = |it: &LinkState| report::Host {
            name: it.host.name.clone(),
            connected: it.is_connected,
        };
        let health = report::Health {
            started: self.health.started.timestamp(),
            heartbeat: readings.heartbeat.timestamp(),
            restarts: readings.restarts,
            queued_events: hosts::entries(&snapshots).map(|entry| entry.queued_events()).sum(),
            latency_ms: Latency::of(readings.latencies),
            iterm2: link.report(),
            tmux: tmux.collect(),
            telemetry: readings.exports,
            host_problems: links.values().filter_map(problem).collect(),
        };
        let daemon = report::Daemon {
            pid: std::process::id(),
            version: instance::VERSION.into(),
            health: Some(health),
        };
        Status {
            daemon: Some(daemon),
            sessions,
            restorable: self.offer.borrow().sessions,
            problem: None,
            hosts: links.values().map(host).collect(),
            ended: Vec::new(),
        }
    }
}
