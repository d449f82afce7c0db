//! Everything that a status line can show, as plain values.

use std::path::PathBuf;

use smart_default::SmartDefault;

use super::repo::Repo;
use super::shared::Spent;
use crate::agents::vitals::{Activity, Counts, Report};
use crate::settings::NamedZone;
use crate::usage::calendar::Zone;
use crate::usage::call::Millis;

#[derive(SmartDefault)]
pub struct LineData {
    pub now: Millis,
    #[default(Zone::Named(NamedZone::UTC))]
    pub zone: Zone,
    pub report: Report,
    pub home: Option<PathBuf>,
    pub email: Option<String>,
    /// Who serves the model, if it is not the usual plan or key.
    pub provider: Option<&'static str>,
    /// Whether costs are only what the API would have charged.
    pub subscribes: bool,
    /// By `Window`.
    pub quotas: [Quota; 2],
    pub repo: Option<Repo>,
    pub activity: Activity,
    pub counts: Counts,
    /// The labels of the other sessions that need their user, most urgent first.
    pub waiting: Vec<String>,
    /// The percentage that is left of the user's own budget.
    pub budget: Option<f64>,
}

#[derive(Default)]
pub struct Quota {
    /// `None` for someone who pays by the token.
    pub gauge: Option<Gauge>,
    pub spent: Option<Spent>,
}

pub struct Gauge {
    pub percent: f64,
    pub resets_at: Millis,
    pub full_at: Option<Millis>,
    /// The limit in output tokens, if `percent` is only our estimate against it.
    pub estimated_of: Option<u64>,
}

impl LineData {
    pub fn of(report: Report, now: Millis, zone: Zone) -> Self {
        Self { now, zone, report, ..Self::default() }
    }
}
