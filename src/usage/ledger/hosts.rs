//! Calls on their way from a host's ledger to that of a machine which follows it, page by page.
//!
//! A follower files them under a config folder that stands for the host. They keep their ids, so a
//! call that two machines have both read, from a shared folder, counts once.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::hours::hour_of;
use super::merge::Merger;
use super::rows::{self, Batch, CallRow, OriginRow};
use super::{Cursor, Ledger};
use crate::domain::HostId;
use crate::domain::text::plain;
use crate::usage::calendar::HOUR;
use crate::usage::call::Millis;

const PAGE_CALLS: usize = 1000;
/// A call may still be corrected for this many hours.
const UNSETTLED_HOURS: i64 = 2;
/// Far above any real call, and low enough that no sum can overflow.
const MAX_COUNT: i64 = 1 << 32;
/// The year 3000. It does not go by this machine's clock, which may be the one that is wrong.
const LATEST_CALL: Millis = 32_503_680_000_000;
const MAX_PARTS_OF_A_CALL: usize = 1000;
const MAX_TEXT_CHARS: usize = 400;

/// Every real config folder is an absolute path, so none begins like this.
pub(super) const HOME_PREFIX: &str = "host:";
/// The condition on `origin_homes` for a folder of this machine.
const IS_OWN_HOME: &str = "substr(home, 1, 5) != CAST('host:' AS BLOB)";

/// How far a follower has come. It keeps this for the host, which keeps nothing.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Position {
    /// After this pass the follower has all calls before this hour, if their digest is still this.
    settled: (i64, u64),
    /// While a pass goes on: the hour from which it sends, and the last id that it has sent.
    pass: Option<(i64, i64)>,
}

/// It has no prompts, paths or deletions, so a host can only add calls.
#[derive(Default, Serialize, Deserialize)]
pub struct Page {
    /// The row number, agent, session, project and directory.
    origins: Vec<(i64, String, String, String, Option<String>)>,
    tariffs: Vec<(i64, String, bool, bool)>,
    calls: Vec<CallRow>,
    next: Position,
}

impl Page {
    pub fn has_more(&self) -> bool {
        self.next.pass.is_some()
    }

    /// The rows to merge, without any that could not be real.
    fn into_batch(self, host: &HostId) -> Result<Batch> {
        let Self { origins, tariffs, mut calls, .. } = self;
        ensure!(calls.len().max(origins.len()).max(tariffs.len()) <= PAGE_CALLS, "it is too long");
        let text = |text: String| plain(&text.chars().take(MAX_TEXT_CHARS).collect::<String>());
        // Reports look into a folder that has an absolute path, as if it were this machine's.
        let on_host = |path: String| format!("{host}:{}", text(path));
        let origin = |(id, agent, session, project, directory): (_, _, _, String, Option<_>)| {
            let (agent, session) = (text(agent), text(session));
            let home = format!("{}{agent}", prefix_of(host.as_str())).into_bytes();
            let project = if project.starts_with('/') { on_host(project) } else { text(project) };
            OriginRow { id, agent, session, project, directory: directory.map(on_host), home }
        };
        let is_count = |count: &i64| (0..MAX_COUNT).contains(count);
        calls.retain(|CallRow { columns, later_requests, lines }| {
            (0..LATEST_CALL).contains(&columns[1])
                && columns[4..10].iter().chain(later_requests.as_flattened()).all(is_count)
                && later_requests.len().max(lines.len()) <= MAX_PARTS_OF_A_CALL
        });
        let tariff = |(id, model, fast, us_only)| (id, (text(model), fast, us_only));
        Ok(Batch {
            origins: origins.into_iter().map(origin).collect(),
            tariffs: tariffs.into_iter().map(tariff).collect(),
            calls,
            ..Batch::default()
        })
    }
}

pub(super) fn prefix_of(host: &str) -> String {
    format!("{HOME_PREFIX}{}:", host.to_lowercase())
}

impl Ledger {
    /// The next of this machine's own calls. Those of hosts that it follows are not passed on.
    pub fn page_after(&self, position: Position, now: Millis) -> Result<Page> {
        let db = &self.db;
        let _one_view_for_all_queries = db.unchecked_transaction()?;
        let mut page = Page { next: position, ..Page::default() };
        let (from_hour, last_id) = match position.pass {
            Some((hour, id)) => (hour, Some(id)),
            None => {
                let (known, settled) = (position.settled, hour_of(now) - UNSETTLED_HOURS);
                let digests = self.digests_before([known.0, settled])?;
                page.next.settled = (settled, digests[1]);
                (if digests[0] == known.1 { known.0 } else { 0 }, None)
            }
        };
        let mut select = db.prepare(&format!(
            "SELECT * FROM calls WHERE id >= ? AND at >= ?
             AND origin IN (SELECT origin FROM origin_homes WHERE {IS_OWN_HOME})
             ORDER BY id LIMIT {PAGE_CALLS}"
        ))?;
        let first_id = last_id.map_or(i64::MIN, |id| id.saturating_add(1));
        let calls = select.query_map((first_id, from_hour.saturating_mul(HOUR)), CallRow::read)?;
        page.calls = calls.collect::<Result<_, _>>()?;
        let last = page.calls.get(PAGE_CALLS - 1).map(CallRow::id).filter(|&id| id < i64::MAX);
        page.next.pass = last.map(|id| (from_hour, id));
        self.complete(&mut page)?;
        Ok(page)
    }

