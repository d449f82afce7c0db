//! A plan's limits: what the server says of them, where they are heading, and when to warn.

pub mod alerts;
pub mod estimate;
pub mod forecast;
pub mod gauge;
pub mod readings;
#[cfg(test)]
mod simulated_days;
#[cfg(test)]
mod simulation;
pub mod spenders;
pub mod standing;
mod window;

use std::path::PathBuf;

use crate::domain::text;
use crate::platform::paths::Paths;
pub use window::Window;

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
    /// Whether an API key or a cloud provider is set up, which outranks any login.
    pub pays_by_token: bool,
    /// Whether the limits in the settings are meant for its kind of plan.
    pub has_estimate: bool,
}

impl Account {
    /// That of a folder which does not say who is logged in.
    pub fn nameless(agent: &'static str, home: PathBuf) -> Self {
        Self {
            agent,
            home,
            id: String::new(),
            email: None,
            subscribes: false,
            pays_by_token: false,
            has_estimate: false,
        }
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
