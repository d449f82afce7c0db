//! A time zone that the user names.

use std::str::FromStr;

use chrono::TimeDelta;
use tz::TimeZoneRef;
use tzdb_data::time_zone;

/// Its rules are built in, since containers often lack the system's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NamedZone {
    name: &'static str,
    rules: &'static TimeZoneRef<'static>,
}

impl NamedZone {
    pub const UTC: Self = Self { name: "UTC", rules: &time_zone::UTC };
    pub const NEW_YORK: Self =
        Self { name: "America/New_York", rules: &time_zone::america::NEW_YORK };

    pub fn name(self) -> &'static str {
        self.name
    }

    /// How far its clocks are ahead of UTC at that Unix time.
    pub fn offset(self, seconds: i64) -> TimeDelta {
        let local = self.rules.find_local_time_type(seconds);
        TimeDelta::seconds(local.map_or(0, |it| it.ut_offset().into()))
    }
}

impl FromStr for NamedZone {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.trim().as_bytes();
        let found = tzdb_data::normalize_name(name).zip(tzdb_data::find_tz(name));
        (found.map(|(name, rules)| Self { name, rules }))
            .ok_or_else(|| format!("{text:?} is not a zone, such as Europe/Paris or UTC"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_is_found_in_any_letter_case() {
        for name in tzdb_data::TZ_NAMES {
            assert_eq!(
                format!(" {} ", name.to_uppercase()).parse().map(NamedZone::name),
                Ok(*name)
            );
        }
        assert!("Europe/Pariss".parse::<NamedZone>().is_err());
    }

    #[test]
    fn vancouver_stays_on_summer_time_from_2026() {
        let vancouver: NamedZone = "America/Vancouver".parse().unwrap();
        let (january_2026, january_2027) = (1_768_000_000, 1_799_000_000);
        let hours = [january_2026, january_2027].map(|at| vancouver.offset(at).num_hours());
        assert_eq!(hours, [-8, -7]);
    }
}
