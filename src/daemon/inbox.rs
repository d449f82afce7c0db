//! The actor that holds what dialogs ask, and passes answers back to the hooks that wait.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use chrono::Utc;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::{oneshot, watch};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::actor::{Mailbox, Task, Worker};
use super::host;
use super::remotes::Remotes;
use super::settings::ActiveSettings;
use crate::domain::{Answer, DialogId, PendingRequest, Time};
use crate::hosts::inbox::{Channel, Delivery, Inbox, SHOWS_WITHIN};
use crate::hosts::{Snapshots, remote};
use crate::platform::paths::Paths;
use crate::platform::process::ProcessId;
use crate::platform::socket;
use crate::protocol::inbox::{Content, Item, MAX_LINE_BYTES, Posted};

/// One for each session that there can be, and some that are still sending.
const MAX_HOOKS: usize = 2100;
const HOOK_TIMEOUT: Duration = Duration::from_secs(3);
const SWEEP_INTERVAL: Duration = Duration::from_secs(60);

/// Takes an answer to a waiting hook, with a sender for its confirmation.
type ToHook = oneshot::Sender<(Answer, oneshot::Sender<()>)>;

impl Channel for ToHook {
    fn is_open(&self) -> bool {
        !self.is_closed()
    }
}

pub enum Message {
    /// Answers whether the request is listed.
    Asked((ProcessId, DialogId), PendingRequest, Option<ToHook>, oneshot::Sender<bool>),
    Replied(ProcessId, Option<String>, Time, String),
    /// A session has changed, or a dialog should have shown by now.
    Check,
    HookLeft,
    Sweep,
    List(oneshot::Sender<Vec<Item>>),
    LastReply(String, oneshot::Sender<Option<String>>),
    Take(String, Answer, oneshot::Sender<Result<Delivery<ToHook>, String>>),
    /// The state folder has been made anew.
    Reopen,
}

/// How other parts of the daemon read the inbox and answer.
#[derive(Clone)]
pub struct InboxHandle {
    pub inbox: Mailbox<Message>,
    pub host: Mailbox<host::Message>,
    pub remotes: Remotes,
}

impl InboxHandle {
    pub async fn items(&self) -> Result<Vec<Item>> {
        self.inbox.ask(Message::List).await
    }

    pub async fn last_reply(&self, session: String) -> Result<Option<String>> {
        self.inbox.ask(|reply| Message::LastReply(session, reply)).await
    }

    /// Succeeds once the agent has been given the answer. `surface` is for the log.
    pub async fn answer(&self, id: String, answer: Answer, surface: &str) -> Result<()> {
        if let Some((id, host)) = remote::split_item_id(&id) {
            let (kind, outcome) = (answer.name(), self.remotes.answer(host, id, answer).await);
            tracing::info!(
                surface,
                answer = kind,
                is_taken = outcome.is_ok(),
                "answered on a host"
            );
            return outcome;
        }
        let delivery = self.inbox.ask(|reply| Message::Take(id, answer, reply)).await?;
        let Delivery { channel, answer, tool } = delivery.map_err(|why| anyhow!(why))?;
        let (kind, (confirm, confirmed)) = (answer.name(), oneshot::channel());
        let _ = channel.send((answer, confirm));
        let is_taken = confirmed.await.is_ok();
        tracing::info!(surface, tool, answer = kind, is_taken, "answered");
        is_taken.then_some(()).context("the agent did not take the answer; look at its pane")
    }
}

#[derive(Clone)]
pub struct Setup {
    pub paths: Paths,
    pub snapshots: watch::Receiver<Snapshots>,
    pub active_settings: watch::Receiver<ActiveSettings>,
    pub host: Mailbox<host::Message>,
    pub remotes: Remotes,
    /// Changes when the items do, although no session's state has.
    pub changes: watch::Sender<()>,
}

pub struct InboxActor {
    setup: Setup,
    me: Mailbox<Message>,
    inbox: Inbox<ToHook>,
    overdue_checks: Vec<Task>,
    sweep: Option<Task>,
    _server: Task,
    _relays: Task,
    _following: [Task; 2],
}

