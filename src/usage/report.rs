//! The ledger, grouped by day, session, model and the like.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::Result;
use chrono::{Datelike, NaiveDate, Weekday};

use super::calendar::{self, DAY, HOUR, Zone};
use super::call::{Millis, Origin};
use super::ledger::{Filter, Ledger, Spend};
use super::prices::Prices;
use super::totals::{Breakdown, Totals};
use super::worktrees::Worktrees;

pub const BLOCK: Millis = 5 * HOUR;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grouping {
    Day,
    Week(Weekday),
    Month,
    Session,
    Project,
    Model,
    /// Five hours from the whole hour before a call that falls in no earlier block.
    Block,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    /// The first day of a day, week or month.
    Date(NaiveDate),
    Name(String),
    Start(Millis),
}

pub struct Query<'a> {
    pub grouping: Grouping,
    pub days: RangeInclusive<NaiveDate>,
    pub zone: Zone,
    pub homes: Option<&'a BTreeSet<PathBuf>>,
}

pub struct Row {
    pub key: Key,
    /// That of the earliest call: its folder, or else the agent's name for it.
    /// Only reports by session or project have it.
    pub project: String,
    pub first_at: Millis,
    pub last_at: Millis,
    pub totals: Totals,
    pub models: Breakdown,
}

#[derive(Default)]
pub struct Report {
    /// Projects and models come dearest first, and all else oldest first.
    pub rows: Vec<Row>,
    pub totals: Totals,
    pub models: Breakdown,
}

impl Report {
    pub fn read(ledger: &Ledger, prices: &Prices, query: &Query) -> Result<Self> {
        // A day's calls are picked by their local date, which needs no rule for a midnight that
        // a clock change skips. This range only has to hold them in any zone.
        let [first, last] =
            [query.days.start(), query.days.end()].map(|&d| calendar::utc_midnight(d));
        // Where a block starts depends on the calls before it.
        let from = if query.grouping == Grouping::Block { Millis::MIN } else { first - DAY };
        let has_origins = matches!(query.grouping, Grouping::Session | Grouping::Project);
        let filter = Filter {
            time: from..last + 2 * DAY,
            homes: query.homes,
            has_origins,
            zone: Some(query.zone),
            ..Filter::ALL
        };

        let (mut report, mut rows, mut block) = (Self::default(), BTreeMap::new(), Millis::MIN);
        // Folders can share a project's name, which has only ASCII letters and digits.
        let directories = if has_origins { ledger.sole_directories()? } else { HashMap::new() };
        ledger.read(&filter, prices, |spend| {
            let Origin { project, directory, .. } = spend.origin;
            let project =
                directory.as_ref().or_else(|| directories.get(project)).unwrap_or(project);
            if spend.first_at >= block + BLOCK {
                block = spend.first_at - spend.first_at.rem_euclid(HOUR);
            }
            let date = query.zone.date(spend.first_at);
            let key = match query.grouping {
                _ if !query.days.contains(&date) => return,
                Grouping::Day => Key::Date(date),
                Grouping::Week(start) => Key::Date(date.week(start).first_day()),
                Grouping::Month => Key::Date(date.with_day(1).unwrap_or(date)),
                Grouping::Session => Key::Name(spend.origin.session.clone()),
                Grouping::Project => Key::Name(project.clone()),
                Grouping::Model => Key::Name(spend.model.to_owned()),
                Grouping::Block => Key::Start(block),
            };
            let new = |key: &Key| Row::new(key.clone(), project.clone(), &spend);
            rows.entry(key).or_insert_with_key(new).add(&spend);
            report.totals.add(&spend);
            report.models.add(spend.model, &spend);
        })?;

        report.rows = rows.into_values().collect();
        match query.grouping {
            Grouping::Session => report.rows.sort_by_key(|row| row.last_at),
            Grouping::Project | Grouping::Model => {
                report.rows.sort_by(|a, b| b.totals.dollars.total_cmp(&a.totals.dollars));
            }
            _ => {}
        }
        Ok(report)
    }

    /// For a report by project: adds each worktree's row to that of its repository.
    pub fn merge_worktrees(&mut self, worktrees: &Worktrees) {
        let mut merged: BTreeMap<String, Row> = BTreeMap::new();
        for row in self.rows.drain(..) {
            let project = worktrees.main_folder(&row.project);
            if let Some(main) = merged.get_mut(&project) {
                main.merge(row);
            } else {
                merged.insert(
                    project.clone(),
                    Row { key: Key::Name(project.clone()), project, ..row },
                );
            }
        }
        self.rows = merged.into_values().collect();
        self.rows.sort_by(|a, b| b.totals.dollars.total_cmp(&a.totals.dollars));
    }
}

impl Row {
    fn new(key: Key, project: String, &Spend { first_at, last_at, .. }: &Spend) -> Self {
        let (totals, models) = Default::default();
        Self { key, project, first_at, last_at, totals, models }
    }

    fn merge(&mut self, other: Self) {
        self.first_at = self.first_at.min(other.first_at);
        self.last_at = self.last_at.max(other.last_at);
        self.totals.merge(&other.totals);
        for (model, totals) in other.models.0 {
            self.models.0.entry(model).or_default().merge(&totals);
        }
    }

    fn add(&mut self, spend: &Spend) {
        self.first_at = self.first_at.min(spend.first_at);
        self.last_at = self.last_at.max(spend.last_at);
        self.totals.add(spend);
        self.models.add(spend.model, spend);
    }
}
