//! `headsup agents`: whose history can be read, whose hooks are wired, and how much each is asked.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use chrono::NaiveDate;
use serde::Serialize;

use super::output::{self, BAD, Cell, Column, DIM, GOOD, Out, WARNING};
use crate::agents;
use crate::budget::{self, AgentActivity, Survey};
use crate::platform::paths::Paths;
use crate::settings::Loaded;
use crate::setup::{hooks, other_agents};

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    agents: Vec<Entry<'a>>,
    problems: Vec<String>,
}

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    label: &'a str,
    declared: bool,
    history: &'a [PathBuf],
    readable: bool,
    /// Why it is not readable, or not all of it.
    problem: Option<String>,
    /// `None` for an agent that has no hooks.
    hooks_wired: Option<bool>,
    prompts_today: u64,
    prompts_by_day: BTreeMap<NaiveDate, u64>,
}

pub fn run(args: Args, paths: &Paths, out: &mut Out) -> Result<()> {
    let loaded = Loaded::read(paths);
    let survey = budget::survey(paths, &loaded.settings)?;
    let settings_error = loaded.error.iter().map(ToString::to_string);
    let report = Report {
        agents: survey.agents.iter().map(|agent| entry(agent, &survey, paths)).collect(),
        problems: settings_error.chain(survey.problems.clone()).collect(),
    };
    if args.json {
        output::json(out, &report)?;
    } else {
        print(out, &report, &survey)?;
    }
    report.problems.iter().for_each(|problem| output::warn(problem));
    Ok(())
}

fn entry<'a>(agent: &'a AgentActivity, survey: &Survey, paths: &Paths) -> Entry<'a> {
    let places: Vec<_> = agent.places.iter().map(|place| paths.abbreviate(place)).collect();
    let missing = (!agent.is_found).then(|| match places.is_empty() {
        true => "headsup does not read its history".into(),
        false => format!("no history in {}", places.join(" or ")),
    });
    let problem = agent.problem.clone().or(missing);
    Entry {
        name: &agent.name,
        label: &agent.label,
        declared: agent.is_declared,
        history: &agent.places,
        readable: problem.is_none(),
        problem,
        hooks_wired: is_wired(&agent.name, paths),
        prompts_today: agent.prompts_on(survey.week.today()),
        prompts_by_day: survey.week.days().map(|day| (day, agent.prompts_on(day))).collect(),
    }
}

fn is_wired(name: &str, paths: &Paths) -> Option<bool> {
    if name == agents::DEFAULT.name() {
        return Some(hooks::check(paths).iter().any(|(_, problem)| problem.is_none()));
    }
    Some(other_agents::is_wired(paths, &agents::named(name)?.wiring(paths)?))
}

fn print(out: &mut Out, report: &Report, survey: &Survey) -> Result<()> {
    const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
    let heading = |day: NaiveDate| match day == survey.week.today() {
        true => Column::Number("Today"),
        false => Column::Number(WEEKDAYS[chrono::Datelike::weekday(&day) as usize]),
    };
    let mut columns = vec![Column::Text("Agent"), Column::Word("History"), Column::Word("Hooks")];
    columns.extend(survey.week.days().map(heading));
    let row = |(entry, agent): (&Entry, &AgentActivity)| {
        let history = match (entry.readable, &agent.problem) {
            (true, _) => Cell::styled("readable", GOOD),
            (_, Some(_)) => Cell::styled("unreadable", BAD),
            _ => Cell::styled("none", DIM),
        };
        let hooks = match entry.hooks_wired {
            Some(true) => Cell::styled("wired", GOOD),
            Some(false) => Cell::styled("not wired", if agent.is_found { WARNING } else { DIM }),
            None => Cell::styled("-", DIM),
        };
        let count = |&count: &u64| {
            if count == 0 { Cell::styled("·", DIM) } else { count.to_string().into() }
        };
        [entry.label.into(), history, hooks]
            .into_iter()
            .chain(entry.prompts_by_day.values().map(count))
            .collect()
    };
    output::table(out, &columns, report.agents.iter().zip(&survey.agents).map(row).collect())?;
    writeln!(out)?;
    output::note(out, "", "The numbers are the prompts that you typed.")?;
    for Entry { label, problem, .. } in &report.agents {
        problem
            .iter()
            .try_for_each(|problem| output::note(out, "", &format!("{label}: {problem}")))?;
    }
    Ok(())
}
