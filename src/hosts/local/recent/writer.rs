//! Keeps `recent.json` current for the daemon.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use chrono::Utc;
use parking_lot::Mutex;

use super::archive::{Archive, Changes, Offer};
use super::batch::Batch;
use crate::domain::ConversationId;
use crate::hosts::local::registry::SessionRegistry;
use crate::platform::paths::Paths;
use crate::platform::stored::Stored;

/// How often old sessions are dropped when nothing else changes.
const REVIEW_EVERY: Duration = Duration::from_secs(3600);
/// Bounds what a disk that stays full costs in memory.
const MAX_UNSAVED: usize = 1000;

/// Is told what `headsup restore` would list, whenever that may have changed.
pub type OnOffer = Arc<dyn Fn(Offer) + Send + Sync>;

pub struct Writer {
    paths: Paths,
    on_offer: OnOffer,
    /// What could not be written yet, the oldest first.
    unsaved: Arc<Mutex<Vec<Changes>>>,
    last_write: Option<Instant>,
    /// These leave the archive at the next save. At this one, they would be in neither file until
    /// the checkpoint has been written, and a crash or a reader would miss them.
    just_opened: BTreeSet<ConversationId>,
}

impl Writer {
    pub fn new(paths: Paths, on_offer: OnOffer) -> Self {
        Self {
            paths,
            on_offer,
            unsaved: Arc::default(),
            last_write: None,
            just_opened: BTreeSet::new(),
        }
    }

    pub fn needs_another_save(&self) -> bool {
        !self.just_opened.is_empty()
    }

    /// Takes what is ready from the registry. The job must run before the next checkpoint is saved.
    pub fn prepare(&mut self, registry: &mut SessionRegistry) -> impl FnOnce() + Send + use<> {
        std::mem::swap(&mut self.just_opened, &mut registry.recent.opened);
        if !registry.recent.opened.is_empty() {
            registry.recent.opened = &registry.recent.opened & &registry.open_conversations();
        }
        let batch = Batch::take(registry, false);
        let is_due = !batch.is_empty()
            || !self.unsaved.lock().is_empty()
            || self.last_write.is_none_or(|at| at.elapsed() > REVIEW_EVERY);
        self.last_write = is_due.then(Instant::now).or(self.last_write);
        let (paths, on_offer) = (self.paths.clone(), self.on_offer.clone());
        let unsaved = self.unsaved.clone();
        move || {
            if !is_due {
                return;
            }
            let mut all = std::mem::take(&mut *unsaved.lock());
            all.push(batch.into_changes(&paths));
            match write(&paths, &all) {
                Ok(offer) => on_offer(offer),
                Err(error) => {
                    tracing::warn!("{error:#}");
                    all.retain(|changes| !changes.is_empty());
                    all.truncate(MAX_UNSAVED);
                    *unsaved.lock() = all;
                }
            }
        }
    }
}

fn write(paths: &Paths, all: &[Changes]) -> Result<Offer> {
    let mut archive = Archive::load(&paths.state_dir)?;
    if all.iter().fold(false, |any, changes| archive.apply(changes, Utc::now()) | any) {
        archive.save(&paths.state_dir)?;
    }
    Ok(archive.offer())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hosts::local::recent::EndedSession;
    use crate::hosts::local::registry::Key;
    use crate::platform::process::ProcessId;

    #[test]
    fn a_resumed_session_stays_in_the_archive_until_a_checkpoint_has_it() {
        let home = tempfile::tempdir().unwrap();
        let paths = Paths::all_in(home.path());
        let (agent, session_id) = ("claude".to_owned(), "a".to_owned());
        let ended = EndedSession { agent, session_id, ended_at: Utc::now(), ..Default::default() };
        Archive { sessions: vec![ended.clone()] }.save(&paths.state_dir).unwrap();
        let mut registry = SessionRegistry::default();
        registry.update(Key::new(ProcessId { pid: 1, started: 1 }, None), Utc::now(), |info| {
            (info.agent, info.session_id) = (ended.agent, Some(ended.session_id));
        });

        let mut writer = Writer::new(paths.clone(), Arc::new(drop));
        let mut save = || {
            writer.prepare(&mut registry)();
            (Archive::load(&paths.state_dir).unwrap().sessions.len(), writer.needs_another_save())
        };
        assert_eq!([save(), save()], [(1, true), (0, false)]);
    }
}
