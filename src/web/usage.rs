//! What the usage view shows: each account's quotas, and recent spending by day, model and project.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::Json;
use axum::extract::{Query, State};
use chrono::Days;
use serde::Deserialize;
use serde_json::{Value, json};

use super::hub::Hub;
use super::routes::Answer;
use super::wire;
use crate::agents::histories::Sources;
use crate::domain::text::plain;
use crate::platform::paths::Paths;
use crate::platform::stored::Stored;
use crate::settings::Settings;
use crate::usage::calendar::{self, Zone};
use crate::usage::ledger::Ledger;
use crate::usage::prices::Prices;
use crate::usage::quota::readings::Readings;
use crate::usage::quota::standing::{Level, QuotaInputs, Standing};
use crate::usage::report::{self, Grouping, Key, Report};
use crate::usage::totals::Totals;

#[derive(Deserialize)]
pub struct Period {
    days: u8,
}

pub async fn report(State(hub): State<Arc<Hub>>, Query(Period { days }): Query<Period>) -> Answer {
    let (paths, settings) = (hub.feeds.paths.clone(), hub.feeds.settings.borrow().clone());
    let reading = tokio::task::spawn_blocking(move || read(&paths, &settings, days.max(1)));
    Ok(Json(reading.await.context("cannot read the usage ledger")??))
}

/// The daemon keeps the ledger current, so no transcript is read here.
fn read(paths: &Paths, settings: &Settings, days: u8) -> Result<Value> {
    let Some(ledger) = Ledger::open_existing(&paths.state_dir) else {
        return Ok(
            json!({"accounts": [], "days": [], "models": [], "projects": [], "total": part("", &Totals::default())}),
        );
    };
    let ((prices, _), readings) = (Prices::load(paths), Readings::load(&paths.state_dir)?);
    let sources = Sources::all(paths);
    let (homes, zone, now) = (sources.homes(&ledger)?, Zone::local(), calendar::now());

    let inputs = QuotaInputs {
        ledger: &ledger,
        prices: &prices,
        readings: &readings,
        settings: &settings.quota,
        now,
    };
    let mut accounts = Vec::new();
    for account in sources.accounts() {
        let standings = inputs.standings(&account)?;
        let quotas: Vec<_> = standings.iter().filter_map(quota).collect();
        let awaits_reading =
            account.subscribes && standings.iter().any(|it| it.level == Level::Unread);
        if !quotas.is_empty() || awaits_reading {
            accounts.push(json!({"name": account.name(paths), "quotas": quotas}));
        }
    }

    let today = zone.date(now);
    let first = today - Days::new(u64::from(days) - 1);
    let grouped = |grouping| {
        Report::read(
            &ledger,
            &prices,
            &report::Query { grouping, days: first..=today, zone, homes: &homes },
        )
    };
    let (daily, by_project) = (grouped(Grouping::Day)?, grouped(Grouping::Project)?);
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
    }))
}

fn part(name: &str, totals: &Totals) -> Value {
    json!({
        "name": plain(name),
        "tokens": totals.counts.tokens(),
        "cost": totals.dollars,
        "unpriced": totals.unpriced_calls > 0,
    })
}

fn quota(standing: &Standing) -> Option<Value> {
    let forecast = match standing.level {
        Level::Read { forecast, .. } => Some(forecast),
        _ => None,
    };
    let (count, unit) = standing.window.span();
    Some(json!({
        "window": standing.window.id(),
        "count": count,
        "unit": unit,
        "model": standing.window.model(),
        "percent": standing.percent()?,
        "estimated": forecast.is_none(),
        "startsAt": standing.period.start,
        "resetsAt": standing.period.end,
        "fullAt": forecast.and_then(|forecast| forecast.full_at),
        "pace": forecast.and_then(|forecast| forecast.pace),
    }))
}
