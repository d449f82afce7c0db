//! Reading the ledger, with today's prices.

use std::collections::{BTreeMap, BTreeSet, HashMap, hash_map};
use std::ffi::OsStr;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, Error, Result, Statement};

use super::Ledger;
use super::hours::{self, Entry, hour_of};
use crate::usage::calendar::{HOUR, Zone};
use crate::usage::call::{Counts, Millis, Origin, Tariff};
use crate::usage::prices::{Price, Prices};

/// Which calls to read.
#[derive(Clone)]
pub struct Filter<'a> {
    pub time: Range<Millis>,
    pub homes: Option<&'a BTreeSet<PathBuf>>,
    /// Whether a call that was copied into one of `homes` counts, or only one that was made there.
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
        let (mut select_origin, time) = (db.prepare_cached(SELECT_ORIGIN)?, &filter.time);
        let mut pass_on = |hour: i64, origin: &Origin, entries: &mut Vec<Entry>| {
            entries.retain(|entry| time.contains(&entry.at));
            let midnight = filter.zone.and_then(|zone| zone.midnight_within(hour * HOUR));
            add_up(&std::mem::take(entries), origin, &tariffs, midnight)
                .map(|it| it.for_each(&mut each))
        };
        let sessions = filter.sessions.map(|ids| serde_json::json!(ids).to_string());
        let mut rows = select.query((hour_of(time.start), hour_of(time.end), sessions))?;
        let (mut merged_hour, mut merged) = (0, Vec::new());
        while let Some(row) = rows.next()? {
            let hour: i64 = row.get(0)?;
            if !filter.has_origins && filter.homes.is_none() {
                if hour != merged_hour {
                    pass_on(
                        std::mem::replace(&mut merged_hour, hour),
                        &Origin::default(),
                        &mut merged,
                    )?;
                }
                merged.append(&mut hours::entries(row)?);
                continue;
            }
            let id: i64 = row.get(1)?;
            let origin = match origins.entry(id) {
                hash_map::Entry::Occupied(known) => known.into_mut(),
                hash_map::Entry::Vacant(new) => {
                    new.insert(selected_origin(&mut select_origin, id, filter)?)
                }
            };
            if let Some((origin, span)) = origin {
                let mut entries = hours::entries(row)?;
                entries.retain(|entry| span.contains(&entry.at));
                pass_on(hour, origin, &mut entries)?;
            }
        }
        pass_on(merged_hour, &Origin::default(), &mut merged)
    }
}

/// One spend for the calls that share a rate and a side of `midnight`.
fn add_up<'a>(
    entries: &[Entry],
    origin: &'a Origin,
    tariffs: &'a Tariffs,
    midnight: Option<Millis>,
) -> Result<impl Iterator<Item = Spend<'a>> + use<'a>> {
    let mut spends = BTreeMap::new();
    for &Entry { at, tariff, counts, begins_a_call } in entries {
        let (model, price) = tariffs.get(&tariff).ok_or(Error::QueryReturnedNoRows)?;
        let price = price.as_ref().map(|price| price.on(at));
        let is_long = price.is_some_and(|price| price.is_long(counts.prompt()));
        let key = (tariff, is_long, midnight.is_some_and(|midnight| at >= midnight));
        let (spend, ..) = spends.entry(key).or_insert_with(|| {
            let (calls, counts, cost) = Default::default();
            (
                Spend { first_at: at, last_at: at, origin, model, calls, counts, cost },
                price,
                is_long,
            )
        });
        (spend.first_at, spend.last_at) = (spend.first_at.min(at), spend.last_at.max(at));
        spend.calls += i64::from(begins_a_call);
        spend.counts += counts;
    }
    Ok(spends.into_values().map(|(spend, price, is_long)| Spend {
        cost: price.map(|price| price.cost(&spend.counts, is_long)),
        ..spend
    }))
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

/// The index has each name a second time, which shows one that has been damaged. With `?2`, the
/// session has been found through that index already. Before format 4 there is no `until`.
const SELECT_ORIGIN: &str = "SELECT agent, session, project, directory, origin_homes.*
    FROM origins AS it JOIN origin_homes ON origin = id WHERE id = ?1 AND (?2 OR id =
    (SELECT id FROM origins WHERE (session, agent, project) = (it.session, it.agent, it.project)))";

/// With the times of those of its calls that the filter's folders have.
fn selected_origin(
    select: &mut Statement,
    id: i64,
    filter: &Filter,
) -> Result<Option<(Origin, Range<Millis>)>> {
    let mut rows = select.query((id, filter.sessions.is_some()))?;
    let (mut origin, mut wanted_until, mut others) = (None, Millis::MIN, Vec::new());
    while let Some(row) = rows.next()? {
        let home = Path::new(OsStr::from_bytes(row.get_ref(5)?.as_blob()?));
        let until = row.get(6).ok().flatten().unwrap_or(Millis::MAX);
        if filter.homes.is_none_or(|homes| homes.contains(home)) {
            let (agent, session, project) = (row.get(0)?, row.get(1)?, row.get(2)?);
            origin = Some(Origin { agent, session, project, directory: row.get(3)? });
            wanted_until = wanted_until.max(until);
        } else {
            others.push((home.to_owned(), until));
        }
    }
    if origin.is_none() && others.is_empty() {
        return Err(super::damage::found("a session has gone"));
    }
    // A folder that has gone was moved, not copied.
    others.retain(|(home, until)| *until > wanted_until || (!filter.has_copies && home.is_dir()));
    Ok(origin.map(|origin| (origin, own_span(wanted_until, others.iter().map(|it| it.1)))))
}

/// A copy of a session has all of the original's calls, and goes on from there. So of the folders
/// that have a call, it was made in the one whose latest call is the earliest.
fn own_span(until: Millis, others: impl Iterator<Item = Millis> + Clone) -> Range<Millis> {
    let copied_until = others.clone().filter(|&other| other < until && until < Millis::MAX).max();
    let went_on_elsewhere = others.max().is_some_and(|other| other > until);
    copied_until.map_or(Millis::MIN, |at| at + 1)..if went_on_elsewhere {
        until + 1
    } else {
        Millis::MAX
    }
}
