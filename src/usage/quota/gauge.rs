//! Each quota as one percentage, for `headsup top` and the tray.

use anyhow::Result;

use super::forecast::Forecast;
use super::readings::Readings;
use super::standing::{Level, QuotaInputs, Standing};
use super::{Account, Window};
use crate::platform::paths::Paths;
use crate::platform::stored::Stored;
use crate::settings::quota::Quota;
use crate::usage::calendar;
use crate::usage::call::Millis;
use crate::usage::ledger::Ledger;
use crate::usage::prices::Prices;

pub struct Gauge {
    pub window: Window,
    pub percent: f64,
    pub resets_at: Millis,
    /// `None` if `percent` is our estimate rather than the server's figure.
    pub forecast: Option<Forecast>,
}

/// The accounts that have a gauge, from the ledger as it is now. No transcript is read.
pub fn read(
    paths: &Paths,
    ledger: &Ledger,
    settings: &Quota,
    accounts: Vec<Account>,
) -> Result<Vec<(Account, Vec<Gauge>)>> {
    let readings = &Readings::load(&paths.state_dir).unwrap_or_default();
    let prices = &Prices::load(paths).0;
    let inputs = QuotaInputs { ledger, prices, readings, settings, now: calendar::now() };
    let gauge = |it: &Standing| {
        let forecast =
            if let Level::Read { forecast, .. } = it.level { Some(forecast) } else { None };
        let percent = it.percent()?;
        Some(Gauge { window: it.window, percent, resets_at: it.period.end, forecast })
    };
    let mut all = Vec::new();
    for account in accounts {
        let gauges: Vec<_> = inputs.standings(&account)?.iter().filter_map(gauge).collect();
        all.extend((!gauges.is_empty()).then_some((account, gauges)));
    }
    Ok(all)
}
