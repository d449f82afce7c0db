//! Which pane a process runs in.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::platform::process;

/// A pane's name. It is stored as it is: `integration/tests/formats.rs` pins its form.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PaneId {
    /// The session's UUID.
    Iterm2(String),
    Tmux {
        server: TmuxServer,
        id: String,
    },
    /// A terminal on another machine, which only escape sequences can reach.
    Remote(PathBuf),
    Wezterm {
        socket: Option<PathBuf>,
        id: String,
    },
    /// Without remote control there is no socket.
    Kitty {
        socket: Option<String>,
        id: String,
    },
    /// It gives its panes no id, so they go by their ttys.
    Ghostty(PathBuf),
}

/// Every server numbers its panes from `%0`, and a new server can take over a socket.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TmuxServer {
    pub socket: PathBuf,
    pub pid: u32,
}

impl TmuxServer {
    /// From `TMUX`, which is `socket,pid,session`.
    pub fn from_variable(tmux: &str) -> Option<Self> {
        // From the right, since the socket's path may hold commas.
        let mut fields = tmux.rsplitn(3, ',').skip(1);
        let pid = fields.next()?.parse().ok()?;
        Some(Self { socket: fields.next()?.into(), pid })
    }
}

impl PaneId {
    /// What `locate` reads.
    const VARIABLES: &[&str] = &[
        "TMUX",
        "TMUX_PANE",
        "ITERM_SESSION_ID",
        "TERM",
        "TERM_PROGRAM",
        "STY",
        "SSH_TTY",
        "WEZTERM_PANE",
        "WEZTERM_UNIX_SOCKET",
        "KITTY_WINDOW_ID",
        "KITTY_LISTEN_ON",
    ];

    pub fn here() -> Option<Self> {
        // A command that an agent runs has no terminal of its own.
        let agent = || std::env::var("CLAUDE_PID").ok()?.parse().ok();
        Self::locate(
            |name| std::env::var(name).ok(),
            || process::tty(agent().unwrap_or(std::process::id())),
        )
    }

    /// By the environment that the process started with.
    pub fn of_process(pid: u32) -> Option<Self> {
        let environment = process::environment(pid, Self::VARIABLES);
        Self::locate(|name| environment.get(name).cloned(), || process::tty(pid))
    }

    pub fn locate(
        variable: impl Fn(&str) -> Option<String>,
        tty: impl FnOnce() -> Option<PathBuf>,
    ) -> Option<Self> {
        let variable = |name| variable(name).filter(|value| !value.is_empty());
        let number = |name| variable(name).filter(|id| id.parse::<u64>().is_ok());
        let wezterm = || {
            Some(Self::Wezterm {
                id: number("WEZTERM_PANE")?,
                socket: variable("WEZTERM_UNIX_SOCKET").map(Into::into),
            })
        };
        let kitty = || {
            Some(Self::Kitty {
                id: number("KITTY_WINDOW_ID")?,
                socket: variable("KITTY_LISTEN_ON"),
            })
        };
        // The part before the colon is the pane's position when its shell started.
        let iterm2 = || {
            Some(Self::Iterm2(variable("ITERM_SESSION_ID")?.rsplit(':').next()?.to_owned()))
                .filter(Self::is_one_pane)
        };
        let remote = || variable("SSH_TTY").map(|tty| Self::Remote(tty.into()));

        // Under tmux or screen, the other variables name wherever the server first started.
        if let Some(tmux) = variable("TMUX") {
            let id = variable("TMUX_PANE").filter(|id| {
                id.strip_prefix('%').is_some_and(|number| number.parse::<u32>().is_ok())
            })?;
            return Some(Self::Tmux { server: TmuxServer::from_variable(&tmux)?, id });
        }
        // A terminal or an editor that was started from a shell inherits that shell's variables too.
        match variable("TERM_PROGRAM").as_deref() {
            _ if variable("STY").is_some() => None,
            _ if variable("TERM").is_some_and(|term| term == "xterm-kitty") => {
                kitty().or_else(remote)
            }
            Some("WezTerm") => wezterm().or_else(remote),
            Some("ghostty") => tty().map(Self::Ghostty),
            None | Some("iTerm.app" | "tmux") => {
                iterm2().or_else(wezterm).or_else(kitty).or_else(remote)
            }
            Some(_) => None,
        }
    }

    /// iTerm2 takes `all` and `active` wherever it takes a session.
    fn is_one_pane(&self) -> bool {
        !matches!(self, Self::Iterm2(id) if ["", "all", "active"].contains(&id.as_str()))
    }

    pub fn terminal(&self) -> &'static str {
        match self {
            Self::Iterm2(_) => "iterm2",
            Self::Tmux { .. } => "tmux",
            Self::Remote(_) => "ssh",
            Self::Wezterm { .. } => "wezterm",
            Self::Kitty { .. } => "kitty",
            Self::Ghostty(_) => "ghostty",
        }
    }
}

/// The pane's id, as its terminal knows it.
impl fmt::Display for PaneId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Iterm2(id)
            | Self::Tmux { id, .. }
            | Self::Wezterm { id, .. }
            | Self::Kitty { id, .. } => f.write_str(id),
            Self::Remote(tty) | Self::Ghostty(tty) => tty.display().fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn locate(environment: &str) -> Option<PaneId> {
        let variables = environment.split(' ').filter_map(|pair| pair.split_once('='));
        PaneId::locate(
            |name| variables.clone().find(|pair| pair.0 == name).map(|pair| pair.1.into()),
            || None,
        )
    }

    #[test]
    fn the_nearest_terminal_wins() {
        let server = TmuxServer { socket: "/a,b/default".into(), pid: 7 };
        for (environment, pane) in [
            ("ITERM_SESSION_ID=w0t1p0:AB-CD TMUX=", Some(PaneId::Iterm2("AB-CD".into()))),
            (
                "ITERM_SESSION_ID=w0t1p0:AB TMUX=/a,b/default,7,0 TMUX_PANE=%3",
                Some(PaneId::Tmux { server, id: "%3".into() }),
            ),
            ("SSH_TTY=/dev/pts/4", Some(PaneId::Remote("/dev/pts/4".into()))),
            ("ITERM_SESSION_ID=w0t1p0:AB TMUX=/a,7,0", None),
            ("ITERM_SESSION_ID=w0t1p0:AB TERM_PROGRAM=vscode", None),
            ("ITERM_SESSION_ID=w0t1p0:AB STY=1.pts", None),
            ("ITERM_SESSION_ID=all", None),
            (
                "ITERM_SESSION_ID=w0:AB TERM_PROGRAM=iTerm.app TERM=xterm-kitty KITTY_WINDOW_ID=2",
                Some(PaneId::Kitty { socket: None, id: "2".into() }),
            ),
            (
                "ITERM_SESSION_ID=w0:AB TERM_PROGRAM=WezTerm WEZTERM_PANE=3",
                Some(PaneId::Wezterm { socket: None, id: "3".into() }),
            ),
            ("TMUX=/a,7,0 TMUX_PANE=main:1", None),
        ] {
            assert_eq!(locate(environment), pane, "{environment}");
        }
    }
}
