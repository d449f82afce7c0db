//! An ended session in `recent --json` and `restore --json`. Keys may be added, but never changed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use super::record::{EndedSession, Ending};
use crate::domain::Unfinished;

#[derive(Serialize)]
pub struct RecentSession {
    agent: String,
    session_id: String,
    short_id: String,
    name: String,
    label: Option<String>,
    title: Option<String>,
    branch: Option<String>,
    cwd: PathBuf,
    /// Without the flags that skip permissions.
    command: Vec<String>,
    /// What the command needs in its environment.
    env: BTreeMap<&'static str, PathBuf>,
    withheld_flags: Vec<String>,
    terminal: Option<String>,
    /// In seconds since 1970.
    ended: i64,
    ending: Ending,
    unfinished: Option<Unfinished>,
    restorable: bool,
}

impl From<&EndedSession> for RecentSession {
    fn from(session: &EndedSession) -> Self {
        let variable = session.resume().map(|resume| resume.home_variable);
        Self {
            agent: session.agent.clone(),
            session_id: session.session_id.clone(),
            short_id: session.short_id().into(),
            name: session.name(),
            label: session.label.clone(),
            title: session.title.clone().or(session.label.clone()),
            branch: session.branch.clone(),
            cwd: session.cwd.clone(),
            command: session.command(false).unwrap_or_default(),
            env: variable.zip(session.launch.home.clone()).into_iter().collect(),
            withheld_flags: session.flags_that_skip_permissions(),
            terminal: session.pane.as_ref().map(|pane| pane.terminal.to_string()),
            ended: session.ended_at.timestamp(),
            ending: session.ending,
            unfinished: session.unfinished,
            restorable: session.offered_since.is_some(),
        }
    }
}
