//! Where a window is heading, from its recent readings.

use super::Window;
use super::readings::Reading;
use crate::usage::calendar::{DAY, Zone};
use crate::usage::call::Millis;

/// Readings are often whole percentages, so a smaller rise may be rounding alone.
const MIN_RISE: f64 = 3.0;
/// A forecast looks ahead at most this many times as far as it looked back. One burst early in a
/// window would otherwise raise the alarm.
const REACH: f64 = 3.0;
/// An alert waits until the limit is this share of the window away: an hour of five. Further
/// ahead, a pause too often undoes the forecast.
const ALERT_WITHIN: f64 = 0.2;
/// And until the rate would spend this many times what is left by the reset.
const ALERT_OVERSHOOT: f64 = 1.25;

/// How far back the rate is measured: 90 minutes of five hours, and two days of a week, which
/// takes in the nights.
pub fn lookback(window: Window) -> Millis {
    match window.length() {
        length @ ..=DAY => length * 3 / 10,
        length => length * 2 / 7,
    }
}

/// 15 minutes of five hours, and a day of a week.
fn min_span(window: Window) -> Millis {
    match window.length() {
        length @ ..=DAY => length / 20,
        length => length / 7,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Forecast {
    /// The share used over the share of time elapsed. Above 1, the quota is going too fast.
    pub pace: Option<f64>,
    /// When the limit is reached at the recent rate, if that is before the reset.
    pub full_at: Option<Millis>,
}

impl Forecast {
    pub fn new(window: Window, reading: &Reading, now: Millis) -> Self {
        let elapsed = 1.0 - (reading.resets_at - now) as f64 / window.length() as f64;
        Self {
            pace: (elapsed >= 0.05).then(|| reading.percent / 100.0 / elapsed),
            full_at: full_at(window, reading, now).filter(|&at| at < reading.resets_at),
        }
    }

    /// Whether the limit is near enough, and sure enough, to interrupt the user for.
    pub fn deserves_alert(&self, window: Window, resets_at: Millis, now: Millis) -> bool {
        self.full_at.map(|at| (at - now) as f64).is_some_and(|time_left| {
            time_left <= ALERT_WITHIN * window.length() as f64
                && time_left * ALERT_OVERSHOOT <= (resets_at - now) as f64
        })
    }

    /// `resets 17:00`, or `full at 15:40, resets 17:00`.
    pub fn outlook(&self, resets_at: Millis, zone: Zone, now: Millis) -> String {
        let full = self.full_at.map(|at| format!("full at {}, ", zone.upcoming(at, now)));
        format!("{}resets {}", full.unwrap_or_default(), zone.upcoming(resets_at, now))
    }
}

fn full_at(window: Window, reading: &Reading, now: Millis) -> Option<Millis> {
    let since = reading.trail.first()?.0.max(now - lookback(window));
    // Between replies nothing is spent, so the figure at any time is the last one before it.
    let first = reading.trail.partition_point(|&(at, _)| at <= since).checked_sub(1)?;
    let (rise, span) = (reading.percent - reading.trail[first].1, now - since);
    let has_enough =
        reading.trail.len() - first >= 3 && span >= min_span(window) && rise >= MIN_RISE;
    let has_stopped = now - reading.read_at > lookback(window) / 3;
    let spans_left = (100.0 - reading.percent) / rise;
    (has_enough && !has_stopped && spans_left > 0.0 && spans_left <= REACH)
        .then(|| now + (spans_left * span as f64) as Millis)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::usage::calendar::{HOUR, MINUTE};
    use crate::usage::quota::readings::Figure;

    /// From minutes into a five-hour window and percentages, the minute at which it is full.
    fn full_in_minute(points: &[(i64, f64)], now: i64) -> Option<i64> {
        let figure = |percent| Figure { percent, resets_at: 5 * HOUR };
        let mut reading = Reading::new(figure(points[0].1), points[0].0 * MINUTE);
        for &(minute, percent) in &points[1..] {
            reading.advance(Window::FIVE_HOUR, figure(percent), minute * MINUTE);
        }
        Forecast::new(Window::FIVE_HOUR, &reading, now * MINUTE).full_at.map(|at| at / MINUTE)
    }

    #[test]
    fn a_steady_rise_is_carried_on_to_the_limit() {
        assert_eq!(full_in_minute(&[(0, 0.0), (30, 15.0), (60, 30.0)], 60), Some(200));
    }

    #[test]
    fn a_limit_beyond_the_reset_is_no_news() {
        assert_eq!(full_in_minute(&[(0, 0.0), (45, 14.0), (90, 28.0)], 90), None);
    }

    #[test]
    fn too_little_data_says_nothing() {
        assert_eq!(full_in_minute(&[(0, 0.0), (30, 50.0)], 30), None);
        assert_eq!(full_in_minute(&[(0, 0.0), (4, 20.0), (8, 40.0)], 8), None);
        assert_eq!(full_in_minute(&[(0, 0.0), (10, 5.0), (20, 10.0)], 20), None);
        assert_eq!(full_in_minute(&[(0, 96.0), (10, 97.0), (20, 98.0)], 20), None);
    }

    #[test]
    fn a_pause_pushes_the_time_back_and_then_ends_the_forecast() {
        let points = [(0, 0.0), (10, 25.0), (20, 50.0)];
        assert_eq!(
            [20, 40, 60].map(|now| full_in_minute(&points, now)),
            [Some(40), Some(80), None]
        );
    }

    #[test]
    fn pace_compares_use_with_time() {
        let reading = Reading::new(Figure { percent: 75.0, resets_at: 5 * HOUR }, 0);
        let pace = |now| Forecast::new(Window::FIVE_HOUR, &reading, now).pace;
        assert_eq!([pace(MINUTE), pace(150 * MINUTE)], [None, Some(1.5)]);
    }
}
