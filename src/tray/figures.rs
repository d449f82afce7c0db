//! The quotas and the budget, from the commands that report them. Reading histories takes memory
//! and threads, which end with those commands instead of staying in the tray.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::domain::Time;
use crate::platform::command;
use crate::platform::paths::sibling_program;
use crate::usage::quota::Window;

/// A first scan of a long history is slow.
const DEADLINE: Duration = Duration::from_secs(120);

#[derive(Default)]
pub struct Figures {
    pub accounts: Vec<Account>,
    pub budget: Option<Budget>,
    /// Why one of the two is missing.
    pub problems: Vec<String>,
}

#[derive(Deserialize)]
struct Usage {
    accounts: Vec<Account>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    pub config_dir: PathBuf,
    pub email: Option<String>,
    pub windows: Vec<Quota>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Quota {
    pub window: Window,
    pub source: Option<String>,
    pub used_percentage: Option<f64>,
    pub resets_at: Option<Time>,
    pub full_at: Option<Time>,
}

#[derive(Deserialize)]
pub struct Budget {
    pub cap: f64,
    pub spent: f64,
    pub percent_left: f64,
}

impl Figures {
    pub async fn read() -> Self {
        let (usage, budget) = (report::<Usage>("usage").await, report("budget").await);
        let errors = usage.as_ref().err().into_iter().chain(budget.as_ref().err());
        Self {
            problems: errors.map(|error| format!("{error:#}")).collect(),
            accounts: usage.map(|usage| usage.accounts).unwrap_or_default(),
            budget: budget.ok(),
        }
    }
}

async fn report<T: DeserializeOwned>(name: &str) -> Result<T> {
    let command = command::new(sibling_program("headsup")?, [name, "--json"]);
    // A file that cannot be read makes the status 1, and the rest is still reported.
    let output = command::output(command, DEADLINE).await?;
    serde_json::from_slice(&output.stdout).ok().with_context(|| format!("`headsup {name}` fails"))
}
