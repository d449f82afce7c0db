//! Reading the ledger, with today's prices.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, Result};

use super::Ledger;
use super::rows::{self, Sum, quarter_of};
use crate::usage::call::{Counts, Millis, Origin, Tariff};
use crate::usage::prices::{Price, Prices};

/// Which calls to read.
#[derive(Clone)]
pub struct Filter<'a> {
    pub time: Range<Millis>,
    pub homes: Option<&'a BTreeSet<PathBuf>>,
    pub session: Option<&'a str>,
}

impl Filter<'_> {
    pub const ALL: Self = Self { time: Millis::MIN..Millis::MAX, homes: None, session: None };
}

/// One or more calls of one session and model, within one quarter of an hour.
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

impl Ledger {
    /// Passes on everything that `filter` selects, a quarter of an hour after another.
    pub fn read(
        &self,
        filter: &Filter,
        prices: &Prices,
        mut each: impl FnMut(Spend),
    ) -> Result<()> {
        let db = &self.db;
        let _one_view_for_all_queries = db.unchecked_transaction()?;
        let (tariffs, mut origins) = (tariffs(db, prices)?, HashMap::new());
        let mut select = db.prepare_cached(match filter.session {
            None => "SELECT * FROM sums WHERE quarter BETWEEN ?1 AND ?2 AND ?3 IS NULL",
            Some(_) => {
                "SELECT * FROM sums INDEXED BY sums_by_origin WHERE quarter BETWEEN ?1 AND ?2
                 AND origin IN (SELECT id FROM origins WHERE session = ?3) ORDER BY quarter"
            }
        })?;
        let time = &filter.time;
        let values = (quarter_of(time.start), quarter_of(time.end), filter.session);
        for sum in select.query_map(values, Sum::from_row)? {
            let sum = sum?;
            let origin = match origins.entry(sum.origin) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(selected_origin(db, sum.origin, filter)?),
            };
            let Some(origin) = origin else { continue };
            let (model, price) =
                tariffs.get(&sum.tariff).ok_or(rusqlite::Error::QueryReturnedNoRows)?;
            let mut pass_on = |Sum { first_at, last_at, calls, counts, longest_prompt, .. }| {
                let cost = price.as_ref().map(|price| price.cost(&counts, longest_prompt));
                each(Spend { first_at, last_at, origin, model, calls, counts, cost });
            };
            let has_one_rate = price.as_ref().is_none_or(|price| {
                price.is_long(sum.shortest_prompt) == price.is_long(sum.longest_prompt)
            });
            if has_one_rate && time.contains(&sum.first_at) && time.contains(&sum.last_at) {
                pass_on(sum);
                continue;
            }
            let mut calls = db.prepare_cached(
                "SELECT * FROM calls WHERE at BETWEEN ? AND ? AND origin = ? AND tariff = ?",
            )?;
            let (from, to) = (sum.first_at.max(time.start), sum.last_at.min(time.end - 1));
            for call in calls.query_map([from, to, sum.origin, sum.tariff], rows::call)? {
                pass_on(Sum::of(&call?));
            }
        }
        Ok(())
    }
}

fn tariffs(db: &Connection, prices: &Prices) -> Result<HashMap<i64, (String, Option<Price>)>> {
    let mut select = db.prepare_cached("SELECT id, model, fast, us_only FROM tariffs")?;
    let rows = select.query_map([], |row| {
        let tariff = Tariff { model: row.get(1)?, fast: row.get(2)?, us_only: row.get(3)? };
        let price = prices.of(&tariff);
        Ok((row.get(0)?, (tariff.model, price)))
    })?;
    rows.collect()
}

fn selected_origin(db: &Connection, id: i64, filter: &Filter) -> Result<Option<Origin>> {
    let mut select = db.prepare_cached(
        "SELECT agent, session, project, directory, home
         FROM origins JOIN origin_homes ON origin = id WHERE id = ?",
    )?;
    let mut rows = select.query([id])?;
    while let Some(row) = rows.next()? {
        let home = Path::new(OsStr::from_bytes(row.get_ref(4)?.as_blob()?));
        if filter.homes.is_none_or(|homes| homes.contains(home)) {
            let (agent, session, project) = (row.get(0)?, row.get(1)?, row.get(2)?);
            return Ok(Some(Origin { agent, session, project, directory: row.get(3)? }));
        }
    }
    Ok(None)
}
