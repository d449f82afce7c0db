//! The journal's format: one JSON object a line. It holds ids and kinds, never a prompt or a
//! tool's input or output. New fields and kinds may be added; readers skip what they do not know.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::domain::{
    ConversationId, Dialog, DialogId, Event, Launch, PaneId, Request, Time, Tool, Unfinished,
};
use crate::protocol::address;

/// Version 1 differs only in the form of a pane.
const VERSION: u32 = 2;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    v: u32,
    /// When the writer started.
    #[serde(with = "chrono::serde::ts_microseconds")]
    pub at: Time,
    pub entry: Entry,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    Hook(Box<Hook>),
    /// Names a pane, or with no text takes its name away.
    Label {
        pane: PaneId,
        text: Option<String>,
    },
    Resumed(Box<Resumed>),
    /// `restore` is no longer to offer this conversation.
    Dismissed(ConversationId),
    /// The sessions that have ended by now are to be forgotten.
    RecentCleared,
}

/// From `headsup resume`, whose process is about to become the agent.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Resumed {
    pub hook: Hook,
    pub launch: Launch,
    pub transcript: Option<PathBuf>,
    pub title: Option<String>,
    /// The one that its name had.
    pub number: Option<u32>,
    pub unfinished: Option<Unfinished>,
    /// Whether `headsup restore` listed it.
    #[serde(default)]
    pub was_offered: bool,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Hook {
    pub agent: String,
    pub pid: u32,
    pub started: u64,
    pub pane: Option<PaneId>,
    pub report: Report,
}

/// What an agent's module makes of one payload.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    pub kind: Kind,
    /// A headless or nested run, or a background job, which no user is watching.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unattended: bool,
    /// The process is a server that runs many sessions, and whose pane is none of theirs.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub shared: bool,
    /// With `Closed`: the user has asked it to exit.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub on_purpose: bool,
    /// For a shared session: text that the title of its true pane would contain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title_mark: Option<String>,
    /// Tells apart sessions of one process, where `session_id` does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<String>,
    /// Shown as the detail until another replaces it. Empty takes it away.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<PathBuf>,
    /// The conversation's title, and the branch of `cwd`. Empty takes either away.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// Where the session started, if `cwd` is now below it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project_dir: Option<PathBuf>,
    /// The agent's config folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub home: Option<PathBuf>,
    /// The history file and its length, which orders its lines against this event without a clock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history: Option<(PathBuf, u64)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subagent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialog: Option<DialogId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub background_agents: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub background_shells: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Opened,
    /// The agent is about to exit.
    Closed,
    Prompted,
    /// Work has begun, with no prompt that could be queued.
    Working,
    ToolStarted,
    ToolFinished,
    ToolsSettled,
    AskedPermission,
    AskedQuestion,
    AskedPlan,
    Answered,
    Finished,
    Failed,
    Interrupted,
    /// Interrupted, in an agent that always leaves something on the screen.
    Stopped,
    PromptFree,
    Abandoned,
    SubagentStopped,
    CompactionStarted,
    CompactionFinished,
    /// The session's details have changed, but not its state.
    Noted,
    #[default]
    #[serde(other)]
    Unknown,
}

impl Record {
    pub fn new(at: Time, entry: Entry) -> Self {
        Self { v: VERSION, at, entry }
    }

    pub fn encode(&self) -> serde_json::Result<Vec<u8>> {
        serde_json::to_vec(self)
    }

    /// `None` for a torn line, or one in a later format.
    pub fn decode(line: &[u8]) -> Option<Self> {
        Self::decode_current(line).or_else(|| Self::decode_version_1(line))
    }

    /// For the hook, which reads only what it has just written, and so need link no migration.
    pub fn decode_current(line: &[u8]) -> Option<Self> {
        serde_json::from_slice(line).ok().filter(|record: &Self| record.v == VERSION)
    }

    fn decode_version_1(line: &[u8]) -> Option<Self> {
        let mut record = serde_json::from_slice(line).ok().filter(|it: &Value| it["v"] == 1)?;
        for place in ["/entry/hook/pane", "/entry/label/pane"] {
            if let Some(pane) = record.pointer_mut(place) {
                *pane = json!(address::deserialize(pane.take()).ok()?);
            }
        }
        Some(Self { v: VERSION, ..serde_json::from_value(record).ok()? })
    }
}

impl Report {
    /// What tells its session from others of the same process, if there can be any.
    pub fn thread_name(&self) -> Option<&String> {
        self.thread.as_ref().or(self.session_id.as_ref().filter(|_| self.shared))
    }

    /// `None` for the kinds that are not about the session's state.
    pub fn events(&self) -> Option<Vec<Event>> {
        let subagent = || self.subagent.clone();
        let tool = || Tool {
            id: self.call_id.clone().unwrap_or_default(),
            name: self.tool.clone(),
            subagent: subagent(),
        };
        let asked = |request| {
            Event::Asked(Dialog {
                request,
                tool: self.tool.clone(),
                subagent: subagent(),
                id: self.dialog,
            })
        };
        Some(vec![match self.kind {
            Kind::Closed | Kind::Unknown => return None,
            Kind::Noted => return Some(Vec::new()),
            Kind::Working => return Some(vec![Event::Answered, Event::Continued]),
            Kind::Stopped => return Some(vec![Event::Output, Event::Interrupted]),
            Kind::Opened => Event::Opened,
            Kind::Prompted => Event::Prompted,
            Kind::ToolStarted => Event::ToolStarted(tool()),
            Kind::ToolFinished => Event::ToolFinished(tool()),
            Kind::ToolsSettled => Event::ToolsSettled { subagent: subagent() },
            Kind::AskedPermission => asked(Request::Permission),
            Kind::AskedQuestion => asked(Request::Question),
            Kind::AskedPlan => asked(Request::Plan),
            Kind::Answered => Event::Answered,
            Kind::Finished => Event::Finished {
                agents: self.background_agents.clone(),
                shells: self.background_shells.unwrap_or(0),
            },
            Kind::Failed => {
                Event::Failed { kind: self.error.clone().unwrap_or_else(|| "error".into()) }
            }
            Kind::Interrupted => Event::Interrupted,
            Kind::PromptFree => Event::PromptFree,
            Kind::Abandoned => Event::Abandoned,
            Kind::SubagentStopped => Event::SubagentStopped { id: subagent().unwrap_or_default() },
            Kind::CompactionStarted => Event::CompactionStarted,
            Kind::CompactionFinished => Event::CompactionFinished,
        }])
    }
}
