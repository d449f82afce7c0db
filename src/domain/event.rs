//! What can happen to a session, whichever agent runs it.

use serde::{Deserialize, Serialize};

use super::{Time, Unfinished};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// A new, cleared or resumed conversation.
    Opened,
    /// A prompt was submitted. It starts a turn, or queues behind the one that runs.
    Prompted,
    /// The history shows a prompt being taken up. It can arrive after that turn has ended.
    PromptTaken,
    /// A prompt was turned away before its turn began.
    PromptRefused,
    /// The turn has produced something to read.
    Output,
    ToolStarted(Tool),
    /// A tool got past its permission check.
    ToolAllowed(Tool),
    ToolFinished(Tool),
    /// Every tool call of one reply has run or been refused.
    ToolsSettled {
        subagent: Option<String>,
    },
    Asked(Dialog),
    Answered,
    /// One of several requests that wait at once, and whose dialogs show one after another.
    RequestQueued {
        id: String,
    },
    RequestSettled {
        id: String,
    },
    /// The turn ended by itself, leaving this work in the background.
    Finished {
        agents: Vec<String>,
        shells: usize,
    },
    /// Work goes on, or begins, with no prompt: a hook blocked the stop, or a command runs.
    Continued,
    /// As `Continued`, from a history whose line may be written only after that turn has ended.
    ContinuedAt(Time),
    Failed {
        kind: String,
    },
    /// The user stopped the turn.
    Interrupted,
    /// The prompt has been free for a while.
    PromptFree,
    /// The prompt is free. If a turn was still running, the user has stopped it.
    Abandoned,
    /// It runs in the background, so the session works until it stops.
    SubagentStarted {
        id: String,
    },
    SubagentStopped {
        id: String,
    },
    /// A compaction that the user asked for, outside any turn.
    CompactionStarted,
    CompactionFinished,
    /// It may have been one in mid-turn, which changes nothing.
    AnyCompactionEnded,
    /// What the agent itself says that it is doing. `None` when it has stopped saying.
    Published(Option<Activity>),
    /// Its process has been stopped, as by Ctrl-Z.
    Suspended,
    Resumed,
    /// Its conversation has been brought back, with this left over from before.
    Restored(Unfinished),
    /// The user is looking at the session.
    Seen,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tool {
    pub id: String,
    pub name: Option<String>,
    /// `None` on the main thread.
    pub subagent: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dialog {
    pub request: Request,
    pub tool: Option<String>,
    pub subagent: Option<String>,
    /// Set if its hook has handed the daemon its text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<DialogId>,
}

/// When the dialog's hook started, which tells it from every other dialog of its session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DialogId(#[serde(with = "chrono::serde::ts_microseconds")] pub Time);

/// What a dialog wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Permission,
    Question,
    Plan,
    /// A menu that the user opened, which asks for nothing.
    Menu,
    /// An answer before the session can begin, such as whether to trust the folder.
    Startup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    Busy,
    Free,
    #[serde(rename = "shell")]
    FreeWithShell,
    #[serde(untagged)]
    Dialog(Request),
}

impl Request {
    pub fn name(self) -> &'static str {
        match self {
            Self::Permission => "permission",
            Self::Question => "question",
            Self::Plan => "plan approval",
            Self::Menu => "menu",
            Self::Startup => "start-up dialog",
        }
    }
}

impl Event {
    /// For `headsup explain` and traces.
    pub fn describe(&self) -> &'static str {
        match self {
            Self::Opened => "conversation opened",
            Self::Prompted => "prompt submitted",
            Self::PromptTaken => "prompt taken up",
            Self::PromptRefused => "prompt blocked by a hook",
            Self::Output => "reply written",
            Self::ToolStarted(_) => "tool started",
            Self::ToolAllowed(_) => "tool allowed",
            Self::ToolFinished(_) => "tool finished",
            Self::ToolsSettled { .. } => "tools settled",
            Self::Asked(_) => "dialog opened",
            Self::Answered | Self::RequestSettled { .. } => "dialog answered",
            Self::RequestQueued { .. } => "request queued",
            Self::Finished { .. } => "turn finished",
            Self::Continued | Self::ContinuedAt(_) => "work began",
            Self::Failed { .. } => "turn failed",
            Self::Interrupted => "interrupted",
            Self::PromptFree => "prompt left free",
            Self::Abandoned => "prompt came free",
            Self::SubagentStarted { .. } => "background agent started",
            Self::SubagentStopped { .. } => "subagent stopped",
            Self::CompactionStarted => "compaction started",
            Self::CompactionFinished | Self::AnyCompactionEnded => "compaction finished",
            Self::Published(Some(Activity::Busy)) => "status file: busy",
            Self::Published(Some(Activity::Dialog(_))) => "status file: dialog",
            Self::Published(Some(Activity::Free)) => "status file: free prompt",
            Self::Published(Some(Activity::FreeWithShell)) => "status file: background shell",
            Self::Published(None) => "status file: silent",
            Self::Suspended => "process stopped",
            Self::Resumed => "process continued",
            Self::Restored(_) => "restored",
            Self::Seen => "looked at",
        }
    }
}
