//! Finding sessions, for the commands that report or act on them.

use anyhow::{Context, Result, bail};

use crate::control::{self, Request};
use crate::daemon::instance;
use crate::platform::paths::Paths;
use crate::report::{Daemon, Session, Status};
use crate::settings::Settings;
use crate::terminals::Pane;
use crate::tracking;

pub async fn status(paths: &Paths, settings: &Settings) -> Status {
    let status = read_status(paths, settings).await;
    let refusal = tracking::refusal(paths, status.sessions.len()).map(str::to_owned);
    Status { problem: status.problem.or(refusal), ..status }
}

/// The daemon's word, or without it what the files say.
async fn read_status(paths: &Paths, settings: &Settings) -> Status {
    let holder = instance::holder(paths);
    if holder.is_some()
        && let Ok(status) = control::ask(paths, &Request::Status).await
    {
        return status;
    }
    let daemon =
        holder.map(|holder| Daemon { pid: holder.pid, version: holder.version, health: None });
    match Session::all_without_daemon(paths, settings) {
        Ok(sessions) => Status { daemon, sessions, problem: None },
        Err(error) => Status { daemon, sessions: Vec::new(), problem: Some(format!("{error:#}")) },
    }
}

pub fn this_pane() -> Result<Pane> {
    Pane::here().context("this is not a pane of iTerm2, tmux, WezTerm, kitty or Ghostty")
}

/// The sessions with this pid, pane, label or session id; with no name, those in this pane.
pub fn select(mut sessions: Vec<Session>, name: Option<&str>) -> Result<Vec<Session>> {
    let Some(name) = name else {
        let pane = Pane::here().context("name a session or a pane; `headsup status` lists them")?;
        sessions.retain(|session| session.address.as_ref() == Some(&pane));
        if sessions.is_empty() {
            bail!("no session runs in this pane; name one from `headsup status`");
        }
        return Ok(sessions);
    };
    sessions.retain(|session| is_called(session, name));
    if sessions.is_empty() {
        bail!("no session is called {name:?}; `headsup status` lists them");
    }
    Ok(sessions)
}

pub fn is_called(session: &Session, name: &str) -> bool {
    // `ITERM_SESSION_ID` has the pane's position before its id.
    let pane = name.rsplit(':').next();
    session.id == name
        || session.pid.to_string() == name
        || session.pane.as_deref() == pane
        || session.label.to_lowercase() == name.to_lowercase()
        || session.session_id.as_deref() == Some(name)
}
