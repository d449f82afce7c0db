//! What the dashboard's thread may ask of the rest of the daemon.

use anyhow::Result;
use async_trait::async_trait;
use tokio::sync::watch;

use super::actor::Mailbox;
use super::iterm::Link;
use super::settings::ActiveSettings;
use super::{control, host, timeline};
use crate::domain::{Answer, PaneId};
use crate::protocol::control::Focused;
use crate::protocol::inbox::Item;
use crate::protocol::report::Status;
use crate::web::{Daemon, Labels};

pub struct WebAccess {
    /// So that the page gets the same answers as commands do.
    pub control: control::Setup,
    pub active_settings: watch::Receiver<ActiveSettings>,
    pub timeline: Mailbox<timeline::Message>,
}

#[async_trait]
impl Daemon for WebAccess {
    async fn status(&self) -> Status {
        self.control.catch_up().await;
        self.control.status()
    }

    async fn focus(&self, pane: PaneId) -> Result<Focused> {
        self.control.focus(pane).await
    }

    async fn labels(&self) -> Result<Labels> {
        self.control.host.ask(host::Message::Labels).await
    }

    async fn inbox(&self) -> Result<Vec<Item>> {
        self.control.inbox.items().await
    }

    async fn answer(&self, id: String, answer: Answer) -> Result<()> {
        self.control.catch_up().await;
        self.control.inbox.answer(id, answer, "dashboard").await
    }

    fn dismiss(&self, id: Option<String>) {
        self.timeline.send(timeline::Message::Dismiss(id));
    }

    fn is_iterm2_connected(&self) -> bool {
        matches!(*self.control.link.borrow(), Link::Connected { .. })
    }

    fn is_disabled(&self) -> bool {
        self.active_settings.borrow().disabled
    }
}
