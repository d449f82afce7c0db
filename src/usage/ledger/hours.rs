//! A session's calls of one hour, packed into one row.
//!
//! SQLite takes half a microsecond to hand over a row, which is too slow for a year of calls. So
//! reports read these, and the writer keeps them in step with `calls`.

use rusqlite::types::Type;
use rusqlite::{Connection, Error, OptionalExtension, Result, Row};

use crate::usage::calendar::HOUR;
use crate::usage::call::{Call, Counts, Millis};

pub fn hour_of(at: Millis) -> i64 {
    at.div_euclid(HOUR)
}

/// What a report needs of a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    pub at: Millis,
    pub tariff: i64,
    pub counts: Counts,
}

/// An entry as it is stored: varints, of which the first is the time within the hour.
type Packed = [i64; 8];

impl Entry {
    pub fn of(&Call { at, tariff, counts, .. }: &Call<i64, i64>) -> Self {
        Self { at, tariff, counts }
    }

    fn pack(&self) -> Packed {
        let Counts { input, output, cache_read, cache_write_5m, cache_write_1h, web_searches } =
            self.counts;
        let at = self.at.rem_euclid(HOUR);
        [at, self.tariff, input, output, cache_read, cache_write_5m, cache_write_1h, web_searches]
    }

    fn unpack(hour: i64, packed: Packed) -> Self {
        let [at, tariff, input, output, cache_read, cache_write_5m, cache_write_1h, web_searches] =
            packed;
        let counts =
            Counts { input, output, cache_read, cache_write_5m, cache_write_1h, web_searches };
        Self { at: hour * HOUR + at, tariff, counts }
    }
}

/// The entries in a row of `hour, origin, entries`.
pub fn entries(row: &Row) -> Result<Vec<Entry>> {
    let hour = row.get(0)?;
    let packed: Vec<Packed> = postcard::from_bytes(row.get_ref(2)?.as_blob()?)
        .map_err(|error| Error::FromSqlConversionFailure(2, Type::Blob, error.into()))?;
    Ok(packed.into_iter().map(|packed| Entry::unpack(hour, packed)).collect())
}

pub enum Change {
    Add,
    Remove,
}

/// Changes that are not yet in the table.
#[derive(Default)]
pub struct Changes(Vec<((i64, i64), Change, Entry)>);

impl Changes {
    pub fn note(&mut self, change: Change, call: &Call<i64, i64>) {
        self.0.push(((hour_of(call.at), call.origin), change, Entry::of(call)));
    }

    pub fn save(&mut self, db: &Connection) -> Result<()> {
        let mut find = db.prepare_cached("SELECT * FROM hours WHERE (hour, origin) = (?, ?)")?;
        let mut replace = db.prepare_cached("REPLACE INTO hours VALUES (?, ?, ?)")?;
        // Stable, so that an entry is added before it is removed.
        self.0.sort_by_key(|&(row, ..)| row);
        for changes in self.0.chunk_by(|a, b| a.0 == b.0) {
            let (hour, origin) = changes[0].0;
            let mut entries =
                find.query_row((hour, origin), entries).optional()?.unwrap_or_default();
            for (_, change, entry) in changes {
                match change {
                    Change::Add => entries.push(*entry),
                    Change::Remove => {
                        let index = entries.iter().position(|other| other == entry);
                        entries.swap_remove(index.ok_or(Error::QueryReturnedNoRows)?);
                    }
                }
            }
            let packed: Vec<_> = entries.iter().map(Entry::pack).collect();
            let bytes = postcard::to_stdvec(&packed)
                .map_err(|error| Error::ToSqlConversionFailure(error.into()))?;
            replace.execute((hour, origin, bytes))?;
        }
        self.0.clear();
        Ok(())
    }
}
