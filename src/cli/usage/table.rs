//! Reports for people.

use std::io::{self, Write};
use std::path::Path;

use anstyle::Style;

use super::Context;
use crate::cli::output::{self, BOLD, Cell, Column, Out};
use crate::domain::figures::{compact, exact};
use crate::domain::text;
use crate::usage::prices::{Prices, bare_model};
use crate::usage::report::{BLOCK, Grouping, Key, Report, Row};
use crate::usage::totals::Totals;

/// Room for the cost column and the gap before it.
const COST_WIDTH: usize = 14;

/// One column, with its cell of the total row last.
struct Field {
    column: Column,
    cells: Vec<String>,
    /// When the table is too wide, the lowest goes first.
    importance: u8,
}

impl Field {
    fn width(&self) -> usize {
        let (Column::Text(name) | Column::Word(name) | Column::Number(name)) = self.column;
        self.cells.iter().map(|cell| text::width(cell)).fold(name.len(), usize::max)
    }

    /// The narrowest width at which the column is still useful.
    fn least_width(&self) -> usize {
        if matches!(self.column, Column::Word(_)) { self.width() } else { self.width().min(16) }
    }
}

pub fn print(
    out: &mut Out,
    context: &Context,
    grouping: Grouping,
    report: &Report,
) -> io::Result<()> {
    if report.rows.is_empty() {
        return print_nothing_found(out, context);
    }
    let available = output::columns().unwrap_or(usize::MAX);
    let fits = |fields: &[Field]| {
        fields.iter().map(|field| field.least_width() + 2).sum::<usize>() - 2 <= available
    };
    let mut fields = self::fields(context, grouping, report, exact);
    if !fits(&fields) {
        fields = self::fields(context, grouping, report, compact);
    }
    while !fits(&fields) && fields.len() > 2 {
        let least = fields.iter().map(|field| field.importance).min();
        fields.retain(|field| Some(field.importance) > least);
    }
    let row = |index: usize| {
        let style = if index == report.rows.len() { BOLD } else { Style::new() };
        fields.iter().map(|field| Cell::styled(&field.cells[index], style)).collect()
    };
    let columns: Vec<_> = fields.iter().map(|field| field.column).collect();
    output::table(out, &columns, (0..=report.rows.len()).map(row).collect())?;
    print_price_notes(out, context, report)
}

fn fields(
    context: &Context,
    grouping: Grouping,
    report: &Report,
    number: fn(i64) -> String,
) -> Vec<Field> {
    let text = |name, importance, total: &str, cell: &dyn Fn(&Row) -> String| Field {
        column: Column::Text(name),
        cells: report.rows.iter().map(cell).chain([total.to_owned()]).collect(),
        importance,
    };
    let totals = || report.rows.iter().map(|row| &row.totals).chain([&report.totals]);
    let figure = |name, importance, cell: &dyn Fn(&Totals) -> String| Field {
        column: Column::Number(name),
        cells: totals().map(cell).collect(),
        importance,
    };
    let time = |at| context.zone.time(at).format("%Y-%m-%d %H:%M").to_string();
    let project = |row: &Row| Path::new(&row.project).to_owned();

    let name = match grouping {
        Grouping::Day => "Date",
        Grouping::Week(_) => "Week of",
        Grouping::Month => "Month",
        Grouping::Session => "Session",
        Grouping::Project => "Project",
        Grouping::Model => "Model",
        Grouping::Block => "From",
    };
    let mut fields = vec![text(name, 9, "Total", &|row| match (&row.key, grouping) {
        (Key::Date(date), Grouping::Month) => date.format("%Y-%m").to_string(),
        (Key::Date(date), _) => date.to_string(),
        (Key::Name(_), Grouping::Project) => short_path(&context.paths.abbreviate(&project(row))),
        (Key::Name(name), _) => name.clone(),
        (&Key::Start(start), _) => time(start),
    })];
    if grouping == Grouping::Session {
        // An agent resumes a session only by its whole id, so that is cut only to keep the cost.
        if output::columns().is_none_or(|columns| fields[0].width() + COST_WIDTH <= columns) {
            fields[0].column = Column::Word(name);
        }
        let folder = |row: &Row| project(row).file_name().unwrap_or_default().display().to_string();
        fields.push(text("Project", 7, "", &folder));
        fields.push(text("Last call", 5, "", &|row| time(row.last_at)));
    }
    if grouping == Grouping::Block {
        fields.push(text("Last call", 5, "", &|row| match row.key {
            Key::Start(start) if start + BLOCK > context.now => "now".into(),
            _ => context.zone.time(row.last_at).format("%H:%M").to_string(),
        }));
    }
    fields.extend([
        figure("Input", 4, &|totals| number(totals.counts.input)),
        figure("Output", 4, &|totals| number(totals.counts.output)),
        figure("Cache w", 2, &|totals| number(totals.counts.cache_write())),
        figure("Cache r", 2, &|totals| number(totals.counts.cache_read)),
        figure("Tokens", 6, &|totals| number(totals.counts.tokens())),
        figure("Cost", 8, &Totals::cost_text),
    ]);
    if grouping != Grouping::Model {
        fields.push(text("Models", 1, "", &|row| {
            let models = row.models.costliest_first().into_iter();
            let names = models.map(|(id, _)| bare_model(id).trim_start_matches("claude-"));
            names.collect::<Vec<_>>().join(", ")
        }));
    }
    fields
}

/// A long path by its last two folders, since a table cuts text at its end.
fn short_path(path: &str) -> String {
    match path.rmatch_indices('/').nth(1) {
        Some((at, _)) if text::width(path) > 28 && output::columns().is_some() && at > 1 => {
            format!("…{}", &path[at..])
        }
        _ => path.to_owned(),
    }
}

pub fn print_nothing_found(out: &mut Out, context: &Context) -> io::Result<()> {
    let homes = context.sources.accounts().into_iter().map(|account| account.home);
    let homes: Vec<_> = homes.map(|home| context.paths.abbreviate(&home)).collect();
    let from =
        if homes.is_empty() { String::new() } else { format!(" from {}", homes.join(" or ")) };
    output::note(out, "", &format!("No calls in this period{from}."))
}

pub fn print_price_notes(out: &mut Out, context: &Context, report: &Report) -> io::Result<()> {
    writeln!(out)?;
    output::note(out, "", &format!("Cost at API prices of {}.", context.prices.date))?;
    let unpriced = report.models.unpriced().join(", ");
    if !unpriced.is_empty() {
        let file = context.paths.abbreviate(&Prices::file(context.paths));
        output::note(out, "", &format!("Left out until priced in {file}: {unpriced}."))?;
    }
    Ok(())
}
