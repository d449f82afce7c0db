//! Finding sessions without hooks, for an agent that writes a status file for each process.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Decoder;
use crate::domain::{Activity, Time};
use crate::platform::paths::Paths;

/// A "home" is one of the agent's config folders. A user may have several, one for each login.
pub trait Discovery: Decoder {
    /// The variable that gives a process another home than the default.
    fn home_variable(&self) -> &'static str;
    fn default_home(&self, paths: &Paths) -> PathBuf;
    fn known_homes(&self, paths: &Paths) -> BTreeSet<PathBuf>;
    fn remember_home(&self, paths: &Paths, home: PathBuf) -> Result<()>;
    /// Holds a `<pid>.json` for each process, live or not.
    fn status_dir(&self, home: &Path) -> PathBuf;
    /// `None` for a file that was caught half written.
    fn parse_status(&self, text: &str) -> Option<StatusFile>;
    fn history_file(&self, home: &Path, cwd: &Path, session_id: &str) -> PathBuf;
    /// Whether this command line runs the agent interactively.
    fn starts_a_session(&self, arguments: &[String]) -> bool;
    /// Whether it may first show a list of conversations to choose from.
    fn may_open_a_picker(&self, arguments: &[String]) -> bool;

    fn status_file(&self, home: &Path, pid: u32) -> PathBuf {
        self.status_dir(home).join(format!("{pid}.json"))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct StatusFile {
    /// `None` just after launch, and for a value that we do not know.
    pub activity: Option<Activity>,
    /// False until the first prompt is drawn.
    pub has_status: bool,
    pub session_id: Option<String>,
    /// The name that the user gave the conversation.
    pub given_title: Option<String>,
    pub own_title: Option<String>,
    pub cwd: Option<PathBuf>,
    pub launched: Option<Time>,
    pub process_start: Option<String>,
    pub unattended: bool,
    /// Set in a background job of the agent view.
    pub job: Option<String>,
    /// Set in a pane that has handed its turn to that job. Its own status is then frozen.
    pub parked_job: Option<String>,
}
