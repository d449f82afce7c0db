//! What the parts of the server share.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use crate::protocol::inbox::Item;
use crate::protocol::journal::record::{Entry, Record};
use crate::protocol::launch;
use crate::terminals::plan::{Preset, Tile};
use anyhow::{Context, Result};
use async_trait::async_trait;
use axum::extract::ws::Utf8Bytes;
use axum::http::StatusCode;
use chrono::Utc;
use tokio::sync::{Mutex, mpsc, oneshot, watch};

use super::refusal::Refusal;
use super::timeline::Timeline;
use crate::domain::{Answer, PaneId, ServerId};
use crate::hosts::{SessionView, Views};
use crate::platform::paths::Paths;
use crate::protocol::control::Focused;
use crate::protocol::report::Status;
use crate::settings::Settings;

/// Requests that may wait for a terminal at one time.
const MAX_COMMANDS: usize = 32;

pub type Labels = BTreeMap<PaneId, String>;

/// What the dashboard can ask of the daemon that it runs in.
#[async_trait]
pub trait Daemon: Send + Sync {
    /// Once it has returned, the views too include every event that was sent before the call.
    async fn status(&self) -> Status;

    async fn focus(&self, pane: PaneId) -> Result<Focused>;

    /// It includes every label that was set before the call.
    async fn labels(&self) -> Result<Labels>;

    async fn inbox(&self) -> Result<Vec<Item>>;

    /// Succeeds once the agent has been given the answer.
    async fn answer(&self, id: String, answer: Answer) -> Result<()>;

    /// Dismisses the notification of one session, or all of them.
    fn dismiss(&self, id: Option<String>);

    fn is_iterm2_connected(&self) -> bool;

    fn is_disabled(&self) -> bool;
}

/// What the daemon gives the dashboard.
#[derive(Clone)]
pub struct Inputs {
    pub paths: Paths,
    pub views: watch::Receiver<Views>,
    pub settings: watch::Receiver<Settings>,
    pub timeline: watch::Receiver<Timeline>,
    /// Servers to mirror besides those that hold a session.
    pub tmux_servers: watch::Receiver<BTreeSet<ServerId>>,
    pub inbox_changes: watch::Receiver<()>,
    /// The one token that may answer requests, if any has been issued.
    pub answer_token: watch::Receiver<Option<String>>,
    pub daemon: Arc<dyn Daemon>,
}

/// Windows, tabs and panes are named by key, and only those in the layout can be reached.
pub enum MirrorCommand {
    Look,
    /// Answers with the panes that the page may show.
    InView(oneshot::Sender<Result<BTreeSet<PaneId>>>),
    /// Also takes the id that the pane has in its terminal.
    Find(String, oneshot::Sender<Result<Tile>>),
    /// Answers with the pane, if that is what was renamed.
    Rename {
        key: String,
        name: String,
        reply: oneshot::Sender<Result<Option<PaneId>>>,
    },
    NewTab {
        window: String,
        preset: Preset,
        reply: oneshot::Sender<Result<()>>,
    },
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct PageCounts {
    pub pages: usize,
    /// The pages that have the mirror in sight.
    pub viewers: usize,
}

pub struct Shared {
    pub inputs: Inputs,
    pub token: String,
    pub page_counts: watch::Sender<PageCounts>,
    /// The latest messages for pages. An empty one is not known yet.
    pub board: watch::Sender<Utf8Bytes>,
    pub layout: watch::Sender<Utf8Bytes>,
    pub screens: watch::Sender<BTreeMap<String, Utf8Bytes>>,
    pub commands: mpsc::Sender<MirrorCommand>,
    pub screens_fetched: AtomicU64,
    /// Allows one reading of the ledger at a time, however many pages are open.
    pub ledger_lock: Arc<Mutex<()>>,
}

impl Shared {
    pub fn new(inputs: Inputs, token: String) -> (Self, mpsc::Receiver<MirrorCommand>) {
        let (commands, inbox) = mpsc::channel(MAX_COMMANDS);
        let shared = Self {
            inputs,
            token,
            page_counts: watch::Sender::default(),
            board: watch::Sender::default(),
            layout: watch::Sender::default(),
            screens: watch::Sender::default(),
            commands,
            screens_fetched: AtomicU64::new(0),
            ledger_lock: Arc::default(),
        };
        (shared, inbox)
    }

    /// The most urgent first. They are copied, since the daemon cannot publish while they are held.
    pub fn sessions(&self) -> Vec<SessionView> {
        let mut sessions: Vec<_> = self.inputs.views.borrow().sessions().cloned().collect();
        sessions.sort_by_key(SessionView::rank);
        sessions
    }
}

/// Wakes the pages only if `message` is new.
pub fn publish(channel: &watch::Sender<Utf8Bytes>, message: Utf8Bytes) {
    channel.send_if_modified(|old| std::mem::replace(old, message) != *old);
}

/// Has the mirror run a command. If that fails, the refusal has the status `on_failure`.
pub async fn ask<T>(
    shared: &Shared,
    on_failure: StatusCode,
    command: impl FnOnce(oneshot::Sender<anyhow::Result<T>>) -> MirrorCommand,
) -> Result<T, Refusal> {
    let (reply, answer) = oneshot::channel();
    let busy =
        |_| Refusal::new(StatusCode::TOO_MANY_REQUESTS, "too many requests wait for the terminal");
    shared.commands.try_send(command(reply)).map_err(busy)?;
    let answer = answer.await.context("the dashboard is stopping")?;
    answer.map_err(|error| Refusal::new(on_failure, format!("{error:#}")))
}

pub fn append(shared: &Shared, entry: Entry) -> Result<(), Refusal> {
    let record = Record::new(Utc::now(), entry);
    Ok(launch::deliver(&shared.inputs.paths, &record).context("cannot write to the journal")?)
}
