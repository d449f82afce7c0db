//! Prompts whose transcript went before it could be read, from an agent's separate log of them.
//!
//! That log shares no id with the transcripts, so its entries are matched to the ledger by time.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;

use crate::agents::Agent;
use crate::platform::paths::Paths;
use crate::usage::call::Millis;
use crate::usage::ledger::{Filter, Ledger, Typed};
use crate::usage::prices::Prices;

/// A transcript dates a prompt a moment after the log does, once its hooks have run.
const MAX_EARLIER: Millis = 1_000;
const MAX_LATER: Millis = 10_000;

/// The times of the agent's prompts that are not among those `known` to the ledger.
pub fn prompts(
    agent: &dyn Agent,
    homes: &[PathBuf],
    known: &[Typed],
    earliest: Millis,
    ledger: &Ledger,
    paths: &Paths,
) -> Result<Vec<Millis>> {
    let logged: Vec<_> = homes.iter().flat_map(|it| agent.logged_prompts(it, earliest)).collect();
    let transcripts: BTreeSet<_> =
        logged.iter().filter_map(|it| Some((it.session.as_deref()?, &it.transcript))).collect();
    let mut prices = None;
    // How far each session's transcript has been read.
    let mut read_until = BTreeMap::new();
    for (session, transcript) in transcripts {
        let until = read_until.entry(session).or_insert(Millis::MIN);
        if transcript.as_ref().is_some_and(|file| file.exists()) {
            *until = Millis::MAX;
        } else {
            let filter =
                Filter { sessions: Some(&[session]), time: earliest..Millis::MAX, ..Filter::ALL };
            let prices = prices.get_or_insert_with(|| Prices::load(paths).0);
            ledger.read(&filter, prices, |calls| *until = calls.last_at.max(*until))?;
        }
    }
    // A set, since one config folder may be a copy of another.
    let entries: BTreeSet<_> = logged.iter().map(|it| (it.at, it.session.as_deref())).collect();
    let was_read = |(at, session): (Millis, Option<&str>)| {
        (at, session.is_some_and(|it| at <= read_until[it]))
    };
    let known = known.iter().filter(|it| it.agent == agent.name()).map(|it| it.at);
    Ok(unmatched(entries.into_iter().map(was_read).collect(), known.collect()))
}

/// `logged` has each entry's time, and whether its transcript was read. Each `known` prompt stands
/// for one entry at most, and for one that was read rather than another.
fn unmatched(mut logged: Vec<(Millis, bool)>, mut known: Vec<Millis>) -> Vec<Millis> {
    logged.sort_by_key(|&(at, was_read)| (!was_read, at));
    known.sort();
    logged.retain(|&(at, was_read)| {
        let first = known.partition_point(|it| *it < at - MAX_EARLIER);
        let is_known = known.get(first).is_some_and(|it| *it <= at + MAX_LATER);
        if is_known {
            known.remove(first);
        }
        !is_known && !was_read
    });
    logged.into_iter().map(|(at, _)| at).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_prompt_counts_once_however_close_they_come(
            prompts in prop::collection::vec((0..60_000i64, prop::option::of(0..MAX_LATER)), 0..30),
        ) {
            let known: Vec<_> = prompts.iter().filter_map(|(at, delay)| Some(at + (*delay)?)).collect();
            let logged = prompts.iter().map(|(at, _)| (*at, false)).collect();
            prop_assert_eq!(known.len() + unmatched(logged, known).len(), prompts.len());
        }
    }
}
