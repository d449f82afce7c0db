//! The names of machines and sessions.

use std::fmt;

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

    /// A name goes to ssh as it is, so it must not be able to pass for an option or a command.
    pub fn named(name: &str) -> Result<Self, String> {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "._-@".contains(c);
        if name.eq_ignore_ascii_case(Self::LOCAL.as_str()) {
            return Err(format!("{name:?} stands for this machine; choose another name"));
        }
        if name.len() > 100
            || !name.starts_with(|c: char| c.is_ascii_alphanumeric())
            || !name.chars().all(is_allowed)
        {
            return Err("a host's name has letters, digits and . _ - @, and starts with a letter \
                        or a digit"
                .into());
        }
        Ok(Self(Some(name.into())))
    }

    pub fn as_str(&self) -> &str {
        self.0.as_deref().unwrap_or("local")
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.as_str().eq_ignore_ascii_case(name)
    }
}

impl fmt::Display for HostId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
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
