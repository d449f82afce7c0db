//! What an agent's own files say about a session, apart from its state.

use serde::{Deserialize, Serialize};

use super::Time;

/// It is stored as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Description {
    /// The name that the user gave the conversation in the agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub given_title: Option<String>,
    /// The title that the agent made up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own_title: Option<String>,
    /// The branch of the folder that the agent is in now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The branch of the folder in which it started.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project_branch: Option<String>,
    /// When the usage limit that refused its latest request ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limited_until: Option<Time>,
}

impl Description {
    pub fn title(&self) -> Option<&String> {
        self.given_title.as_ref().or(self.own_title.as_ref())
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
