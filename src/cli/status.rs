//! `headsup status`: the sessions, and then what is wrong. It changes and starts nothing.

use std::collections::BTreeMap;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::time::Duration;

use anstyle::{RgbColor, Style};
use anyhow::Result;
use chrono::Utc;
use serde::Serialize;

use super::output::{self, BAD, Cell, Column, DIM, GOOD, Out, WARNING};
use super::sessions;
use crate::agents;
use crate::budget::scoring;
use crate::domain::State;
use crate::domain::figures::compact;
use crate::domain::text::{counted, plain, short_duration};
use crate::platform::files;
use crate::platform::paths::Paths;
use crate::protocol::report::{Daemon, Export, Health, Session, Status};
use crate::settings::{Loaded, Settings};
use crate::setup::service::Manager;
use crate::setup::{hooks, newer_files, other_agents};
use crate::usage::ledger;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Also show what is well: the daemon, its service, hooks, connections and latency
    #[arg(short, long)]
    verbose: bool,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    status: Status,
    disabled: bool,
    settings_problems: Vec<String>,
    newer_files: Vec<String>,
    storage_problem: Option<String>,
    scoring: scoring::Report,
    service: Option<Service>,
    wiring: Vec<Wiring>,
}

#[derive(Serialize)]
struct Service {
    manager: &'static str,
    loaded: bool,
}

#[derive(Serialize)]
struct Wiring {
    config_dir: PathBuf,
    problem: Option<String>,
}

pub async fn run(args: Args, paths: &Paths, out: &mut Out) -> Result<()> {
    let loaded = Loaded::read(paths);
    let mut status = sessions::summary(paths, &loaded.settings).await;
    match args.json {
        true => sessions::add_details(paths, &mut status.sessions),
        false => super::usage::add_spending(paths, &mut status.sessions),
    }
    // The program ends here, so the user need not wait while a long list is freed.
    let report = ManuallyDrop::new(Report {
        status,
        disabled: paths.disabled_switch().exists(),
        settings_problems: loaded.problems().map(ToString::to_string).collect(),
        newer_files: newer_files(paths),
        storage_problem: storage_problem(paths),
        scoring: scoring::Report::read(paths, &loaded.settings),
        service: match Manager::installed(paths) {
            Some(manager) => {
                Some(Service { manager: manager.name(), loaded: manager.is_loaded().await })
            }
            None => None,
        },
        wiring: hooks::check(paths)
            .into_iter()
            .chain(other_agents::check(paths))
            .map(|(config_dir, problem)| Wiring { config_dir, problem })
            .collect(),
    });
    if args.json {
        return output::json(out, &*report);
    }
    table(out, &report.status.sessions, &loaded.settings)?;
    let mut lines = lines(&report, paths);
    lines.retain(|(_, style, _)| args.verbose || [WARNING, BAD].contains(style));
    lines.extend(telemetry_lines(report.status.daemon.as_ref(), &loaded.settings));
    if !lines.is_empty() {
        writeln!(out)?;
    }
    for (name, style, text) in lines {
        writeln!(out, "{DIM}{name:<9}{DIM:#} {style}{}{style:#}", plain(&text))?;
    }
    Ok(())
}

fn storage_problem(paths: &Paths) -> Option<String> {
    let error = files::if_present(files::check_writable(&paths.state_dir)).err()?;
    let dir = paths.abbreviate(&paths.state_dir);
    Some(format!("nothing can be written in {dir}, so no event or call is saved: {error}"))
}

