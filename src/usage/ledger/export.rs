//! Reading all rows out of a ledger of any format, as far as damage allows.

use std::collections::HashMap;

use anyhow::Result;
use rusqlite::{Connection, Error, Row};

use super::homes::listed_homes;
use super::rows::{self, Batch, CallRow, OriginRow};
use super::write::BATCH_CALLS;

/// Passes on all that can be read, some of it twice if there is damage. Returns the first fault.
pub fn export(db: &Connection, each: &mut dyn FnMut(Batch) -> Result<()>) -> Result<Option<Error>> {
    let _one_view_for_all_queries = db.unchecked_transaction()?;
    let mut reader = Reader { db, fault: None };
    let version = reader.number("PRAGMA user_version");
    let mut batch = Batch {
        origins: reader.all(ORIGINS, |row| {
            let (id, agent, session, project, directory, home) = row.try_into()?;
            Ok(OriginRow { id, agent, session, project, directory, home })
        }),
        tariffs: reader.all("SELECT * FROM tariffs", |row| {
            Ok((row.get(0)?, (row.get(1)?, row.get(2)?, row.get(3)?)))
        }),
        ..Batch::default()
    };
    if let Some(listed) = reader.or_default(listed_homes(db)) {
        let homes = batch.origins.iter().map(|origin| &origin.home);
        batch.doubtful_homes = homes.filter(|it| !listed.contains(*it)).cloned().collect();
    }
    if version >= 2 {
        batch.prompts = reader.all("SELECT * FROM prompts", |row| row.try_into());
        // This table has no integer key to read it by, and is small.
        let debits = db.prepare("SELECT * FROM imported_debits").and_then(|mut select| {
            select.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()
        });
        batch.debits = reader.or_default(debits);
    }
    let mut later_requests = HashMap::<i64, Vec<[i64; 6]>>::new();
    let mut lines = HashMap::<i64, Vec<i64>>::new();
    if version >= 3 {
        batch.miscounts = reader.all("SELECT * FROM miscounts", |row| row.try_into());
        later_requests = reader.all("SELECT * FROM later_requests", |row| {
            Ok((row.get(0)?, rows::from_blob(row.get_ref(1)?.as_blob()?)?.0))
        });
        for (line, call) in reader.all::<_, Vec<_>>("SELECT * FROM lines", |row| row.try_into()) {
            lines.entry(call).or_default().push(line);
        }
    }
    for range in reader.id_ranges() {
        for mut call in reader.within("SELECT * FROM calls", range, CallRow::read) {
            if call.has_later_requests() {
                call.later_requests = later_requests.get(&call.id()).cloned().unwrap_or_default();
            }
            call.lines = lines.get(&call.id()).cloned().unwrap_or_default();
            batch.calls.push(call);
        }
        if batch.calls.len() >= BATCH_CALLS {
            each(std::mem::take(&mut batch))?;
        }
    }
    each(batch)?;
    Ok(reader.fault)
}

const ORIGINS: &str = "SELECT id, agent, session, project, directory, home
                       FROM origins JOIN origin_homes ON origin = id";

struct Reader<'a> {
    db: &'a Connection,
    fault: Option<Error>,
}

impl Reader<'_> {
    fn or_default<T: Default>(&mut self, result: Result<T, Error>) -> T {
        result.unwrap_or_else(|error| {
            self.fault.get_or_insert(error);
            T::default()
        })
    }

    fn number(&mut self, query: &str) -> i64 {
        self.or_default(self.db.query_one(query, [], |row| row.get(0)))
    }

    /// Ids are hashes, so ranges of one width, as many as the file has pages, hold less than a page
    /// of calls each. A damaged page then hides no row but its own.
    fn id_ranges(&mut self) -> impl Iterator<Item = (i64, i64)> + use<> {
        let count = i128::from(self.number("PRAGMA page_count").clamp(1, 1 << 20));
        let start = move |index: i128| i128::from(i64::MIN) + (index << 64) / count;
        (0..count).map(move |index| (start(index) as i64, (start(index + 1) - 1) as i64))
    }

    fn all<T, C: FromIterator<T>>(
        &mut self,
        select: &str,
        read: fn(&Row) -> Result<T, Error>,
    ) -> C {
        self.within(select, (i64::MIN, i64::MAX), read).into_iter().collect()
    }

    /// SQLite stops at a damaged page, so the rows behind one are read from the other end.
    fn within<T>(
        &mut self,
        select: &str,
        ids: (i64, i64),
        read: fn(&Row) -> Result<T, Error>,
    ) -> Vec<T> {
        let (db, mut found) = (self.db, Vec::new());
        for order in ["ASC", "DESC"] {
            let query = format!("{select} WHERE id BETWEEN ? AND ? ORDER BY id {order}");
            let pass = db.prepare_cached(&query).and_then(|mut select| {
                let mut rows = select.query(ids)?;
                while let Some(row) = rows.next()? {
                    found.extend(self.or_default(read(row).map(Some)));
                }
                Ok(true)
            });
            if self.or_default(pass) {
                break;
            }
        }
        found
    }
}
