//! Which session is using up a window.

use std::cmp::Ordering;

use super::standing::Standing;
use crate::usage::totals::Breakdown;

/// Orders two session ids by what they have spent lately, and then in the whole period.
pub fn compare(standing: &Standing, session: &str, other: &str) -> Ordering {
    let weight = standing.totals.measure();
    let within = |all: &Breakdown| {
        let [first, second] = [session, other].map(|id| all.0.get(id).map_or(0.0, &weight));
        first.total_cmp(&second)
    };
    within(&standing.recent).then(within(&standing.sessions))
}
