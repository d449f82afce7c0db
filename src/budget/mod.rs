//! The user's own daily budget: points for the prompts that they type, over all their agents.
//! It is for fun, and nothing depends on it.
//!
//! `survey` gathers each agent's prompts, `rules` make them a [`Budget`], and the daemon has
//! `scoring` charge new ones. Reading the budget never charges.

mod declared;
mod headroom;
mod laya;
mod recovered;
mod rules;
pub mod scoring;
mod survey;

use anyhow::Result;
use chrono::NaiveDate;
use serde::{Serialize, Serializer};

use crate::agents::histories::Sources;
use crate::platform::paths::Paths;
use crate::settings::Settings;
use crate::usage::calendar::{self, Zone};
use crate::usage::call::Millis;
use crate::usage::ledger::LedgerHandle;
pub use rules::hundredths;
pub use survey::{AgentActivity, Survey};

/// What `headsup budget --json` prints. Keys may be added, but never changed.
#[derive(Debug, Serialize)]
pub struct Budget {
    pub cap: f64,
    pub spent: f64,
    pub percent_left: f64,
    pub mood: Mood,
    pub day: NaiveDate,
    pub timezone: String,
    #[serde(serialize_with = "as_rfc3339")]
    pub resets_at: Millis,
    /// The day that the cap comes from.
    pub busiest_day: Option<NaiveDate>,
    pub agents: Vec<Share>,
    /// Problems that belong to no single agent.
    pub problems: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Mood {
    Fresh,
    Tired,
    Drained,
}

#[derive(Debug, Serialize)]
pub struct Share {
    pub name: String,
    pub label: String,
    pub prompts_today: u64,
    pub spent: f64,
    pub source: Basis,
    pub problem: Option<String>,
}

/// What an agent's spend was taken from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Ledger,
    Counts,
}

pub fn today(paths: &Paths, settings: &Settings) -> Result<Budget> {
    let mut budget = survey(paths, settings)?.budget();
    budget.problems.extend(scoring::Report::read(paths, settings).problem);
    Ok(budget)
}

/// Catches up with every agent's history first.
pub fn survey(paths: &Paths, settings: &Settings) -> Result<Survey> {
    let sources = Sources::of_prompts(paths);
    let (survey, _) = LedgerHandle::new(&paths.state_dir).with_or_in_memory(|ledger| {
        let problems = sources.catch_up(ledger, None)?.problems;
        Survey::take(ledger, &sources, problems, settings, calendar::now())
    })?;
    Ok(survey)
}

fn zone(settings: &Settings) -> Zone {
    settings.budget.timezone.map_or_else(Zone::local, Zone::Named)
}

fn as_rfc3339<S: Serializer>(at: &Millis, serializer: S) -> Result<S::Ok, S::Error> {
    calendar::rfc3339(*at).serialize(serializer)
}
