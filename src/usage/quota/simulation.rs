//! The forecast's error on simulated five-hour windows, beside that of carrying on the window's
//! average. `cargo test --lib simulated -- --nocapture` prints the table in docs/usage.md.

use fastrand::Rng;

use super::Window;
use super::forecast::Forecast;
use super::readings::{Figure, Reading};
use crate::usage::calendar::MINUTE;

const MINUTES: usize = 300;
const WINDOWS: usize = 500;

/// Each minute's spending, in no particular unit.
type Day = fn(&mut Rng) -> Vec<f64>;

fn steady(rng: &mut Rng) -> Vec<f64> {
    (0..MINUTES).map(|_| 0.5 + rng.f64()).collect()
}

/// Bursts of 3 to 15 minutes at eight times the rate between them.
fn bursty(rng: &mut Rng) -> Vec<f64> {
    in_turns(rng, [(3..=15, 8.0), (10..=45, 1.0)])
}

/// Work for 20 to 80 minutes, then nothing for 15 to 60.
fn stop_start(rng: &mut Rng) -> Vec<f64> {
    in_turns(rng, [(20..=80, 1.0), (15..=60, 0.0)])
}

/// Light work, and from some time on five times as much, as when more agents are started.
fn ramp_up(rng: &mut Rng) -> Vec<f64> {
    in_turns(rng, [(60..=180, 1.0), (300..=300, 5.0)])
}

fn in_turns(rng: &mut Rng, phases: [(std::ops::RangeInclusive<usize>, f64); 2]) -> Vec<f64> {
    let rates = phases.iter().cycle().flat_map(|(len, rate)| vec![*rate; rng.usize(len.clone())]);
    let rates: Vec<f64> = rates.take(MINUTES).collect();
    rates.iter().zip(steady(rng)).map(|(rate, noise)| rate * noise).collect()
}

/// From the reading so far and the minute, the minute at which the limit is reached.
type Method = fn(&Reading, i64) -> Option<i64>;

fn ours(reading: &Reading, minute: i64) -> Option<i64> {
    Forecast::new(Window::FIVE_HOUR, reading, minute * MINUTE).full_at.map(|at| at / MINUTE)
}

fn window_average(reading: &Reading, minute: i64) -> Option<i64> {
    let full = minute as f64 * 100.0 / reading.percent;
    (minute >= 15 && full < MINUTES as f64).then_some(full as i64)
}

#[derive(Debug)]
struct Score {
    /// In minutes, of the forecasts made in the hour before a limit.
    median_error: i64,
    p90_error: i64,
    /// The percentage of windows that filled in which it warned at least 15 minutes ahead.
    warned: usize,
    /// The percentage of windows that did not fill in which it warned at any time.
    false_alarms: usize,
}

fn score(day: Day, method: Method) -> Score {
    let mut rng = Rng::with_seed(7);
    let (mut errors, mut filled, mut warned, mut false_alarms) = (Vec::new(), 0, 0, 0);
    for _ in 0..WINDOWS {
        let (spending, demand) = (day(&mut rng), 30.0 + 170.0 * rng.f64());
        let scale = demand / spending.iter().sum::<f64>();
        let figure = |used: f64| Figure { percent: used.floor(), resets_at: 300 * MINUTE };
        let (mut reading, mut used) = (Reading::new(figure(0.0), 0), 0.0);
        let (mut forecasts, mut full_at) = (Vec::new(), None);
        for (minute, spent) in (1..).zip(spending).filter(|(_, spent)| *spent > 0.0) {
            used += spent * scale;
            if used >= 100.0 {
                full_at = Some(minute);
                break;
            }
            reading.advance(Window::FIVE_HOUR, figure(used), minute * MINUTE);
            forecasts.extend(method(&reading, minute).map(|forecast| (minute, forecast)));
        }
        let Some(truth) = full_at else {
            false_alarms += usize::from(!forecasts.is_empty());
            continue;
        };
        filled += 1;
        warned += usize::from(forecasts.first().is_some_and(|&(made, _)| truth - made >= 15));
        let last_hour = forecasts.iter().filter(|&&(made, _)| truth - made <= 60);
        errors.extend(last_hour.map(|(_, forecast)| (forecast - truth).abs()));
    }
    errors.sort_unstable();
    Score {
        median_error: errors[errors.len() / 2],
        p90_error: errors[errors.len() * 9 / 10],
        warned: 100 * warned / filled,
        false_alarms: 100 * false_alarms / (WINDOWS - filled),
    }
}

#[test]
fn simulated_days_are_forecast_within_bounds() {
    let days: [(&str, Day, i64); 4] = [
        ("steady", steady, 3),
        ("bursty", bursty, 15),
        ("stop-start", stop_start, 20),
        ("ramp-up", ramp_up, 15),
    ];
    for (name, day, worst_median) in days {
        let [forecast, average] = [ours, window_average].map(|method| score(day, method));
        println!("{name:10}  forecast {forecast:?}\n{:10}  average  {average:?}", "");
        assert!(forecast.median_error <= worst_median && forecast.warned >= 85, "{name}");
        assert!(forecast.p90_error <= 45 && forecast.false_alarms <= 35, "{name}");
    }
}
