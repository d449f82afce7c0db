//! The actor that records each session's transitions, for the dashboard's Today, Debug and bell.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use chrono::Utc;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::task::spawn_blocking;

use super::actor::{Mailbox, Task, Worker};
use super::settings::ActiveSettings;
use crate::domain::Time;
use crate::hosts::{DisplayTarget, Snapshots, Update, Views, ViewsCursor};
use crate::platform::background;
use crate::web::timeline::{self, Logged, Timeline};

/// Terminals are woken by the same change, and paint first.
const DEBOUNCE: Duration = Duration::from_millis(10);
/// How long the log grows before the whole timeline is saved in its place.
const COMPACT_DELAY: Duration = Duration::from_secs(600);

pub enum Message {
    ViewsChanged,
    /// A session actor has applied events. Those that it has ignored change no view.
    Applied(DisplayTarget),
    Record,
    /// The bell's entry of one session, or of all.
    Dismiss(Option<String>),
    Compact,
}

#[derive(Clone)]
pub struct Setup {
    pub state_dir: PathBuf,
    pub views: watch::Receiver<Views>,
    pub snapshots: watch::Receiver<Snapshots>,
    pub active_settings: watch::Receiver<ActiveSettings>,
    /// The sessions as the daemon found them at its start, until they have been recorded.
    pub restored: Arc<Mutex<Option<Vec<Update>>>>,
    pub timeline: watch::Sender<Timeline>,
}

pub struct TimelineRecorder {
    setup: Setup,
    me: Mailbox<Message>,
    cursor: ViewsCursor,
    changed: BTreeSet<DisplayTarget>,
    unlogged: Vec<Logged>,
    record_due: Option<Task>,
    /// With the time at which the log began.
    compaction_due: Option<(Task, Time)>,
    _views: Task,
}

impl Worker for TimelineRecorder {
    type Message = Message;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Message>) -> Result<Self> {
        let mut unlogged = Vec::new();
        if setup.restored.lock().is_some() {
            let mut timeline = timeline::restore(&setup.state_dir)?;
            unlogged = timeline.resume(&setup.restored.lock().take().unwrap_or_default());
            timeline.expire(Utc::now());
            setup.timeline.send_replace(timeline);
        }
        Ok(Self {
            _views: me.follow(&setup.views, || Message::ViewsChanged),
            setup,
            me,
            cursor: ViewsCursor::default(),
            changed: BTreeSet::new(),
            unlogged,
            record_due: None,
            compaction_due: None,
        })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        match message {
            Message::ViewsChanged => self.record_soon(),
            Message::Applied(target) => {
                self.changed.insert(target);
                self.record_soon();
            }
            Message::Record => {
                self.record_due = None;
                self.observe_changes();
                self.log().await?;
            }
            Message::Dismiss(id) => {
                self.setup
                    .timeline
                    .send_modify(|it| self.unlogged.push(it.dismiss(id, Utc::now())));
                self.log().await?;
            }
            Message::Compact => {
                self.compaction_due = None;
                spawn_blocking(self.compaction()).await?;
                // The file's text is as large as the whole day.
                background::return_freed_memory();
            }
        }
        Ok(())
    }

    async fn stop(&mut self) {
        self.observe_changes();
        self.compaction()();
    }
}

impl TimelineRecorder {
    fn record_soon(&mut self) {
        self.record_due.get_or_insert_with(|| self.me.after(DEBOUNCE, Message::Record));
    }

    fn observe_changes(&mut self) {
        let Setup { views, snapshots, active_settings, timeline, .. } = &self.setup;
        let snapshots = snapshots.borrow();
        match views.borrow().changed_since(&mut self.cursor) {
            Some(targets) => self.changed.extend(targets.into_iter().cloned()),
            None => {
                self.changed.extend(snapshots.keys().cloned());
                self.changed.extend(timeline.borrow().known_targets().cloned());
            }
        }
        // While headsup is disabled there are no views, so nothing would tell of a session's end.
        let is_enabled = !active_settings.borrow().disabled;
        timeline.send_if_modified(|timeline| {
            for target in std::mem::take(&mut self.changed) {
                let sessions = snapshots.get(&target).filter(|_| is_enabled);
                self.unlogged.extend(timeline.observe(&target, sessions, Utc::now()));
            }
            !self.unlogged.is_empty()
        });
    }

    async fn log(&mut self) -> Result<()> {
        let changes = std::mem::take(&mut self.unlogged);
        if changes.is_empty() {
            return Ok(());
        }
        let state_dir = self.setup.state_dir.clone();
        let appended = spawn_blocking(move || timeline::append(&state_dir, &changes)).await?;
        match &self.compaction_due {
            None => {
                let timer = self.me.after(COMPACT_DELAY, Message::Compact);
                self.compaction_due = Some((timer, Utc::now()));
                // Only here, so that a full disk does not bring a warning for every event.
                appended.unwrap_or_else(|error| tracing::warn!("{error:#}"));
            }
            // The timer stops while the machine sleeps.
            Some((_, began)) if *began + COMPACT_DELAY < Utc::now() => {
                self.me.nudge(Message::Compact)
            }
            Some(_) => {}
        }
        Ok(())
    }

    /// Returns the part that writes to the disk.
    fn compaction(&self) -> impl FnOnce() + use<> {
        self.setup.timeline.send_modify(|timeline| timeline.expire(Utc::now()));
        let state_dir = self.setup.state_dir.clone();
        let copy = self.setup.timeline.borrow().clone();
        move || {
            timeline::compact(&state_dir, &copy)
                .unwrap_or_else(|error| tracing::warn!("{error:#}"));
        }
    }
}
