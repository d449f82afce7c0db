//! Finding sessions, for the commands that report or act on them.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, bail};

use super::output;
use crate::daemon::instance;
use crate::domain::PaneId;
use crate::domain::text::plain;
use crate::hosts::JustEnded;
use crate::platform::git::{self, Checkout};
use crate::platform::paths::Paths;
use crate::protocol::control::{self, Request};
use crate::protocol::report::{Daemon, Host, Session, Status};
use crate::settings::Settings;
use crate::{hosts, statusline, terminals};

pub async fn status(paths: &Paths, settings: &Settings) -> Status {
    status_by(control::ask(paths, &Request::Status), paths, settings).await
}

/// As [`status`], without each session's history and without those that have ended.
pub async fn summary(paths: &Paths, settings: &Settings) -> Status {
    let mut status = status_by(control::summary(paths), paths, settings).await;
    status.sessions.iter_mut().for_each(|session| session.history.clear());
    Status { ended: Vec::new(), ..status }
}

async fn status_by(
    ask: impl Future<Output = Result<Status>>,
    paths: &Paths,
    settings: &Settings,
) -> Status {
    let status = read_status(ask, paths, settings).await;
    let own = status.sessions.iter().filter(|session| session.host.is_none());
    let refusal = hosts::local::refusal(paths, own.count()).map(str::to_owned);
    Status { problem: status.problem.or(refusal), ..status }
}

/// Asks the daemon, or reads the stored files if it does not answer.
async fn read_status(
    ask: impl Future<Output = Result<Status>>,
    paths: &Paths,
    settings: &Settings,
) -> Status {
    let holder = instance::holder(paths);
    if holder.is_some()
        && let Ok(status) = ask.await
    {
        return status;
    }
    let daemon =
        holder.map(|holder| Daemon { pid: holder.pid, version: holder.version, health: None });
    let hosts =
        settings.hosts.iter().map(|it| Host { name: it.name.clone(), connected: false }).collect();
    let status = Status { daemon, hosts, ..Status::default() };
    let mut registry = match hosts::local::read(paths, settings.sessions.rules()) {
        Ok(registry) => registry,
        Err(error) => return Status { problem: Some(format!("{error:#}")), ..status },
    };
    // A file that cannot be read is reported along with the other stored files.
    let recent = hosts::local::recent::read(paths, &mut registry).unwrap_or_default();
    let (mut ended, now) = (JustEnded::default(), Instant::now());
    ended.add(std::mem::take(&mut registry.just_ended), now);
    let sessions = hosts::list(&registry.snapshots());
    Status { sessions, restorable: recent.offer().sessions, ended: ended.list(now), ..status }
}

/// For a command that is about to say what waits, which it cannot know of such a host.
pub async fn warn_of_lost_hosts(paths: &Paths, settings: &Settings) {
    if settings.hosts.iter().next().is_some() {
        warn_of_lost(&summary(paths, settings).await.hosts);
    }
}

pub fn warn_of_lost(hosts: &[Host]) {
    for host in hosts.iter().filter(|it| !it.connected) {
        output::warn(&format!("{} is unreachable; see `headsup host list`", host.name));
    }
}

pub fn this_pane() -> Result<PaneId> {
    terminals::current_pane().context("this is not a pane of any terminal")
}

/// The sessions that are [`called`] `name`; with no name, those in this pane.
/// Several are an error, unless they share one pane.
pub fn select(mut sessions: Vec<Session>, name: Option<&str>) -> Result<Vec<Session>> {
    let Some(name) = name else {
        let pane = terminals::current_pane()
            .context("name a session or a pane; `headsup status` lists them")?;
        sessions.retain(|session| session.address.as_ref() == Some(&pane));
        if sessions.is_empty() {
            bail!("no session runs in this pane; name one from `headsup status`");
        }
        return Ok(sessions);
    };
    let named = called(sessions, name);
    let Some(first) = named.first() else {
        bail!("no session is called {name:?}; `headsup status` lists them");
    };
    let shares_its_pane =
        |other: &Session| other.address.is_some() && other.address == first.address;
    if !named[1..].iter().all(shares_its_pane) {
        return Err(ambiguity(name, &named));
    }
    Ok(named)
}

/// The sessions that match `name` best. An id or a unique name stands for its own session alone.
pub fn called(mut sessions: Vec<Session>, name: &str) -> Vec<Session> {
    let best = sessions.iter().filter_map(|session| match_rank(session, name)).min();
    sessions.retain(|session| best.is_some() && match_rank(session, name) == best);
    sessions
}