type Line = (&'static str, Style, String);

fn lines(report: &Report, paths: &Paths) -> Vec<Line> {
    let Status { daemon, sessions, restorable, problem, .. } = &report.status;
    let mut lines = vec![daemon_line(daemon.as_ref())];
    let problem = problem.iter().filter(|problem| !report.newer_files.contains(problem));
    let problems = problem.chain(&report.newer_files).chain(&report.storage_problem);
    lines.extend(problems.map(|it| ("state", BAD, it.clone())));
    if *restorable > 0 {
        let text =
            format!("{} can be restored; run `headsup restore`", counted(*restorable, "session"));
        lines.push(("restore", WARNING, text));
    }
    if report.disabled {
        lines.push(("switch", WARNING, "disabled; run `headsup enable`".into()));
    }
    lines.extend(report.settings_problems.iter().map(|problem| ("settings", BAD, problem.clone())));
    lines.push(match &report.service {
        Some(Service { manager, loaded: true }) => {
            ("service", GOOD, format!("{manager} keeps the daemon alive"))
        }
        Some(Service { manager, .. }) => {
            ("service", WARNING, format!("{manager} has not loaded it; run `headsup start`"))
        }
        None => ("service", DIM, "none; hooks start the daemon when they need it".into()),
    });
    for Wiring { config_dir, problem } in &report.wiring {
        let dir = paths.abbreviate(config_dir);
        lines.push(match problem {
            None => ("hooks", GOOD, format!("wired in {dir}")),
            Some(problem) => ("hooks", BAD, format!("{dir}: {problem}")),
        });
    }
    lines.extend(report.status.hosts.iter().filter(|_| daemon.is_some()).map(|host| {
        let name = &host.name;
        match report.status.host_problem(name) {
            _ if host.connected => ("host", GOOD, format!("{name} is connected")),
            Some(problem) => ("host", BAD, format!("{name} is unreachable: {problem}")),
            None => ("host", WARNING, format!("{name} is not connected yet")),
        }
    }));
    lines.extend(ledger::notices(&paths.state_dir).into_iter().map(|it| ("usage", BAD, it)));
    lines.extend(report.scoring.problem.clone().map(|problem| ("budget", WARNING, problem)));
    if let Some(health) = daemon.as_ref().and_then(|daemon| daemon.health.as_ref()) {
        lines.extend(connection_lines(health, sessions, paths));
        lines.extend(health_lines(health, sessions));
    }
    lines
}

/// Always shown, since data that leaves the machine should never be a surprise.
fn telemetry_lines(daemon: Option<&Daemon>, settings: &Settings) -> Vec<Line> {
    let Some(health) = daemon.and_then(|daemon| daemon.health.as_ref()) else { return Vec::new() };
    let line = |export: &Export| {
        let style = if export.problem.is_some() { BAD } else { Style::new() };
        ("telemetry", style, export.to_string())
    };
    let mut lines: Vec<_> = health.telemetry.iter().map(line).collect();
    let mismatch = match (settings.telemetry.is_on(), lines.is_empty()) {
        (true, true) => {
            "nothing is sent: an OTEL_* variable turns it off, or it needs `headsup restart`"
        }
        (false, false) => "it is off in the settings; run `headsup restart` to stop it",
        _ => return lines,
    };
    lines.push(("telemetry", WARNING, mismatch.into()));
    lines
}

fn daemon_line(daemon: Option<&Daemon>) -> Line {
    let (style, text) = match daemon {
        None => (WARNING, "not running; run `headsup start`".into()),
        Some(Daemon { pid, health: None, .. }) => {
            (BAD, format!("pid {pid} is not answering; run `headsup restart`"))
        }
        Some(Daemon { pid, version, health: Some(health) }) => {
            let [up, beat] = [health.started, health.heartbeat].map(age);
            (GOOD, format!("running: pid {pid}, version {version}, up {up}, heartbeat {beat} ago"))
        }
    };
    ("daemon", style, text)
}

fn connection_lines(health: &Health, sessions: &[Session], paths: &Paths) -> Vec<Line> {
    let uses_iterm2 =
        sessions.iter().any(|it| it.host.is_none() && it.terminal.as_deref() == Some("iterm2"));
    let mut lines = vec![match (&health.iterm2.problem, &health.iterm2.cure) {
        _ if health.iterm2.connected => ("iTerm2", GOOD, "connected".into()),
        (Some(problem), Some(cure)) if uses_iterm2 => {
            ("iTerm2", WARNING, format!("{problem}; {cure}"))
        }
        (Some(problem), _) => ("iTerm2", DIM, problem.clone()),
        (None, _) => ("iTerm2", DIM, "connecting".into()),
    }];
    if !(cfg!(target_os = "macos") || uses_iterm2 || health.iterm2.connected) {
        lines.clear();
    }
    for server in &health.tmux {
        let socket = paths.abbreviate(&server.socket);
        lines.push(match &server.problem {
            None => ("tmux", GOOD, format!("connected: {socket}")),
            Some(problem) => ("tmux", BAD, format!("{socket}: {problem}")),
        });
    }
    let mut by_reason = BTreeMap::<_, Vec<_>>::new();
    for Session { name, tty_fallback, .. } in sessions {
        tty_fallback.iter().for_each(|why| by_reason.entry(why).or_default().push(name));
    }
    lines.extend(by_reason.into_iter().map(|(why, names)| {
        let subject = match names[..] {
            [name] => format!("{name} is"),
            _ => format!("{} sessions are", names.len()),
        };
        ("tty", WARNING, format!("{subject} painted by escape sequence: {why}"))
    }));
    lines
}

fn health_lines(health: &Health, sessions: &[Session]) -> [Line; 2] {
    let restarted = health.restarts.iter().filter(|(_, count)| **count > 0);
    let restarted: Vec<String> =
        restarted.map(|(actor, count)| format!("{actor} ×{count}")).collect();
    let actors = match restarted.as_slice() {
        [] => (Style::new(), format!("{} running, no restarts", health.restarts.len())),
        _ => (
            WARNING,
            format!("{} running; restarted: {}", health.restarts.len(), restarted.join(", ")),
        ),
    };
    let tools = counted(sessions.iter().map(|session| session.tools_in_flight).sum(), "tool");
    let strays =
        counted(sessions.iter().map(|session| session.stray_events as usize).sum(), "stray");
    let latency = health
        .latency_ms
        .as_ref()
        .map(|latency| format!(", to colour in {:.1} ms (p99 {:.1})", latency.median, latency.p99));
    let events = format!("{tools} in flight, {strays} suppressed{}", latency.unwrap_or_default());
    [("actors", actors.0, actors.1), ("events", Style::new(), events)]
}

pub fn table(out: &mut Out, sessions: &[Session], settings: &Settings) -> Result<()> {
    if sessions.is_empty() {
        return Ok(writeln!(out, "No sessions. Start an agent, or try `headsup demo`.")?);
    }
    let row = |session: &Session| {
        let state = State::named(&session.state).unwrap_or_default();
        let [red, green, blue] = settings.colors.of(state).0;
        // White would vanish on a light theme.
        let style =
            if state == State::Idle { DIM } else { RgbColor(red, green, blue).on_default() };
        let spent = session.usage.filter(|usage| usage.calls > 0);
        let no_pane = if session.unattended { "headless" } else { "" };
        vec![
            Cell::styled(&session.state, style),
            age(session.since).into(),
            if session.agent == agents::DEFAULT.name() {
                session.name.as_str().into()
            } else {
                format!("{} ({})", session.name, session.agent).into()
            },
            session.task().unwrap_or_default().into(),
            session.detail.as_deref().unwrap_or_default().into(),
            spent.map(|it| compact(it.counts.tokens())).unwrap_or_default().into(),
            spent.map(|it| it.cost_text()).unwrap_or_default().into(),
            session.pid.to_string().into(),
            Cell::styled(session.place_or_pane().unwrap_or(no_pane), DIM),
        ]
    };
    use Column::{Number, Text};
    let columns = [
        Column::Word("STATE"),
        Number("FOR"),
        Text("SESSION"),
        Text("TITLE"),
        Text("DETAIL"),
        Number("TOKENS"),
        Number("COST"),
        Number("PID"),
        Text("PANE"),
    ];
    Ok(output::sparse_table(out, &columns, sessions.iter().map(row).collect())?)
}

pub fn age(since: i64) -> String {
    short_duration(Duration::from_secs((Utc::now().timestamp() - since).try_into().unwrap_or(0)))
}
