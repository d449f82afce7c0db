//! One Zellij session, and what can be asked of it.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};

use super::before_0_44;
use super::connection::Connection;
use super::listing::{self, ListedPane, ListedTab};
use super::wire::{self, Action};
use crate::domain::ServerId;
use crate::platform::process;
use crate::terminals::Unsupported;

/// The folder of the sockets that speak `wire`. Before 0.44 it is named after the version.
const CONTRACT: &str = "contract_version_1";

pub struct Session {
    pub server: ServerId,
    connection: Option<Connection>,
}

impl Session {
    pub fn new(server: ServerId) -> Self {
        Self { server, connection: None }
    }

    /// The hook knows only a session's name. This finds the rest, from a process inside it.
    pub fn around(pid: u32) -> Option<ServerId> {
        process::lineage(pid).filter(|&it| super::is_zellij(it)).find_map(|server| {
            let arguments = process::arguments(server);
            let socket = &arguments.windows(2).find(|pair| pair[0] == "--server")?[1];
            Some(ServerId { socket: socket.into(), pid: Some(server) })
        })
    }

    pub fn of(server: Option<&ServerId>) -> Result<Self> {
        let found = server.filter(|server| server.pid.is_some());
        found.cloned().map(Self::new).context("that pane's Zellij server was not found")
    }

    pub fn is_running(&self) -> bool {
        self.server.pid.is_some_and(super::is_zellij)
    }

    /// Whether it is 0.44 or later.
    pub fn takes_pane_ids(&self) -> bool {
        self.server.socket.parent().is_some_and(|folder| folder.ends_with(CONTRACT))
    }

    pub fn require_pane_ids(&self) -> Result<()> {
        let lack = "this needs Zellij 0.44 or later, which can reach a pane that lacks the focus";
        if self.takes_pane_ids() { Ok(()) } else { bail!(Unsupported(lack.into())) }
    }

    /// The server sends to every connection, and one that is kept would not be read.
    pub fn disconnect(&mut self) {
        self.connection = None;
    }

    async fn connection(&mut self) -> Result<Connection> {
        self.require_pane_ids()?;
        match self.connection.take() {
            Some(connection) => Ok(connection),
            None => Connection::to(&self.server).await,
        }
    }

    async fn try_once(&mut self, client: Option<u32>, action: Action) -> Result<String> {
        // After a failure it is dropped, since a late reply would be taken for the next one.
        let mut connection = self.connection().await?;
        let printed = connection.run(action, client).await?;
        self.connection = Some(connection);
        Ok(printed)
    }

    /// Zellij may lose a new connection, so that begins with a query, which can be tried again.
    pub async fn run_for(&mut self, client: Option<u32>, action: Action) -> Result<String> {
        if self.connection.is_none() {
            let tabs = Action::ListTabs(wire::List { as_json: true });
            let query = if action.is_query() { action.clone() } else { tabs };
            let printed = match self.try_once(None, query.clone()).await {
                Err(_) => self.try_once(None, query).await?,
                Ok(printed) => printed,
            };
            if action.is_query() {
                return Ok(printed);
            }
        }
        self.try_once(client, action).await
    }

    pub async fn run(&mut self, action: Action) -> Result<String> {
        self.run_for(None, action).await
    }

    /// As it is now.
    pub async fn name(&mut self) -> Result<String> {
        let connection = self.connection().await?;
        let socket = &self.connection.insert(connection).socket;
        Ok(socket.file_name().unwrap_or_default().to_string_lossy().into())
    }

    pub async fn tabs(&mut self) -> Result<Vec<ListedTab>> {
        let printed = self.run(Action::ListTabs(wire::List { as_json: true })).await?;
        serde_json::from_str(&printed).context("Zellij did not list its tabs")
    }

    /// Its terminals, in the order of their tabs.
    pub async fn panes(&mut self) -> Result<Vec<ListedPane>> {
        let printed = self.run(Action::ListPanes(wire::List { as_json: true })).await?;
        let all: Vec<ListedPane> =
            serde_json::from_str(&printed).ok().context("Zellij did not list its panes")?;
        Ok(all.into_iter().filter(|pane| !pane.is_plugin).collect())
    }

    pub async fn pane(&mut self, id: &str) -> Result<ListedPane> {
        let mut panes = self.panes().await?.into_iter();
        panes.find(|pane| id.parse() == Ok(pane.id)).context("that Zellij pane is gone")
    }

    /// By client: the terminal that has its focus.
    pub async fn clients(&mut self) -> Result<BTreeMap<u32, Option<u32>>> {
        match self.takes_pane_ids() {
            true => Ok(listing::clients(&self.run(Action::ListClients(())).await?)),
            false => before_0_44::clients(&self.server).await,
        }
    }

    /// Neither its arguments nor its environment tell which session a client is attached to.
    pub async fn client_processes(&self) -> Result<Vec<u32>> {
        let all = process::foreground().map(|(pid, _)| pid).filter(|&pid| super::is_zellij(pid));
        process::connected_to(self.server.pid.unwrap_or_default(), all.collect()).await
    }

    pub async fn rename_tab(&mut self, id: &str, name: &str) -> Result<()> {
        let rename = wire::RenameTab { id: id.parse()?, name: name.into() };
        self.run(Action::RenameTab(rename)).await.map(drop)
    }

    /// A line that has wrapped comes as one.
    pub async fn dump(&mut self, pane: u32, with_styles: bool) -> Result<String> {
        let dump = wire::DumpScreen { pane: terminal(pane), in_reply: true, with_styles };
        self.run(Action::DumpScreen(dump)).await
    }

    pub async fn paste(&mut self, pane: u32, text: String) -> Result<()> {
        self.run(Action::Paste(wire::Paste { pane: terminal(pane), text })).await.map(drop)
    }

    pub async fn write(&mut self, pane: u32, keys: &str) -> Result<()> {
        let write = wire::Write { pane: terminal(pane), keys: keys.into() };
        self.run(Action::Write(write)).await.map(drop)
    }

    /// Returns false, and does nothing, if no client is attached.
    pub async fn focus(&mut self, pane: u32) -> Result<bool> {
        let clients = self.clients().await?;
        let Some(&client) = clients.keys().next() else { return Ok(false) };
        if !self.takes_pane_ids() {
            return before_0_44::step_to(&self.server, pane).await.map(|()| true);
        }
        self.pane(&pane.to_string()).await?;
        let focus = wire::Focus { pane, floats_if_hidden: true };
        match self.run_for(Some(client), Action::Focus(focus)).await {
            // Zellij counts that as a failure.
            Err(error) if error.to_string().ends_with("is already focused") => Ok(true),
            outcome => outcome.map(|_| true),
        }
    }
}

pub fn terminal(id: u32) -> Option<wire::Pane> {
    Some(wire::Pane { terminal: Some(id) })
}
