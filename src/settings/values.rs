//! Kinds of value that several settings share.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Deserializer, de};

use super::NamedZone;

/// An sRGB colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color(pub [u8; 3]);

impl FromStr for Color {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits = text.trim().trim_start_matches('#');
        let nibbles: Option<Vec<u8>> =
            digits.chars().map(|digit| digit.to_digit(16).map(|value| value as u8)).collect();
        match nibbles.as_deref() {
            Some(&[r, g, b]) => Ok(Self([r * 17, g * 17, b * 17])),
            Some(&[r1, r0, g1, g0, b1, b0]) => Ok(Self([r1 * 16 + r0, g1 * 16 + g0, b1 * 16 + b0])),
            _ => Err(format!("{text:?} is not a colour; write six hex digits, such as \"3a82f5\"")),
        }
    }
}

/// Six hex digits, without `#`.
impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "{red:02x}{green:02x}{blue:02x}")
    }
}

/// A length of time: `90s`, `5m`, `1h 30m`, or a bare number of minutes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span(pub Duration);

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        /// Keeps any sum with today's date in range.
        const LONGEST: Duration = Duration::from_secs(366 * 86_400);
        // Lower case, because `5M` would otherwise be five months.
        let duration = match text.trim().parse::<f64>() {
            Ok(minutes) => Duration::try_from_secs_f64(minutes * 60.0).ok(),
            Err(_) => humantime::parse_duration(&text.trim().to_lowercase()).ok(),
        };
        duration.filter(|&duration| duration <= LONGEST).map(Self).ok_or_else(|| {
            format!("{text:?} is not a duration of up to a year; write \"90s\", \"5m\" or \"1h\"")
        })
    }
}

impl Span {
    pub fn seconds(count: u64) -> Self {
        Self(Duration::from_secs(count))
    }

    /// For a setting that is thought of in seconds, where a bare number of minutes would surprise.
    pub fn with_unit<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        match text.trim().parse::<f64>() {
            Ok(number) if number > 0.0 => Err(format!("this needs a unit, as in \"{number}s\"")),
            _ => text.parse(),
        }
        .map_err(de::Error::custom)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_duration(self.0).fmt(f)
    }
}

/// Implements `Deserialize` through `FromStr`, so that the file and the command line read alike.
macro_rules! deserialize_by_parsing {
    ($($kind:ty),+) => {$(
        impl<'de> serde::Deserialize<'de> for $kind {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                String::deserialize(input)?.parse().map_err(serde::de::Error::custom)
            }
        }
    )+};
}

deserialize_by_parsing!(Color, Span, NamedZone);

/// An enum that users write by name, in any letter case.
macro_rules! choice {
    ($kind:ident, $noun:literal: $($variant:ident $name:literal $(| $alias:literal)?),+ $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $kind { $($variant),+ }

        #[allow(dead_code, reason = "some kinds are only ever read")]
        impl $kind {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),+ }
            }
        }

        impl std::str::FromStr for $kind {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                let name = $crate::settings::normal_key(text.trim());
                match name.as_str() {
                    $($name $(| $alias)? => Ok(Self::$variant),)+
                    _ => Err(format!("{text:?} is not {}; use one of {}", $noun, [$($name),+].join(", "))),
                }
            }
        }

        $crate::settings::values::deserialize_by_parsing!($kind);
    };
}

pub(super) use {choice, deserialize_by_parsing};
