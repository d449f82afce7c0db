//! Calls, added up.

use std::collections::BTreeMap;

use serde::Serialize;

use super::call::Counts;
use super::figures;
use super::ledger::Spend;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(into = "WireTotals")]
pub struct Totals {
    pub calls: i64,
    pub counts: Counts,
    /// Of the priced calls alone.
    pub dollars: f64,
    pub unpriced_calls: i64,
}

impl Totals {
    pub fn add(&mut self, spend: &Spend) {
        self.calls += spend.calls;
        self.counts += spend.counts;
        match spend.cost {
            Some(cost) => self.dollars += cost,
            None => self.unpriced_calls += spend.calls,
        }
    }

    /// `None` if no call has a price. Rounded, so that the order of addition does not show.
    pub fn cost(&self) -> Option<f64> {
        (self.calls == 0 || self.unpriced_calls < self.calls)
            .then(|| (self.dollars * 1e8).round() / 1e8)
    }

    /// How to size the parts of this whole: by cost, unless that would overlook some calls.
    pub fn measure(&self) -> fn(&Self) -> f64 {
        match self.unpriced_calls {
            0 => |part| part.dollars,
            _ => |part| part.counts.tokens() as f64,
        }
    }

    /// `$1.33`, `$1.33+` if some calls have no price, or `unpriced` if none has.
    pub fn cost_text(&self) -> String {
        match self.cost() {
            Some(cost) if self.unpriced_calls > 0 => figures::dollars(cost) + "+",
            Some(cost) => figures::dollars(cost),
            None => "unpriced".into(),
        }
    }
}

/// Totals in every JSON report. The names are ccusage's, where it has them.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct WireTotals {
    input_tokens: i64,
    output_tokens: i64,
    cache_creation_tokens: i64,
    cache_read_tokens: i64,
    total_tokens: i64,
    total_cost: Option<f64>,
    calls: i64,
    unpriced_calls: i64,
}

impl From<Totals> for WireTotals {
    fn from(totals: Totals) -> Self {
        Self {
            input_tokens: totals.counts.input,
            output_tokens: totals.counts.output,
            cache_creation_tokens: totals.counts.cache_write(),
            cache_read_tokens: totals.counts.cache_read,
            total_tokens: totals.counts.tokens(),
            total_cost: totals.cost(),
            calls: totals.calls,
            unpriced_calls: totals.unpriced_calls,
        }
    }
}

/// Totals for each of some names, such as models or sessions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Breakdown(pub BTreeMap<String, Totals>);

impl Breakdown {
    pub fn add(&mut self, name: &str, spend: &Spend) {
        match self.0.get_mut(name) {
            Some(totals) => totals.add(spend),
            None => self.0.entry(name.to_owned()).or_default().add(spend),
        }
    }

    pub fn costliest_first(&self) -> Vec<(&str, &Totals)> {
        let mut all: Vec<_> = self.0.iter().map(|(name, totals)| (name.as_str(), totals)).collect();
        all.sort_by(|a, b| b.1.dollars.total_cmp(&a.1.dollars));
        all
    }

    pub fn unpriced(&self) -> Vec<&str> {
        let unpriced = self.0.iter().filter(|(_, totals)| totals.unpriced_calls > 0);
        unpriced.map(|(name, _)| name.as_str()).collect()
    }
}
