//! The actor that notes when sessions work and wait, for the dashboard's timeline.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use chrono::Utc;
use parking_lot::Mutex;
use tokio::sync::watch;

use super::actor::{Mailbox, Task, Worker};
use crate::hosts::Views;
use crate::platform::background;
use crate::platform::stored::Stored;
use crate::web::timeline::Timeline;

/// A crash loses at most this much of the record.
const SAVE_DELAY: Duration = Duration::from_secs(60);

pub enum Message {
    Look,
    Save,
}

#[derive(Clone)]
pub struct Setup {
    pub state_dir: PathBuf,
    pub views: watch::Receiver<Views>,
    pub timeline: Arc<Mutex<Timeline>>,
}

pub struct TimelineRecorder {
    setup: Setup,
    me: Mailbox<Message>,
    save_due: Option<Task>,
    _views: Task,
}

impl Worker for TimelineRecorder {
    type Message = Message;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Message>) -> Result<Self> {
        *setup.timeline.lock() = Timeline::load(&setup.state_dir)?;
        Ok(Self {
            _views: me.follow_all_sessions(&setup.views, || Message::Look),
            setup,
            me,
            save_due: None,
        })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        match message {
            Message::Look => {
                // The terminals have been woken by the same change, and go first.
                tokio::task::yield_now().await;
                let Setup { timeline, views, .. } = &self.setup;
                if timeline.lock().update(views.borrow().sessions(), Utc::now()) {
                    self.save_due.get_or_insert_with(|| self.me.after(SAVE_DELAY, Message::Save));
                }
            }
            Message::Save => {
                self.save_due = None;
                let (timeline, state_dir) = (self.as_of_now(), self.setup.state_dir.clone());
                tokio::task::spawn_blocking(move || timeline.save_or_log(&state_dir)).await?;
                // The copy and its text are each as large as the whole day.
                background::return_freed_memory();
            }
        }
        Ok(())
    }

    async fn stop(&mut self) {
        self.as_of_now().save_or_log(&self.setup.state_dir);
    }
}

impl TimelineRecorder {
    fn as_of_now(&self) -> Timeline {
        self.setup.timeline.lock().closed(Utc::now())
    }
}