impl Worker for InboxActor {
    type Message = Message;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Message>) -> Result<Self> {
        Ok(Self {
            _server: listen(&setup, &me)?,
            _relays: Task::spawn(super::relay::run(setup.paths.clone(), setup.snapshots.clone())),
            _following: [
                me.follow(&setup.snapshots, || Message::Check),
                me.follow(&setup.active_settings, || Message::Check),
            ],
            setup,
            me,
            inbox: Inbox::new(Utc::now()),
            overdue_checks: Vec::new(),
            sweep: None,
        })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        let (published, none) = (self.setup.snapshots.borrow(), Snapshots::new());
        // While headsup is disabled, nothing is listed and no hook waits.
        let snapshots =
            if self.setup.active_settings.borrow().disabled { &none } else { &published };
        let mut has_changed = self.inbox.close_settled(snapshots, Utc::now());
        match message {
            Message::Asked(dialog, request, channel, reply) => {
                let is_listed =
                    self.inbox.add_request(snapshots, dialog, request, channel, Utc::now());
                let _ = reply.send(is_listed);
                self.overdue_checks.retain(|check| !check.is_finished());
                self.overdue_checks.push(self.me.after(SHOWS_WITHIN.to_std()?, Message::Check));
                has_changed = true;
            }
            Message::Replied(process, thread, at, text) => {
                self.inbox.add_reply(process, thread, at, text);
                self.sweep.get_or_insert_with(|| self.me.after(SWEEP_INTERVAL, Message::Sweep));
                has_changed = true;
            }
            Message::Check => {}
            Message::HookLeft => has_changed = true,
            Message::Sweep => {
                self.inbox.forget_replies_of_ended(snapshots);
                self.sweep = None;
            }
            Message::List(reply) => {
                let mut items = self.inbox.items(snapshots, Utc::now());
                let links = self.setup.remotes.states.borrow();
                remote::add_items(&mut items, snapshots, |host| Some(&links.get(host)?.items));
                let _ = reply.send(items);
            }
            Message::LastReply(id, reply) => drop(reply.send(self.inbox.reply_of(snapshots, &id))),
            Message::Take(id, answer, reply) => {
                let _ = reply.send(self.inbox.answer(snapshots, &id, answer));
                has_changed = true;
            }
            Message::Reopen => self._server = listen(&self.setup, &self.me)?,
        }
        self.setup.changes.send_if_modified(|()| has_changed);
        Ok(())
    }
}

fn listen(setup: &Setup, me: &Mailbox<Message>) -> Result<Task> {
    let listener =
        socket::listen(&setup.paths.inbox_socket()).context("cannot open the inbox's socket")?;
    let (host, remotes) = (setup.host.clone(), setup.remotes.clone());
    Ok(Task::spawn(accept(listener, InboxHandle { inbox: me.clone(), host, remotes })))
}

/// When this task ends, every connection closes, and so every waiting hook exits.
async fn accept(listener: UnixListener, handle: InboxHandle) {
    let mut hooks = JoinSet::new();
    loop {
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) if hooks.len() < MAX_HOOKS => drop(hooks.spawn(serve(stream, handle.clone()))),
                Ok(_) => {}
                // Most likely the process is out of file descriptors for the moment.
                Err(_) => sleep(Duration::from_millis(100)).await,
            },
            Some(_) = hooks.join_next() => {}
        }
    }
}

async fn serve(mut stream: UnixStream, InboxHandle { inbox, host, .. }: InboxHandle) -> Result<()> {
    let Posted { pid, started, thread, id, content } = {
        let (mut reader, mut line) =
            (BufReader::new((&mut stream).take(MAX_LINE_BYTES)), Vec::new());
        timeout(HOOK_TIMEOUT, reader.read_until(b'\n', &mut line)).await??;
        serde_json::from_slice(&line)?
    };
    let process = ProcessId { pid, started };
    let (request, waits) = match content {
        Content::Request { request, waits } => (request, waits),
        Content::Reply(text) => {
            inbox.send(Message::Replied(process, thread, id.0, text));
            return Ok(());
        }
    };
    // The hook wrote its record before it connected, so after this the session has the dialog.
    host.ask(host::Message::Sync).await?;
    let (channel, answer) = oneshot::channel();
    let asked = |reply| Message::Asked((process, id), request, waits.then_some(channel), reply);
    if !inbox.ask(asked).await? || !waits {
        return Ok(());
    }
    stream.write_all(b"\n").await?;
    let (answer, confirm) = tokio::select! {
        answer = answer => answer?,
        _ = stream.read_u8() => {
            inbox.nudge(Message::HookLeft);
            return Ok(());
        }
    };
    stream.write_all((serde_json::to_string(&answer)? + "\n").as_bytes()).await?;
    timeout(HOOK_TIMEOUT, stream.read_u8()).await??;
    let _ = confirm.send(());
    Ok(())
}
