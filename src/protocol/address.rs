//! The form that a pane has in `status --json`, and had in version 1 of the checkpoint and the
//! journal. Its list is closed: any other pane appears as a plain [`PaneId`].

use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::domain::{PaneId, ServerId};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Address {
    Iterm2(String),
    Tmux {
        server: ServerId,
        id: String,
    },
    Remote(String),
    Wezterm {
        socket: Option<PathBuf>,
        id: String,
    },
    Kitty {
        socket: Option<PathBuf>,
        id: String,
    },
    Ghostty(String),
    #[serde(untagged)]
    Plain(PaneId),
}

impl Address {
    fn of(pane: &PaneId) -> Self {
        let id = pane.id.clone();
        match (&*pane.terminal, pane.server.clone()) {
            _ if !pane.host.is_local() => Self::Plain(pane.clone()),
            ("iterm2", _) => Self::Iterm2(id),
            ("tmux", Some(server)) => Self::Tmux { server, id },
            ("ssh", _) => Self::Remote(id),
            ("wezterm", server) => Self::Wezterm { socket: server.map(|it| it.socket), id },
            ("kitty", server) => Self::Kitty { socket: server.map(|it| it.socket), id },
            ("ghostty", _) => Self::Ghostty(id),
            _ => Self::Plain(pane.clone()),
        }
    }

    fn into_pane(self) -> PaneId {
        match self {
            Self::Iterm2(id) => PaneId::local("iterm2", None, id),
            Self::Tmux { server, id } => PaneId::local("tmux", Some(server), id),
            Self::Remote(tty) => PaneId::local("ssh", None, tty),
            Self::Wezterm { socket, id } => PaneId::local("wezterm", socket.map(ServerId::at), id),
            Self::Kitty { socket, id } => PaneId::local("kitty", socket.map(ServerId::at), id),
            Self::Ghostty(tty) => PaneId::local("ghostty", None, tty),
            Self::Plain(pane) => pane,
        }
    }
}

pub fn serialize<S: Serializer>(pane: &Option<PaneId>, to: S) -> Result<S::Ok, S::Error> {
    pane.as_ref().map(Address::of).serialize(to)
}

/// Reads either form.
pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<PaneId>, D::Error> {
    Ok(Option::deserialize(from)?.map(Address::into_pane))
}

pub fn deserialize_required<'de, D: Deserializer<'de>>(from: D) -> Result<PaneId, D::Error> {
    Address::deserialize(from).map(Address::into_pane)
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use serde_json::value::Serializer;

    use super::*;

    #[test]
    fn each_pane_of_version_1_opens_and_prints_as_it_did() {
        let server = json!({"socket": "/s", "pid": 7});
        let far = json!({"host": "box", "terminal": "iterm2", "id": "A"});
        let later = json!({"terminal": "zellij", "server": {"socket": "/z"}, "id": "1"});
        for (address, stored) in [
            (json!({"iterm2": "A"}), json!({"terminal": "iterm2", "id": "A"})),
            (
                json!({"tmux": {"server": server, "id": "%3"}}),
                json!({"terminal": "tmux", "server": server, "id": "%3"}),
            ),
            (json!({"remote": "/dev/a"}), json!({"terminal": "ssh", "id": "/dev/a"})),
            (json!({"ghostty": "/dev/a"}), json!({"terminal": "ghostty", "id": "/dev/a"})),
            (
                json!({"wezterm": {"socket": null, "id": "3"}}),
                json!({"terminal": "wezterm", "id": "3"}),
            ),
            (
                json!({"kitty": {"socket": "unix:/k", "id": "2"}}),
                json!({"terminal": "kitty", "server": {"socket": "unix:/k"}, "id": "2"}),
            ),
            (far.clone(), far),
            (later.clone(), later),
        ] {
            let pane = deserialize(&address).unwrap();
            assert_eq!(json!(pane), stored);
            assert_eq!(deserialize(&stored).unwrap(), pane);
            assert_eq!(serialize(&pane, Serializer).unwrap().to_string(), address.to_string());
        }
    }
}
