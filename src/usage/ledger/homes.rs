//! The config folders that calls are filed under.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, Result};

use super::Ledger;
use super::hosts::{HOME_PREFIX, prefix_of};

/// Each folder with its agent. Some stand for hosts.
pub struct Homes(Vec<(String, PathBuf)>);

impl Ledger {
    /// It goes over every session, so ask once for a report.
    pub fn homes(&self) -> Result<Homes> {
        let _small_cache = self.use_small_cache()?;
        let mut first_origins = BTreeMap::<Vec<u8>, i64>::new();
        // Nearly all sessions share the first one's folder, and SQLite is quicker to pass over them.
        let mut select = self.db.prepare_cached(
            "WITH first AS (SELECT home, origin FROM origin_homes LIMIT 1) SELECT * FROM first
             UNION ALL SELECT home, origin FROM origin_homes WHERE home != (SELECT home FROM first)",
        )?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let home = row.get_ref(0)?.as_blob()?;
            if !first_origins.contains_key(home) {
                first_origins.insert(home.to_vec(), row.get(1)?);
            }
        }
        if let Some(listed) = listed_homes(&self.db)?
            && !first_origins.keys().all(|home| listed.contains(home))
        {
            return Err(super::damage::found("the path of a config folder has changed"));
        }
        let mut agent_of = self.db.prepare_cached("SELECT agent FROM origins WHERE id = ?")?;
        let with_agent = |(home, origin): (Vec<u8>, i64)| {
            let agent = agent_of.query_map([origin], |row| row.get(0))?.next();
            let agent = agent.unwrap_or_else(|| Err(super::damage::found("a session has gone")))?;
            Ok((agent, OsStr::from_bytes(&home).into()))
        };
        first_origins.into_iter().map(with_agent).collect::<Result<_>>().map(Homes)
    }
}

/// Every path that a session may have. `None` in the formats before 5, which have no such list.
pub(super) fn listed_homes(db: &Connection) -> Result<Option<BTreeSet<Vec<u8>>>> {
    if db.pragma_query_value(None, "user_version", |row| row.get::<_, i64>(0))? < 5 {
        return Ok(None);
    }
    let mut select = db.prepare_cached("SELECT home FROM homes")?;
    select.query_map([], |row| row.get(0))?.collect::<Result<_>>().map(Some)
}

impl Homes {
    /// Those of this machine.
    pub fn own(&self) -> impl Iterator<Item = &(String, PathBuf)> {
        self.0.iter().filter(|(_, home)| !begins_with(home, HOME_PREFIX))
    }

    /// Those that stand for hosts, also for hosts that are no longer followed. `None` stands for any.
    pub fn of_hosts(&self, host: Option<&str>, agent: Option<&str>) -> BTreeSet<PathBuf> {
        let prefix = host.map_or(HOME_PREFIX.into(), prefix_of);
        let is_wanted = |(its_agent, home): &&(String, PathBuf)| {
            begins_with(home, &prefix) && agent.is_none_or(|agent| agent == its_agent)
        };
        self.0.iter().filter(is_wanted).map(|(_, home)| home.clone()).collect()
    }

    /// `None` if `wanted` leaves nothing out, which spares a report a look at each session.
    pub fn as_filter(&self, wanted: BTreeSet<PathBuf>) -> Option<BTreeSet<PathBuf>> {
        self.0.iter().any(|(_, home)| !wanted.contains(home)).then_some(wanted)
    }
}

fn begins_with(home: &Path, prefix: &str) -> bool {
    home.as_os_str().as_bytes().starts_with(prefix.as_bytes())
}
