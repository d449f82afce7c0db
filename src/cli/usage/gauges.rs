//! Each quota as one figure, for `headsup top`.

use crate::agents::histories::Sources;
use crate::platform::paths::Paths;
use crate::platform::stored::Stored;
use crate::settings::quota::Quota;
use crate::usage::calendar::{self, Zone};
use crate::usage::ledger::Ledger;
use crate::usage::prices::Prices;
use crate::usage::quota::readings::Readings;
use crate::usage::quota::standing::{Level, QuotaInputs, Standing};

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
    let inputs =
        QuotaInputs { ledger: &ledger, prices: &prices, readings: &readings, settings, now };
    let gauge = |standing: Standing| {
        let forecast =
            if let Level::Read { forecast, .. } = standing.level { Some(forecast) } else { None };
        Some(Gauge {
            name: standing.window.name(),
            percent: standing.percent()?,
            is_estimate: forecast.is_none(),
            outlook: forecast.unwrap_or_default().outlook(standing.period.end, Zone::local(), now),
        })
    };
    let mut gauges = Vec::new();
    for account in Sources::selected(paths).accounts() {
        let own = inputs.standings(&account).into_iter().flatten().filter_map(gauge);
        gauges.extend(own.map(|gauge| (paths.abbreviate(&account.home), gauge)));
    }
    let has_several = gauges.iter().any(|(whose, _)| *whose != gauges[0].0);
    let named = |(whose, gauge): (String, Gauge)| match has_several {
        true => Gauge { name: format!("{whose} {}", gauge.name), ..gauge },
        false => gauge,
    };
    gauges.into_iter().map(named).collect()
}
