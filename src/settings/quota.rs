//! `[quota]`.

use chrono::{NaiveTime, Weekday};
use serde::Deserialize;
use smart_default::SmartDefault;

use super::{NamedZone, Span};

#[derive(Clone, Debug, SmartDefault, PartialEq, Deserialize)]
#[serde(default)]
pub struct Quota {
    #[default(vec![Percent(80), Percent(95)])]
    pub alert_at: Vec<Percent>,
    #[default(true)]
    pub alert_on_forecast: bool,
    #[default(true)]
    pub alert_on_reset: bool,
    /// In output tokens. This and the settings below define the estimate, which 0 turns off.
    pub session_limit: u64,
    #[default(Span::seconds(6 * 3600))]
    pub session_length: Span,
    #[default(TimeOfDay::at(1, 40, NamedZone::UTC))]
    pub session_start: TimeOfDay,
    pub week_limit: u64,
    #[default(TimeOfWeek(Weekday::Mon, TimeOfDay::at(17, 0, NamedZone::NEW_YORK)))]
    pub week_start: TimeOfWeek,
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
pub struct TimeOfDay(pub NaiveTime, pub NamedZone);

impl TimeOfDay {
    fn at(hour: u32, minute: u32, zone: NamedZone) -> Self {
        Self(NaiveTime::from_hms_opt(hour, minute, 0).unwrap_or_default(), zone)
    }

    fn parse(text: &str) -> Option<Self> {
        let (time, zone) = text.trim().split_once(' ')?;
        Some(Self(NaiveTime::parse_from_str(time, "%H:%M").ok()?, zone.parse().ok()?))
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
