//! When to speak up about a quota: once for each account, window and occasion.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::forecast::Forecast;
use super::readings::{Readings, is_same_window};
use super::{Account, Window};
use crate::domain::figures;
use crate::platform::stored::Stored;
use crate::settings::quota::Quota;
use crate::usage::calendar::{HOUR, Zone};
use crate::usage::call::Millis;

/// A reading can trail the refusal that stops a session. Below this, a rate limit is some other.
const NEARLY_FULL: f64 = 95.0;
/// A reset that is noticed later than this, as after a night's sleep, is no longer news.
const RESET_IS_NEWS_FOR: Millis = HOUR;

#[derive(Debug, PartialEq)]
pub struct Alert {
    pub window: Window,
    pub occasion: Occasion,
}

#[derive(Debug, PartialEq)]
pub enum Occasion {
    /// A threshold was passed, or the limit is now forecast, or both.
    Rising {
        percent: f64,
        resets_at: Millis,
        forecast: Forecast,
        passed_threshold: bool,
    },
    Reset,
}

impl Alert {
    /// For the user's notification command.
    pub fn kind(&self) -> &'static str {
        match self.occasion {
            Occasion::Rising { passed_threshold: true, .. } => "quota_threshold",
            Occasion::Rising { .. } => "quota_forecast",
            Occasion::Reset => "quota_reset",
        }
    }

    pub fn title(&self) -> String {
        let window = self.window.name();
        match self.occasion {
            Occasion::Rising { percent, passed_threshold: true, .. } => {
                format!("{window} quota at {}", figures::percent(percent))
            }
            Occasion::Rising { .. } => format!("{window} quota will run out early"),
            Occasion::Reset => format!("{window} limit has reset"),
        }
    }

    /// It does not repeat a figure that the title has.
    pub fn body(
        &self,
        account: &str,
        top_spender: Option<&str>,
        zone: Zone,
        now: Millis,
    ) -> String {
        match self.occasion {
            Occasion::Rising { percent, resets_at, forecast, passed_threshold } => {
                let outlook = forecast.outlook(resets_at, zone, now);
                let used = format!("{} used, ", figures::percent(percent));
                let used = if passed_threshold { "" } else { &used };
                let spender = top_spender.map(|name| format!("; {name} is spending the most"));
                format!("{account}: {used}{outlook}{}", spender.unwrap_or_default())
            }
            Occasion::Reset => format!("{account}: the sessions that it stopped can go on"),
        }
    }
}

/// What has been said about one window.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct WindowAlerts {
    resets_at: Millis,
    threshold: u8,
    forecast: bool,
    stopped_a_session: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Alerted {
    accounts: BTreeMap<String, BTreeMap<Window, WindowAlerts>>,
}

impl Stored for Alerted {
    const FILE: &'static str = "quota-alerts.json";
    const VERSION: u32 = 1;
}

impl Alerted {
    /// What is newly worth saying about `account`. `is_stopped` tells whether one of its sessions
    /// stands at a rate limit.
    pub fn review(
        &mut self,
        account: &Account,
        is_stopped: bool,
        readings: &Readings,
        settings: &Quota,
        now: Millis,
    ) -> Vec<Alert> {
        let live: BTreeMap<_, _> = readings.all_live(account, now).collect();
        let fullest = live.values().map(|it| it.percent).fold(0.0, f64::max);
        let mut windows = self.accounts.remove(&account.key()).unwrap_or_default();
        let mut alerts = Vec::new();
        let known: BTreeSet<Window> = live.keys().chain(windows.keys()).copied().collect();
        for window in known {
            let reading = live.get(&window).copied();
            let mut told = windows.remove(&window).unwrap_or_default();
            let has_ended = now >= told.resets_at
                || reading.is_some_and(|it| !is_same_window(it.resets_at, told.resets_at));
            let has_room = reading.map_or(has_ended, |it| it.percent < NEARLY_FULL - 5.0);
            if told.stopped_a_session && has_room {
                told.stopped_a_session = false;
                let is_news = fullest < 100.0 && now - told.resets_at < RESET_IS_NEWS_FOR;
                if is_news && settings.alert_on_reset {
                    alerts.push(Alert { window, occasion: Occasion::Reset });
                }
            }
            let Some(reading) = reading else {
                windows.extend((!has_ended).then_some((window, told)));
                continue;
            };
            if has_ended {
                told = WindowAlerts {
                    stopped_a_session: told.stopped_a_session,
                    ..WindowAlerts::default()
                };
            }
            let (percent, resets_at) = (reading.percent, reading.resets_at);
            let forecast = Forecast::new(window, reading, now);
            let thresholds = settings.alert_at.iter().map(|threshold| threshold.0);
            let threshold = thresholds.filter(|&it| percent >= it.into()).max().unwrap_or(0);
            let passed_threshold = threshold > told.threshold;
            let foresees =
                settings.alert_on_forecast && forecast.deserves_alert(window, resets_at, now);
            if passed_threshold || foresees && !told.forecast {
                let occasion = Occasion::Rising { percent, resets_at, forecast, passed_threshold };
                alerts.push(Alert { window, occasion });
            }
            told.resets_at = resets_at;
            told.threshold = told.threshold.max(threshold);
            told.forecast |= foresees;
            told.stopped_a_session |= is_stopped && percent >= fullest.clamp(NEARLY_FULL, 100.0);
            windows.insert(window, told);
        }
        self.accounts.extend((!windows.is_empty()).then(|| (account.key(), windows)));
        alerts
    }