    /// For each of `hours`: a digest of this machine's own calls before it.
    fn digests_before(&self, hours: [i64; 2]) -> Result<[u64; 2]> {
        let mut select = self.db.prepare(&format!(
            "SELECT hour, entries FROM hours
             WHERE +origin IN (SELECT origin FROM origin_homes WHERE {IS_OWN_HOME})"
        ))?;
        let (mut rows, mut digests) = (select.query([])?, [0u64; 2]);
        while let Some(row) = rows.next()? {
            let hour: i64 = row.get(0)?;
            let hash = xxh3_64_with_seed(row.get_ref(1)?.as_blob()?, hour as u64);
            for (digest, _) in digests.iter_mut().zip(hours).filter(|(_, end)| hour < *end) {
                *digest = digest.wrapping_add(hash);
            }
        }
        Ok(digests)
    }

    /// Adds what the other tables hold of the page's calls.
    fn complete(&self, page: &mut Page) -> Result<()> {
        let db = &self.db;
        let ids =
            |column: usize| BTreeSet::from_iter(page.calls.iter().map(|it| it.columns[column]));
        for id in ids(2) {
            let mut select = db.prepare_cached(
                "SELECT id, agent, session, project, directory FROM origins WHERE id = ?",
            )?;
            page.origins.push(select.query_one([id], |row| row.try_into())?);
        }
        for id in ids(3) {
            let mut select = db.prepare_cached("SELECT * FROM tariffs WHERE id = ?")?;
            page.tariffs.push(select.query_one([id], |row| row.try_into())?);
        }
        for call in page.calls.iter_mut().filter(|call| call.has_later_requests()) {
            let mut select = db.prepare_cached("SELECT counts FROM later_requests WHERE id = ?")?;
            let counts: Vec<u8> = select.query_one([call.id()], |row| row.get(0))?;
            call.later_requests = rows::from_blob(&counts)?.0;
        }
        let range =
            page.calls.first().zip(page.calls.last()).map_or((1, 0), |it| (it.0.id(), it.1.id()));
        let mut select = db.prepare("SELECT id, call FROM lines WHERE call BETWEEN ? AND ?")?;
        for line in select.query_map(range, |row| <(i64, i64)>::try_from(row))? {
            let (line, call) = line?;
            if let Ok(index) = page.calls.binary_search_by_key(&call, CallRow::id) {
                page.calls[index].lines.push(line);
            }
        }
        Ok(())
    }

    /// It is kept with the calls, so a ledger that has lost them starts again.
    pub fn position_on(&self, host: &HostId) -> Result<Position> {
        let cursor = self.cursor_of(Path::new(&prefix_of(host.as_str())))?;
        let stored = cursor.and_then(|cursor| serde_json::from_str(&cursor.memo).ok());
        Ok(stored.unwrap_or_default())
    }

