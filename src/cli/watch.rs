//! `headsup watch` and `headsup wait`.

use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail};
use chrono::Local;

use super::feed::{ENDED, Feed, Transition, Transitions};
use super::output::{DIM, Out};
use super::sessions;
use crate::agents::shell;
use crate::domain::State;
use crate::platform::paths::Paths;
use crate::protocol::report::Session;
use crate::settings::Span;

/// The exit status of `timeout`.
const TIMED_OUT: u8 = 124;

#[derive(clap::Args)]
pub struct WatchArgs {
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct WaitArgs {
    /// A session's name, pid or pane; by default, any agent or script
    name: Option<String>,
    /// States, with commas between them; also `waiting` for any that needs you, and `ended`
    #[arg(long, value_name = "STATE", required = true, value_delimiter = ',', value_parser = wanted_state)]
    until: Vec<String>,
    /// Give up with exit status 124 after this long: seconds, or a duration such as 10m
    #[arg(long, value_name = "T", value_parser = duration)]
    timeout: Option<Duration>,
}

pub async fn watch(args: WatchArgs, paths: &Paths, out: &mut Out) -> Result<()> {
    let mut feed = Feed::new(paths);
    let mut transitions = Transitions::default();
    loop {
        let status = feed.next().await;
        for transition in transitions.take(status.sessions, status.ended) {
            if args.json {
                writeln!(out, "{}", serde_json::to_string(&transition)?)?;
            } else {
                describe(&transition, out)?;
            }
        }
    }
}

pub async fn wait(args: WaitArgs, paths: &Paths, out: &mut Out) -> Result<ExitCode> {
    // The status is always read once, so that a timeout of zero tests the present state.
    let mut feed = Feed::new(paths);
    let mut transitions = Transitions::default();
    let timeout = tokio::time::sleep(args.timeout.unwrap_or(Duration::MAX));
    let mut status = feed.next().await;
    tokio::pin!(timeout);
    if let Some(name) =
        args.name.as_ref().filter(|name| sessions::called(status.sessions.clone(), name).is_empty())
    {
        let notice = format!("no session is called {name:?} yet; waiting for one");
        writeln!(anstream::stderr(), "headsup: {notice}")?;
    }
    let wanted = args.until.join(" or ");
    let mut followed = None;
    loop {
        match &args.name {
            Some(name) => {
                followed = follow(name, followed.as_ref(), status.sessions)?;
                status.sessions = Vec::from_iter(followed.clone());
            }
            None => status.sessions.retain(|session| session.agent != shell::NAME),
        }
        let is_last = status.sessions.is_empty() && args.name.is_some();
        for transition in transitions.take(status.sessions, status.ended) {
            let is_wait = State::named(&transition.to).is_some_and(State::is_wait);
            let is_wanted = |it: &String| *it == transition.to || (it == "waiting" && is_wait);
            if args.until.iter().any(is_wanted) {
                describe(&transition, out)?;
                return Ok(ExitCode::SUCCESS);
            }
            if transition.to == ENDED && is_last {
                bail!("{} ended before it was {wanted}", transition.session.name);
            }
        }
        status = tokio::select! {
            status = feed.next() => status,
            () = &mut timeout => {
                writeln!(anstream::stderr(), "headsup: timed out waiting for {wanted}")?;
                return Ok(TIMED_OUT.into());
            }
        };
    }
}

/// The one session that `name` stands for. Once there is one, a later session of that name
/// is ignored, unless it takes over the pane.
fn follow(name: &str, last: Option<&Session>, mut all: Vec<Session>) -> Result<Option<Session>> {
    if let Some(last) = last {
        if let Some(same) = all.iter().find(|session| session.id == last.id) {
            return Ok(Some(same.clone()));
        }
        all.retain(|session| session.address.is_some() && session.address == last.address);
    }
    let mut named = sessions::called(all, name);
    if named.len() > 1 {
        return Err(sessions::ambiguity(name, &named));
    }
    Ok(named.pop())
}

fn describe(
    Transition { at, from, to, session }: &Transition,
    out: &mut Out,
) -> std::io::Result<()> {
    let from = from.as_ref().map(|from| format!("{from} → ")).unwrap_or_default();
    let detail = session
        .detail
        .as_ref()
        .filter(|_| *to == session.state)
        .map(|detail| format!(" ({detail})"));
    let time = at.with_timezone(&Local).format("%H:%M:%S");
    writeln!(out, "{DIM}{time}{DIM:#} {}: {from}{to}{}", session.name, detail.unwrap_or_default())
}

fn wanted_state(text: &str) -> Result<String> {
    let name = text.trim().to_lowercase().replace('-', "_");
    if State::named(&name).is_none() && ![ENDED, "waiting"].contains(&name.as_str()) {
        bail!("use idle, working, needs_input, done, error, waiting or ended");
    }
    Ok(name)
}

/// A bare number is seconds here, as for `timeout` and `sleep`.
fn duration(text: &str) -> Result<Duration> {
    Ok(match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds)?,
        Err(_) => text.parse::<Span>().map_err(anyhow::Error::msg)?.0,
    })
}
