//! `headsup usage` with no report named: each account's quotas, and a chart of recent days.

use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::time::Duration;

use anstyle::Style;
use anyhow::Result;
use chrono::{Days, NaiveDate};
use serde::Serialize;

use super::spenders::{self, Spender};
use super::{Args, Context, export, table};
use crate::agents;
use crate::cli::output::{self, BAD, BOLD, Cell, Column, DIM, GOOD, Out, WARNING};
use crate::domain::figures::compact;
use crate::domain::text;
use crate::protocol::report::Session;
use crate::settings::quota::Quota;
use crate::usage::calendar::{MINUTE, rfc3339};
use crate::usage::ledger::Ledger;
use crate::usage::quota::forecast::Forecast;
use crate::usage::quota::readings::Readings;
use crate::usage::quota::standing::{self, Level, QuotaInputs, Severity, Standing};
use crate::usage::quota::{Account, Window};
use crate::usage::report::{Grouping, Key, Report};
use crate::usage::totals::Totals;

const CHART_DAYS: u64 = 14;

pub struct Overview {
    accounts: Vec<AccountView>,
    days: RangeInclusive<NaiveDate>,
    daily: Report,
}

struct AccountView {
    account: Account,
    /// The five-hour and seven-day windows come first.
    standings: Vec<Standing>,
}

impl AccountView {
    /// How to get a reading, for a plan that has none.
    fn advice(&self) -> Option<&'static str> {
        let lacks_reading = standing::lacks_reading(&self.standings);
        agents::named(self.account.agent).filter(|_| lacks_reading).map(|it| it.quota_advice())
    }
}

impl Overview {
    pub fn read(
        context: &Context,
        ledger: &Ledger,
        readings: &Readings,
        settings: &Quota,
        args: &Args,
    ) -> Result<Self> {
        let Context { prices, now, .. } = context;
        let inputs = QuotaInputs { ledger, prices, readings, settings, now: *now };
        let mut accounts = Vec::new();
        for account in context.sources.accounts() {
            let standings = inputs.standings(&account)?;
            let is_of_interest = |it: &Standing| {
                let awaits_reading = it.level == Level::Unread && account.subscribes;
                it.percent().is_some() || it.totals.calls > 0 || awaits_reading
            };
            if standings.iter().any(is_of_interest) {
                accounts.push(AccountView { account, standings });
            }
        }
        let last = args.until.unwrap_or_else(|| context.zone.date(*now));
        let days = args.since.unwrap_or(last - Days::new(CHART_DAYS - 1))..=last;
        Ok(Self { accounts, daily: context.report(ledger, Grouping::Day, days.clone())?, days })
    }

    pub fn print(&self, out: &mut Out, context: &Context, live: &[Session]) -> io::Result<()> {
        for view in &self.accounts {
            let home = context.paths.abbreviate(&view.account.home);
            let name = view.account.email.as_ref().map(|email| format!("{email} ({home})"));
            let name = text::plain(&name.unwrap_or(home));
            let name = text::fit(&name, output::columns().unwrap_or(usize::MAX));
            writeln!(out, "{BOLD}{name}{BOLD:#}")?;
            view.standings
                .iter()
                .try_for_each(|standing| print_standing(out, context, standing))?;
            view.advice().map_or(Ok(()), |advice| output::note(out, "  ", advice))?;
            writeln!(out)?;
            let spenders = spenders::of(&view.standings[0], live);
            if !spenders.is_empty() {
                spenders::print(out, &spenders)?;
                writeln!(out)?;
            }
        }
        if self.daily.rows.is_empty() {
            return table::print_nothing_found(out, context);
        }
        self.print_chart(out, context.zone.date(context.now))?;
        table::print_price_notes(out, context, &self.daily)
    }

    fn print_chart(&self, out: &mut Out, today: NaiveDate) -> io::Result<()> {
        let rows = &self.daily.rows;
        let size = self.daily.totals.measure();
        let largest = rows.iter().map(|row| size(&row.totals)).fold(0.0, f64::max);
        let width = output::columns().unwrap_or(80).saturating_sub(34).min(46);

        let day = |date: NaiveDate| {
            let found = rows.binary_search_by(|row| row.key.cmp(&Key::Date(date)));
            let totals = found.map(|index| rows[index].totals).unwrap_or_default();
            let style = if totals.calls == 0 { DIM } else { Style::new() };
            let name = date.format("%a %b %e").to_string();
            let bar = eighths(size(&totals) / largest, width);
            [name, compact(totals.counts.tokens()), totals.cost_text(), bar]
                .map(|text| Cell::styled(text, style))
                .into()
        };
        let last = rows[rows.len() - 1].key.clone().max(Key::Date(today));
        let days = self.days.start().iter_days().take_while(|date| date <= self.days.end());
        let days = days.skip_while(|&date| Key::Date(date) < rows[0].key);
        let days = days.take_while(|&date| Key::Date(date) <= last);
        let totals = self.daily.totals;
        let total = ["Total", &compact(totals.counts.tokens()), &totals.cost_text(), ""];
        let lines = days.map(day).chain([total.map(|text| Cell::styled(text, BOLD)).into()]);
        let columns = [
            Column::Text("Day"),
            Column::Number("Tokens"),
            Column::Number("Cost"),
            Column::Text(""),
        ];
        output::table(out, &columns, lines.collect())
    }

