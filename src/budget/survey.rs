//! Gathers the last week's prompts of every agent, built in or declared by the user.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use chrono::NaiveDate;

use super::rules::Week;
use super::{declared, headroom, recovered};
use crate::agents::AGENTS;
use crate::agents::histories::Sources;
use crate::domain::text;
use crate::settings::Settings;
use crate::settings::budget::SpentSource;
use crate::usage::call::Millis;
use crate::usage::ledger::Ledger;
use crate::usage::scan::Problem;

pub struct Survey {
    pub week: Week,
    pub source: SpentSource,
    pub agents: Vec<AgentActivity>,
    /// Problems that belong to no single agent.
    pub problems: Vec<String>,
}

#[derive(Default)]
pub struct AgentActivity {
    pub name: String,
    pub label: String,
    pub is_declared: bool,
    /// Where its history is looked for.
    pub places: Vec<PathBuf>,
    pub is_found: bool,
    pub problem: Option<String>,
    pub(super) prompts: BTreeMap<NaiveDate, u64>,
    /// Today's points, if anything has been charged.
    pub(super) charged: Option<f64>,
    /// Those of today's prompts that have no transcript, and so can get no score.
    pub(super) recovered_today: u64,
}

impl AgentActivity {
    pub(super) fn named(name: &str, label: &str) -> Self {
        Self { name: name.into(), label: text::plain(label), ..Self::default() }
    }
}

impl Survey {
    /// From the ledger as it stands. `unread` is what its last scan could not read.
    pub fn take(
        ledger: &Ledger,
        sources: &Sources,
        unread: Vec<Problem>,
        settings: &Settings,
        now: Millis,
    ) -> Result<Self> {
        let paths = sources.paths;
        let week = Week { zone: super::zone(settings), now };
        let mut problems = Vec::from_iter(headroom::import(paths, ledger)?);
        let source = headroom::spent_source(&settings.budget).unwrap_or_else(|problem| {
            problems.push(problem);
            settings.budget.source
        });

        let prompts = ledger.prompts_since(week.earliest())?;
        let mut agents = Vec::new();
        for known in AGENTS {
            let mut agent = AgentActivity::named(known.name(), known.label());
            for source in sources.list.iter().filter(|source| source.agent == known.name()) {
                agent.is_found |= ledger.first_read_under(&source.root)?.is_some();
                agent.places.push(source.home.clone());
            }
            agent.places.dedup();
            let (homes, earliest) = (&agent.places, week.earliest());
            let recovered = recovered::prompts(*known, homes, &prompts, earliest, ledger, paths)?;
            agent.add_recovered(&recovered, week);
            agent.problem =
                unread.iter().find(|it| it.agent == known.name()).map(|it| it.message.clone());
            agents.push(agent);
        }
        for agent in declared::read_all(paths, settings, week, &mut problems) {
            agents.retain(|other| other.name != agent.name);
            agents.push(agent);
        }

        let debits = ledger.debits_since(week.today())?;
        for debit in &debits {
            if agents.iter().all(|agent| agent.name != debit.agent) {
                agents.push(AgentActivity::named(&debit.agent, &debit.agent));
            }
        }
        for agent in &mut agents {
            agent.add(if agent.is_declared { &[] } else { &prompts }, &debits, week);
        }
        Ok(Self { week, source, agents, problems })
    }
}
