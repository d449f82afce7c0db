//! Each side's part in sharing calls and quota readings. All of it blocks.

use anyhow::Result;

use super::readings::{self, SharedAccount};
use crate::agents::histories::Sources;
use crate::platform::files;
use crate::platform::paths::Paths;
use crate::platform::stored::Stored;
use crate::platform::wake::{self, Topic};
use crate::protocol::remote::UsageMarks;
use crate::usage::calendar;
use crate::usage::ledger::{self, Ledger, Page, Position};
use crate::usage::quota::readings::Readings;

/// Cheap enough for the actors' thread.
pub fn marks(paths: &Paths) -> UsageMarks {
    UsageMarks { calls: ledger::mark_of_calls(&paths.state_dir), readings: readings_mark(paths) }
}

pub fn readings_mark(paths: &Paths) -> u64 {
    files::mark_of([paths.state(Readings::FILE)])
}

pub fn page_after(paths: &Paths, position: Position) -> Result<Page> {
    let ledger = Ledger::open_existing(&paths.state_dir);
    ledger.map_or(Ok(Page::default()), |ledger| ledger.page_after(position, calendar::now()))
}

/// Takes in the other machine's readings, and returns ours.
pub fn exchange_readings(paths: &Paths, theirs: &[SharedAccount]) -> Result<Vec<SharedAccount>> {
    let (accounts, now) = (Sources::all(paths).accounts(), calendar::now());
    if readings::take_in(&paths.state_dir, &accounts, theirs, now)? {
        wake::send(&paths.wake_pipe(), Topic::Quota);
    }
    readings::share(&paths.state_dir, &accounts, now)
}
