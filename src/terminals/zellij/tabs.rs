//! A session's tabs and clients, for the painter.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use async_trait::async_trait;

use super::session::Session;
use crate::domain::ServerId;
use crate::platform::process::ProcessId;
use crate::terminals::tab_names::{NamedTab, Tabs};
use crate::terminals::viewers::Viewers;

pub struct SessionTabs {
    session: Session,
    /// By pane. To list its panes, Zellij looks up the program in each.
    tab_ids: BTreeMap<String, u64>,
    /// The ids of the clients, and their processes, which take a search to find.
    clients: (Vec<u32>, Vec<ProcessId>),
}

#[async_trait]
impl Tabs for SessionTabs {
    const NAME: &'static str = super::NAME;
    const FILE: &'static str = "zellij.json";

    fn new(server: ServerId) -> Self {
        let (tab_ids, clients) = Default::default();
        Self { session: Session::new(server), tab_ids, clients }
    }

    fn is_running(&self) -> bool {
        self.session.is_running()
    }

    async fn list(&mut self, ids: &BTreeSet<&str>, may_have_moved: bool) -> Result<Vec<NamedTab>> {
        if !self.session.takes_pane_ids() {
            return Ok(Vec::new());
        }
        if may_have_moved || ids.iter().any(|&id| !self.tab_ids.contains_key(id)) {
            let panes = self.session.panes().await?;
            self.tab_ids = panes.iter().map(|pane| (pane.id.to_string(), pane.tab_id)).collect();
        }
        let tabs = self.session.tabs().await?.into_iter().map(|tab| {
            let inside = self.tab_ids.iter().filter(|(_, id)| **id == tab.tab_id);
            let panes = inside.map(|(pane, _)| pane.clone()).collect();
            NamedTab { id: tab.tab_id.to_string(), name: tab.name, panes }
        });
        Ok(tabs.collect())
    }

    async fn rename(&mut self, tab: &str, name: &str) -> Result<()> {
        self.session.rename_tab(tab, name).await
    }

    async fn viewers(&mut self) -> Result<Viewers> {
        let clients = self.session.clients().await?;
        let (ids, processes) = &mut self.clients;
        if !clients.keys().eq(&*ids) || !processes.iter().all(|it| it.is_foreground()) {
            let pids = self.session.client_processes().await?;
            *processes = pids.into_iter().filter_map(ProcessId::of).collect();
            *ids = clients.keys().copied().collect();
        }
        let shown = clients.values().map(|pane| pane.map(|id| id.to_string()).unwrap_or_default());
        Ok(Viewers::new(processes.iter().map(|it| it.pid).collect(), shown.collect()))
    }

    fn disconnect(&mut self) {
        self.session.disconnect();
    }
}
