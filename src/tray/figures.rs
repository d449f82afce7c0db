//! The quotas and the budget that the menu shows.

use crate::agents::histories::Sources;
use crate::budget::{self, Mood};
use crate::platform::background;
use crate::platform::paths::Paths;
use crate::settings::Loaded;
use crate::usage::ledger::LedgerHandle;
use crate::usage::quota::Account;
use crate::usage::quota::gauge::{self, Gauge};

#[derive(Default)]
pub struct Figures {
    pub accounts: Vec<(Account, Vec<Gauge>)>,
    pub budget: Option<Budget>,
    /// Why the accounts or the budget are missing.
    pub problems: Vec<String>,
}

pub struct Budget {
    pub cap: f64,
    pub spent: f64,
    pub percent_left: f64,
    pub mood: Mood,
}

impl Figures {
    /// Blocks while it reads whatever history the daemon has not read yet.
    pub fn read(paths: &Paths) -> Self {
        let settings = Loaded::read(paths).settings;
        let sources = Sources::selected(paths);
        let accounts = LedgerHandle::new(&paths.state_dir).with_or_in_memory(|ledger| {
            sources.catch_up(ledger, None)?;
            gauge::read(paths, ledger, &settings.quota, sources.accounts())
        });
        let budget = budget::today(paths, &settings);
        background::return_freed_memory();
        let errors = accounts.as_ref().err().into_iter().chain(budget.as_ref().err());
        Self {
            problems: errors.map(|error| format!("{error:#}")).collect(),
            accounts: accounts.unwrap_or_default().0,
            budget: (budget.ok()).map(|it| Budget {
                cap: it.cap,
                spent: it.spent,
                percent_left: it.percent_left,
                mood: it.mood,
            }),
        }
    }
}
