//! The daemon's sums of what each account has spent in each window, saved for the status lines.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::agents::claude::{account, history};
use crate::platform::clock;
use crate::platform::files;
use crate::platform::paths::Paths;
use crate::platform::stored::Stored;
use crate::settings::Loaded;
use crate::statusline::shared::{Spending, Spent};
use crate::usage::calendar;
use crate::usage::call::Millis;
use crate::usage::ledger::{Ledger, LedgerHandle};
use crate::usage::prices::Prices;
use crate::usage::quota::Window;
use crate::usage::quota::readings::Readings;
use crate::usage::quota::standing::{Level, QuotaInputs, Standing};

/// Working sessions cause a scan twice a second, and these sums need not be that fresh.
const MIN_INTERVAL: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct SpendingWriter {
    /// The mark of the files behind the last sums. `None` once the ledger may have grown.
    mark: Option<u64>,
    first_end: Option<Millis>,
    written_at: Option<Instant>,
}

impl SpendingWriter {
    pub fn note_scan(&mut self) {
        self.mark = None;
    }

    pub fn is_outdated(&self, paths: &Paths) -> bool {
        let has_a_window_ended = self.first_end.is_some_and(|end| end <= calendar::now());
        // Without the folder, no status line has run.
        paths.statusline_dir().exists()
            && (has_a_window_ended || self.mark != mark_of_inputs(paths))
    }

    /// Returns whether it has read the ledger.
    pub fn refresh(&mut self, paths: &Paths, ledger_handle: &mut LedgerHandle) -> bool {
        if self.written_at.is_some_and(|at| at.elapsed() < clock::scaled(MIN_INTERVAL))
            || !self.is_outdated(paths)
        {
            return false;
        }
        let (dir, mark, now) = (paths.statusline_dir(), mark_of_inputs(paths), calendar::now());
        *self = Self { mark, first_end: None, written_at: Some(Instant::now()) };
        match ledger_handle.with(|ledger| spending(paths, ledger, now)) {
            Ok(spending) => {
                let windows = spending.accounts.values().flat_map(|windows| windows.values());
                self.first_end = windows.filter_map(|spent| spent.ends_at).min();
                if Spending::load(&dir).is_ok_and(|saved| saved != spending) {
                    spending.save_or_log(&dir);
                }
            }
            Err(error) => tracing::debug!("no totals for the status line: {error:#}"),
        }
        true
    }
}

fn mark_of_inputs(paths: &Paths) -> Option<u64> {
    Some(files::mark_of([paths.state(Readings::FILE), paths.config_file(), Prices::file(paths)]))
}

fn spending(paths: &Paths, ledger: &Ledger, now: Millis) -> Result<Spending> {
    let prices = &Prices::load(paths).0;
    let readings = &Readings::load(&paths.state_dir)?;
    let settings = &Loaded::read(paths).settings.quota;
    let inputs = QuotaInputs { ledger, prices, readings, settings, now };
    let mut spending = Spending::default();
    for home in history::all_homes(paths) {
        let account = account::remembered(paths, &home);
        let windows = spending.accounts.entry(account.key()).or_default();
        for window in Window::USUAL {
            windows.insert(window, spent(&inputs.standing(&account, window)?));
        }
    }
    Ok(spending)
}

fn spent(Standing { level, period, totals, .. }: &Standing) -> Spent {
    Spent {
        ends_at: (!matches!(level, Level::Unread | Level::Unmetered)).then_some(period.end),
        output_tokens: totals.counts.output,
        dollars: totals.cost(),
        has_unpriced_calls: totals.unpriced_calls > 0,
        limit: if let Level::Estimated { limit } = level { Some(*limit) } else { None },
    }
}