/// Adds what the daemon does not know: each session's present branch, and its spending.
pub fn add_details<'a>(paths: &Paths, sessions: impl IntoIterator<Item = &'a mut Session>) {
    let mut sessions = Vec::from_iter(sessions);
    let is_here = |session: &Session| session.host.is_none() && session.cwd.is_absolute();
    let folders = Vec::from_iter(sessions.iter().map(|it| is_here(it).then(|| it.cwd.clone())));
    let branches = thread::scope(|scope| {
        let branches = scope.spawn(|| branches(&folders));
        super::usage::add_spending(paths, sessions.iter_mut().map(|session| &mut **session));
        branches.join().unwrap_or_default()
    });
    for (session, branch) in sessions.into_iter().zip(branches) {
        session.branch = branch.or(session.branch.take());
    }
}

/// The transcript tells a branch only at each message, and only some agents' do. The daemon may
/// not open a project on macOS, but a command that runs in a terminal may.
fn branches(folders: &[Option<PathBuf>]) -> Vec<Option<String>> {
    let mut known = HashMap::new();
    folders.iter().map(|it| branch_around(it.as_ref()?, &mut known)).collect()
}

/// `known` has the answers so far, since many sessions share the folders above their own.
fn branch_around(dir: &Path, known: &mut HashMap<OsString, Option<String>>) -> Option<String> {
    if let Some(branch) = known.get(dir.as_os_str()) {
        return branch.clone();
    }
    let branch = match Checkout::at(dir) {
        Some(checkout) => statusline::branch_of(&checkout),
        None => git::folder_above(dir).and_then(|above| branch_around(&above, known)),
    };
    known.insert(dir.into(), branch.clone());
    branch
}

pub fn ambiguity(name: &str, candidates: &[Session]) -> anyhow::Error {
    let line = |session: &Session| {
        let Session { id, name, state, agent, cwd, .. } = session;
        let pane = session.place_or_pane().unwrap_or("no pane");
        format!(
            "\n  {}",
            plain(&format!("{id}  {state}  {name}  {agent}  {pane}  {}", cwd.display()))
        )
    };
    let lines: String = candidates.iter().map(line).collect();
    anyhow!("{name:?} is ambiguous; name one of these sessions by its id or name:{lines}")
}

/// Lower is better.
fn match_rank(session: &Session, name: &str) -> Option<usize> {
    let is = |text: &str| text.to_lowercase() == name.to_lowercase();
    let place = session.place.as_deref();
    // `ITERM_SESSION_ID` has the pane's position before its id, as in `w0t1p0:ID`.
    let position_and_id = name.split_once(':').filter(|(_, id)| id.parse::<u32>().is_err());
    let pane = position_and_id.map_or(name, |(_, id)| id);
    let is_other_match = session.pid.to_string() == name
        || session.pane.as_deref() == Some(pane)
        || session.session_id.as_deref() == Some(name)
        || is(&session.label)
        || session.number.is_some_and(|number| is(&format!("{}@{number}", session.label)))
        || session.title.as_deref().is_some_and(is)
        || place.and_then(|it| it.rsplit_once('.')).is_some_and(|(window, _)| is(window));
    // Or one host could label a session so as to get the prompts that are meant for another.
    let is_other_match = is_other_match && !(session.host.is_some() && name.contains('@'));
    let matches = [session.id == name, is(&session.name), place.is_some_and(is), is_other_match];
    // A host chooses its sessions' texts, and must not be able to take a local session's name.
    let handicap = if session.host.is_some() { matches.len() } else { 0 };
    Some(matches.iter().position(|&it| it)? + handicap)
}

#[test]
fn the_branch_is_the_one_that_git_finds_also_through_a_link() {
    let root = tempfile::tempdir().unwrap();
    let at = |path: &str| root.path().join(path);
    for repository in ["near", "far"] {
        std::fs::create_dir_all(at(repository).join("src/deep")).unwrap();
        std::fs::create_dir(at(repository).join(".git")).unwrap();
        let head = format!("ref: refs/heads/{repository}");
        std::fs::write(at(repository).join(".git/HEAD"), head).unwrap();
    }
    std::os::unix::fs::symlink(at("far/src"), at("near/link")).unwrap();
    let folders =
        ["near/src/deep", "near/link/deep", "near/link/", "near/link/deep/..", "near/gone"];
    let found = branches(&folders.map(|folder| Some(at(folder))));
    assert_eq!(found, ["near", "far", "far", "far", "near"].map(|it| Some(it.to_owned())));
}
