//! `headsup restore`: the sessions that went down together, as they were arranged.

use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use chrono::Utc;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::checks::{CommandLines, check_files};
use super::open::{self, Outcome};
use super::{hosts, questions};
use crate::cli::output::{self, Out};
use crate::domain::Rules;
use crate::domain::text::counted;
use crate::hosts::local::recent::{EndedSession, RecentSession};
use crate::hosts::{SessionEntry, local};
use crate::platform::lock::Lock;
use crate::platform::paths::Paths;
use crate::protocol::journal::record::{Entry, Record};
use crate::protocol::launch;
use crate::terminals;

const EXIT_TIME: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Args {
    /// Do not ask. Flags that skip permissions are then left out
    #[arg(long, short)]
    yes: bool,
    /// Only list the sessions
    #[arg(long)]
    dry_run: bool,
    /// Print JSON. Without --yes, nothing is restored
    #[arg(long)]
    json: bool,
    /// Stop offering these sessions. They stay in `headsup recent`
    #[arg(long, conflicts_with_all = ["yes", "dry_run", "json"])]
    dismiss: bool,
    /// Leave out the sessions of other machines
    #[arg(long)]
    local: bool,
}

/// With the reason.
type Skipped = Vec<(EndedSession, String)>;

pub async fn run(args: Args, paths: &Paths, out: &mut Out) -> Result<ExitCode> {
    let only_lists = args.dry_run || (args.json && !args.yes);
    // Taken before the list is read, so that a second restore cannot open the same sessions.
    let _lock = (!only_lists).then(|| lock(paths)).transpose()?;
    let offered = read_offer(paths).await?;
    let mut of_hosts = if args.local { Vec::new() } else { hosts::offers(paths).await };
    if args.dismiss {
        dismiss(&offered, paths)?;
        let mut count = offered.len();
        for offer in &of_hosts {
            offer.dismiss().await?;
            count += offer.sessions.len();
        }
        writeln!(out, "Dismissed {}. `headsup recent` lists them.", counted(count, "session"))?;
        return Ok(ExitCode::SUCCESS);
    }
    let (mut sessions, skipped, running) = sort_out(offered, paths);
    for (session, reason) in &skipped {
        output::warn(&format!("skipping {}: {reason}", session.name()));
    }
    if !only_lists {
        dismiss(&running, paths)?;
    }
    let mut skips_permissions = false;
    match (args.json, sessions.is_empty()) {
        (true, _) => {}
        (false, true) if !of_hosts.is_empty() => {}
        (false, true) if skipped.is_empty() => writeln!(
            out,
            "Nothing to restore. `headsup recent` lists the sessions that have ended."
        )?,
        (false, true) => {
            writeln!(out, "Nothing else to restore. `headsup restore --dismiss` stops the offer.")?
        }
        _ if only_lists || args.yes => {
            questions::list(&sessions, None, paths, out)?;
            if args.yes && sessions.iter().any(|it| !it.flags_that_skip_permissions().is_empty()) {
                writeln!(out, "With --yes, flags that skip permissions are left out.")?;
            }
        }
        _ => {
            let Some(ticks) = questions::choose(&sessions, paths, out)? else {
                writeln!(
                    out,
                    "Nothing was restored. `headsup restore --dismiss` stops the offer."
                )?;
                return Ok(ExitCode::SUCCESS);
            };
            let mut ticks = ticks.into_iter();
            let unticked = Vec::from_iter(sessions.extract_if(.., |_| ticks.next() == Some(false)));
            dismiss(&unticked, paths)?;
            skips_permissions = questions::may_skip_permissions(&sessions, out)?;
            // The user may have resumed some by hand while the question was open.
            let (still_ended, _, _) = sort_out(local::read_recent(paths).await?.sessions, paths);
            sessions.retain(|it| {
                still_ended.iter().any(|other| other.conversation() == it.conversation())
            });
        }
    }
    let outcomes = match only_lists {
        true => Vec::new(),
        false => open::all(&sessions, skips_permissions, paths).await,
    };
    if !args.json {
        open::report(&sessions, &outcomes, skips_permissions, out)?;
    }
    for offer in &mut of_hosts {
        if !args.json {
            offer.list(out)?;
        }
        if !only_lists && (args.yes || offer.is_wanted(out)?) {
            offer.restore(paths).await;
        }
        if !args.json {
            offer.report(out)?;
        }
    }
    if args.json {
        output::json(out, &report(&sessions, &outcomes, &skipped, &of_hosts))?;
    }
    let has_failed = outcomes.iter().any(|outcome| matches!(outcome, Outcome::Failed(_)))
        || of_hosts.iter().any(hosts::HostOffer::has_failed);
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// An agent takes a moment to exit after its terminal has quit, and would be missed meanwhile.
async fn read_offer(paths: &Paths) -> Result<Vec<EndedSession>> {
    let deadline = Instant::now() + EXIT_TIME;
    let is_ending = |entry: &SessionEntry| {
        let has_quit = |pane| terminals::of(pane).has_quit(pane, &paths.home);
        entry.info.conversation().is_some() && entry.info.pane.as_ref().is_some_and(has_quit)
    };
    loop {
        let running = local::read(paths, Rules::default())?.sessions;
        let archive = local::read_recent(paths).await?;
        // Asked last, since a terminal can quit while the offer is being read.
        if !running.values().any(is_ending) || Instant::now() >= deadline {
            return Ok(archive.offered().cloned().collect());
        }
        sleep(Duration::from_millis(100)).await;
    }
}

fn lock(paths: &Paths) -> Result<Lock> {
    Lock::claim(paths.state("restore.lock"))?.context("another `headsup restore` is running")
}

/// Those that can be restored, in the order of their tabs; those that cannot; and those that run.
fn sort_out(
    mut sessions: Vec<EndedSession>,
    paths: &Paths,
) -> (Vec<EndedSession>, Skipped, Vec<EndedSession>) {
    sessions.sort_by_key(|session| {
        let place = session.placement.clone().unwrap_or_default();
        (place.window, place.tab, place.frame.map(|frame| (frame.left, frame.top)))
    });
    let command_lines = CommandLines::read(paths);
    let running = sessions.extract_if(.., |session| command_lines.is_running(session)).collect();
    let (mut ready, mut skipped) = (Vec::new(), Vec::new());
    for session in sessions {
        match check_files(&session, paths) {
            Ok(()) => ready.push(session),
            Err(reason) => skipped.push((session, reason.to_string())),
        }
    }
    (ready, skipped, running)
}

fn dismiss(sessions: &[EndedSession], paths: &Paths) -> Result<()> {
    for session in sessions {
        let record = Record::new(Utc::now(), Entry::Dismissed(session.conversation()));
        launch::deliver(paths, &record).context("cannot write the journal")?;
    }
    Ok(())
}

fn report(
    sessions: &[EndedSession],
    outcomes: &[Outcome],
    skipped: &Skipped,
    of_hosts: &[hosts::HostOffer],
) -> Value {
    let mut sessions = Vec::from_iter(sessions.iter().map(|it| json!(RecentSession::from(it))));
    for (session, outcome) in sessions.iter_mut().zip(outcomes) {
        (session["pane"], session["problem"]) = match outcome {
            Outcome::Opened(pane) => (json!(pane.id), Value::Null),
            Outcome::ByHand(why) => {
                (Value::Null, json!(why.as_deref().unwrap_or("no terminal can open a tab")))
            }
            Outcome::Failed(error) => (Value::Null, json!(format!("{error:#}"))),
        };
    }
    sessions.extend(of_hosts.iter().flat_map(hosts::HostOffer::json));
    let skipped = skipped.iter().map(|(session, reason)| {
        json!({"agent": session.agent, "session_id": session.session_id, "name": session.name(), "reason": reason})
    });
    json!({"sessions": sessions, "skipped": Vec::from_iter(skipped)})
}
