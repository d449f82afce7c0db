//! Reading the ledger, with today's prices.

use std::collections::{BTreeMap, BTreeSet, HashMap, hash_map};
use std::ops::Range;
use std::path::PathBuf;

use rusqlite::{Connection, Error, Result};

use super::Ledger;
use super::hours::{self, Entry, hour_of};
use super::origins::select_origin;
use crate::usage::calendar::{HOUR, Zone};
use crate::usage::call::{Counts, Millis, Origin, Tariff};
use crate::usage::prices::{Price, Prices};

/// Which calls to read.
#[derive(Clone)]
pub struct Filter<'a> {
    pub time: Range<Millis>,
    pub homes: Option<&'a BTreeSet<PathBuf>>,
    /// Whether a session that is in one of `homes` brings the calls that it made in another folder.
    pub has_copies: bool,
    pub sessions: Option<&'a [&'a str]>,
    /// If not, a spend may have a blank origin and hold several sessions' calls, which is quicker.
    pub has_origins: bool,
    /// No spend will lie in two days of this zone.
    pub zone: Option<Zone>,
}

impl Filter<'_> {
    pub const ALL: Self = Self {
        time: Millis::MIN..Millis::MAX,
        homes: None,
        has_copies: true,
        sessions: None,
        has_origins: true,
        zone: None,
    };
}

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

type Tariffs = BTreeMap<i64, (String, Option<Price>)>;

impl Ledger {
    /// The folder of each project for which exactly one is known.
    pub fn sole_directories(&self) -> Result<HashMap<String, String>> {
        let mut select = self.db.prepare_cached(
            "SELECT project, min(directory) FROM origins
             GROUP BY project HAVING min(directory) = max(directory)",
        )?;
        select.query_map([], |row| row.try_into())?.collect()
    }

    /// Passes on everything that `filter` selects, hour by hour.
    pub fn read(
        &self,
        filter: &Filter,
        prices: &Prices,
        mut each: impl FnMut(Spend),
    ) -> Result<()> {
        let db = &self.db;
        let _one_view_for_all_queries = db.unchecked_transaction()?;
        let (tariffs, mut origins) = (tariffs(db, prices)?, HashMap::new());
        let mut select = db.prepare_cached(match filter.sessions {
            None => "SELECT * FROM hours WHERE hour BETWEEN ?1 AND ?2 AND ?3 IS NULL ORDER BY hour",
            Some(_) => {
                "SELECT * FROM hours INDEXED BY hours_by_origin WHERE hour BETWEEN ?1 AND ?2 AND origin IN
                 (SELECT id FROM origins WHERE session IN (SELECT value FROM json_each(?3))) ORDER BY hour"
            }
        })?;
        let (mut select_origin, time) = (db.prepare_cached(select_origin(filter))?, &filter.time);
        let mut pass_on = |hour: i64, origin: &Origin, entries: &mut Vec<Entry>| {
            entries.retain(|entry| time.contains(&entry.at));
            let midnight = filter.zone.and_then(|zone| zone.midnight_within(hour * HOUR));
            add_up(entries, origin, &tariffs, midnight, &mut each).map(|()| entries.clear())
        };
        let sessions = filter.sessions.map(|ids| serde_json::json!(ids).to_string());
        let mut rows = select.query((hour_of(time.start), hour_of(time.end), sessions))?;
        let (mut merged_hour, mut entries) = (0, Vec::new());
        while let Some(row) = rows.next()? {
            let hour: i64 = row.get(0)?;
            if !filter.has_origins && filter.homes.is_none() {
                if hour != merged_hour {
                    pass_on(
                        std::mem::replace(&mut merged_hour, hour),
                        &Origin::default(),
                        &mut entries,
                    )?;
                }
                hours::add_entries(row, &mut entries)?;
                continue;
            }
            let id: i64 = row.get(1)?;
            let origin = match origins.entry(id) {
                hash_map::Entry::Occupied(known) => known.into_mut(),
                hash_map::Entry::Vacant(new) => {
                    new.insert(self.selected_origin(&mut select_origin, id, filter)?)
                }
            };
            if let Some(origin) = origin {
                hours::add_entries(row, &mut entries)?;
                pass_on(hour, origin, &mut entries)?;
            }
        }
        pass_on(merged_hour, &Origin::default(), &mut entries)
    }
}

/// Passes on one spend for the calls that share a rate and a side of `midnight`.
fn add_up(
    entries: &[Entry],
    origin: &Origin,
    tariffs: &Tariffs,
    midnight: Option<Millis>,
    each: &mut impl FnMut(Spend),
) -> Result<()> {
    // In order of key. An hour has too few to be worth a map.
    let mut spends: Vec<(_, Spend, _)> = Vec::with_capacity(2);
    for &Entry { at, tariff, counts, begins_a_call } in entries {
        let (model, price) = tariffs.get(&tariff).ok_or(Error::QueryReturnedNoRows)?;
        let price = price.as_ref().map(|price| price.on(at));
        let is_long = price.is_some_and(|price| price.is_long(counts.prompt()));
        let key = (tariff, is_long, midnight.is_some_and(|midnight| at >= midnight));
        let index = spends.binary_search_by_key(&key, |&(key, ..)| key).unwrap_or_else(|index| {
            let (calls, counts, cost) = Default::default();
            let spend = Spend { first_at: at, last_at: at, origin, model, calls, counts, cost };
            spends.insert(index, (key, spend, price));
            index
        });
        let (_, spend, _) = &mut spends[index];
        (spend.first_at, spend.last_at) = (spend.first_at.min(at), spend.last_at.max(at));
        spend.calls += i64::from(begins_a_call);
        spend.counts += counts;
    }
    for ((_, is_long, _), spend, price) in spends {
        each(Spend { cost: price.map(|price| price.cost(&spend.counts, is_long)), ..spend });
    }
    Ok(())
}

fn tariffs(db: &Connection, prices: &Prices) -> Result<Tariffs> {
    let mut select = db.prepare_cached("SELECT id, model, fast, us_only FROM tariffs")?;
    let rows = select.query_map([], |row| {
        let tariff = Tariff { model: row.get(1)?, fast: row.get(2)?, us_only: row.get(3)? };
        let price = prices.of(&tariff);
        Ok((row.get(0)?, (tariff.model, price)))
    })?;
    rows.collect()
}
