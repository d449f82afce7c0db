//! Instants as people read them.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, SecondsFormat, TimeDelta, Utc};

use super::call::Millis;
use crate::settings::NamedZone;

pub const MINUTE: Millis = 60_000;
pub const HOUR: Millis = 60 * MINUTE;
pub const DAY: Millis = 24 * HOUR;

pub fn now() -> Millis {
    Utc::now().timestamp_millis()
}

pub fn instant(at: Millis) -> DateTime<Utc> {
    DateTime::from_timestamp_millis(at).unwrap_or_default()
}

pub fn rfc3339(at: Millis) -> String {
    instant(at).to_rfc3339_opts(SecondsFormat::Millis, true)
}

pub fn utc_midnight(date: NaiveDate) -> Millis {
    date.and_time(NaiveTime::MIN).and_utc().timestamp_millis()
}

#[derive(Clone, Copy)]
pub enum Zone {
    Named(NamedZone),
    System,
}

impl Zone {
    /// A name in `TZ` is looked up in our own tables, since containers often lack the system's.
    pub fn local() -> Self {
        unsafe extern "C" {
            fn tzset();
        }
        if let Some(zone) = std::env::var("TZ").ok().and_then(|name| name.parse().ok()) {
            return Self::Named(zone);
        }
        // A daemon outlives a change of the system's zone.
        // SAFETY: it reads the environment, which headsup never changes.
        unsafe { tzset() };
        Self::System
    }

    pub fn time(self, at: Millis) -> NaiveDateTime {
        let offset = match self {
            Self::Named(zone) => zone.offset(at.div_euclid(1000)),
            Self::System => system_offset(at),
        };
        let utc = instant(at).naive_utc();
        utc.checked_add_signed(offset).unwrap_or(utc)
    }

    /// The first instant at which this zone's clocks show `time`. If they skip it, the first after
    /// that at which they show the same minute.
    pub fn instant_of(self, time: NaiveDateTime) -> Millis {
        let first_at = |time: NaiveDateTime| {
            let as_utc = time.and_utc().timestamp_millis();
            let by_offset_at = |at: Millis| at + (time - self.time(at)).num_milliseconds();
            let candidates = [as_utc - DAY, as_utc + DAY].map(by_offset_at);
            candidates.into_iter().filter(|&at| self.time(at) == time).min()
        };
        let mut hours_later = (0..=24).filter_map(|n| time.checked_add_signed(TimeDelta::hours(n)));
        hours_later.find_map(first_at).unwrap_or(0)
    }

    pub fn date(self, at: Millis) -> NaiveDate {
        self.time(at).date()
    }

    pub fn name(self) -> String {
        match self {
            Self::Named(zone) => zone.name().into(),
            Self::System => "local time".into(),
        }
    }

    /// When the date next changes. Zones differ by quarters of an hour, and may skip a midnight.
    pub fn next_midnight(self, now: Millis) -> Millis {
        let (today, quarter) = (self.date(now), HOUR / 4);
        let mut quarters = (now.div_euclid(quarter)..).map(|count| count * quarter).take(200);
        quarters.find(|&at| self.date(at) > today).unwrap_or(now + DAY)
    }

    /// Where the date changes inside the hour from `start`. Zones differ by quarters of an hour.
    pub fn midnight_within(self, start: Millis) -> Option<Millis> {
        let (date, quarters) = (self.date(start), [1, 2, 3].map(|n| start + n * HOUR / 4));
        (self.date(quarters[2]) != date)
            .then(|| quarters.into_iter().find(|&at| self.date(at) != date))?
    }

    /// `17:00` for the coming hours, `Mon 17:00` within a week, and else the date.
    pub fn upcoming(self, at: Millis, now: Millis) -> String {
        let format = match at - now {
            ahead if ahead < 12 * HOUR || self.date(at) == self.date(now) => "%H:%M",
            ahead if ahead < 6 * DAY => "%a %H:%M",
            _ => "%b %-d %H:%M",
        };
        self.time(at).format(format).to_string()
    }
}

/// From libc, since chrono's `Local` would have the status line load CoreFoundation on macOS.
fn system_offset(at: Millis) -> TimeDelta {
    // SAFETY: all zeros is a valid `tm`, and both pointers are to locals. A failure leaves it UTC.
    let local = unsafe {
        let mut local: libc::tm = std::mem::zeroed();
        libc::localtime_r(&(instant(at).timestamp() as _), &mut local);
        local
    };
    TimeDelta::seconds(local.tm_gmtoff as _)
}
