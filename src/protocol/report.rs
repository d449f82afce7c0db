//! What `headsup status --json` and `explain --json` print. Keys may be added, but never changed.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::domain::{Effect, HostId, Note, PaneId, Time, Totals};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Status {
    pub daemon: Option<Daemon>,
    /// The most urgent first.
    pub sessions: Vec<Session>,
    /// How many sessions `headsup restore` would list.
    #[serde(default)]
    pub restorable: usize,
    /// Why the sessions could not be read, or may not all be here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    #[serde(default)]
    pub hosts: Vec<Host>,
    /// For `watch` and `wait`: those that have just ended, the latest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ended: Vec<Session>,
}

impl Status {
    pub fn host_problem(&self, host: &HostId) -> Option<&str> {
        Some(self.daemon.as_ref()?.health.as_ref()?.host_problems.get(host.as_str())?)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Host {
    pub name: HostId,
    pub connected: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Daemon {
    pub pid: u32,
    pub version: String,
    /// Absent when the daemon does not answer.
    #[serde(flatten)]
    pub health: Option<Health>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Health {
    /// Times are in seconds since 1970.
    pub started: i64,
    pub heartbeat: i64,
    pub restarts: BTreeMap<String, u32>,
    pub queued_events: usize,
    pub latency_ms: Option<Latency>,
    pub iterm2: Connection,
    pub tmux: Vec<TmuxConnection>,
    #[serde(default)]
    pub telemetry: Vec<Export>,
    /// Why each host is unreachable, once that is known.
    #[serde(default)]
    pub host_problems: BTreeMap<String, String>,
}

/// Where traces or metrics go, or why they cannot although the settings ask for them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Export {
    pub signal: String,
    pub endpoint: Option<String>,
    pub problem: Option<String>,
}

impl fmt::Display for Export {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let signal = &self.signal;
        match &self.endpoint {
            Some(endpoint) => write!(f, "{signal} go to {endpoint}"),
            None => {
                write!(f, "{signal} are not sent: {}", self.problem.as_deref().unwrap_or_default())
            }
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Latency {
    pub median: f64,
    pub p99: f64,
    pub samples: usize,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Connection {
    pub connected: bool,
    pub problem: Option<String>,
    pub cure: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct TmuxConnection {
    pub socket: PathBuf,
    pub connected: bool,
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Session {
    /// Unique among the live sessions, which a pid is not.
    pub id: String,
    pub agent: String,
    pub pid: u32,
    pub session_id: Option<String>,
    pub state: String,
    pub since: i64,
    /// Unique among the live sessions. Empty only from an older daemon.
    #[serde(default)]
    pub name: String,
    /// `label@number` stands for it, also while it has a shorter name.
    pub number: Option<u32>,
    pub label: String,
    pub title: Option<String>,
    pub branch: Option<String>,
    /// `None` for this machine.
    pub host: Option<HostId>,
    /// False while its host does not answer. `state` is then `unreachable`.
    #[serde(default = "yes")]
    pub reachable: bool,
    /// For a session on a host: the pane here that holds the login in which it shows.
    pub local_pane: Option<String>,
    /// The pane here in which the user would see it now.
    #[serde(skip)]
    pub visible_in: Option<PaneId>,
    /// Where the pane is, as its user would go there: `work:3`.
    pub place: Option<String>,
    /// When the usage limit at which it stands ends.
    pub limited_until: Option<i64>,
    pub cwd: PathBuf,
    /// iTerm2's session id, tmux's pane id, or a tty.
    pub pane: Option<String>,
    pub terminal: Option<String>,
    /// The pane in full, which for tmux includes its server.
    #[serde(default, with = "super::address")]
    pub address: Option<PaneId>,
    pub detail: Option<String>,
    pub seen: bool,
    /// Whether the user is looking at its pane now.
    pub watched: bool,
    pub unattended: bool,
    pub config_dir: Option<PathBuf>,
    /// The agent's own record of the conversation.
    pub transcript: Option<PathBuf>,
    /// Why escape sequences are used instead of iTerm2's API.
    pub tty_fallback: Option<String>,
    /// For a session in a shared server whose pane has not been found: what would help.
    pub pane_advice: Option<String>,
    pub tools_in_flight: usize,
    pub stray_events: u64,
    /// Tokens and cost, which `status` adds from the ledger.
    #[serde(skip_deserializing)]
    pub usage: Option<Totals>,
    /// Oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<Step>,
}

fn yes() -> bool {
    true
}

impl Session {
    /// The title, unless the name says it already.
    pub fn task(&self) -> Option<&str> {
        self.title.as_deref().filter(|title| *title != self.label)
    }

    pub fn place_or_pane(&self) -> Option<&str> {
        self.place.as_deref().or(self.pane.as_deref())
    }
}

/// A transition, or an event that was ignored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub at: Time,
    pub event: String,
    pub from: Option<String>,
    pub to: Option<String>,
    pub ignored: Option<String>,
}

impl Step {
    pub fn of(note: &Note) -> Self {
        let step =
            Self { at: note.at, event: note.cause.into(), from: None, to: None, ignored: None };
        match note.effect {
            Effect::Changed { from, to } => {
                Self { from: Some(from.name().into()), to: Some(to.name().into()), ..step }
            }
            Effect::Ignored(reason) => Self { ignored: Some(reason.into()), ..step },
        }
    }
}

impl Latency {
    pub fn of(samples: impl IntoIterator<Item = std::time::Duration>) -> Option<Self> {
        let mut samples: Vec<_> = samples.into_iter().collect();
        samples.sort();
        let at = |percent: usize| {
            Some(samples.get(samples.len() * percent / 100)?.as_micros() as f64 / 1000.0)
        };
        Some(Self { median: at(50)?, p99: at(99)?, samples: samples.len() })
    }
}
