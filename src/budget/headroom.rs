//! headroom's variables and files, which are honoured and never changed.

use std::env;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::agents;
use crate::platform::database::{has_table, log_of, open_theirs};
use crate::platform::files::{Stamp, read_settings};
use crate::platform::paths::{Paths, env_path};
use crate::settings::budget::{Budget, Declared, Scorer, SpentSource};
use crate::settings::normal_key;
use crate::usage::call::Millis;
use crate::usage::ledger::{Debit, Ledger};

/// headroom's first versions knew only this agent, and kept their files in its config folder.
const FIRST_AGENT: &str = "codex";

fn old_dir(paths: &Paths) -> PathBuf {
    let wiring = agents::named(FIRST_AGENT).and_then(|agent| agent.wiring(paths));
    wiring.map_or(paths.home.clone(), |wiring| wiring.home).join("headroom")
}

pub fn spent_source(settings: &Budget) -> Result<SpentSource, String> {
    Ok(variable("HEADROOM_SPENT_SOURCE")?.unwrap_or(settings.source))
}

pub fn scorer(paths: &Paths, settings: &Budget) -> Result<Scorer, String> {
    if let Some(scorer) = variable("HEADROOM_BACKEND")?.or(settings.scorer) {
        return Ok(scorer);
    }
    let path = old_dir(paths).join("config.json");
    let read = || match value_in(&path, "backend")? {
        Some(Value::Null) | None => Ok(Scorer::Heuristic),
        Some(name) => Ok(serde_json::from_value(name)?),
    };
    read().map_err(|error: anyhow::Error| format!("{}: {error}", paths.abbreviate(&path)))
}

fn variable<T: FromStr<Err = String>>(name: &str) -> Result<Option<T>, String> {
    let value = env::var(name).ok().filter(|value| !value.trim().is_empty());
    value.map(|value| value.parse().map_err(|why| format!("{name}: {why}"))).transpose()
}

/// An invalid entry is reported and skipped, and the others are still read.
pub fn declared_agents(paths: &Paths, problems: &mut Vec<String>) -> Vec<Declared> {
    let named = env_path("HEADROOM_AGENTS_CONFIG").map(|path| paths.expand(&path));
    let path = named.unwrap_or_else(|| paths.home.join(".headroom/agents.json"));
    let mut report = |why: String| problems.push(format!("{}: {why}", paths.abbreviate(&path)));
    let entries = value_in(&path, "agents").and_then(|agents| match agents {
        None => Ok(Vec::new()),
        Some(Value::Array(entries)) => Ok(entries),
        Some(_) => bail!("it needs a list of \"agents\""),
    });
    let entries = entries.map_err(|error| report(error.to_string())).unwrap_or_default();
    let declared = |(number, entry): (usize, &Value)| {
        let name = entry["name"].as_str().map_or(number.to_string(), str::to_owned);
        let mut report = |why: String| report(format!("agent {name}: {why}"));
        let agent = Declared::from_json(entry, |key| report(format!("{key}: no such key")));
        agent.map_err(report).ok()
    };
    (1..).zip(&entries).filter_map(declared).collect()
}

/// The value of a key in a file that holds an object. `None` if there is no file, or it is empty.
fn value_in(path: &Path, key: &str) -> Result<Option<Value>> {
    let (text, _) = read_settings(path)?;
    if text.trim().is_empty() {
        return Ok(None);
    }
    let object: serde_json::Map<_, _> = serde_json::from_str(&text)?;
    let value = object.into_iter().find(|(own, _)| normal_key(own.trim()) == key);
    Ok(Some(value.map_or(Value::Null, |(_, value)| value)))
}

/// Copies headroom's charges, once: later prompts are ours to charge. Returns why it could not.
pub fn import(paths: &Paths, ledger: &Ledger) -> Result<Option<String>> {
    let Some(path) = ledger_path(paths) else { return Ok(None) };
    if ledger.has_imported(&path)? {
        return Ok(None);
    }
    match debits(&path) {
        Ok(debits) => Ok(ledger.import(&path, &debits).map(|()| None)?),
        Err(error) => Ok(Some(format!("cannot import {}: {error}", paths.abbreviate(&path)))),
    }
}

fn ledger_path(paths: &Paths) -> Option<PathBuf> {
    let usual = || {
        [paths.home.join(".headroom"), old_dir(paths)].map(|dir| dir.join("ledger.sqlite3")).into()
    };
    let places =
        env_path("HEADROOM_STATE_PATH").map_or_else(usual, |path| vec![paths.expand(&path)]);
    places.into_iter().find(|path| path.is_file())
}

fn debits(path: &Path) -> Result<Vec<Debit>> {
    let db = open_theirs(path)?;
    ensure!(has_table(&db, "debits")?, "it has no debits table");
    let written =
        [path, &log_of(path)].into_iter().filter_map(Stamp::of).map(|it| it.modified).max();
    let until = written.context("it has gone")?.duration_since(UNIX_EPOCH)?.as_millis() as Millis;
    let mut select = db.prepare("SELECT * FROM debits WHERE points BETWEEN 0 AND 10")?;
    let rows = select.query_map([], |row| {
        Ok(Debit {
            event: row.get("event_id")?,
            day: row.get::<_, String>("local_day")?.parse().unwrap_or_default(),
            agent: row.get("agent").unwrap_or(FIRST_AGENT.into()),
            points: row.get("points")?,
            until,
        })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}