    pub fn json<'a>(&'a self, context: &'a Context, live: &'a [Session]) -> impl Serialize {
        let account = |view: &'a AccountView| WireAccount {
            agent: view.account.agent,
            config_dir: view.account.home.display().to_string(),
            email: view.account.email.as_deref(),
            five_hour: WireWindow::new(&view.standings[0], live),
            seven_day: WireWindow::new(&view.standings[1], live),
            windows: view.standings.iter().map(|it| WireWindow::new(it, live)).collect(),
            advice: view.advice(),
        };
        WireOverview {
            accounts: self.accounts.iter().map(account).collect(),
            daily: export::json(context, Grouping::Day, &self.daily),
        }
    }
}

fn print_standing(out: &mut Out, context: &Context, standing: &Standing) -> io::Result<()> {
    let Standing { window, level, period, totals, .. } = standing;
    let mut facts = vec![format!("{} tokens", compact(totals.counts.tokens())), totals.cost_text()];
    // The server's name for a model need not be the one in the history.
    if window.model().is_some() && totals.calls == 0 {
        facts.clear();
    }
    let forecast = match *level {
        Level::Unread | Level::Unmetered => {
            facts.extend((*level == Level::Unread).then(|| "no reading yet".into()));
            let name = if *window == Window::FIVE_HOUR { "Last 5 hours" } else { "Last 7 days" };
            return writeln!(out, "  {name:12}  {}", facts.join(" · "));
        }
        Level::Estimated { limit } => {
            let (output, limit) = (compact(totals.counts.output), compact(limit as i64));
            facts.push(format!("estimated from {output} of {limit} output tokens"));
            Forecast::default()
        }
        Level::Read { at, forecast, .. } => {
            facts.extend(forecast.pace.map(|pace| format!("{pace:.1}× an even pace")));
            facts.push(match context.now - at {
                ..MINUTE => "read just now".into(),
                age => {
                    format!("read {} ago", text::short_duration(Duration::from_millis(age as u64)))
                }
            });
            forecast
        }
    };
    let name = match (level, *window) {
        (Level::Estimated { .. }, Window::FIVE_HOUR) => "Block".into(),
        (Level::Estimated { .. }, Window::SEVEN_DAY) => "Week".into(),
        _ => window.name(),
    };
    let used = standing.percent().unwrap_or_default();
    let style = match standing.severity() {
        Severity::Good => GOOD,
        Severity::Warning => WARNING,
        Severity::Bad => BAD,
    };
    let outlook = forecast.outlook(period.end, context.zone, context.now);
    let extra_width = text::width(&name).saturating_sub(6);
    let columns = output::columns().unwrap_or(usize::MAX).saturating_sub(extra_width);
    let width = columns.saturating_sub(54).clamp(5, 26);
    let bar = output::bar(used, width, style);
    let used = standing.percent_text();
    let outlook = text::fit(&outlook, columns.saturating_sub(width + 17));
    writeln!(out, "  {name:6}  {bar} {used:>4}  {outlook}")?;
    output::note(out, "          ", &facts.join(" · "))
}

/// A bar for `share` of `width` columns. Any share above zero is visible.
fn eighths(share: f64, width: usize) -> String {
    let eighths = (share * 8.0 * width as f64).ceil() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

#[derive(Serialize)]
struct WireOverview<'a> {
    accounts: Vec<WireAccount<'a>>,
    #[serde(flatten)]
    daily: export::WireReport<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct WireAccount<'a> {
    agent: &'static str,
    config_dir: String,
    email: Option<&'a str>,
    five_hour: WireWindow<'a>,
    seven_day: WireWindow<'a>,
    windows: Vec<WireWindow<'a>>,
    advice: Option<&'static str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct WireWindow<'a> {
    window: Window,
    minutes: u32,
    model: Option<String>,
    source: Option<&'static str>,
    used_percentage: Option<f64>,
    read_at: Option<String>,
    starts_at: String,
    resets_at: Option<String>,
    pace: Option<f64>,
    full_at: Option<String>,
    #[serde(flatten)]
    totals: Totals,
    sessions: Vec<Spender<'a>>,
}

impl<'a> WireWindow<'a> {
    fn new(standing: &Standing, live: &'a [Session]) -> Self {
        let (source, read_at, forecast) = match standing.level {
            Level::Read { at, forecast, .. } => (Some("server"), Some(at), forecast),
            Level::Estimated { .. } => (Some("estimate"), None, Forecast::default()),
            Level::Unread | Level::Unmetered => (None, None, Forecast::default()),
        };
        Self {
            window: standing.window,
            minutes: standing.window.minutes(),
            model: standing.window.model().map(str::to_owned),
            source,
            used_percentage: standing.percent(),
            read_at: read_at.map(rfc3339),
            starts_at: rfc3339(standing.period.start),
            resets_at: source.map(|_| rfc3339(standing.period.end)),
            pace: forecast.pace,
            full_at: forecast.full_at.map(rfc3339),
            totals: standing.totals,
            sessions: spenders::of(standing, live),
        }
    }
}
