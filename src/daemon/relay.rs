//! Lists the dialogs of an agent's shared server in the inbox, and passes answers back to it.
//!
//! Such an agent holds its dialog back while a hook runs, so no hook can wait for the answer. Here
//! the daemon does what that hook would: it records the dialog and posts its text to the inbox. The
//! text is the server's own, so what is shown and what is answered are the same request.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use chrono::{SubsecRound, Utc};
use futures_util::{SinkExt, StreamExt};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::net::UnixStream;
use tokio::sync::watch;
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::{WebSocketStream, client_async};

use crate::agents::{self, DialogServer, ServedRequest};
use crate::domain::{DialogId, HostId, ItemKind, SessionId, State};
use crate::hosts::{SessionEntry, Snapshots};
use crate::platform::paths::Paths;
use crate::platform::process::ProcessId;
use crate::platform::socket;
use crate::platform::wake::{self, Topic};
use crate::protocol::inbox::{Content, Posted};
use crate::protocol::journal;
use crate::protocol::journal::record::{Entry, Hook, Kind, Record, Report};

const TIMEOUT: Duration = Duration::from_secs(3);
const RETRY_AFTER: Duration = Duration::from_secs(3);
/// Lets the hooks of requests that come together finish, and the news arrive that one has closed.
const SETTLES_WITHIN: Duration = Duration::from_millis(50);
/// A hook's record comes before its request, and may be closed along with the previous dialog.
const NEXT_REQUEST_WITHIN: Duration = Duration::from_secs(1);
/// Bounds the records for one request whose dialog something else keeps closing.
const MAX_LISTINGS: u32 = 32;

/// Keeps a relay running for each session of a shared server that has a dialog open.
pub async fn run(paths: Paths, mut snapshots: watch::Receiver<Snapshots>) {
    let mut relays = JoinSet::new();
    let mut running = BTreeSet::new();
    // A server that cannot be reached is tried once for each dialog.
    let mut tried = BTreeMap::new();
    let for_relays = snapshots.clone();
    loop {
        let before = std::mem::take(&mut tried);
        for entry in
            crate::hosts::entries(&snapshots.borrow_and_update()).filter(|entry| is_asking(entry))
        {
            if running.contains(&entry.id) {
                tried.extend(before.get(&entry.id).map(|dialog| (entry.id.clone(), *dialog)));
                continue;
            }
            tried.insert(entry.id.clone(), dialog_of(entry));
            if before.get(&entry.id) != Some(&dialog_of(entry))
                && let Some(server) = server_of(entry)
            {
                running.insert(entry.id.clone());
                let (id, process) = (entry.id.clone(), entry.process);
                let relay = relay(paths.clone(), for_relays.clone(), id.clone(), process, server);
                relays.spawn(async move {
                    if relay.await.is_err() {
                        // The error itself is left out, since a parser's could quote a request.
                        tracing::debug!("an agent's server is out of reach");
                        sleep(RETRY_AFTER).await;
                    }
                    id
                });
            }
        }
        tokio::select! {
            changed = snapshots.changed() => if changed.is_err() { return },
            Some(Ok(id)) = relays.join_next() => drop(running.remove(&id)),
        }
    }
}

fn is_asking(entry: &SessionEntry) -> bool {
    entry.info.search.is_some()
        && entry.id.host == HostId::LOCAL
        && entry.session.state() == State::NeedsInput
}

fn dialog_of(entry: &SessionEntry) -> Option<DialogId> {
    entry.session.evidence().dialog.as_ref()?.id
}

fn server_of(entry: &SessionEntry) -> Option<Box<dyn DialogServer>> {
    agents::named(&entry.info.agent)?.dialog_server(entry.info.transcript.as_ref()?)
}

/// Lists the oldest of the session's requests, one after the other, until none is left.
async fn relay(
    paths: Paths,
    mut snapshots: watch::Receiver<Snapshots>,
    id: SessionId,
    process: ProcessId,
    server: Box<dyn DialogServer>,
) -> Result<()> {
    let mut client = timeout(TIMEOUT, Client::connect(server, process)).await??;
    let mut listed: Option<Listed> = None;
    let (mut list_at, mut leave_at) = (None, None);
    loop {
        let entry =
            crate::hosts::entries(&snapshots.borrow_and_update()).find(|it| it.id == id).cloned();
        let Some(entry) = entry else { return Ok(()) };
        let subagent = entry.session.evidence().dialog.as_ref().and_then(|it| it.subagent.as_ref());
        for thread in entry.info.thread.iter().chain(subagent) {
            let messages = client.server.follow(thread);
            client.send(messages).await?;
        }
        let is_shown = |listed: &Listed| dialog_of(&entry) == Some(listed.dialog);
        let closed = listed.take_if(|listed| !client.is_open(&listed.request));
        if closed.is_some_and(|closed| is_shown(&closed)) {
            record(&paths, &entry, Report { kind: Kind::Answered, ..Report::default() }).await?;
        }
        // A request that is left over from a turn that has ended must not start it again.
        let is_in_a_turn = matches!(entry.session.state(), State::Working | State::NeedsInput);
        let has_request = is_in_a_turn && !client.server.open().is_empty();
        let is_unlisted = has_request
            && listed.as_ref().is_none_or(|it| !is_shown(it) && it.times < MAX_LISTINGS);
        list_at = is_unlisted.then(|| list_at.unwrap_or(Instant::now() + SETTLES_WITHIN));
        leave_at = (!has_request && !is_asking(&entry))
            .then(|| leave_at.unwrap_or(Instant::now() + NEXT_REQUEST_WITHIN));

        tokio::select! {
            biased;
            received = client.receive() => received?,
            changed = snapshots.changed() => changed?,
            Some(line) = next_line(&mut listed) => {
                let Some(listed) = &mut listed else { continue };
                let (Some(line), Some(mut inbox)) = (line, listed.inbox.take()) else { continue };
                timeout(TIMEOUT, client.answer(&listed.request, &line)).await??;
                let _ = inbox.get_mut().write_all(b"\n").await;
            }
            Some(()) = until(list_at) => {
                list_at = None;
                let times = listed.map_or(1, |listed| listed.times + 1);
                let oldest = client.server.open().first().context("no request")?.clone();
                listed = Some(timeout(TIMEOUT, list(&paths, &entry, oldest, times)).await??);
            }
            Some(()) = until(leave_at) => return Ok(()),
        }
    }
}

