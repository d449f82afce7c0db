//! What a conversation takes along when it is resumed. All of it is stored as it is.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// An agent's name, and its own id for a conversation.
pub type ConversationId = (String, String);

/// How an agent was started, as far as that may be stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Launch {
    /// Only those that the agent's `Resume` lists.
    pub flags: Vec<String>,
    /// Its config folder, unless that is the default.
    pub home: Option<PathBuf>,
}

/// What the user had not dealt with when a session went down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unfinished {
    Turn,
    Request,
    Failure,
    #[serde(other)]
    Reply,
}

impl Unfinished {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Turn => "turn cut off",
            Self::Request => "turn cut off at a request",
            Self::Failure => "unread error",
            Self::Reply => "unread reply",
        }
    }
}
