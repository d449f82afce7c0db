//! `headsup usage`.

mod backup;
mod export;
mod overview;
mod spenders;
mod table;

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;

use anyhow::{Result, ensure};
use chrono::{Datelike, NaiveDate, Weekday};
use indicatif::{ProgressBar, ProgressStyle};

use super::output::{self, Out};
use crate::agents::histories::Sources;
use crate::agents::{self, AGENTS};
use crate::domain::HostId;
use crate::platform::paths::Paths;
use crate::platform::stored::Stored;
use crate::protocol::report::Session;
use crate::settings::{Loaded, NamedZone};
use crate::usage::calendar::{self, Zone};
use crate::usage::call::Millis;
use crate::usage::ledger::{Filter, Ledger, LedgerHandle};
use crate::usage::prices::Prices;
use crate::usage::quota::readings::Readings;
use crate::usage::report::{Grouping, Query, Report};
use crate::usage::scan::Problem;
use crate::usage::totals::Breakdown;
use crate::usage::worktrees::Worktrees;
use overview::Overview;

#[derive(clap::Args)]
pub struct Args {
    /// Without one, an overview of the quotas and the last two weeks
    #[command(subcommand)]
    command: Option<Command>,
    /// The first day to count, as 2026-01-31 or 20260131
    #[arg(long, global = true, value_name = "DATE", value_parser = date)]
    since: Option<NaiveDate>,
    /// The last day to count
    #[arg(long, global = true, value_name = "DATE", value_parser = date)]
    until: Option<NaiveDate>,
    /// The zone in which days turn, such as Europe/Paris [default: the system's]
    #[arg(long, global = true, value_name = "ZONE")]
    timezone: Option<NamedZone>,
    /// Count one agent alone, such as claude, codex or copilot
    #[arg(long, global = true, value_name = "NAME", value_parser = agent)]
    agent: Option<&'static str>,
    /// Count one host alone, or `local` for this machine
    #[arg(long, global = true, value_name = "NAME")]
    host: Option<String>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
    /// Print CSV
    #[arg(long, global = true, conflicts_with = "json")]
    csv: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(flatten)]
    Report(Kind),
    #[command(flatten)]
    Backup(backup::Command),
}

#[derive(Clone, Copy, clap::Subcommand)]
enum Kind {
    /// Tokens and cost for each day
    Daily,
    /// For each week
    Weekly {
        /// The day on which weeks begin
        #[arg(long, value_name = "DAY", default_value = "sunday", value_parser = weekday)]
        start_of_week: Weekday,
    },
    /// For each month
    Monthly,
    /// For each session, with its subagents
    Session,
    /// For each project, with its worktrees
    Project,
    /// For each model
    Model,
    /// For each five-hour block of work
    Blocks,
}

impl From<Kind> for Grouping {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Daily => Self::Day,
            Kind::Weekly { start_of_week } => Self::Week(start_of_week),
            Kind::Monthly => Self::Month,
            Kind::Session => Self::Session,
            Kind::Project => Self::Project,
            Kind::Model => Self::Model,
            Kind::Blocks => Self::Block,
        }
    }
}

fn date(text: &str) -> Result<NaiveDate, &'static str> {
    let formats = ["%Y-%m-%d", "%Y%m%d"].iter().filter(|_| text.len() >= 8);
    let mut dates = formats.filter_map(|format| NaiveDate::parse_from_str(text, format).ok());
    let date = dates.find(|date| (1970..=9999).contains(&date.year()));
    date.ok_or("write a date from 1970 on, as 2026-01-31 or 20260131")
}

fn agent(text: &str) -> Result<&'static str, String> {
    let known = AGENTS.iter().find(|it| {
        [it.name(), it.label()].iter().any(|name| name.eq_ignore_ascii_case(text.trim()))
    });
    let names = || AGENTS.iter().map(|it| it.name()).collect::<Vec<_>>().join(", ");
    known.map(|it| it.name()).ok_or_else(|| format!("tokens are known for {}", names()))
}

fn weekday(text: &str) -> Result<Weekday, &'static str> {
    text.parse().map_err(|_| "write a day's name, such as monday")
}

/// What every view is drawn from.
struct Context<'a> {
    paths: &'a Paths,
    sources: Rc<Sources<'a>>,
    /// The config folders whose calls count, with those that stand for hosts. `None` for all.
    homes: Option<BTreeSet<PathBuf>>,
    prices: &'a Prices,
    zone: Zone,
    now: Millis,
}

impl Context<'_> {
    fn report(
        &self,
        ledger: &Ledger,
        grouping: Grouping,
        days: RangeInclusive<NaiveDate>,
    ) -> Result<Report> {
        let query = Query { grouping, days, zone: self.zone, homes: self.homes.as_ref() };
        let mut report = Report::read(ledger, self.prices, &query)?;
        if grouping == Grouping::Project {
            report.merge_worktrees(&Worktrees { home: &self.paths.home, may_open_projects: true });
        }
        Ok(report)
    }
}

/// Returns the answer to `query` once the ledger is current, and what could not be read.
fn catch_up<T>(
    sources: &Sources,
    ledger: &Ledger,
    query: impl Fn() -> Result<T>,
) -> Result<(T, Vec<Problem>)> {
    /// A smaller scan ends before anyone could read the bar.
    const SHOW_FROM_BYTES: u64 = 32 << 20;
    let style = ProgressStyle::with_template("Reading transcripts {wide_bar} {percent:>3}%")?;
    let bar = ProgressBar::no_length().with_style(style);
    let is_shown = !bar.is_hidden();
    // This thread is free while others look at the files, and often they find nothing new.
    let mut early = None;
    let meanwhile = || early = ledger.mark_of_contents().ok().zip(query().ok());
    let scanned = sources.catch_up_while(ledger, None, meanwhile, |read, total| {
        if total >= SHOW_FROM_BYTES && is_shown {
            bar.set_length(total);
            bar.set_position(read);
        }
    });
    bar.finish_and_clear();
    let problems = scanned?.problems;
    match early {
        Some((mark, answer)) if mark == ledger.mark_of_contents()? => Ok((answer, problems)),
        _ => Ok((query()?, problems)),
    }
}

