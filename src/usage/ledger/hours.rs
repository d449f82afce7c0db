//! A session's calls of one hour, packed into one row.
//!
//! SQLite takes half a microsecond to hand over a row, which is too slow for a year of calls. So
//! reports read these, and the writer keeps them in step with `calls`.

use rusqlite::{Connection, OptionalExtension, Result, Row};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::damage;
use super::rows::{self, StoredCall};
use crate::usage::calendar::HOUR;
use crate::usage::call::{Counts, Millis};

pub fn hour_of(at: Millis) -> i64 {
    at.div_euclid(HOUR)
}

/// What a report needs of one request.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    pub at: Millis,
    pub tariff: i64,
    pub counts: Counts,
    /// False for a call's later requests.
    pub begins_a_call: bool,
}

/// An entry as it is stored, in varints: the time within the hour, the tariff, and the counts.
/// A later request has its tariff negated.
type Packed = (i64, i64, [i64; 6]);

impl Entry {
    fn pack(&self) -> Packed {
        let tariff = if self.begins_a_call { self.tariff } else { -self.tariff };
        (self.at.rem_euclid(HOUR), tariff, rows::pack(&self.counts))
    }

    fn unpack(hour: i64, (at, tariff, counts): Packed) -> Self {
        Self {
            // Damage is found only after all entries are unpacked, and must not overflow before.
            at: hour.wrapping_mul(HOUR).wrapping_add(at),
            tariff: tariff.saturating_abs(),
            counts: rows::unpack(counts),
            begins_a_call: tariff > 0,
        }
    }
}

/// The entries in a row of `hour, origin, entries`.
pub fn entries(row: &Row) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    unpack(row.get(0)?, row.get(1)?, row.get_ref(2)?.as_blob()?, &mut entries).map(|()| entries)
}

pub fn unpack(hour: i64, origin: i64, blob: &[u8], to: &mut Vec<Entry>) -> Result<()> {
    let (count, mut rest) = rows::from_blob::<usize>(blob)?;
    for _ in 0..count {
        let packed;
        (packed, rest) = rows::from_blob(rest)?;
        to.push(Entry::unpack(hour, packed));
    }
    // Rows from formats 1 and 2 have no checksum.
    if !rest.is_empty() && rest != checksum(hour, origin, &blob[..blob.len() - rest.len()]) {
        return Err(damage::found("an hour's row has changed"));
    }
    Ok(())
}

fn pack<'a>(
    hour: i64,
    origin: i64,
    entries: impl IntoIterator<Item = &'a Entry>,
) -> Result<Vec<u8>> {
    let mut blob = rows::to_blob(&Vec::from_iter(entries.into_iter().map(Entry::pack)))?;
    blob.extend(checksum(hour, origin, &blob));
    Ok(blob)
}

fn checksum(hour: i64, origin: i64, packed: &[u8]) -> [u8; 4] {
    (xxh3_64_with_seed(packed, (hour ^ origin << 32) as u64) as u32).to_le_bytes()
}

#[derive(Clone, Copy)]
pub enum Change {
    Add,
    Remove,
}

/// Changes that are not yet in the table.
#[derive(Default)]
pub struct Changes(Vec<((i64, i64), Change, Entry)>);

impl Changes {
    pub fn note(&mut self, change: Change, call: &StoredCall) {
        let row = (hour_of(call.at), call.origin);
        let mut first =
            Entry { at: call.at, tariff: call.tariff, counts: call.counts, begins_a_call: true };
        for request in &call.later_requests {
            let counts = first.counts.split_off(request);
            self.0.push((row, change, Entry { counts, begins_a_call: false, ..first }));
        }
        self.0.push((row, change, first));
    }

    pub fn save(&mut self, db: &Connection) -> Result<()> {
        let mut find = db.prepare_cached("SELECT * FROM hours WHERE (hour, origin) = (?, ?)")?;
        let mut insert = db.prepare_cached("INSERT OR IGNORE INTO hours VALUES (?, ?, ?)")?;
        let mut update =
            db.prepare_cached("UPDATE hours SET entries = ?3 WHERE (hour, origin) = (?1, ?2)")?;
        let with_size = |row: &Row| Ok((entries(row)?, row.get_ref(2)?.as_blob()?.len()));
        let mut growth = 0;
        // Stable, so that an entry is added before it is removed. One number sorts quicker than two.
        self.0.sort_by_cached_key(|&((hour, origin), ..)| {
            i128::from(hour) << 64 | i128::from(origin)
        });
        for changes in self.0.chunk_by(|a, b| a.0 == b.0) {
            let (hour, origin) = changes[0].0;
            // Most rows are new, and are written with no look at the table first.
            if changes.iter().all(|(_, change, _)| matches!(change, Change::Add)) {
                let blob = pack(hour, origin, changes.iter().map(|(.., entry)| entry))?;
                if insert.execute((hour, origin, &blob))? > 0 {
                    growth += blob.len() as i64;
                    continue;
                }
            }
            let found = find.query_row((hour, origin), with_size).optional()?;
            let write = if found.is_some() { &mut update } else { &mut insert };
            let (mut entries, old_size) = found.unwrap_or_default();
            for (_, change, entry) in changes {
                match change {
                    Change::Add => entries.push(*entry),
                    Change::Remove => {
                        let index = entries.iter().position(|other| other == entry);
                        let missing = || damage::found("an hour lacks one of its calls");
                        entries.swap_remove(index.ok_or_else(missing)?);
                    }
                }
            }
            let blob = pack(hour, origin, &entries)?;
            growth += blob.len() as i64 - old_size as i64;
            write.execute((hour, origin, blob))?;
        }
        self.0.clear();
        db.prepare_cached("UPDATE state SET hours_bytes = hours_bytes + ?")?.execute([growth])?;
        Ok(())
    }
}
