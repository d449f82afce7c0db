//! The names of machines and sessions.

use serde::{Deserialize, Serialize};

use super::Time;

/// A machine, by the name that the settings give it. This one has none.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct HostId(Option<String>);

impl HostId {
    pub const LOCAL: Self = Self(None);

    pub fn is_local(&self) -> bool {
        self.0.is_none()
    }
}

/// One run of an agent. Its host chooses the number, which stays the same after the process has
/// ended. The agent's own id for the conversation can change within a run, as with `/clear`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SessionId {
    #[serde(default, skip_serializing_if = "HostId::is_local")]
    pub host: HostId,
    pub id: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lifecycle {
    #[default]
    Live,
    /// Its host does not answer, so it may or may not be running.
    Unreachable,
    /// Its agent, conversation id, folders and pane are kept, which is what a resume needs.
    Ended { at: Time },
}
