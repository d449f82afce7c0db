//! Reports for other programs: JSON and CSV.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Map, Value};

use super::Context;
use crate::usage::calendar::rfc3339;
use crate::usage::report::{BLOCK, Grouping, Key, Report, Row};
use crate::usage::totals::Totals;

/// The fields that say what a row is about, which JSON and CSV name alike.
fn headings(grouping: Grouping) -> &'static [&'static str] {
    match grouping {
        Grouping::Day => &["date"],
        Grouping::Week(_) => &["week"],
        Grouping::Month => &["month"],
        Grouping::Session => &["sessionId", "projectPath", "firstActivity", "lastActivity"],
        Grouping::Project => &["projectPath", "firstActivity", "lastActivity"],
        Grouping::Model => &["modelName", "firstActivity", "lastActivity"],
        Grouping::Block => &["startTime", "endTime", "isActive", "firstActivity", "lastActivity"],
    }
}

/// The values for `headings`, which may need only the first few.
fn subject(context: &Context, grouping: Grouping, row: &Row) -> Vec<Value> {
    let project = || row.project.as_str().into();
    let mut values: Vec<Value> = match (&row.key, grouping) {
        (Key::Date(date), Grouping::Month) => vec![date.format("%Y-%m").to_string().into()],
        (Key::Date(date), _) => vec![date.to_string().into()],
        (Key::Name(session), Grouping::Session) => vec![session.as_str().into(), project()],
        (Key::Name(_), Grouping::Project) => vec![project()],
        (Key::Name(model), _) => vec![model.as_str().into()],
        (&Key::Start(start), _) => {
            let is_active = (start..start + BLOCK).contains(&context.now);
            vec![rfc3339(start).into(), rfc3339(start + BLOCK).into(), is_active.into()]
        }
    };
    values.extend([row.first_at, row.last_at].map(|at| rfc3339(at).into()));
    values.truncate(headings(grouping).len());
    values
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WireReport<'a> {
    #[serde(flatten)]
    rows: BTreeMap<&'static str, Vec<WireRow<'a>>>,
    totals: Totals,
    unpriced_models: Vec<&'a str>,
    prices_date: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct WireRow<'a> {
    #[serde(flatten)]
    subject: Map<String, Value>,
    #[serde(flatten)]
    totals: Totals,
    models_used: Vec<&'a str>,
    model_breakdowns: Vec<WireModel<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct WireModel<'a> {
    model_name: &'a str,
    input_tokens: i64,
    output_tokens: i64,
    cache_creation_tokens: i64,
    cache_read_tokens: i64,
    cost: Option<f64>,
}

pub fn json<'a>(context: &'a Context, grouping: Grouping, report: &'a Report) -> WireReport<'a> {
    let name = match grouping {
        Grouping::Day => "daily",
        Grouping::Week(_) => "weekly",
        Grouping::Month => "monthly",
        Grouping::Session => "sessions",
        Grouping::Project => "projects",
        Grouping::Model => "models",
        Grouping::Block => "blocks",
    };
    let model = |&(model_name, totals): &(&'a str, &Totals)| WireModel {
        model_name,
        input_tokens: totals.counts.input,
        output_tokens: totals.counts.output,
        cache_creation_tokens: totals.counts.cache_write(),
        cache_read_tokens: totals.counts.cache_read,
        cost: totals.cost(),
    };
    let row = |row: &'a Row| {
        let models = row.models.costliest_first();
        let names = headings(grouping).iter().map(|name| name.to_string());
        WireRow {
            subject: names.zip(subject(context, grouping, row)).collect(),
            totals: row.totals,
            models_used: models.iter().map(|&(name, _)| name).collect(),
            model_breakdowns: models.iter().map(model).collect(),
        }
    };
    WireReport {
        rows: [(name, report.rows.iter().map(row).collect())].into(),
        totals: report.totals,
        unpriced_models: report.models.unpriced(),
        prices_date: &context.prices.date,
    }
}

pub fn csv(context: &Context, grouping: Grouping, report: &Report) -> Result<Vec<u8>> {
    let fields = |totals: &Totals| -> Result<Map<String, Value>> {
        Ok(serde_json::from_value(serde_json::to_value(totals)?)?)
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    let names = fields(&report.totals)?;
    let names = names.keys().map(String::as_str).chain(["modelsUsed"]);
    writer.write_record(headings(grouping).iter().copied().chain(names))?;
    for row in &report.rows {
        let models: Vec<_> = row.models.costliest_first().iter().map(|&(name, _)| name).collect();
        let values = subject(context, grouping, row)
            .into_iter()
            .chain(fields(&row.totals)?.into_values())
            .chain([models.join(" ").into()]);
        writer.write_record(values.map(cell))?;
    }
    Ok(writer.into_inner()?)
}

fn cell(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => {
            let text = crate::domain::text::plain(&text);
            // A spreadsheet would run such a cell as a formula.
            let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
            if is_formula { format!("'{text}") } else { text }
        }
        other => other.to_string(),
    }
}
