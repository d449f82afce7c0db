//! The small files that status lines, surveys and the daemon exchange. Each has one writer.
//!
//! They lie under `statusline/` in the state folder, and a session's own in a folder below that.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::repo::Status;
use crate::agents::vitals::{Activity, Counts};
use crate::platform::files;
use crate::platform::paths::Paths;
use crate::platform::stored::Stored;
use crate::usage::call::Millis;
use crate::usage::quota::Window;

/// `None` for an id that is not safe as a folder name.
pub fn session_dir(paths: &Paths, session_id: &str) -> Option<PathBuf> {
    let is_safe = (1..=128).contains(&session_id.len())
        && session_id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    is_safe.then(|| paths.statusline_dir().join(session_id))
}

macro_rules! stored {
    ($($contents:ty: $file:literal),+ $(,)?) => {$(
        impl Stored for $contents {
            const FILE: &'static str = $file;
            const VERSION: u32 = 1;
            const REPLACE: fn(&Path, &[u8]) -> std::io::Result<()> = files::replace_quickly;
        }
    )+};
}

stored! {
    SessionContext: "card.json",
    SessionActivity: "digest.json",
    SurveyResult: "repo.json",
    Waiting: "waiting.json",
    Spending: "spending.json",
    Balance: "budget.json",
}

/// What a session's status line tells the daemon and its survey. Any change asks for fresh snapshots.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SessionContext {
    pub dir: Option<PathBuf>,
    pub project_dir: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
    /// The agent's config folder.
    pub home: PathBuf,
    pub context_percent: Option<u8>,
    /// A hash of the size and time of the files that a commit, a checkout or a fetch changes.
    pub mark: u64,
    #[serde(default)]
    pub topics: Topics,
}

/// What the survey is to find out.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Topics {
    pub git: bool,
    pub jujutsu: bool,
    pub counts: bool,
}

/// What the daemon has learnt of a session.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SessionActivity {
    pub activity: Activity,
    /// The highest context alert given since the context was last low.
    pub alerted_at: u8,
}

/// What the survey last found in a session's folder.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SurveyResult {
    pub dir: PathBuf,
    pub status: Option<Status>,
    pub counts: Counts,
    /// The mark of the request file when this was found. If it differs now, this is out of date.
    pub card_mark: u64,
}

/// The sessions that need their user, most urgent first.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Waiting {
    pub sessions: Vec<Waiter>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Waiter {
    pub pid: u32,
    pub session_id: Option<String>,
    pub label: String,
}

/// What the ledger holds for each window, by the account's key.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Spending {
    pub accounts: BTreeMap<String, BTreeMap<Window, Spent>>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Spent {
    /// `None` for a period that simply ends now.
    pub ends_at: Option<Millis>,
    pub output_tokens: i64,
    /// `None` if no call has a price.
    pub dollars: Option<f64>,
    pub has_unpriced_calls: bool,
    /// The limit of the estimate, where the server has given no figure.
    pub limit: Option<u64>,
}

/// What is left of the user's own budget, until the day turns.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Balance {
    pub percent_left: f64,
    pub ends_at: Millis,
}
