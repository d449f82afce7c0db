//! What the usage view shows: each account's quotas, and recent spending by day, model and project.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::Json;
use axum::extract::{Query, State};
use chrono::Days;
use serde::Deserialize;
use serde_json::{Value, json};

use super::refusal::Answer;
use super::shared::Shared;
use super::wire;
use crate::agents;
use crate::agents::histories::Sources;
use crate::domain::figures;
use crate::domain::text::plain;
use crate::platform::background;
use crate::platform::paths::Paths;
use crate::platform::stored::Stored;
use crate::settings::{Loaded, Settings};
use crate::usage::calendar::{self, Zone};
use crate::usage::call::Millis;
use crate::usage::ledger::{self, Ledger, LedgerHandle};
use crate::usage::prices::Prices;
use crate::usage::quota::forecast::Forecast;
use crate::usage::quota::readings::Readings;
use crate::usage::quota::standing::{self, Level, QuotaInputs, Standing};
use crate::usage::report::{self, Grouping, Key, Report};
use crate::usage::totals::Totals;
use crate::usage::worktrees::Worktrees;

#[derive(Deserialize)]
pub struct Period {
    days: u8,
}

pub async fn report(
    State(shared): State<Arc<Shared>>,
    Query(Period { days }): Query<Period>,
) -> Answer {
    let lock = Arc::clone(&shared.ledger_lock).lock_owned().await;
    let paths = shared.inputs.paths.clone();
    let settings = shared.inputs.settings.borrow().clone();
    let reading = tokio::task::spawn_blocking(move || {
        let _lock = lock;
        let usage = read(&paths, &settings, days.max(1));
        background::return_freed_memory();
        usage
    });
    Ok(Json(reading.await.context("cannot read the usage ledger")??))
}

/// Reads as `headsup usage` does, and so has the same warnings and errors.
fn read(paths: &Paths, settings: &Settings, days: u8) -> Result<Value> {
    let (prices, price_problem) = Prices::load(paths);
    let mut handle = LedgerHandle::new(&paths.state_dir);
    let ((mut usage, unread), unsaved) = handle.with_or_in_memory(|ledger| {
        let sources = Sources::all(paths);
        let unread = sources.catch_up(ledger, None)?.problems;
        Ok((describe(ledger, &sources, &prices, settings, days)?, unread))
    })?;
    let warnings = (price_problem.into_iter())
        .chain(Loaded::read(paths).error.map(|error| error.to_string()))
        .chain(ledger::notices(&paths.state_dir))
        .chain(unsaved)
        .chain(unread.into_iter().map(|problem| problem.message));
    usage["warnings"] = warnings.collect();
    Ok(usage)
}

fn describe(
    ledger: &Ledger,
    sources: &Sources,
    prices: &Prices,
    settings: &Settings,
    days: u8,
) -> Result<Value> {
    let paths = sources.paths;
    let readings = Readings::load(&paths.state_dir)?;
    let recorded = ledger.homes()?;
    let homes = recorded.as_filter(&sources.homes(&recorded) | &recorded.of_hosts(None, None));
    let zone = Zone::local();
    let now = calendar::now();

    let inputs =
        QuotaInputs { ledger, prices, readings: &readings, settings: &settings.quota, now };
    let mut accounts = Vec::new();
    for account in sources.accounts() {
        let standings = inputs.standings(&account)?;
        let quotas: Vec<_> = standings.iter().filter_map(|it| quota(it, zone, now)).collect();
        let lacks_reading = account.subscribes && standing::lacks_reading(&standings);
        let agent = agents::named(account.agent).filter(|_| lacks_reading);
        let advice = agent.map(|agent| agent.quota_advice());
        if !quotas.is_empty() || advice.is_some() {
            accounts.push(json!({"name": account.name(paths), "quotas": quotas, "advice": advice}));
        }
    }

    let today = zone.date(now);
    let first = today - Days::new(u64::from(days) - 1);
    let grouped = |grouping| {
        Report::read(
            ledger,
            prices,
            &report::Query { grouping, days: first..=today, zone, homes: homes.as_ref() },
        )
    };
    let daily = grouped(Grouping::Day)?;
    let mut by_project = grouped(Grouping::Project)?;
    let may_open_projects = !cfg!(target_os = "macos");
    by_project.merge_worktrees(&Worktrees { home: &paths.home, may_open_projects });
    let days = first.iter_days().take(days.into()).map(|date| {
        let row = daily.rows.iter().find(|row| row.key == Key::Date(date));
        part(&date.to_string(), &row.map(|row| row.totals).unwrap_or_default())
    });
    let models =
        daily.models.costliest_first().into_iter().map(|(name, totals)| part(name, totals));
    let projects = by_project
        .rows
        .iter()
        .map(|row| part(&wire::folder(Path::new(&row.project), paths), &row.totals));
    Ok(json!({
        "accounts": accounts,
        "days": days.collect::<Value>(),
        "models": models.collect::<Value>(),
        "projects": projects.collect::<Value>(),
        "total": part("", &daily.totals),
        "prices": {
            "date": prices.date,
            "file": paths.abbreviate(&Prices::file(paths)),
            "unpriced": plain(&daily.models.unpriced().join(", ")),
        },
    }))
}

fn part(name: &str, totals: &Totals) -> Value {
    json!({
        "name": plain(name),
        "tokens": totals.counts.tokens(),
        "cost": totals.dollars,
        "text": {"tokens": figures::compact(totals.counts.tokens()), "cost": totals.cost_text()},
    })
}

fn quota(standing: &Standing, zone: Zone, now: Millis) -> Option<Value> {
    let (read_at, forecast) = match standing.level {
        Level::Read { at, forecast, .. } => (Some(at), forecast),
        _ => (None, Forecast::default()),
    };
    let (count, unit) = standing.window.span();
    Some(json!({
        "count": count,
        "unit": unit,
        "model": standing.window.model(),
        "percent": standing.percent()?,
        "text": standing.percent_text(),
        "severity": standing.severity(),
        "readAt": read_at,
        "resets": zone.upcoming(standing.period.end, now),
        "fullAt": forecast.full_at.map(|at| zone.upcoming(at, now)),
        "pace": forecast.pace.map(|pace| format!("{pace:.1}")),
    }))
}
