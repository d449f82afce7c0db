//! Keeps `recent.json` current for the daemon.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use chrono::Utc;
use parking_lot::Mutex;

use super::archive::{Archive, Changes, Offer};
use super::batch::Batch;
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
}

impl Writer {
    pub fn new(paths: Paths, on_offer: OnOffer) -> Self {
        Self { paths, on_offer, unsaved: Arc::default(), last_write: None }
    }

    /// Takes what is ready from the registry. The job must run before the next checkpoint is saved.
    pub fn prepare(&mut self, registry: &mut SessionRegistry) -> impl FnOnce() + Send + use<> {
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
