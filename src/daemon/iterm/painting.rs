//! From the views to what each of iTerm2's sessions should show.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{ITermConnection, Link};
use crate::agents::claude::wiring;
use crate::daemon::health::Delivery;
use crate::daemon::terminals::set_watched;
use crate::domain::PaneId;
use crate::platform::trace::Cause;
use crate::terminals::iterm2::{self, Client, DesiredPaints};
use crate::terminals::tmux::TmuxHostTerminals;

impl ITermConnection {
    pub(super) async fn paint(&mut self) -> Result<()> {
        let host_terminals = self.setup.host_terminals.borrow().clone();
        if let Some(client) = self.client.as_ref().filter(|_| !host_terminals.is_empty()) {
            self.hosts.learn(client).await?;
        }
        let (desired_paints, causes) = self.desired_paints(&host_terminals);
        let Some(client) = &self.client else { return Ok(()) };
        ensure!(!client.is_closed(), "the connection closed");
        let watched = client.layout(|layout| layout.watched().cloned());
        set_watched(&self.setup.watched, "iterm2", watched.map(iterm2::pane));
        let visibility = client.layout(|layout| self.hosts.visibility(layout, &host_terminals));
        self.setup.visibility.send_if_modified(|old| std::mem::replace(old, visibility) != *old);

        let deliveries: Vec<_> =
            causes.iter().map(|cause| self.setup.health.begin_delivery(cause, "iterm2")).collect();
        self.painter.paint(client, &desired_paints).await?;
        deliveries.into_iter().for_each(Delivery::arrived);

        let unknown = self.painter.unknown().iter().chain(self.hosts.discovered(&host_terminals));
        self.connector.set_link(Link::Connected { unknown: unknown.cloned().collect() });
        Ok(())
    }

    fn desired_paints(
        &mut self,
        host_terminals: &TmuxHostTerminals,
    ) -> (DesiredPaints, Vec<Cause>) {
        let (views, active_settings) =
            (self.setup.views.borrow(), self.setup.active_settings.borrow());
        let ours = || views.panes().filter(|(pane, _)| pane.terminal == iterm2::NAME);
        let has_status = self.client.as_ref().is_some_and(|client| client.has_tab_status);
        let mut is_taken = |home: &PathBuf| {
            *self
                .status_is_taken
                .entry(home.clone())
                .or_insert_with(|| wiring::has_iterm2_hooks(home))
        };
        let around_tmux = |client: &Client| {
            client.layout(|layout| {
                self.hosts
                    .paints(layout, host_terminals)
                    .map(|(id, paint)| (id.clone(), paint.clone()))
                    .collect::<Vec<_>>()
            })
        };
        let own = ours().map(|(pane, view)| (pane.to_string(), view.paint.clone()));
        let paints = own.chain(self.client.iter().flat_map(around_tmux)).map(|(session, paint)| {
            let with_status = has_status
                && active_settings.settings().tab.status
                && !paint.agent_home.as_ref().is_some_and(&mut is_taken);
            (session, (paint, with_status))
        });
        (
            DesiredPaints {
                paints: paints.collect(),
                palette: active_settings.settings().palette(),
            },
            self.causes.take(ours()),
        )
    }

    /// The sessions in which `pane` can be seen: its own, or those around tmux.
    pub(super) fn showing(&self, client: &Client, pane: &PaneId) -> Vec<String> {
        match pane {
            _ if pane.terminal == iterm2::NAME => vec![pane.id.clone()],
            _ => client.layout(|layout| {
                self.hosts.showing(layout, &self.setup.host_terminals.borrow(), pane)
            }),
        }
    }
}
