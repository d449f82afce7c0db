//! `[quota]`.

use std::time::Duration;

use chrono::{NaiveTime, Weekday};
use chrono_tz::Tz;
use serde::Deserialize;

use super::{Span, zone_named};

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct Quota {
    pub alert_at: Vec<Percent>,
    pub alert_on_forecast: bool,
    pub alert_on_reset: bool,
    /// Output tokens. The rest of the settings shape the estimate, of which there is none at 0.
    pub session_limit: u64,
    pub session_length: Span,
    pub session_start: TimeOfDay,
    pub week_limit: u64,
    pub week_start: TimeOfWeek,
}

impl Default for Quota {
    fn default() -> Self {
        let at = |hour, minute| NaiveTime::from_hms_opt(hour, minute, 0).unwrap_or_default();
        Self {
            alert_at: vec![Percent(80), Percent(95)],
            alert_on_forecast: true,
            alert_on_reset: true,
            session_limit: 0,
            session_length: Span(Duration::from_secs(6 * 3600)),
            session_start: TimeOfDay(at(1, 40), Tz::UTC),
            week_limit: 0,
            week_start: TimeOfWeek(Weekday::Mon, TimeOfDay(at(17, 0), Tz::America__New_York)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Percent(pub u8);

impl TryFrom<String> for Percent {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let number = text.trim().trim_end_matches('%').parse().ok();
        let percent = number.filter(|number| (1..=100).contains(number));
        percent.map(Self).ok_or(format!("{text:?} is not a whole percentage from 1 to 100"))
    }
}

/// `01:40 UTC`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct TimeOfDay(pub NaiveTime, pub Tz);

impl TimeOfDay {
    fn parse(text: &str) -> Option<Self> {
        let (time, zone) = text.trim().split_once(' ')?;
        Some(Self(NaiveTime::parse_from_str(time, "%H:%M").ok()?, zone_named(zone)?))
    }
}

impl TryFrom<String> for TimeOfDay {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text).ok_or(format!("{text:?} is not a time and zone, such as \"01:40 UTC\""))
    }
}

/// `Monday 17:00 America/New_York`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct TimeOfWeek(pub Weekday, pub TimeOfDay);

impl TryFrom<String> for TimeOfWeek {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parts = text.trim().split_once(' ');
        parts.and_then(|(day, time)| Some(Self(day.parse().ok()?, TimeOfDay::parse(time)?))).ok_or(
            format!("{text:?} is not a day, time and zone, such as \"Monday 17:00 Europe/Paris\""),
        )
    }
}
