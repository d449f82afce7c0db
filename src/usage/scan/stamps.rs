//! The state in which the ledger last saw each history file, for comparing with the disk.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::usage::ledger::Ledger;

/// Stands for a name, since copying and comparing so many would be a tenth of a report's time.
/// A collision could only have a file read again.
type NameKey = u64;

struct Known {
    stamp: Option<i64>,
    is_listed: AtomicBool,
}

/// By folder, then by file. A folder's table stays in the core's cache while it is listed.
#[derive(Default)]
pub struct Stamps(HashMap<NameKey, HashMap<NameKey, Known>>);

fn keys_of(path: &Path) -> [NameKey; 2] {
    let path = path.as_os_str().as_encoded_bytes();
    let (folder, name) = path.split_at(memchr::memrchr(b'/', path).unwrap_or(0));
    [folder, name].map(xxh3_64)
}

impl Stamps {
    /// See [`Ledger::each_stamp_under`].
    pub fn under(top: &Path, ledger: &Ledger, must_be_verified: bool) -> Result<Self> {
        let mut stamps = Self::default();
        ledger.each_stamp_under(top, must_be_verified, |path, stamp| {
            let [folder, name] = keys_of(path);
            stamps
                .0
                .entry(folder)
                .or_default()
                .insert(name, Known { stamp, is_listed: false.into() });
        })?;
        Ok(stamps)
    }

    fn get(&self, file: &Path) -> Option<&Known> {
        let [folder, name] = keys_of(file);
        self.0.get(&folder)?.get(&name)
    }

    /// `None` if the file is new, or was not read to its end. It also notes that the file is there.
    pub fn last_stamp(&self, file: &Path) -> Option<i64> {
        let known = self.get(file)?;
        known.is_listed.store(true, Relaxed);
        known.stamp
    }

    pub fn has(&self, file: &Path) -> bool {
        self.get(file).is_some()
    }

    pub fn is_unlisted(&self, file: &Path) -> bool {
        self.get(file).is_some_and(|known| !known.is_listed.load(Relaxed))
    }

    pub fn are_all_listed(&self) -> bool {
        self.0.values().flat_map(HashMap::values).all(|known| known.is_listed.load(Relaxed))
    }
}