    /// Forgets windows that are long over, which a change of login leaves behind.
    pub fn tidy(&mut self, now: Millis) {
        self.accounts.retain(|_, windows| {
            windows.values().any(|told| now - told.resets_at < RESET_IS_NEWS_FOR)
        });
    }

    /// When the next limit that stopped a session resets.
    pub fn next_reset(&self, now: Millis) -> Option<Millis> {
        let stopped =
            self.accounts.values().flat_map(BTreeMap::values).filter(|it| it.stopped_a_session);
        stopped.map(|told| told.resets_at).filter(|&at| at > now).min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::usage::calendar::MINUTE;
    use crate::usage::quota::readings::{Figure, Observation};

    /// A minute, the five-hour and seven-day percentages read then, and whether a session is
    /// stopped. Five-hour windows end every 300 minutes.
    type Step = (i64, Option<[f64; 2]>, bool);

    fn alerts(settings: Quota, steps: &[Step]) -> Vec<String> {
        let account = Account::nameless("a", "/h".into());
        let (mut readings, mut alerted) = (Readings::default(), Alerted::default());
        let mut said = Vec::new();
        for &(minute, percents, is_stopped) in steps {
            let resets = [(minute / 300 + 1) * 5 * HOUR, 100 * HOUR];
            let figures = percents.into_iter().flatten().zip(resets);
            let figures = figures.map(|(percent, resets_at)| Figure { percent, resets_at });
            let figures = Window::USUAL.into_iter().zip(figures).collect();
            let seen = Observation {
                session: "s".into(),
                replies: minute as u64,
                figures,
                pays_by_token: false,
            };
            readings.observe(&account, &seen, minute * MINUTE);
            let new = alerted.review(&account, is_stopped, &readings, &settings, minute * MINUTE);
            said.extend(new.iter().map(|alert| format!("{minute}: {}", alert.title())));
        }
        said
    }

    fn five_hour(minute: i64, percent: f64) -> Step {
        (minute, Some([percent, 1.0]), false)
    }

    fn resets_only(steps: &[Step]) -> Vec<String> {
        alerts(Quota { alert_at: vec![], alert_on_forecast: false, ..Quota::default() }, steps)
    }

    #[test]
    fn each_threshold_speaks_once_in_a_window_and_a_leap_only_once() {
        let steps = [(1, 79.9), (2, 80.0), (3, 81.0), (4, 96.0), (5, 99.0), (301, 97.0)];
        assert_eq!(
            alerts(Quota::default(), &steps.map(|(minute, percent)| five_hour(minute, percent))),
            ["2: 5-hour quota at 80%", "4: 5-hour quota at 96%", "301: 5-hour quota at 97%"]
        );
    }

    #[test]
    fn the_forecast_speaks_once_although_it_comes_and_goes() {
        let steps = [(0, 0.0), (10, 20.0), (20, 40.0), (100, 41.0), (110, 60.0), (120, 75.0)];
        let steps = steps.map(|(minute, percent)| five_hour(minute, percent));
        assert_eq!(alerts(Quota::default(), &steps), ["20: 5-hour quota will run out early"]);
        assert_eq!(resets_only(&steps), [""; 0]);
    }

    #[test]
    fn the_forecast_waits_until_the_limit_is_near_and_clearly_before_the_reset() {
        let steady = |minutes_to_fill: f64| {
            let minutes = (0..300).step_by(5).filter(|&it| (it as f64) < minutes_to_fill);
            let steps = minutes.map(|it| five_hour(it, 100.0 * it as f64 / minutes_to_fill));
            alerts(Quota { alert_at: vec![], ..Quota::default() }, &steps.collect::<Vec<_>>())
        };
        assert_eq!(steady(202.0), ["145: 5-hour quota will run out early"]);
        assert_eq!(steady(292.5), ["265: 5-hour quota will run out early"]);
    }

    #[test]
    fn a_reset_speaks_only_if_it_frees_a_session_that_was_stopped() {
        let after = |percents, is_stopped, minute| {
            resets_only(&[
                (200, Some(percents), is_stopped),
                (minute, None, true),
                (minute + 1, None, true),
            ])
        };
        assert_eq!(after([100.0, 96.0], true, 300), ["300: 5-hour limit has reset"]);
        assert_eq!(after([100.0, 40.0], false, 300), [""; 0]);
        assert_eq!(after([50.0, 40.0], true, 300), [""; 0], "some other rate limit");
        assert_eq!(after([100.0, 100.0], true, 300), [""; 0], "the week is full too");
        assert_eq!(after([100.0, 40.0], true, 400), [""; 0], "stale");
    }

    #[test]
    fn an_early_reset_speaks_too() {
        let steps = [(100, Some([100.0, 1.0]), true), five_hour(110, 2.0), (300, None, false)];
        assert_eq!(resets_only(&steps), ["110: 5-hour limit has reset"]);
    }
}
