//! The actor that does the status lines' slow work, and gives context alerts.
//!
//! It only decides when: each pass runs on a thread of low priority. It runs when a status line
//! has news or a session changes state, and each second while one works. At rest it has no timer
//! but the hourly sweep.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use tokio::sync::watch;

use super::actor::{Mailbox, Task, Worker};
use super::notifier;
use super::settings::ActiveSettings;
use crate::hosts::Views;
use crate::platform::paths::Paths;
use crate::statusline::updater::SnapshotUpdater;

/// Lets an event reach its terminal first, and a burst of them share a pass.
const SETTLE: Duration = Duration::from_millis(100);

pub enum Message {
    /// A status line has news, or something else that a pass looks at has changed.
    Rendered,
    Pass,
    /// With the time to the next pass, or `None` after a panic.
    Passed(Option<Duration>),
}

#[derive(Clone)]
pub struct Setup {
    pub paths: Paths,
    pub views: watch::Receiver<Views>,
    pub active_settings: watch::Receiver<ActiveSettings>,
    pub notifier: Mailbox<notifier::Message>,
}

pub struct StatuslineFeed {
    setup: Setup,
    me: Mailbox<Message>,
    updater: Arc<Mutex<SnapshotUpdater>>,
    is_passing: bool,
    /// Whether something has changed since the last pass began.
    has_news: bool,
    _next: Option<Task>,
    _following: [Task; 2],
}

impl Worker for StatuslineFeed {
    type Message = Message;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Message>) -> Result<Self> {
        let _following = [
            me.follow(&setup.active_settings, || Message::Rendered),
            me.follow_all_sessions(&setup.views, || Message::Rendered),
        ];
        let notifier = setup.notifier.clone();
        let post = Box::new(move |notice| notifier.send(notifier::Message::Post(notice)));
        let updater = Arc::new(Mutex::new(SnapshotUpdater::new(setup.paths.clone(), post)));
        Ok(Self { setup, me, updater, is_passing: false, has_news: false, _next: None, _following })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        match message {
            Message::Rendered => {
                if !std::mem::replace(&mut self.has_news, true) && !self.is_passing {
                    self._next = Some(self.me.after(SETTLE, Message::Pass));
                }
            }
            Message::Pass if self.is_passing => {}
            Message::Pass => self.begin_pass()?,
            Message::Passed(rest) => {
                ensure!(rest.is_some(), "a pass over the status lines has panicked");
                let rest = rest.filter(|_| !self.has_news).unwrap_or(SETTLE);
                (self.is_passing, self._next) = (false, Some(self.me.after(rest, Message::Pass)));
            }
        }
        Ok(())
    }
}

impl StatuslineFeed {
    fn begin_pass(&mut self) -> Result<()> {
        let sessions: Vec<_> = self.setup.views.borrow().sessions().cloned().collect();
        let settings = self.setup.active_settings.borrow().settings().statusline.clone();
        let updater = Arc::clone(&self.updater);
        let pass = move || updater.lock().pass(sessions, settings);
        self._next = Some(self.me.offload("statusline", pass, Message::Passed)?);
        (self.is_passing, self.has_news) = (true, false);
        Ok(())
    }
}
