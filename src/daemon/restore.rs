//! The actor that keeps each session's place on disk, and says when sessions can be restored.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use chrono::Utc;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use super::actor::{Mailbox, Task, Worker};
use super::notifier;
use crate::domain::PaneId;
use crate::domain::text::counted;
use crate::hosts::Snapshots;
use crate::hosts::local::recent::{Layouts, Offer};
use crate::notifications::Notice;
use crate::platform::stored::Stored;
use crate::platform::{clock, process};
use crate::terminals::Instance;
use crate::terminals::plan::Placements;

/// Lets a terminal that is closing its windows finish, so that what is left is not recorded.
const DEBOUNCE: Duration = Duration::from_millis(400);
/// Longer than an ended session can take to reach the archive.
const KEPT_AFTER_ENDING: Duration = Duration::from_secs(120);
const ASK_EVERY: Duration = Duration::from_secs(60);
const RETRY_AFTER: Duration = Duration::from_secs(20);
const NOTICE_ID: &str = "restore";

pub enum Message {
    Record,
    AskTerminals,
    OfferChanged,
    /// There is no desktop or tmux client yet, as just after a boot.
    Unshown,
    ShowAgain,
}

#[derive(Clone)]
pub struct Setup {
    pub state_dir: PathBuf,
    pub snapshots: watch::Receiver<Snapshots>,
    pub placements: watch::Sender<Placements>,
    pub offer: watch::Receiver<Offer>,
    pub notifier: Mailbox<notifier::Message>,
}

pub struct RestoreRecorder {
    setup: Setup,
    me: Mailbox<Message>,
    saved: Layouts,
    /// The panes that have a conversation now.
    in_use: BTreeSet<PaneId>,
    /// When each other saved pane was first found to have none.
    unused_since: BTreeMap<PaneId, Instant>,
    is_announced: bool,
    next_question: Option<Task>,
    next_notice: Option<Task>,
    _following: [Task; 3],
}

impl Worker for RestoreRecorder {
    type Message = Message;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Message>) -> Result<Self> {
        Ok(Self {
            saved: Layouts::load(&setup.state_dir)?,
            in_use: BTreeSet::new(),
            unused_since: BTreeMap::new(),
            is_announced: false,
            next_question: None,
            next_notice: None,
            _following: [
                record_after_changes(&me, setup.snapshots.clone()),
                record_after_changes(&me, setup.placements.subscribe()),
                me.follow(&setup.offer, || Message::OfferChanged),
            ],
            setup,
            me,
        })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        let before = self.saved.clone();
        match message {
            Message::Record => self.record(),
            Message::AskTerminals => self.ask_terminals().await,
            Message::OfferChanged => self.announce(),
            Message::Unshown => {
                self.next_notice =
                    Some(self.me.after(clock::scaled(RETRY_AFTER), Message::ShowAgain));
            }
            Message::ShowAgain => self.post(true),
        }
        if self.saved != before {
            let (layouts, state_dir) = (self.saved.clone(), self.setup.state_dir.clone());
            tokio::task::spawn_blocking(move || layouts.save_or_log(&state_dir)).await?;
        }
        Ok(())
    }
}

impl RestoreRecorder {
    fn record(&mut self) {
        let in_use = panes_in_use(&self.setup.snapshots.borrow());
        if !in_use.is_subset(&self.in_use) {
            self.me.nudge(Message::AskTerminals);
        }
        self.in_use = in_use;
        let mut panes = Placements::from_iter(std::mem::take(&mut self.saved.panes));
        self.unused_since.retain(|pane, _| panes.contains_key(pane) && !self.in_use.contains(pane));
        panes.retain(|pane, _| {
            self.in_use.contains(pane)
                || self.unused_since.entry(pane.clone()).or_insert_with(Instant::now).elapsed()
                    < KEPT_AFTER_ENDING
        });
        let placements = self.setup.placements.borrow();
        for (pane, now) in self.in_use.iter().filter_map(|pane| placements.get_key_value(pane)) {
            let saved = panes.entry(pane.clone()).or_default();
            let frame = now.frame.or(saved.frame);
            *saved = now.clone();
            saved.frame = frame;
        }
        self.saved.panes = panes.into_iter().collect();
    }

    async fn ask_terminals(&mut self) {
        self.next_question = None;
        for instance in BTreeSet::from_iter(self.in_use.iter().map(Instance::of)) {
            if let Ok(found) = instance.terminal().placements(instance.server.as_ref()).await {
                self.setup.placements.send_modify(|all| {
                    all.retain(|pane, _| Instance::of(pane) != instance);
                    all.extend(found);
                });
                self.next_question = Some(self.me.after(ASK_EVERY, Message::AskTerminals));
            }
        }
    }

    fn announce(&mut self) {
        let since = self.setup.offer.borrow().since;
        let Some(since) = since else {
            if std::mem::take(&mut self.is_announced) {
                self.setup.notifier.send(notifier::Message::Withdraw(NOTICE_ID.into()));
            }
            return;
        };
        // Nobody has seen a notice that was posted while the machine shut down.
        let must_follow = since.max(Utc::now() - process::uptime());
        if self.saved.announced_at.is_none_or(|at| at < must_follow) {
            (self.saved.announced_at, self.is_announced) = (Some(Utc::now()), true);
            self.post(false);
        }
    }

    fn post(&self, is_retry: bool) {
        let sessions = self.setup.offer.borrow().sessions;
        let notice = Notice {
            id: NOTICE_ID.into(),
            title: format!("{} can be restored", counted(sessions, "session")),
            body: "Run `headsup restore` in a terminal.".into(),
            info: Vec::new(),
        };
        let me = self.me.clone();
        let on_failure = Box::new(move || me.nudge(Message::Unshown));
        if sessions > 0 {
            let preview = None;
            self.setup.notifier.send(notifier::Message::PostWait {
                notice,
                preview,
                is_retry,
                on_failure,
            });
        }
    }
}

fn panes_in_use(snapshots: &Snapshots) -> BTreeSet<PaneId> {
    let entries = crate::hosts::entries(snapshots);
    let with_conversation =
        entries.filter(|it| it.id.host.is_local() && it.info.session_id.is_some());
    with_conversation.filter_map(|entry| entry.info.painted_pane().cloned()).collect()
}

fn record_after_changes<T: Send + Sync + 'static>(
    me: &Mailbox<Message>,
    mut source: watch::Receiver<T>,
) -> Task {
    let me = me.clone();
    source.mark_changed();
    Task::spawn(async move {
        while source.changed().await.is_ok() {
            sleep(DEBOUNCE).await;
            source.mark_unchanged();
            me.nudge(Message::Record);
        }
    })
}
