//! How one machine, the follower, follows the sessions of another, the host.
//!
//! Each message is a line of JSON. The host begins with a [`Hello`]. After the follower's first
//! ping it sends all sessions and inbox items, then `Synced`, and from then on what changes.
//!
//! The host only reports and replies: no message of its asks the follower for anything. Its times
//! are on its own clock. These types hold text of requests, so they have no `Debug`.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::domain::{Answer, ItemKind, Question};

/// Raise it for any change that the other side would misread or refuse.
pub const VERSION: u32 = 1;

pub const MAX_LINE_BYTES: usize = 4 << 20;
/// A link that carries this much within the time for a pong is slow, and not lost.
pub const PART_BYTES: usize = 16 << 10;
pub const MAX_SESSIONS: usize = 500;
/// Of the lines of all the items that are listed at one time.
pub const MAX_INBOX_BYTES: usize = 4 << 20;
/// Without a pong for so long, the follower takes the link for lost.
pub const PONG_TIMEOUT: Duration = Duration::from_secs(8);
/// Without a ping for so long, the host does, and gives its own alerts again.
pub const PING_TIMEOUT: Duration = Duration::from_secs(10);

/// How the error ends when the link is lost between an answer and its reply.
pub const ANSWER_IN_DOUBT: &str = "the answer may or may not have reached the agent";

/// Microseconds since 1970, on the host's clock.
pub type HostTime = i64;
/// The number in a session's id on its host.
pub type Number = u64;

/// By the name of a state: after how many milliseconds in it the follower tells the user.
pub type Thresholds = BTreeMap<String, u32>;

/// The first line. Its form must never change, so that any two versions can name their mismatch.
#[derive(Serialize, Deserialize)]
pub struct Hello {
    /// The host's release.
    pub headsup: String,
    pub protocol: u32,
    #[serde(default)]
    pub now: HostTime,
    /// The pid and start of its daemon, by which a machine notices that it has reached itself.
    #[serde(default)]
    pub daemon: (u32, u64),
    #[serde(default)]
    pub refusal: Option<Refusal>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    Stopped,
    Disabled,
    #[serde(other)]
    NotAnswering,
}

impl Hello {
    pub fn new(refusal: Option<Refusal>) -> Self {
        let own = crate::platform::process::ProcessId::of(std::process::id());
        Self {
            headsup: env!("CARGO_PKG_VERSION").into(),
            protocol: VERSION,
            now: chrono::Utc::now().timestamp_micros(),
            daemon: own.map_or((0, 0), |it| (it.pid, it.started)),
            refusal,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToHost {
    Ping {
        /// Whether the follower tells the user of waits, so that the host need not.
        takes_alerts: bool,
        #[serde(default)]
        alerts_after: Thresholds,
    },
    /// In place of a ping, while the last pong is held up behind a long line.
    StillReading,
    /// The user has looked at the wait that began then.
    Seen(Number, HostTime),
    /// Its reply has the same number. It is never sent again.
    Call(u64, Call),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Call {
    Answer {
        id: String,
        answer: Answer,
    },
    Send {
        session: Number,
        text: String,
        /// Whether an agent on the follower asks, which may not do what could answer a dialog.
        is_from_agent: bool,
    },
    /// Replied to with text or null.
    LastReply(Number),
    /// Replied to with whether some client now shows it, or null if it is in no multiplexer.
    Focus(Number),
    /// Replied to with the text on its screen.
    Text(Number),
    /// With the follower's position in the host's ledger. Replied to with the next page of calls.
    Calls(Value),
    /// With the follower's quota readings. Replied to with the host's.
    Readings(Value),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FromHost {
    /// All of a session that is new or has changed.
    Session(Box<Session>),
    Ended(Number),
    /// It takes the place of that session's earlier item.
    Item(Box<Item>),
    ItemGone(Number),
    Synced,
    Pong {
        now: HostTime,
        #[serde(default)]
        usage: UsageMarks,
    },
    Reply(u64, Result<Box<RawValue>, String>),
}

/// Each changes when the host has something new to ask it for.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct UsageMarks {
    pub calls: u64,
    pub readings: u64,
}

/// It names no file, device or socket that the follower could be led to open.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    pub number: Number,
    pub pid: u32,
    pub started: u64,
    pub thread: Option<String>,
    pub agent: String,
    pub is_shell: bool,
    pub is_unattended: bool,
    pub session_id: Option<String>,
    pub name: String,
    pub label: String,
    pub title: Option<String>,
    pub branch: Option<String>,
    /// To be shown, and no more.
    pub cwd: String,
    /// The terminal's name, and its id for the pane.
    pub pane: Option<(String, String)>,
    pub place: Option<String>,
    pub state: String,
    pub since: HostTime,
    pub detail: Option<String>,
    /// What a script or a shell says that it is doing.
    pub note: Option<String>,
    /// On the vendor's clock.
    pub limited_until: Option<i64>,
    pub seen: bool,
    /// Whether it is the follower's job to tell the user of this wait.
    pub follower_alerts: bool,
    /// The latest, oldest first: when, from which state and to which.
    pub transitions: Vec<(HostTime, String, String)>,
    /// The logins from other machines in which it shows.
    pub logins: Vec<Login>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Login {
    /// The pid of its first process.
    pub id: u32,
    pub started: HostTime,
    /// The port that its ssh connection comes from, as the host sees it.
    pub client_port: Option<u16>,
    /// False if it shows another pane of the multiplexer.
    pub is_in_front: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub session: Number,
    pub id: String,
    pub kind: ItemKind,
    pub tool: Option<String>,
    pub text: String,
    pub questions: Vec<Question>,
    pub answerable: bool,
    pub cut: bool,
}

pub fn line(message: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(message).unwrap_or_default();
    line.push(b'\n');
    line
}