    /// `page` is the reply to `asked_from`. A ledger that has been made anew meanwhile refuses it,
    /// since it would never ask for the calls before it. Returns how many calls were new.
    pub fn add_page(&self, host: &HostId, asked_from: Position, page: Page) -> Result<u64> {
        ensure!(self.position_on(host)? == asked_from, "the ledger has been rebuilt");
        if page.calls.is_empty() && page.next == asked_from {
            return Ok(0);
        }
        let cursor = Cursor { memo: serde_json::to_string(&page.next)?, ..Cursor::default() };
        let batch = page.into_batch(host)?;
        let write_lock = self.lock_for_writing(|| {})?;
        self.write(&write_lock, |writer| {
            Merger::new(writer, &write_lock).add(batch)?;
            writer.move_cursor(Path::new(&prefix_of(host.as_str())), cursor);
            Ok(writer.calls_added)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::usage::calendar::DAY;
    use crate::usage::call::{Call, CallId, Counts, Origin};
    use crate::usage::ledger::{Filter, LedgerHandle};
    use crate::usage::prices::Prices;

    const NOW: Millis = 1000 * DAY;

    fn spend(ledger: &Ledger, ids: std::ops::Range<u32>, at: Millis) {
        let counts = Counts { output: 1, ..Counts::default() };
        let call = |id: u32| {
            let origin = Origin::new("a", "s", Some("/work"));
            Call::plain(CallId::new("a", &id.to_string()), at, origin, None, counts).unwrap()
        };
        let write_lock = ledger.lock_for_writing(|| {}).unwrap();
        ledger
            .write(&write_lock, |it| it.add("/h".as_ref(), &Vec::from_iter(ids.map(call))))
            .unwrap();
    }

    /// Returns the number of calls on each page.
    fn pull(from: &Ledger, to: &Ledger) -> Vec<usize> {
        let (host, mut sizes) = (HostId::named("Box").unwrap(), Vec::new());
        loop {
            let position = to.position_on(&host).unwrap();
            let page = from.page_after(position, NOW).unwrap();
            let has_more = page.has_more();
            sizes.push(page.calls.len());
            to.add_page(&host, position, page).unwrap();
            if !has_more {
                return sizes;
            }
        }
    }

    fn calls(ledger: &Ledger) -> i64 {
        let (mut count, dir) = (0, tempfile::tempdir().unwrap());
        let prices = Prices::load(&crate::platform::paths::Paths::all_in(dir.path())).0;
        ledger.read(&Filter::ALL, &prices, |spend| count += spend.calls).unwrap();
        count
    }

    fn with_ledger(work: impl Fn(&Ledger)) {
        let dir = tempfile::tempdir().unwrap();
        let work = |ledger: &Ledger| {
            work(ledger);
            Ok(())
        };
        LedgerHandle::new(dir.path()).with(work).unwrap();
    }

    #[test]
    fn old_calls_are_sent_again_only_when_one_of_them_is_new() {
        with_ledger(|host| {
            with_ledger(|follower| {
                spend(host, 0..1500, NOW - DAY);
                assert_eq!(pull(host, follower), [1000, 500]);
                spend(host, 1500..1502, NOW);
                assert_eq!(pull(host, follower), [2]);
                spend(host, 1502..1503, NOW - 2 * DAY);
                assert_eq!((pull(host, follower), calls(follower)), (vec![1000, 503], 1503));
                assert_eq!(follower.homes().unwrap().own().count(), 0);
                assert_eq!(pull(follower, host), [0]);
            })
        });
    }

    #[test]
    fn calls_that_are_sent_again_do_not_count_as_new() {
        with_ledger(|host| {
            with_ledger(|follower| {
                let name = HostId::named("box").unwrap();
                let added = [0..3, 3..4].map(|ids| {
                    spend(host, ids, NOW);
                    let position = follower.position_on(&name).unwrap();
                    follower.add_page(&name, position, host.page_after(position, NOW).unwrap())
                });
                assert_eq!(added.map(Result::unwrap), [3, 1]);
            })
        });
    }

    #[test]
    fn neither_a_clock_that_is_behind_nor_a_new_ledger_loses_a_call() {
        with_ledger(|host| {
            let name = HostId::named("box").unwrap();
            spend(host, 0..1, NOW - DAY);
            spend(host, 1..2, crate::usage::calendar::now() + 9 * DAY);
            with_ledger(|old| {
                assert_eq!((pull(host, old), calls(old)), (vec![2], 2));
                let position = old.position_on(&name).unwrap();
                with_ledger(|new| {
                    let late = host.page_after(position, NOW).unwrap();
                    assert!(new.add_page(&name, position, late).is_err());
                    assert_eq!((pull(host, new), calls(new)), (vec![2], 2));
                });
            });
        });
    }

    #[test]
    fn a_follower_that_asks_during_a_write_hears_of_its_commit() {
        with_ledger(|host| {
            let mark = || crate::usage::ledger::mark_of_calls(host.state_dir().unwrap());
            let counts = Counts { output: 1, ..Counts::default() };
            let origin = Origin::new("a", "s", None);
            let call = Call::plain(CallId::new("a", "1"), NOW, origin, None, counts).unwrap();
            let during = host.write(&host.lock_for_writing(|| {}).unwrap(), |writer| {
                writer.add("/h".as_ref(), &[call])?;
                writer.flush().map(|()| mark())
            });
            assert_ne!(during.unwrap(), mark());
        });
    }

    #[test]
    fn fuzz_a_hosts_calls() {
        with_ledger(|ledger| {
            spend(ledger, 0..2, NOW);
            let page = ledger.page_after(Position::default(), NOW).unwrap();
            let in_memory = Ledger::in_memory(tempfile::tempdir().unwrap().path()).unwrap();
            crate::fuzz::bytes(&[serde_json::to_vec(&page).unwrap()], |line| {
                let Ok(page) = serde_json::from_slice(line) else { return };
                let host = HostId::named("box").unwrap();
                in_memory.add_page(&host, in_memory.position_on(&host).unwrap(), page).unwrap();
            });
            assert!(calls(&in_memory) >= 2);
            let opened = "SELECT 1 FROM origins WHERE directory LIKE '/%' OR project LIKE '/%'";
            assert!(!in_memory.db.prepare(opened).unwrap().exists([]).unwrap());
        });
    }
}
