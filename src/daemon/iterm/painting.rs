//! From the views to what each of iTerm2's sessions should show.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{ITermConnection, Link};
use crate::agents::claude::wiring;
use crate::daemon::health::Delivery;
use crate::daemon::terminals::set_watched;
use crate::telemetry::Cause;
use crate::terminals::Pane;
use crate::terminals::iterm2::{Client, Wishes};
use crate::terminals::tmux::Outers;

impl ITermConnection {
    pub(super) async fn paint(&mut self) -> Result<()> {
        let outers = self.setup.outers.borrow().clone();
        if let Some(client) = self.client.as_ref().filter(|_| !outers.is_empty()) {
            self.hosts.learn(client).await?;
        }
        let (wishes, causes) = self.wishes(&outers);
        let Some(client) = &self.client else { return Ok(()) };
        ensure!(!client.is_closed(), "the connection closed");
        let watched = client.layout(|layout| layout.watched().cloned());
        set_watched(&self.setup.watched, "iterm2", watched.map(Pane::Iterm2));
        let sight = client.layout(|layout| self.hosts.sight(layout, &outers));
        self.setup.sight.send_if_modified(|old| std::mem::replace(old, sight) != *old);

        let deliveries: Vec<_> =
            causes.iter().map(|cause| self.setup.health.begin_delivery(cause, "iterm2")).collect();
        self.painter.paint(client, &wishes).await?;
        deliveries.into_iter().for_each(Delivery::arrived);

        let unknown = self.painter.unknown().iter().chain(self.hosts.strangers(&outers));
        self.connector.set_link(Link::Connected { unknown: unknown.cloned().collect() });
        Ok(())
    }

    fn wishes(&mut self, outers: &Outers) -> (Wishes, Vec<Cause>) {
        let (views, in_force) = (self.setup.views.borrow(), self.setup.in_force.borrow());
        let ours = || views.panes().filter(|(pane, _)| matches!(pane, Pane::Iterm2(_)));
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
                    .paints(layout, outers)
                    .map(|(id, paint)| (id.clone(), paint.clone()))
                    .collect::<Vec<_>>()
            })
        };
        let own = ours().map(|(pane, view)| (pane.to_string(), view.paint.clone()));
        let paints = own.chain(self.client.iter().flat_map(around_tmux)).map(|(session, paint)| {
            let with_status = has_status
                && in_force.settings().tab.status
                && !paint.agent_home.as_ref().is_some_and(&mut is_taken);
            (session, (paint, with_status))
        });
        (
            Wishes { paints: paints.collect(), palette: in_force.settings().palette() },
            self.causes.take(ours()),
        )
    }

    /// The sessions in which `pane` can be seen: its own, or those around tmux.
    pub(super) fn showing(&self, client: &Client, pane: &Pane) -> Vec<String> {
        match pane {
            Pane::Iterm2(session) => vec![session.clone()],
            _ => client
                .layout(|layout| self.hosts.showing(layout, &self.setup.outers.borrow(), pane)),
        }
    }
}
