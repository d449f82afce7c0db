//! Adding up the calls of each hour, at today's prices.

use std::ops::Range;
use std::panic::resume_unwind;
use std::sync::LazyLock;
use std::thread;

use foldhash::HashMap;
use rusqlite::{Connection, Error, Result, Rows};

use super::hours::{self, Entry};
use crate::platform::background;
use crate::usage::calendar::{HOUR, Zone};
use crate::usage::call::{Counts, Millis, Origin, Tariff};
use crate::usage::prices::{Price, Prices};

/// Some 8,000 calls, which take ten times as long to add up as a thread takes to start.
const BYTES_FOR_A_THREAD: usize = 128 << 10;

static NO_ORIGIN: LazyLock<Origin> = LazyLock::new(Origin::default);

/// One or more calls of one session and model, within one hour.
pub struct Spend<'a> {
    pub first_at: Millis,
    pub last_at: Millis,
    pub origin: &'a Origin,
    pub model: &'a str,
    pub calls: i64,
    pub counts: Counts,
    /// In US dollars. `None` if the model has no price.
    pub cost: Option<f64>,
}

pub struct Pricer {
    /// The model and price of each.
    tariffs: HashMap<i64, (String, Option<Price>)>,
    /// Calls outside it are left out.
    time: Range<Millis>,
    /// No spend will lie in two days of this zone.
    zone: Option<Zone>,
}

/// A row of `hours`.
struct Packed {
    hour: i64,
    origin: i64,
    /// Where its entries lie among those of all rows.
    at: Range<usize>,
}

impl Pricer {
    pub fn new(
        db: &Connection,
        prices: &Prices,
        time: Range<Millis>,
        zone: Option<Zone>,
    ) -> Result<Self> {
        let mut select = db.prepare_cached("SELECT id, model, fast, us_only FROM tariffs")?;
        let rows = select.query_map([], |row| {
            let tariff = Tariff { model: row.get(1)?, fast: row.get(2)?, us_only: row.get(3)? };
            let price = prices.of(&tariff);
            Ok((row.get(0)?, (tariff.model, price)))
        })?;
        Ok(Self { tariffs: rows.collect::<Result<_>>()?, time, zone })
    }

    /// Passes on one spend for those of an hour's calls that share a rate and a day.
    pub fn add_up<'a>(
        &'a self,
        hour: i64,
        origin: &'a Origin,
        entries: &[Entry],
        each: &mut dyn FnMut(Spend<'a>),
    ) -> Result<()> {
        let midnight = self.zone.and_then(|zone| zone.midnight_within(hour * HOUR));
        // An hour has too few to be worth a map.
        let mut spends: Vec<(_, Spend, _)> = Vec::new();
        for &Entry { at, tariff, counts, begins_a_call } in
            entries.iter().filter(|it| self.time.contains(&it.at))
        {
            let Some((model, price)) = self.tariffs.get(&tariff) else {
                return Err(Error::QueryReturnedNoRows);
            };
            let price = price.as_ref().map(|price| price.on(at));
            let is_long = price.is_some_and(|price| price.is_long(counts.prompt()));
            let key = (tariff, is_long, midnight.is_some_and(|midnight| at >= midnight));
            let index = spends.iter().position(|it| it.0 == key).unwrap_or_else(|| {
                let (calls, counts, cost) = Default::default();
                let spend = Spend { first_at: at, last_at: at, origin, model, calls, counts, cost };
                spends.push((key, spend, price));
                spends.len() - 1
            });
            let (_, spend, _) = &mut spends[index];
            (spend.first_at, spend.last_at) = (spend.first_at.min(at), spend.last_at.max(at));
            spend.calls += i64::from(begins_a_call);
            spend.counts += counts;
        }
        // So that sums of dollars do not depend on the order in which the calls were found.
        spends.sort_unstable_by_key(|it| it.0);
        for ((_, is_long, _), spend, price) in spends {
            each(Spend { cost: price.map(|price| price.cost(&spend.counts, is_long)), ..spend });
        }
        Ok(())
    }

    /// Adds up all sessions together, hour by hour, from rows of `hours` in any order.
    pub fn add_up_by_hour(&self, mut rows: Rows, mut each: impl FnMut(Spend)) -> Result<()> {
        let (mut packed, mut bytes) = (Vec::new(), Vec::new());
        while let Some(row) = rows.next()? {
            let start = bytes.len();
            bytes.extend_from_slice(row.get_ref(2)?.as_blob()?);
            packed.push(Packed { hour: row.get(0)?, origin: row.get(1)?, at: start..bytes.len() });
        }
        packed.sort_by_key(|row| row.hour);
        let hours = Vec::from_iter(packed.chunk_by(|a, b| a.hour == b.hour));
        let threads = match bytes.len() / BYTES_FOR_A_THREAD {
            ..2 => 1,
            most => most.min(background::usable_cores()),
        };
        let mut shares = hours.chunks(hours.len().div_ceil(threads).max(1));
        let (first, bytes) = (shares.next().unwrap_or_default(), &bytes);
        thread::scope(|scope| {
            let others = Vec::from_iter(shares.map(|it| scope.spawn(|| self.spends_of(it, bytes))));
            self.spends_of(first, bytes)?.into_iter().for_each(&mut each);
            for other in others {
                let spends = other.join().unwrap_or_else(|it| resume_unwind(it));
                spends?.into_iter().for_each(&mut each);
            }
            Ok(())
        })
    }

    fn spends_of(&self, hours: &[&[Packed]], bytes: &[u8]) -> Result<Vec<Spend<'_>>> {
        let (mut spends, mut entries) = (Vec::new(), Vec::new());
        for rows in hours {
            entries.clear();
            for Packed { hour, origin, at } in *rows {
                hours::unpack(*hour, *origin, &bytes[at.clone()], &mut entries)?;
            }
            self.add_up(rows[0].hour, &NO_ORIGIN, &entries, &mut |spend| spends.push(spend))?;
        }
        Ok(spends)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::usage::call::{Call, CallId};
    use crate::usage::ledger::{Filter, LedgerHandle};

    #[test]
    fn a_history_for_several_threads_gives_each_hour_once_and_in_order() {
        const HOURS: i64 = 100;
        const CALLS_AN_HOUR: i64 = 300;
        let call = |n: i64| {
            let (id, at) = (CallId::new("a", &n.to_string()), n % HOURS * HOUR + n);
            let origin = Origin::new("a", &(n % 7).to_string(), None);
            Call::plain(id, at, origin, None, Counts { output: 1 << 30, ..Counts::default() })
        };
        let calls = Vec::from_iter((0..HOURS * CALLS_AN_HOUR).filter_map(call));
        let (dir, mut hours) = (tempfile::tempdir().unwrap(), Vec::new());
        let read = LedgerHandle::new(dir.path()).with(|ledger| {
            let write_lock = ledger.lock_for_writing(|| {})?;
            ledger.write(&write_lock, |it| it.add("/h".as_ref(), &calls))?;
            let filter = Filter { has_origins: false, ..Filter::ALL };
            ledger.read(&filter, &Prices::default(), |it| {
                hours.push((it.first_at / HOUR, it.calls))
            })?;
            Ok(ledger
                .db
                .query_one("SELECT hours_bytes FROM state", [], |row| row.get::<_, u32>(0))?)
        });
        assert!(read.unwrap() as usize > 2 * BYTES_FOR_A_THREAD);
        assert_eq!(hours, Vec::from_iter((0..HOURS).map(|hour| (hour, CALLS_AN_HOUR))));
    }
}
