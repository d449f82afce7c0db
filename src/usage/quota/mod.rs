//! A plan's limits: what the server says of them, where they are heading, and when to warn.

pub mod alerts;
pub mod estimate;
pub mod forecast;
pub mod readings;
#[cfg(test)]
mod simulation;
pub mod standing;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::calendar::{DAY, HOUR};
use super::call::Millis;
use crate::platform::paths::Paths;
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Window {
    FiveHour,
    SevenDay,
}

impl Window {
    pub const ALL: [Self; 2] = [Self::FiveHour, Self::SevenDay];

    pub fn length(self) -> Millis {
        match self {
            Self::FiveHour => 5 * HOUR,
            Self::SevenDay => 7 * DAY,
        }
    }

    /// The window of about this length.
    pub fn lasting(length: Millis) -> Option<Self> {
        Self::ALL.into_iter().find(|window| window.length().abs_diff(length) <= HOUR as u64 / 10)
    }

    /// As in JSON.
    pub fn id(self) -> &'static str {
        match self {
            Self::FiveHour => "five_hour",
            Self::SevenDay => "seven_day",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::FiveHour => "5-hour",
            Self::SevenDay => "7-day",
        }
    }
}

/// Whoever is logged in to a config folder now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Account {
    pub agent: &'static str,
    pub home: PathBuf,
    /// Empty if the folder does not say.
    pub id: String,
    pub email: Option<String>,
    /// Whether the login is to a plan, as far as the folder tells.
    pub subscribes: bool,
    /// Whether the limits in the settings are meant for its kind of plan.
    pub has_estimate: bool,
}

impl Account {
    /// That of a folder which does not say who is logged in.
    pub fn nameless(agent: &'static str, home: PathBuf) -> Self {
        Self { agent, home, id: String::new(), email: None, subscribes: false, has_estimate: false }
    }

    /// What its user knows it by.
    pub fn name(&self, paths: &Paths) -> String {
        text::plain(&self.email.clone().unwrap_or_else(|| paths.abbreviate(&self.home)))
    }

    /// What its readings and alerts are stored under.
    pub fn key(&self) -> String {
        format!("{}#{}", self.home.display(), self.id)
    }
}
