//! Readings that two machines exchange, for the accounts that both are logged in to.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::platform::stored::Stored;
use crate::usage::calendar::DAY;
use crate::usage::call::Millis;
use crate::usage::quota::readings::{Figure, Readings};
use crate::usage::quota::{Account, Window};

const MAX_WINDOWS: usize = 16;
/// An equal figure that is no newer than this is our own, come back.
const ECHO_WITHIN: Millis = 5000;

#[derive(Clone, Serialize, Deserialize)]
pub struct SharedAccount {
    /// A hash of the agent and its id for the login.
    pub login: u64,
    /// The window, the percentage, when it resets, and how long ago it was read. An age means the
    /// same on any clock.
    readings: Vec<(Window, f64, Millis, Millis)>,
}

/// `None` if the folder does not say who is logged in.
fn login_of(account: &Account) -> Option<u64> {
    let name = format!("{} {}", account.agent, account.id);
    (!account.id.is_empty()).then(|| xxh3_64(name.as_bytes()))
}

pub fn share(state_dir: &Path, accounts: &[Account], now: Millis) -> Result<Vec<SharedAccount>> {
    let all = Readings::load(state_dir)?;
    let shared = |account| {
        let live = all.all_live(account, now);
        let readings =
            live.map(|(window, it)| (window, it.percent, it.resets_at, now - it.read_at));
        Some(SharedAccount { login: login_of(account)?, readings: readings.collect() })
    };
    Ok(accounts.iter().filter_map(shared).collect())
}

/// Keeps those of `theirs` that are newer than ours. Returns whether there were any.
pub fn take_in(
    state_dir: &Path,
    accounts: &[Account],
    theirs: &[SharedAccount],
    now: Millis,
) -> Result<bool> {
    let (ours, mut has_news) = (Readings::load(state_dir)?, false);
    for account in accounts {
        let same_login = theirs.iter().filter(|it| Some(it.login) == login_of(account));
        let newer = |&(window, percent, resets_at, age): &(Window, f64, Millis, Millis)| {
            let is_possible = (0.0..=200.0).contains(&percent)
                && (now..=now + window.length() + DAY).contains(&resets_at)
                && (-ECHO_WITHIN..window.length()).contains(&age);
            let at = now - Some(age).filter(|_| is_possible)?.max(0);
            let is_newer = ours.last(account, window).is_none_or(|own| {
                let is_equal = (own.percent, own.resets_at) == (percent, resets_at);
                at > own.read_at + if is_equal { ECHO_WITHIN } else { 0 }
            });
            let has_room = ours.all_live(account, now).count() < MAX_WINDOWS
                || ours.last(account, window).is_some();
            (is_newer && has_room).then_some((at, window, Figure { percent, resets_at }))
        };
        let readings = same_login.flat_map(|it| &it.readings).take(MAX_WINDOWS);
        let figures: Vec<_> = readings.filter_map(newer).collect();
        if !figures.is_empty() {
            Readings::record_dated(state_dir, account, figures)?;
            has_news = true;
        }
    }
    Ok(has_news)
}
