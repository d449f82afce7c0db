//! Each quota as one figure, for `headsup top`.

use crate::agents::claude::{account, history};
use crate::platform::paths::Paths;
use crate::platform::stored::Stored;
use crate::settings::quota::Quota;
use crate::usage::calendar::{self, Zone};
use crate::usage::ledger::Ledger;
use crate::usage::prices::Prices;
use crate::usage::quota::Window;
use crate::usage::quota::readings::Readings;
use crate::usage::quota::standing::{Facts, Level};

pub struct Gauge {
    pub name: String,
    pub percent: f64,
    pub is_estimate: bool,
    pub outlook: String,
}

/// From what the ledger holds so far. It reads no transcript.
pub fn gauges(paths: &Paths, settings: &Quota) -> Vec<Gauge> {
    let Some(ledger) = Ledger::open_existing(&paths.state_dir) else { return Vec::new() };
    let (readings, (prices, _), now) = (
        Readings::load(&paths.state_dir).unwrap_or_default(),
        Prices::load(paths),
        calendar::now(),
    );
    let facts = Facts { ledger: &ledger, prices: &prices, readings: &readings, settings, now };
    let homes = history::selected_homes(paths);
    let windows = homes
        .iter()
        .flat_map(|home| [Window::FiveHour, Window::SevenDay].map(|window| (home, window)));
    let gauges = windows.filter_map(|(home, window)| {
        let standing = facts.standing(&account::of(paths, home), window).ok()?;
        let forecast =
            if let Level::Read { forecast, .. } = standing.level { Some(forecast) } else { None };
        let whose =
            if homes.len() > 1 { format!("{} ", paths.abbreviate(home)) } else { String::new() };
        Some(Gauge {
            name: whose + window.name(),
            percent: standing.percent()?,
            is_estimate: forecast.is_none(),
            outlook: forecast.unwrap_or_default().outlook(standing.period.end, Zone::local(), now),
        })
    });
    gauges.collect()
}
