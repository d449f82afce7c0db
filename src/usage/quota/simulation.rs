//! The forecast and its alert on simulated five-hour windows.
//! `cargo test --lib simulated -- --nocapture` prints the table in docs/reference/usage.md.

use fastrand::Rng;

use super::Window;
use super::forecast::Forecast;
use super::readings::{Figure, Reading};
use super::simulated_days::{Day, HELD_OUT, MINUTES, TUNED_ON};
use crate::usage::calendar::MINUTE;

const WINDOWS: usize = 2000;
/// The constants were chosen on seeds 1 and 7.
const SEED: u64 = 2026;

#[derive(Debug)]
struct Score {
    /// In minutes, of the forecasts made in the hour before a limit.
    median_error: i64,
    p90_error: i64,
    /// The percentage of windows that filled in which the alert came at least 15 minutes ahead.
    warned: f64,
    /// The median minutes from the alert to the limit.
    notice: i64,
    /// The percentages of windows that did not fill in which it alerted, and showed a forecast.
    false_alerts: f64,
    false_forecasts: f64,
}

fn score(day: Day) -> Score {
    let (mut rng, window, resets_at) =
        (Rng::with_seed(SEED), Window::FIVE_HOUR, MINUTES as i64 * MINUTE);
    let (mut errors, mut notices, mut false_alerts, mut false_forecasts) = (vec![], vec![], 0, 0);
    for _ in 0..WINDOWS {
        let (spending, demand) = (day(&mut rng), 30.0 + 170.0 * rng.f64());
        let scale = demand / spending.iter().sum::<f64>();
        let figure = |used: f64| Figure { percent: used.floor(), resets_at };
        let (mut reading, mut used) = (Reading::new(figure(0.0), 0), 0.0);
        let (mut forecasts, mut alerted, mut full_at) = (Vec::new(), None, None);
        for (minute, spent) in (1..).zip(spending).filter(|(_, spent)| *spent > 0.0) {
            used += spent * scale;
            if used >= 100.0 {
                full_at = Some(minute);
                break;
            }
            let now = minute * MINUTE;
            reading.advance(window, figure(used), now);
            let forecast = Forecast::new(window, &reading, now);
            forecasts.extend(forecast.full_at.map(|at| (minute, at / MINUTE)));
            alerted = alerted.or(forecast.deserves_alert(window, resets_at, now).then_some(minute));
        }
        let Some(truth) = full_at else {
            false_alerts += usize::from(alerted.is_some());
            false_forecasts += usize::from(!forecasts.is_empty());
            continue;
        };
        notices.push(truth - alerted.unwrap_or(truth));
        let last_hour = forecasts.iter().filter(|&&(made, _)| truth - made <= 60);
        errors.extend(last_hour.map(|(_, forecast)| (forecast - truth).abs()));
    }
    errors.sort_unstable();
    notices.sort_unstable();
    let percent = |part: usize, whole: usize| 100.0 * part as f64 / whole as f64;
    Score {
        median_error: errors[errors.len() / 2],
        p90_error: errors[errors.len() * 9 / 10],
        warned: percent(notices.iter().filter(|&&minutes| minutes >= 15).count(), notices.len()),
        notice: notices[notices.len() / 2],
        false_alerts: percent(false_alerts, WINDOWS - notices.len()),
        false_forecasts: percent(false_forecasts, WINDOWS - notices.len()),
    }
}

#[test]
fn simulated_days_are_forecast_within_bounds() {
    for (name, day) in TUNED_ON.into_iter().chain(HELD_OUT) {
        let score = score(day);
        println!("{name:14} {score:.1?}");
        // Until it stops, a day that ends early looks just like one that will fill the window.
        let most_false_alerts = if name == "early finish" { 25.0 } else { 10.0 };
        assert!(score.false_alerts < most_false_alerts, "{name}");
        assert!(score.warned >= 95.0 && score.notice >= 40, "{name}");
        let worst_median = if name == "steady" { 3 } else { 15 };
        assert!(score.median_error <= worst_median && score.p90_error <= 45, "{name}");
        let most_false_forecasts = if name == "winding down" { 45.0 } else { 35.0 };
        assert!(score.false_forecasts <= most_false_forecasts, "{name}");
    }
}
