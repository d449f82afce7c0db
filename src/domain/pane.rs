//! The name of a pane, in any terminal on any machine.

use std::borrow::Cow;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{HostId, SessionId};

/// It is stored as it is: `integration/tests/formats/` pins its form.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PaneId {
    #[serde(default, skip_serializing_if = "HostId::is_local")]
    pub host: HostId,
    pub terminal: Cow<'static, str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server: Option<ServerId>,
    /// As its terminal knows it.
    pub id: String,
}

/// One running copy of a terminal, for those that number their panes anew in each.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ServerId {
    pub socket: PathBuf,
    /// Needed where a new server can take over the socket.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pid: Option<u32>,
}

impl PaneId {
    pub fn local(terminal: &'static str, server: Option<ServerId>, id: impl Into<String>) -> Self {
        Self { host: HostId::LOCAL, terminal: terminal.into(), server, id: id.into() }
    }

    /// Stands for wherever a session on another machine is. Only its host knows the real pane.
    pub fn of_remote(SessionId { host, id }: &SessionId) -> Self {
        Self { host: host.clone(), terminal: "remote".into(), server: None, id: id.to_string() }
    }

    /// The session that [`Self::of_remote`] was given.
    pub fn remote_session(&self) -> Option<SessionId> {
        let id = self.id.parse().ok().filter(|_| !self.host.is_local())?;
        Some(SessionId { host: self.host.clone(), id })
    }
}

impl ServerId {
    pub fn at(socket: impl Into<PathBuf>) -> Self {
        Self { socket: socket.into(), pid: None }
    }
}

impl fmt::Display for PaneId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.id)
    }
}
