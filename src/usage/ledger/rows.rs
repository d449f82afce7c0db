//! The stored forms of calls and prompts, which the ledger and its second copy share.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::usage::call::{Call, CallId, Counts, Evidence, Millis};

/// A call whose origin and tariff are row numbers.
pub type StoredCall = Call<i64, i64>;

/// Rows on their way from one ledger to another. Its fields and their order are a stored format.
/// Calls may name the origins and tariffs of earlier batches from the same ledger.
#[derive(Default, Serialize, Deserialize)]
pub struct Batch {
    pub origins: Vec<OriginRow>,
    /// The model, `fast` and `us_only`.
    pub tariffs: BTreeMap<i64, (String, bool, bool)>,
    pub miscounts: Vec<(i64, Millis)>,
    pub calls: Vec<CallRow>,
    pub prompts: Vec<PromptRow>,
    pub debits: Vec<DebitRow>,
    /// The homes of `origins` that may be damaged.
    #[serde(skip)]
    pub doubtful_homes: BTreeSet<Vec<u8>>,
}

/// The columns of `prompts`.
pub type PromptRow =
    (i64, String, Millis, bool, Option<f64>, Option<Vec<u8>>, Option<i64>, Option<String>);

/// The columns of `imported_debits`.
pub type DebitRow = (String, String, String, f64, Millis);

/// An origin, with one of the config folders that it was found in.
#[derive(Serialize, Deserialize)]
pub struct OriginRow {
    pub id: i64,
    pub agent: String,
    pub session: String,
    pub project: String,
    pub directory: Option<String>,
    pub home: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub struct CallRow {
    /// Those of `calls`.
    pub columns: [i64; 11],
    pub later_requests: Vec<[i64; 6]>,
    pub lines: Vec<i64>,
}

const FLAG_BITS: u32 = 8;
const BY_CURRENT_RULES: i64 = 8;
const HAS_LATER_REQUESTS: i64 = 16;

impl CallRow {
    pub fn of(call: &StoredCall) -> Self {
        let Evidence { main_thread, finished, unique_id, by_current_rules } = call.evidence;
        let flags =
            [main_thread, finished, unique_id, by_current_rules, !call.later_requests.is_empty()];
        let mut columns = [call.id.0, call.at, call.origin, call.tariff, 0, 0, 0, 0, 0, 0, 0];
        columns[4..10].copy_from_slice(&pack(&call.counts));
        columns[10] = flags.iter().rev().fold(0, |bits, &flag| bits << 1 | i64::from(flag));
        columns[10] |= checksum(columns) << FLAG_BITS;
        Self {
            columns,
            later_requests: call.later_requests.iter().map(pack).collect(),
            lines: call.lines.iter().map(|line| line.0).collect(),
        }
    }

    /// From a row of `calls`, without what other tables add to it.
    pub fn read(row: &rusqlite::Row) -> rusqlite::Result<Self> {
        let mut columns = [0; 11];
        for (index, column) in columns.iter_mut().enumerate() {
            *column = row.get(index)?;
        }
        let has_no_checksum = (0..BY_CURRENT_RULES).contains(&columns[10]);
        let is_intact = (has_no_checksum || columns[10] >> FLAG_BITS == checksum(columns))
            && columns[4..10].iter().all(|count| (0..1 << 48).contains(count));
        is_intact
            .then(|| Self { columns, later_requests: Vec::new(), lines: Vec::new() })
            .ok_or_else(|| super::damage::found("a call's row has changed"))
    }

    pub fn id(&self) -> i64 {
        self.columns[0]
    }

    pub fn has_later_requests(&self) -> bool {
        self.columns[10] & HAS_LATER_REQUESTS != 0
    }

    pub fn into_call(self) -> StoredCall {
        let [id, at, origin, tariff, counts @ .., flags] = self.columns;
        Call {
            id: CallId(id),
            at,
            origin,
            tariff,
            counts: unpack(counts),
            evidence: Evidence {
                main_thread: flags & 1 != 0,
                finished: flags & 2 != 0,
                unique_id: flags & 4 != 0,
                by_current_rules: flags & BY_CURRENT_RULES != 0,
            },
            later_requests: self.later_requests.into_iter().map(unpack).collect(),
            lines: self.lines.into_iter().map(CallId).collect(),
        }
    }
}

/// SQLite notices a damaged page, but not a changed value.
fn checksum(mut columns: [i64; 11]) -> i64 {
    columns[10] &= (1 << FLAG_BITS) - 1;
    (xxh3_64(columns.map(i64::to_le_bytes).as_flattened()) >> 41) as i64
}

pub fn pack(it: &Counts) -> [i64; 6] {
    [it.input, it.output, it.cache_read, it.cache_write_5m, it.cache_write_1h, it.web_searches]
}

pub fn unpack(counts: [i64; 6]) -> Counts {
    let [input, output, cache_read, cache_write_5m, cache_write_1h, web_searches] = counts;
    Counts { input, output, cache_read, cache_write_5m, cache_write_1h, web_searches }
}

pub fn to_blob(value: &impl Serialize) -> rusqlite::Result<Vec<u8>> {
    // Room for an hour of a short session, so that most blobs are allocated once.
    postcard::to_io(value, Vec::with_capacity(128))
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

/// Returns the value, and the bytes that follow it.
pub fn from_blob<'a, T: Deserialize<'a>>(blob: &'a [u8]) -> rusqlite::Result<(T, &'a [u8])> {
    postcard::take_from_bytes(blob).map_err(|_| super::damage::found("packed counts have changed"))
}
