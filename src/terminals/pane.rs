//! Which pane a process runs in.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// A pane's name. It is stored as it is, so its form is fixed by the format fixture.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pane {
    /// The session's UUID.
    Iterm2(String),
    Tmux {
        server: TmuxServer,
        id: String,
    },
    /// A terminal on another machine, which only escape sequences can reach.
    Remote(PathBuf),
}

/// Every server numbers its panes from `%0`, and a new server can take over a socket.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TmuxServer {
    pub socket: PathBuf,
    pub pid: u32,
}

impl Pane {
    /// What `locate` reads.
    pub const VARIABLES: &[&str] =
        &["TMUX", "TMUX_PANE", "ITERM_SESSION_ID", "TERM_PROGRAM", "STY", "SSH_TTY"];

    pub fn here() -> Option<Self> {
        Self::locate(|name| std::env::var(name).ok())
    }

    pub fn locate(variable: impl Fn(&str) -> Option<String>) -> Option<Self> {
        let variable = |name| variable(name).filter(|value| !value.is_empty());
        // Under tmux or screen, `ITERM_SESSION_ID` names wherever the server first started.
        if let Some(tmux) = variable("TMUX") {
            return Self::in_tmux(&tmux, variable("TMUX_PANE")?);
        }
        // An editor that was started from a shell hands the shell's variables to its terminals.
        let is_inherited = variable("STY").is_some()
            || variable("TERM_PROGRAM").is_some_and(|name| name != "iTerm.app" && name != "tmux");
        if is_inherited {
            return None;
        }
        match variable("ITERM_SESSION_ID") {
            // The part before the colon is the pane's position when its shell started.
            Some(id) => id
                .rsplit(':')
                .next()
                .map(|uuid| Self::Iterm2(uuid.to_owned()))
                .filter(Self::is_one_pane),
            None => variable("SSH_TTY").map(|tty| Self::Remote(tty.into())),
        }
    }

    fn in_tmux(tmux: &str, id: String) -> Option<Self> {
        // From the right, since the socket's path may hold commas.
        let mut fields = tmux.rsplitn(3, ',').skip(1);
        let pid = fields.next()?.parse().ok()?;
        let server = TmuxServer { socket: fields.next()?.into(), pid };
        id.strip_prefix('%')?.parse::<u32>().ok()?;
        Some(Self::Tmux { server, id })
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
        }
    }
}

/// The pane's id, as its terminal knows it.
impl fmt::Display for Pane {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Iterm2(id) | Self::Tmux { id, .. } => f.write_str(id),
            Self::Remote(tty) => tty.display().fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn locate(environment: &str) -> Option<Pane> {
        let variables = environment.split(' ').filter_map(|pair| pair.split_once('='));
        Pane::locate(|name| variables.clone().find(|pair| pair.0 == name).map(|pair| pair.1.into()))
    }

    #[test]
    fn the_nearest_terminal_wins() {
        let server = TmuxServer { socket: "/a,b/default".into(), pid: 7 };
        for (environment, pane) in [
            ("ITERM_SESSION_ID=w0t1p0:AB-CD TMUX=", Some(Pane::Iterm2("AB-CD".into()))),
            (
                "ITERM_SESSION_ID=w0t1p0:AB TMUX=/a,b/default,7,0 TMUX_PANE=%3",
                Some(Pane::Tmux { server, id: "%3".into() }),
            ),
            ("SSH_TTY=/dev/pts/4", Some(Pane::Remote("/dev/pts/4".into()))),
            ("ITERM_SESSION_ID=w0t1p0:AB TMUX=/a,7,0", None),
            ("ITERM_SESSION_ID=w0t1p0:AB TERM_PROGRAM=vscode", None),
            ("ITERM_SESSION_ID=w0t1p0:AB STY=1.pts", None),
            ("ITERM_SESSION_ID=all", None),
            ("TMUX=/a,7,0 TMUX_PANE=main:1", None),
        ] {
            assert_eq!(locate(environment), pane, "{environment}");
        }
    }
}
