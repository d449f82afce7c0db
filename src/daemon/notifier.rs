//! The actor through which every notification leaves. It also starts the tray, if asked to.

use anyhow::Result;
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::actor::{Mailbox, Task, Worker};
use super::settings::InForce;
use super::tmux::Servers;
use crate::notices::{Courier, Notice};
use crate::platform::paths::Paths;
use crate::tray;

pub enum Message {
    /// Dropped while notifications are off or headsup is disabled.
    Post(Notice),
    Withdraw(String),
}

#[derive(Clone)]
pub struct Setup {
    pub paths: Paths,
    pub in_force: watch::Receiver<InForce>,
    pub tmux_servers: watch::Receiver<Servers>,
}

pub struct Notifier {
    setup: Setup,
    courier: Courier,
    deliveries: JoinSet<()>,
    _tray_starter: Task,
}

impl Worker for Notifier {
    type Message = Message;
    type Setup = Setup;

    fn start(setup: Setup, _me: Mailbox<Message>) -> Result<Self> {
        Ok(Self {
            courier: Courier::new(setup.paths.clone()),
            _tray_starter: Task::spawn(start_tray_when_wanted(setup.clone())),
            setup,
            deliveries: JoinSet::new(),
        })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        while self.deliveries.try_join_next().is_some() {}
        let in_force = self.setup.in_force.borrow();
        let settings = &in_force.settings().notifications;
        match message {
            Message::Post(_) if in_force.disabled || !settings.enabled => {}
            Message::Post(notice) => {
                let tmux = self.setup.tmux_servers.borrow().keys().cloned().collect();
                let (shown, forwarded) = (
                    self.courier.post(&notice, settings, tmux),
                    Courier::forward(&notice, settings),
                );
                self.deliveries.spawn(async move {
                    let (shown, forwarded) = tokio::join!(shown, forwarded);
                    for error in shown.err().into_iter().chain(forwarded.err()) {
                        tracing::warn!("{error:#}");
                    }
                });
            }
            Message::Withdraw(id) => self.courier.withdraw(id),
        }
        Ok(())
    }
}

/// Once each time that the setting comes on, so a tray that is quit stays away.
async fn start_tray_when_wanted(Setup { paths, mut in_force, .. }: Setup) {
    let is_wanted = |in_force: &InForce| in_force.settings().tray.start_with_daemon;
    while in_force.wait_for(is_wanted).await.is_ok() {
        if let Err(error) = tray::instance::start(&paths, None).await {
            tracing::warn!("{error:#}");
        }
        if in_force.wait_for(|in_force| !is_wanted(in_force)).await.is_err() {
            break;
        }
    }
}
