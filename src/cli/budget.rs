//! `headsup budget`.

use std::io::Write;

use anyhow::Result;

use super::output::{self, BAD, BOLD, Cell, Column, DIM, GOOD, Out, WARNING};
use crate::budget::{self, Basis, Budget, Mood, Share};
use crate::domain::text;
use crate::platform::paths::Paths;
use crate::settings::{Loaded, NamedZone};
use crate::usage::calendar;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// The zone in which the day turns, such as Europe/Paris
    #[arg(long, value_name = "ZONE")]
    timezone: Option<NamedZone>,
}

pub fn run(args: Args, paths: &Paths, out: &mut Out) -> Result<()> {
    let Loaded { mut settings, error, .. } = Loaded::read(paths);
    settings.budget.timezone = args.timezone.or(settings.budget.timezone);
    let budget = budget::today(paths, &settings)?;
    if args.json {
        output::json(out, &budget)?;
    } else {
        print(out, &budget)?;
    }
    let of_agents = budget.agents.iter().filter_map(|share| share.problem.clone());
    let problems =
        error.iter().map(ToString::to_string).chain(budget.problems.clone()).chain(of_agents);
    problems.for_each(|problem| output::warn(&problem));
    Ok(())
}

fn print(out: &mut Out, budget: &Budget) -> Result<()> {
    let Budget { cap, spent, percent_left, timezone, .. } = budget;
    let style = match budget.mood {
        Mood::Fresh => GOOD,
        Mood::Tired => WARNING,
        Mood::Drained => BAD,
    };
    let width = output::columns().unwrap_or(80).saturating_sub(40).clamp(5, 26);
    let (bar, left) = (output::bar(*percent_left, width, style), percent_left.floor());
    writeln!(out, "{bar} {BOLD}{left}% left{BOLD:#}  {spent} of {cap} points used\n")?;

    let row = |share: &Share| {
        let how = if share.source == Basis::Ledger { "scored" } else { "2 a prompt" };
        vec![
            share.label.as_str().into(),
            share.prompts_today.to_string().into(),
            share.spent.to_string().into(),
            Cell::styled(how, DIM),
        ]
    };
    if !budget.agents.is_empty() {
        use Column::{Number, Text};
        let columns = [Text("Agent"), Number("Prompts"), Number("Points"), Text("")];
        output::table(out, &columns, budget.agents.iter().map(row).collect())?;
        writeln!(out)?;
    }
    let why = match budget.busiest_day {
        Some(day) => format!(
            "The cap is twice your prompts on {}, the busiest of the last seven days.",
            day.format("%A")
        ),
        None => "The cap is 2 until you have a day of history.".into(),
    };
    let wait = (calendar::instant(budget.resets_at) - chrono::Utc::now()).to_std();
    let wait = text::short_duration(wait.unwrap_or_default());
    let note = format!(
        "{why} The day turns in {wait} ({timezone}). This is for fun: it measures nothing about you, and never blocks anything."
    );
    Ok(output::note(out, "", &note)?)
}