/// See [`Context::homes`].
fn homes_to_count(
    args: &Args,
    sources: &Sources,
    ledger: &Ledger,
    loaded: &LazyCell<Loaded, impl FnOnce() -> Loaded>,
) -> Result<Option<BTreeSet<PathBuf>>> {
    let recorded = ledger.homes()?;
    let own = sources.homes(&recorded);
    Ok(recorded.as_filter(match args.host.as_deref() {
        None => &own | &recorded.of_hosts(None, args.agent),
        Some(name) if HostId::LOCAL.is_called(name) => own,
        Some(name) => {
            let is_known = loaded.settings.hosts.called(name).is_some()
                || !recorded.of_hosts(Some(name), None).is_empty();
            ensure!(is_known, "no host is called {name:?}; `headsup host list` lists them");
            recorded.of_hosts(Some(name), args.agent)
        }
    }))
}

/// What a report shows.
enum Contents {
    Rows(Grouping, Report),
    Overview(Overview),
}

/// Fails after printing if a transcript could not be read, since the totals are then too low.
/// Another agent's history only brings a warning, unless that agent was asked for.
pub async fn run(args: Args, paths: &Paths, out: &mut Out) -> Result<ExitCode> {
    let kind = match &args.command {
        Some(Command::Backup(command)) => return backup::run(command, paths, out),
        Some(Command::Report(kind)) => Some(*kind),
        // The overview's rows are days, so as CSV it is the daily report.
        None => args.csv.then_some(Kind::Daily),
    };
    let days = args.since.unwrap_or(NaiveDate::MIN)..=args.until.unwrap_or(NaiveDate::MAX);
    ensure!(!days.is_empty(), "--since {} is after --until {}", days.start(), days.end());
    let priced = LazyCell::new(|| Prices::load(paths));
    let loaded = LazyCell::new(|| Loaded::read(paths));
    let (zone, now) = (args.timezone.map_or_else(Zone::local, Zone::Named), calendar::now());

    let mut ledger_handle = LedgerHandle::for_one_report(&paths.state_dir);
    let (read, unsaved) = ledger_handle.with_or_in_memory(|ledger| {
        Sources::repair_list(paths, ledger);
        let mut sources = Sources::selected(paths);
        sources.list.retain(|source| args.agent.is_none_or(|agent| agent == source.agent));
        let sources = Rc::new(sources);
        let ((context, contents), unread) = catch_up(&sources, ledger, || {
            let homes = homes_to_count(&args, &sources, ledger, &loaded)?;
            let context = Context {
                paths,
                sources: Rc::clone(&sources),
                homes,
                prices: &priced.0,
                zone,
                now,
            };
            let contents = match kind.map(Grouping::from) {
                Some(by) => Contents::Rows(by, context.report(ledger, by, days.clone())?),
                None => {
                    // Loaded here, since a scan can add readings.
                    let readings = Readings::load(&paths.state_dir)?;
                    let quota = &loaded.settings.quota;
                    Contents::Overview(Overview::read(&context, ledger, &readings, quota, &args)?)
                }
            };
            Ok((context, contents))
        })?;
        Ok((context, contents, unread, ledger.take_notices()?))
    })?;
    let (context, contents, unread, notices) = read;

    let mut warnings = Vec::from_iter(priced.1.clone());
    match contents {
        Contents::Rows(by, report) if args.json => {
            output::json(out, &export::json(&context, by, &report))?;
        }
        Contents::Rows(by, report) if args.csv => {
            out.write_all(&export::csv(&context, by, &report)?)?;
        }
        Contents::Rows(by, report) => table::print(out, &context, by, &report)?,
        Contents::Overview(overview) => {
            warnings.extend(loaded.error.as_ref().map(ToString::to_string));
            let live = super::sessions::status(paths, &loaded.settings).await.sessions;
            match args.json {
                true => output::json(out, &overview.json(&context, &live))?,
                false => overview.print(out, &context, &live)?,
            }
        }
    }
    warnings.extend(notices.into_iter().chain(unsaved));
    warnings.iter().chain(unread.iter().map(|it| &it.message)).for_each(|it| output::warn(it));
    let is_wanted =
        |problem: &Problem| problem.agent == args.agent.unwrap_or(agents::DEFAULT.name());
    Ok(if unread.iter().any(is_wanted) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Gives each session what the ledger holds of it so far. It reads no transcript.
pub fn add_spending<'a>(paths: &Paths, sessions: impl IntoIterator<Item = &'a mut Session>) {
    let sessions = Vec::from_iter(sessions);
    let ids = Vec::from_iter(sessions.iter().filter_map(|session| session.session_id.as_deref()));
    let ledger = ids.first().and_then(|_| Ledger::open_existing(&paths.state_dir));
    let Some(ledger) = ledger else { return };
    let (filter, mut spent) =
        (Filter { sessions: Some(&ids), ..Filter::ALL }, Breakdown::default());
    if ledger.read(&filter, &Prices::load(paths).0, |it| spent.add(&it.origin.session, &it)).is_ok()
    {
        for session in sessions {
            let totals = |id| spent.0.get(id).copied().unwrap_or_default();
            session.usage = session.session_id.as_ref().map(totals);
        }
    }
}
