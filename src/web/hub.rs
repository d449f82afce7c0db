//! What the parts of the server share.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use axum::extract::ws::Utf8Bytes;
use parking_lot::Mutex;
use tokio::sync::{Notify, mpsc, oneshot, watch};

use super::mirror::MirrorCommand;
use super::notices::Notices;
use super::timeline::Timeline;
use crate::domain::{PaneId, ServerId};
use crate::hosts::{SessionView, Views};
use crate::platform::paths::Paths;
use crate::settings::Settings;

/// Requests that may wait for a terminal at one time.
const MAX_COMMANDS: usize = 32;

pub type Labels = BTreeMap<PaneId, String>;

/// What the daemon tells the dashboard. All else is asked for as a command would ask.
#[derive(Clone)]
pub struct Feeds {
    pub paths: Paths,
    pub views: watch::Receiver<Views>,
    pub settings: watch::Receiver<Settings>,
    pub timeline: Arc<Mutex<Timeline>>,
    /// Servers to mirror besides those that hold a session.
    pub tmux_servers: watch::Receiver<BTreeSet<ServerId>>,
    /// The answer has every label that was set before the question.
    pub ask_for_labels: Arc<dyn Fn(oneshot::Sender<Labels>) + Send + Sync>,
    pub is_iterm2_connected: Arc<dyn Fn() -> bool + Send + Sync>,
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
    pub notices: Mutex<Notices>,
    pub notice_dismissed: Notify,
    pub commands: mpsc::Sender<MirrorCommand>,
    pub screens_fetched: AtomicU64,
    /// One reading of the budget at a time, however many cards are open.
    pub budget_turn: Arc<tokio::sync::Mutex<()>>,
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
            notices: Mutex::default(),
            notice_dismissed: Notify::new(),
            commands,
            screens_fetched: AtomicU64::new(0),
            budget_turn: Arc::default(),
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
