//! The fixed blocks and weeks against which a subscriber with no reading is measured, if they
//! have set limits of their own.

use std::ops::Range;

use chrono::{Days, NaiveDate};

use super::Window;
use crate::settings::quota::{Quota, TimeOfDay, TimeOfWeek};
use crate::usage::calendar::{MINUTE, Zone};
use crate::usage::call::Millis;

/// The period that holds `now`, and its limit in output tokens. `None` unless that is set.
pub fn period(settings: &Quota, window: Window, now: Millis) -> Option<(Range<Millis>, u64)> {
    let (period, limit) = match window {
        Window::FIVE_HOUR => (block(settings, now), settings.session_limit),
        Window::SEVEN_DAY => (week(settings.week_start, now), settings.week_limit),
        _ => return None,
    };
    (limit > 0).then_some((period, limit))
}

/// Blocks follow one another from the set time, and begin afresh there each day.
fn block(settings: &Quota, now: Millis) -> Range<Millis> {
    let start = settings.session_start;
    let day = cycle(start, Zone::Named(start.1).date(now), Days::new(1), now);
    let length = (settings.session_length.0.as_millis() as Millis).max(MINUTE);
    let from = now - (now - day.start) % length;
    from..day.end.min(from + length)
}

fn week(TimeOfWeek(weekday, start): TimeOfWeek, now: Millis) -> Range<Millis> {
    let first_day = Zone::Named(start.1).date(now).week(weekday).first_day();
    cycle(start, first_day, Days::new(7), now)
}

/// The period from `start` on `date`, or the one before if that has not begun.
fn cycle(start: TimeOfDay, date: NaiveDate, length: Days, now: Millis) -> Range<Millis> {
    let date = if on(date, start) <= now { date } else { date - length };
    on(date, start)..on(date + length, start)
}

fn on(date: NaiveDate, TimeOfDay(time, zone): TimeOfDay) -> Millis {
    Zone::Named(zone).instant_of(date.and_time(time))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::usage::calendar::instant;

    fn check(window: Window, now: &str, expected: [&str; 2]) {
        let now = chrono::DateTime::parse_from_rfc3339(&format!("2026-{now}:00Z")).unwrap();
        let settings = Quota { session_limit: 1, week_limit: 1, ..Quota::default() };
        let (period, _) = period(&settings, window, now.timestamp_millis()).unwrap();
        let show = |at| instant(at).format("%m-%dT%H:%M").to_string();
        assert_eq!([period.start, period.end].map(show), expected);
    }

    #[test]
    fn blocks_are_six_hours_from_0140_utc() {
        check(Window::FIVE_HOUR, "03-02T01:39", ["03-01T19:40", "03-02T01:40"]);
        check(Window::FIVE_HOUR, "03-02T13:40", ["03-02T13:40", "03-02T19:40"]);
    }

    #[test]
    fn a_time_that_is_skipped_comes_an_hour_later_and_one_that_is_repeated_comes_first() {
        for (date, time, expected) in [
            ("2026-03-08", "02:30 America/New_York", "07:30"),
            ("2026-11-01", "01:30 America/New_York", "05:30"),
            ("2026-10-25", "02:30 Europe/Paris", "00:30"),
        ] {
            let at = on(date.parse().unwrap(), time.to_owned().try_into().unwrap());
            assert_eq!(instant(at).format("%F %R").to_string(), format!("{date} {expected}"));
        }
    }

    #[test]
    fn weeks_follow_new_yorks_clock() {
        check(Window::SEVEN_DAY, "03-09T20:59", ["03-02T22:00", "03-09T21:00"]);
        check(Window::SEVEN_DAY, "03-09T21:00", ["03-09T21:00", "03-16T21:00"]);
    }
}
