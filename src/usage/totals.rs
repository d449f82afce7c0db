//! Adding up what the ledger gives.

use std::collections::BTreeMap;

use super::ledger::Spend;
pub use crate::domain::Totals;

impl Totals {
    pub fn add(&mut self, spend: &Spend) {
        self.calls += spend.calls;
        self.counts += spend.counts;
        match spend.cost {
            Some(cost) => self.dollars += cost,
            None => self.unpriced_calls += spend.calls,
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.calls += other.calls;
        self.counts += other.counts;
        self.dollars += other.dollars;
        self.unpriced_calls += other.unpriced_calls;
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
