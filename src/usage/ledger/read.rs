//! Reading a selection of the ledger's calls.

use std::collections::{BTreeSet, HashMap, hash_map};
use std::ops::Range;
use std::path::PathBuf;

use rusqlite::Result;

use super::Ledger;
use super::hours::{self, hour_of};
use super::origins::select_origin;
use super::spends::{Pricer, Spend};
use crate::usage::calendar::Zone;
use crate::usage::call::Millis;
use crate::usage::prices::Prices;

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

impl Ledger {
    /// Changes with each write, by another connection or by this one.
    pub fn mark_of_contents(&self) -> Result<(i64, u64)> {
        let others = self.db.pragma_query_value(None, "data_version", |row| row.get(0))?;
        Ok((others, self.db.total_changes()))
    }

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
        let pricer = Pricer::new(db, prices, filter.time.clone(), filter.zone)?;
        let is_by_hour = !filter.has_origins && filter.homes.is_none();
        // With no start, nearly every row is wanted, and the index would only be a detour.
        let is_one_pass = is_by_hour && filter.sessions.is_none() && filter.time.start < 0;
        let _small_cache = is_one_pass.then(|| self.use_small_cache()).transpose()?;
        let mut select = db.prepare_cached(match filter.sessions {
            None if is_one_pass => {
                "SELECT * FROM hours NOT INDEXED WHERE hour BETWEEN ?1 AND ?2 AND ?3 IS NULL"
            }
            None => "SELECT * FROM hours WHERE hour BETWEEN ?1 AND ?2 AND ?3 IS NULL ORDER BY hour",
            Some(_) => {
                "SELECT * FROM hours INDEXED BY hours_by_origin WHERE hour BETWEEN ?1 AND ?2 AND origin IN
                 (SELECT id FROM origins WHERE session IN (SELECT value FROM json_each(?3))) ORDER BY hour"
            }
        })?;
        let sessions = filter.sessions.map(|ids| serde_json::json!(ids).to_string());
        let Range { start, end } = filter.time;
        let mut rows = select.query((hour_of(start), hour_of(end), sessions))?;
        if is_by_hour {
            return pricer.add_up_by_hour(rows, each);
        }
        let mut select_origin = db.prepare_cached(select_origin(filter))?;
        let mut origins = HashMap::new();
        while let Some(row) = rows.next()? {
            let id: i64 = row.get(1)?;
            let origin = match origins.entry(id) {
                hash_map::Entry::Occupied(known) => known.into_mut(),
                hash_map::Entry::Vacant(new) => {
                    new.insert(self.selected_origin(&mut select_origin, id, filter)?)
                }
            };
            if let Some(origin) = origin {
                pricer.add_up(row.get(0)?, origin, &hours::entries(row)?, &mut each)?;
            }
        }
        Ok(())
    }
}