async fn until(deadline: Option<Instant>) -> Option<()> {
    sleep_until(deadline?).await;
    Some(())
}

/// A request that has been posted to the inbox.
struct Listed {
    /// The server's id for it.
    request: Value,
    dialog: DialogId,
    times: u32,
    /// Brings the answer, and closes when the inbox drops the request.
    inbox: Option<Lines<BufReader<UnixStream>>>,
}

/// The inner `None` says that the inbox has closed the connection.
async fn next_line(listed: &mut Option<Listed>) -> Option<Option<String>> {
    Some(listed.as_mut()?.inbox.as_mut()?.next_line().await.ok().flatten())
}

/// Each listing is a new dialog, so that an id never comes to mean another text.
async fn list(
    paths: &Paths,
    entry: &SessionEntry,
    ServedRequest { id, thread, request, is_answerable, .. }: ServedRequest,
    times: u32,
) -> Result<Listed> {
    // The journal keeps microseconds.
    let dialog = DialogId(Utc::now().trunc_subsecs(6));
    let is_question = request.kind == ItemKind::Question;
    let report = Report {
        kind: if is_question { Kind::AskedQuestion } else { Kind::AskedPermission },
        tool: request.tool.clone(),
        subagent: Some(thread).filter(|thread| Some(thread) != entry.info.thread.as_ref()),
        dialog: Some(dialog),
        ..Report::default()
    };
    record(paths, entry, report).await?;
    let ProcessId { pid, started } = entry.process;
    let content = Content::Request { request, waits: is_answerable };
    let posted = Posted { pid, started, thread: entry.info.thread.clone(), id: dialog, content };
    let mut stream = socket::connect(&paths.inbox_socket()).await?;
    stream.write_all((serde_json::to_string(&posted)? + "\n").as_bytes()).await?;
    let mut lines = BufReader::new(stream).lines();
    let inbox = lines.next_line().await?.map(|_| lines);
    Ok(Listed { request: id, dialog, times, inbox })
}

/// Appends what a hook of this session would.
async fn record(paths: &Paths, entry: &SessionEntry, report: Report) -> Result<()> {
    let info = &entry.info;
    let hook = Hook {
        agent: info.agent.clone(),
        pid: entry.process.pid,
        started: entry.process.started,
        pane: info.search.as_ref().and_then(|search| search.near.clone()),
        report: Report {
            shared: true,
            session_id: info.thread.clone(),
            home: info.home.clone(),
            ..report
        },
    };
    let record = Record::new(Utc::now(), Entry::Hook(Box::new(hook))).encode()?;
    let paths = paths.clone();
    let append = move || {
        journal::append(&paths.journal_dir(), &record)?;
        wake::send(&paths.wake_pipe(), Topic::Journal);
        Ok(())
    };
    spawn_blocking(append).await?
}

struct Client {
    server: Box<dyn DialogServer>,
    socket: WebSocketStream<UnixStream>,
}

impl Client {
    async fn connect(server: Box<dyn DialogServer>, process: ProcessId) -> Result<Self> {
        let stream = socket::connect(server.socket()).await?;
        // An editor runs a server of its own in the same home. The one at this socket would then
        // open the session a second time.
        ensure!(stream.peer_cred()?.pid() == Some(process.pid.try_into()?));
        let (socket, _) = client_async("ws://localhost/", stream).await?;
        let greeting = server.greeting();
        let mut client = Self { server, socket };
        client.send(greeting).await?;
        Ok(client)
    }

    async fn send(&mut self, messages: Vec<Value>) -> Result<()> {
        for message in messages {
            timeout(TIMEOUT, self.socket.send(Message::text(message.to_string()))).await??;
        }
        Ok(())
    }

    async fn receive(&mut self) -> Result<()> {
        if let Message::Text(text) = self.socket.next().await.context("closed")?? {
            self.server.receive(serde_json::from_str(&text)?);
        }
        Ok(())
    }

    fn is_open(&self, request: &Value) -> bool {
        self.server.open().iter().any(|open| open.id == *request)
    }

    /// Returns once the server has closed the request.
    async fn answer(&mut self, request: &Value, answer: &str) -> Result<()> {
        let messages = self.server.answer(request, &serde_json::from_str(answer)?);
        self.send(messages).await?;
        while self.is_open(request) {
            self.receive().await?;
        }
        Ok(())
    }
}
