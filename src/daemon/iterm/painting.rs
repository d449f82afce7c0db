//! Passes changes of the views on to iTerm2's painter, and publishes what iTerm2 shows.

use std::path::Path;

use anyhow::{Result, ensure};

use super::{ITermConnection, Link};
use crate::agents::AGENTS;
use crate::daemon::health::Delivery;
use crate::domain::PaneId;
use crate::platform::trace::Cause;
use crate::terminals::iterm2::{self, Client, NAME};
use crate::terminals::plan::set_placements;
use crate::terminals::{Paint, set_watched};

impl ITermConnection {
    /// Returns the causes of the changes.
    pub(super) fn take_changes(&mut self) -> Vec<Cause> {
        let mut causes = Vec::new();
        for change in self.feed.read(&self.setup.views.borrow(), |pane| pane.terminal == NAME) {
            self.painter.desired.set(change.pane.id, change.paint);
            causes.extend(change.cause);
        }
        causes
    }

    pub(super) async fn paint(&mut self) -> Result<()> {
        let has_moved = self.follow_the_layout().await?;
        let causes = self.take_changes();
        let Some(client) = &self.client else { return Ok(()) };
        ensure!(!client.is_closed(), "the connection closed");
        let (palette, wants_status) = {
            let active = self.setup.active_settings.borrow_and_update();
            if active.has_changed() {
                self.painter.desired.mark_all();
            }
            (active.settings().palette(), active.settings().tab.status)
        };
        let status_is_taken = &mut self.status_is_taken;
        let with_status = |paint: &Paint| {
            wants_status
                && !paint.agent_home.as_ref().is_some_and(|home| {
                    *status_is_taken.entry(home.clone()).or_insert_with(|| is_status_taken(home))
                })
        };
        let deliveries: Vec<_> =
            causes.iter().map(|cause| self.setup.health.begin_delivery(cause, NAME)).collect();
        let has_unknown_changed = self.painter.paint(client, &palette, with_status).await?;
        deliveries.into_iter().for_each(Delivery::arrived);

        if has_moved || has_unknown_changed || !self.setup.link.borrow().report().connected {
            let host_terminals = self.setup.host_terminals.borrow();
            let unknown = self.painter.unknown().iter().chain(self.hosts.missing(&host_terminals));
            self.connector.set_link(Link::Connected { unknown: unknown.cloned().collect() });
        }
        Ok(())
    }

    pub(super) fn check_who_sets_the_status(&mut self) {
        if self.status_is_taken.iter().any(|(home, &was_taken)| is_status_taken(home) != was_taken)
        {
            self.status_is_taken.clear();
            self.painter.desired.mark_all();
        }
    }

    /// Returns whether a tab, the focus or a tmux client has changed.
    async fn follow_the_layout(&mut self) -> Result<bool> {
        let Some(client) = &self.client else { return Ok(false) };
        let clients: Vec<_> = (self.setup.host_terminals.borrow().iter())
            .map(|(tty, host)| (tty.clone(), host.server.clone()))
            .collect();
        let has_moved = self.hosts.follow(client, clients).await?;
        let hosts = self.setup.host_terminals.borrow_and_update();
        if has_moved || hosts.has_changed() {
            let paints = client.layout(|layout| self.hosts.paints(layout, &hosts));
            self.painter.desired.set_around_tmux(paints);
        }
        if has_moved {
            let pane = client.layout(|layout| layout.watched().map(iterm2::pane));
            self.setup.watched.send_if_modified(|watched| set_watched(watched, NAME, pane));
            let placements = client.layout(|layout| layout.placements.clone());
            self.setup.placements.send_if_modified(|all| set_placements(all, NAME, placements));
            let visibility = client.layout(|layout| self.hosts.visibility(layout, &hosts));
            self.setup
                .visibility
                .send_if_modified(|old| std::mem::replace(old, visibility) != *old);
        }
        Ok(has_moved)
    }

    /// The sessions in which `pane` can be seen: its own, or those around tmux.
    pub(super) fn showing(&self, client: &Client, pane: &PaneId) -> Vec<String> {
        client
            .layout(|layout| self.hosts.showing(layout, &self.setup.host_terminals.borrow(), pane))
    }
}

fn is_status_taken(home: &Path) -> bool {
    AGENTS.iter().any(|agent| agent.sets_tab_status(home))
}
