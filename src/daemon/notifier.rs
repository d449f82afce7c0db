//! The actor through which every notification leaves. It also starts the tray, if asked to.

use anyhow::{Context, Result};
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::actor::{Mailbox, Task, Worker};
use super::host;
use super::inbox::InboxHandle;
use super::settings::ActiveSettings;
use super::tmux::Servers;
use crate::notifications::preview::{self, Preview};
use crate::notifications::{Notice, NotificationSender};
use crate::platform::paths::Paths;
use crate::tray;

pub enum Message {
    /// Dropped while notifications are off or headsup is disabled.
    Post(Notice),
    /// As `Post`, for a sender that will try again if no route can show the notice.
    PostWait {
        notice: Notice,
        preview: Option<Preview>,
        /// If so, the user's command is not run again.
        is_retry: bool,
        on_failure: Box<dyn FnOnce() + Send>,
    },
    Withdraw(String),
    /// With the key of a notification's button.
    Pressed(String),
}

#[derive(Clone)]
pub struct Setup {
    pub paths: Paths,
    pub active_settings: watch::Receiver<ActiveSettings>,
    pub tmux_servers: watch::Receiver<Servers>,
    pub inbox: InboxHandle,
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

    fn start(setup: Setup, me: Mailbox<Message>) -> Result<Self> {
        let on_press = move |key| me.send(Message::Pressed(key));
        Ok(Self {
            sender: NotificationSender::new(setup.paths.clone(), on_press),
            _tray_starter: Task::spawn(start_tray_when_wanted(setup.clone())),
            setup,
            deliveries: JoinSet::new(),
        })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        while self.deliveries.try_join_next().is_some() {}
        match message {
            Message::Post(notice) => self.post(&notice, None, false, Box::new(|| ())),
            Message::PostWait { notice, preview, is_retry, on_failure } => {
                self.post(&notice, preview, is_retry, on_failure)
            }
            Message::Withdraw(id) => self.sender.withdraw(id),
            Message::Pressed(key) => {
                let inbox = self.setup.inbox.clone();
                self.deliveries.spawn(async move {
                    if let Err(error) = answer(&inbox, &key).await {
                        tracing::warn!("a notification's button did nothing: {error:#}");
                    }
                });
            }
        }
        Ok(())
    }
}

impl Notifier {
    fn post(
        &mut self,
        notice: &Notice,
        preview: Option<Preview>,
        is_retry: bool,
        on_failure: Box<dyn FnOnce() + Send>,
    ) {
        let active_settings = self.setup.active_settings.borrow();
        let settings = &active_settings.settings().notifications;
        if active_settings.disabled || !settings.enabled {
            return;
        }
        let tmux = self.setup.tmux_servers.borrow().keys().cloned().collect();
        let forwarded = NotificationSender::forward(notice, preview.as_ref(), settings);
        let shown = self.sender.post(notice, preview, settings, tmux);
        self.deliveries.spawn(async move {
            if let Err(error) = shown.await {
                on_failure();
                if !is_retry {
                    tracing::warn!("{error:#}");
                }
            }
        });
        if !is_retry {
            self.deliveries.spawn(async move {
                if let Err(error) = forwarded.await {
                    tracing::warn!("{error:#}");
                }
            });
        }
    }
}

async fn answer(inbox: &InboxHandle, key: &str) -> Result<()> {
    // The dialog may have been answered in its pane a moment ago.
    inbox.host.ask(host::Message::Sync).await?;
    let offered = preview::answer_of(key, &inbox.items().await?);
    let (id, answer) = offered.context("its request is gone")?;
    inbox.answer(id, answer, "notification").await
}

/// Only when the setting is switched on, so that a tray which the user has quit stays closed.
async fn start_tray_when_wanted(Setup { paths, mut active_settings, .. }: Setup) {
    let is_wanted =
        |active_settings: &ActiveSettings| active_settings.settings().tray.start_with_daemon;
    while active_settings.wait_for(is_wanted).await.is_ok() {
        let mode = active_settings.borrow().settings().tray.chosen_mode();
        if let Err(error) = tray::instance::start(&paths, mode, None).await {
            tracing::warn!("{error:#}");
        }
        if active_settings.wait_for(|active_settings| !is_wanted(active_settings)).await.is_err() {
            break;
        }
    }
}
