//! What the parts of the server share.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use anyhow::Result;
use async_trait::async_trait;
use axum::extract::ws::Utf8Bytes;
use tokio::sync::{Mutex, mpsc, watch};

use super::mirror::MirrorCommand;
use super::timeline::Timeline;
use crate::domain::{PaneId, ServerId};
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

    /// Dismisses the notification of one session, or all of them.
    fn dismiss(&self, id: Option<String>);

    fn is_iterm2_connected(&self) -> bool;

    fn is_disabled(&self) -> bool;
}

/// What the daemon gives the dashboard.
#[derive(Clone)]
pub struct Feeds {
    pub paths: Paths,
    pub views: watch::Receiver<Views>,
    pub settings: watch::Receiver<Settings>,
    pub timeline: watch::Receiver<Timeline>,
    /// Servers to mirror besides those that hold a session.
    pub tmux_servers: watch::Receiver<BTreeSet<ServerId>>,
    pub daemon: Arc<dyn Daemon>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Audience {
    pub pages: usize,
    /// The pages that have the mirror in sight.
    pub viewers: usize,
}

pub struct Hub {
    pub feeds: Feeds,
    pub token: String,
    pub audience: watch::Sender<Audience>,
    /// The latest messages for pages. An empty one is not known yet.
    pub board: watch::Sender<Utf8Bytes>,
    pub layout: watch::Sender<Utf8Bytes>,
    pub screens: watch::Sender<BTreeMap<String, Utf8Bytes>>,
    pub commands: mpsc::Sender<MirrorCommand>,
    pub screens_fetched: AtomicU64,
    /// Allows one reading of the ledger at a time, however many pages are open.
    pub ledger_lock: Arc<Mutex<()>>,
}

impl Hub {
    pub fn new(feeds: Feeds, token: String) -> (Self, mpsc::Receiver<MirrorCommand>) {
        let (commands, inbox) = mpsc::channel(MAX_COMMANDS);
        let hub = Self {
            feeds,
            token,
            audience: watch::Sender::default(),
            board: watch::Sender::default(),
            layout: watch::Sender::default(),
            screens: watch::Sender::default(),
            commands,
            screens_fetched: AtomicU64::new(0),
            ledger_lock: Arc::default(),
        };
        (hub, inbox)
    }

    /// The most urgent first. They are copied, since the daemon cannot publish while they are held.
    pub fn sessions(&self) -> Vec<SessionView> {
        let mut sessions: Vec<_> = self.feeds.views.borrow().sessions().cloned().collect();
        sessions.sort_by_key(SessionView::rank);
        sessions
    }
}

/// Wakes the pages only if `message` is new.
pub fn publish(channel: &watch::Sender<Utf8Bytes>, message: Utf8Bytes) {
    channel.send_if_modified(|old| std::mem::replace(old, message) != *old);
}
