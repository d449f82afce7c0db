//! The state in which the ledger last saw each history file, for comparing with the disk.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::listing::Listed;
use crate::usage::ledger::Ledger;

/// Stands for a path, since copying and comparing so many would be a tenth of a report's time.
#[derive(PartialEq, Eq, Hash)]
struct PathKey([u64; 2]);

impl PathKey {
    fn of(path: &Path) -> Self {
        let hash = xxh3_128(path.as_os_str().as_encoded_bytes());
        Self([hash as u64, (hash >> 64) as u64])
    }
}

struct Known {
    stamp: Option<i64>,
    is_listed: AtomicBool,
}

#[derive(Default)]
pub struct Stamps(HashMap<PathKey, Known>);

impl Stamps {
    /// See [`Ledger::each_stamp_under`].
    pub fn under(top: &Path, ledger: &Ledger, must_be_verified: bool) -> Result<Self> {
        let mut stamps = Self::default();
        ledger.each_stamp_under(top, must_be_verified, |path, stamp| {
            stamps.0.insert(PathKey::of(path), Known { stamp, is_listed: false.into() });
        })?;
        Ok(stamps)
    }

    /// Notes that `file` is still there, and returns whether it is new or has changed.
    pub fn compare(&self, file: &Listed) -> bool {
        self.0.get(&PathKey::of(&file.path)).is_none_or(|known| {
            known.is_listed.store(true, Relaxed);
            known.stamp != Some(file.stamp)
        })
    }

    pub fn has(&self, path: &Path) -> bool {
        self.0.contains_key(&PathKey::of(path))
    }

    pub fn keep_the_unlisted(&mut self) {
        self.0.retain(|_, known| !*known.is_listed.get_mut());
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
