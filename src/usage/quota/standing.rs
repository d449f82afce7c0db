//! Where an account stands in each window: the readings and the ledger, put together.

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::Result;
use serde::Serialize;

use super::forecast::Forecast;
use super::readings::Readings;
use super::{Account, Window, estimate};
use crate::domain::figures;
use crate::settings::quota::Quota;
use crate::usage::calendar::MINUTE;
use crate::usage::call::Millis;
use crate::usage::ledger::{Filter, Ledger};
use crate::usage::prices::Prices;
use crate::usage::totals::{Breakdown, Totals};

const RECENT: Millis = 15 * MINUTE;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level {
    /// The server's own figure.
    Read { percent: f64, at: Millis, forecast: Forecast },
    /// Output tokens against a limit from the settings.
    Estimated { limit: u64 },
    /// The plan has a limit, of which the server has given no figure. The period simply ends now.
    Unread,
    /// There is no limit to speak of, and the period simply ends now.
    Unmetered,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Good,
    Warning,
    Bad,
}

pub struct Standing {
    pub window: Window,
    pub level: Level,
    pub period: Range<Millis>,
    /// What this machine has spent in the period.
    pub totals: Totals,
    pub sessions: Breakdown,
    /// What each session has spent in the last `RECENT`.
    pub recent: Breakdown,
}

/// What standings are worked out from.
pub struct QuotaInputs<'a> {
    pub ledger: &'a Ledger,
    pub prices: &'a Prices,
    pub readings: &'a Readings,
    pub settings: &'a Quota,
    pub now: Millis,
}

impl QuotaInputs<'_> {
    /// The five-hour and seven-day windows, then each other one that has a live reading.
    pub fn standings(&self, account: &Account) -> Result<Vec<Standing>> {
        let live = self.readings.all_live(account, self.now).map(|(window, _)| window);
        let others = live.filter(|window| window.usual_index().is_none());
        Window::USUAL.into_iter().chain(others).map(|it| self.standing(account, it)).collect()
    }

    pub fn standing(&self, account: &Account, window: Window) -> Result<Standing> {
        let (level, period) = self.level(account, window);
        let homes = BTreeSet::from([account.home.clone()]);
        let start = period.start.max(self.readings.handed_over_at(account).unwrap_or(Millis::MIN));
        let filter = Filter {
            time: start..period.end,
            homes: Some(&homes),
            has_copies: false,
            ..Filter::ALL
        };
        let (mut totals, mut sessions) = (Totals::default(), Breakdown::default());
        let counts = |model: &str| window.model().is_none_or(|it| it.eq_ignore_ascii_case(model));
        self.ledger.read(&filter, self.prices, |spend| {
            if counts(spend.model) {
                totals.add(&spend);
                sessions.add(&spend.origin.session, &spend);
            }
        })?;
        let mut recent = Breakdown::default();
        let filter = Filter { time: start.max(self.now - RECENT)..period.end, ..filter };
        self.ledger.read(&filter, self.prices, |spend| {
            if counts(spend.model) {
                recent.add(&spend.origin.session, &spend);
            }
        })?;
        Ok(Standing { window, level, period, totals, sessions, recent })
    }

    fn level(&self, account: &Account, window: Window) -> (Level, Range<Millis>) {
        let now = self.now;
        if let Some(reading) = self.readings.live(account, window, now) {
            let forecast = Forecast::new(window, reading, now);
            let level = Level::Read { percent: reading.percent, at: reading.read_at, forecast };
            return (level, reading.resets_at - window.length()..reading.resets_at);
        }
        // Once the server has spoken, it has shown which windows the plan has.
        let is_in_plan =
            !self.readings.has_any(account) || self.readings.last(account, window).is_some();
        let until_now = now - window.length()..now + 1;
        if !(self.readings.has_plan(account) && is_in_plan) {
            return (Level::Unmetered, until_now);
        }
        match estimate::period(self.settings, window, now).filter(|_| account.has_estimate) {
            Some((period, limit)) => (Level::Estimated { limit }, period),
            None => (Level::Unread, until_now),
        }
    }
}

/// Whether an account's plan has limits, and the server has given a figure for none of them.
pub fn lacks_reading(standings: &[Standing]) -> bool {
    standings.iter().any(|it| it.level == Level::Unread)
        && !standings.iter().any(|it| matches!(it.level, Level::Read { .. }))
}

impl Standing {
    /// `42%`, or `~42%` for an estimate.
    pub fn percent_text(&self) -> String {
        let mark = if matches!(self.level, Level::Estimated { .. }) { "~" } else { "" };
        format!("{mark}{}", figures::percent(self.percent().unwrap_or_default()))
    }

    pub fn severity(&self) -> Severity {
        match (self.percent().unwrap_or_default(), self.level) {
            (90.0.., _) => Severity::Bad,
            (70.0.., _) => Severity::Warning,
            (_, Level::Read { forecast, .. }) if forecast.full_at.is_some() => Severity::Warning,
            _ => Severity::Good,
        }
    }

    pub fn percent(&self) -> Option<f64> {
        match self.level {
            Level::Read { percent, .. } => Some(percent),
            Level::Estimated { limit } => {
                Some(100.0 * self.totals.counts.output as f64 / limit as f64)
            }
            Level::Unread | Level::Unmetered => None,
        }
    }
}
