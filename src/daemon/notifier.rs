//! The actor through which every notification leaves. It also starts the tray, if asked to.

use anyhow::Result;
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::actor::{Mailbox, Task, Worker};
use super::settings::ActiveSettings;
use super::tmux::Servers;
use crate::notifications::{Notice, NotificationSender};
use crate::platform::paths::Paths;
use crate::tray;

pub enum Message {
    /// Dropped while notifications are off or headsup is disabled.
    Post(Notice),
    /// As `Post`, for a sender that will try again if no route can show the notice.
    PostWait {
        notice: Notice,
        /// If so, the user's command is not run again.
        is_retry: bool,
        on_failure: Box<dyn FnOnce() + Send>,
    },
    Withdraw(String),
}

#[derive(Clone)]
pub struct Setup {
    pub paths: Paths,
    pub active_settings: watch::Receiver<ActiveSettings>,
    pub tmux_servers: watch::Receiver<Servers>,
}

pub struct Notifier {
    setup: Setup,
    sender: NotificationSender,
    deliveries: JoinSet<()>,
    _tray_starter: Task,
}

impl Worker for Notifier {
    type Message = Message;
    type Setup = Setup;

    fn start(setup: Setup, _me: Mailbox<Message>) -> Result<Self> {
        Ok(Self {
            sender: NotificationSender::new(setup.paths.clone()),
            _tray_starter: Task::spawn(start_tray_when_wanted(setup.clone())),
            setup,
            deliveries: JoinSet::new(),
        })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        while self.deliveries.try_join_next().is_some() {}
        match message {
            Message::Post(notice) => self.post(&notice, false, Box::new(|| ())),
            Message::PostWait { notice, is_retry, on_failure } => {
                self.post(&notice, is_retry, on_failure)
            }
            Message::Withdraw(id) => self.sender.withdraw(id),
        }
        Ok(())
    }
}

impl Notifier {
    fn post(&mut self, notice: &Notice, is_retry: bool, on_failure: Box<dyn FnOnce() + Send>) {
        let active_settings = self.setup.active_settings.borrow();
        let settings = &active_settings.settings().notifications;
        if active_settings.disabled || !settings.enabled {
            return;
        }
        let tmux = self.setup.tmux_servers.borrow().keys().cloned().collect();
        let shown = self.sender.post(notice, settings, tmux);
        self.deliveries.spawn(async move {
            if let Err(error) = shown.await {
                on_failure();
                if !is_retry {
                    tracing::warn!("{error:#}");
                }
            }
        });
        if !is_retry {
            let forwarded = NotificationSender::forward(notice, settings);
            self.deliveries.spawn(async move {
                if let Err(error) = forwarded.await {
                    tracing::warn!("{error:#}");
                }
            });
        }
    }
}

/// Only when the setting is switched on, so that a tray which the user has quit stays closed.
async fn start_tray_when_wanted(Setup { paths, mut active_settings, .. }: Setup) {
    let is_wanted =
        |active_settings: &ActiveSettings| active_settings.settings().tray.start_with_daemon;
    while active_settings.wait_for(is_wanted).await.is_ok() {
        if let Err(error) = tray::instance::start(&paths, None).await {
            tracing::warn!("{error:#}");
        }
        if active_settings.wait_for(|active_settings| !is_wanted(active_settings)).await.is_err() {
            break;
        }
    }
}
