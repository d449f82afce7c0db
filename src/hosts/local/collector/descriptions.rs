//! Titles, branches and usage limits, from status files and histories.
//!
//! These are read at the periodic checks, so that no colour waits, and as a conversation ends.
//! No file of a project is opened, since macOS would ask the user to allow that.

use super::Collector;
use crate::agents;
use crate::domain::Time;
use crate::hosts::local::registry::{Key, SessionRegistry};

impl Collector {
    pub(super) fn read_due_descriptions(&mut self, registry: &mut SessionRegistry, now: Time) {
        for key in std::mem::take(&mut self.descriptions_due) {
            self.read_description(key, registry, now);
        }
    }

    pub(super) fn read_description(
        &mut self,
        key: Key,
        registry: &mut SessionRegistry,
        now: Time,
    ) -> Option<()> {
        let info = registry.info(key)?;
        let source = self.sources.get_mut(&key)?;
        let mut description = info.description.clone();
        if let Some(lines) = source.read_undescribed_history() {
            agents::named(&info.agent)?.describe(&mut description, &lines, info.project_dir());
        }
        if let Some(agent) = agents::named(&info.agent) {
            source.read_title_file(agent, &mut description);
        }
        // Just after `/clear`, the file may still be about the conversation before.
        if let Some(status) = source.status.as_ref().filter(|it| it.session_id == info.session_id) {
            description.given_title = status.given_title.clone().or(description.given_title);
            // The file keeps its title through `/clear`, so that counts only when it is new.
            let before = std::mem::replace(&mut source.own_title, status.own_title.clone());
            if before != source.own_title && (before.is_some() || description.own_title.is_none()) {
                description.own_title.clone_from(&source.own_title);
            }
        }
        if description != info.description {
            registry.update(key, now, |info| info.description = description);
        }
        Some(())
    }
}
