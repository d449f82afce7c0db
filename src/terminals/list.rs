//! The list of terminals, and the questions that go to all of them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::detector::{Detector, Environment, Sign};
use super::terminal::{LoadPainter, Terminal};
use crate::domain::{PaneId, ServerId};

/// Two tables, so that the hook, which only detects, links none of the rest.
macro_rules! terminals {
    ($($module:ident),+) => {
        pub const DETECTORS: &[Detector] = &[$(super::$module::DETECTOR),+];
        pub const TERMINALS: &[&dyn Terminal] = &[$(super::$module::TERMINAL),+];
    };
}

// Among equal signs, or with none, the first whose variables are set wins.
terminals!(
    tmux,
    zellij,
    gnu_screen,
    iterm2,
    terminal_app,
    wezterm,
    kitty,
    ghostty,
    vscode,
    warp,
    alacritty,
    foot,
    gnome_terminal,
    konsole,
    ssh,
    windows_terminal,
    other
);

/// One that a later version has stored, or another machine has named.
struct Unknown;

impl Terminal for Unknown {
    fn name(&self) -> &'static str {
        "that terminal"
    }

    #[cfg(test)]
    fn summary(&self) -> super::Summary {
        unreachable!("it is not in the list")
    }
}

pub fn named(name: &str) -> &'static dyn Terminal {
    TERMINALS.iter().copied().find(|terminal| terminal.name() == name).unwrap_or(&Unknown)
}

pub fn of(pane: &PaneId) -> &'static dyn Terminal {
    named(&pane.terminal)
}

pub fn painters() -> impl Iterator<Item = (&'static str, LoadPainter)> {
    TERMINALS.iter().filter_map(|terminal| Some((terminal.name(), terminal.painter()?)))
}

impl ServerId {
    pub fn is_running(&self) -> bool {
        TERMINALS.iter().any(|terminal| terminal.runs(self))
    }
}

/// One running copy of a terminal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instance {
    name: &'static str,
    pub server: Option<ServerId>,
}

impl Instance {
    pub fn of(pane: &PaneId) -> Self {
        Self { name: of(pane).name(), server: pane.server.clone() }
    }

    /// Those among `servers` whose panes can be listed, and with `has_api` the one with no server.
    pub fn listable(servers: &BTreeSet<ServerId>, has_api: bool) -> impl Iterator<Item = Self> {
        servers.iter().map(Some).chain(has_api.then_some(None)).filter_map(|server| {
            let terminal = TERMINALS.iter().find(|terminal| terminal.is_listable(server))?;
            Some(Self { name: terminal.name(), server: server.cloned() })
        })
    }

    pub fn terminal(&self) -> &'static dyn Terminal {
        named(self.name)
    }

    /// A name for one of its windows, tabs or panes that nothing in another terminal has.
    pub fn key(&self, id: &str) -> String {
        match self.server.as_ref().and_then(|server| server.pid) {
            Some(pid) => format!("{}:{pid}:{id}", self.name),
            None => format!("{}:{id}", self.name),
        }
    }
}

/// Whether a process of this name may be a client that shows a multiplexer's panes.
pub fn is_multiplexer(program: &str) -> bool {
    let mut all = DETECTORS.iter().zip(TERMINALS);
    all.any(|(it, terminal)| {
        matches!(it.sign, Sign::Multiplexer(_)) && terminal.is_program(program)
    })
}

/// All that [`locate`] reads.
pub fn variables() -> Vec<&'static str> {
    let own = DETECTORS.iter().flat_map(|detector| detector.variables).copied();
    let signs = DETECTORS.iter().filter_map(|detector| match detector.sign {
        Sign::Variable(name) => Some(name),
        _ => None,
    });
    own.chain(signs).chain(["TERM", "TERM_PROGRAM"]).collect()
}

/// The pane that an environment names. `confirm` tells whether it is the right one.
pub fn locate(
    variable: &dyn Fn(&str) -> Option<String>,
    tty: &dyn Fn() -> Option<PathBuf>,
) -> Option<PaneId> {
    let environment = &Environment { variable, tty };
    let shown = DETECTORS.iter().filter(|detector| environment.shows(&detector.sign));
    // Any other program, such as an editor, has only inherited a terminal's variables.
    let is_unlisted =
        || !matches!(environment.get("TERM_PROGRAM").as_deref(), None | Some("iTerm.app" | "tmux"));
    let pane = match shown.min_by_key(|detector| detector.sign.rank()) {
        Some(Detector { sign: Sign::Multiplexer(_), pane, .. }) => return pane(environment),
        Some(Detector { sign: Sign::Variable(_), .. }) | None if is_unlisted() => None,
        // ssh passes on a terminal's sign, but not its own variables.
        Some(Detector { pane, .. }) => {
            pane(environment).or_else(|| (super::ssh::DETECTOR.pane)(environment))
        }
        None => return DETECTORS.iter().find_map(|detector| (detector.pane)(environment)),
    };
    pane.or_else(|| (super::other::DETECTOR.pane)(environment))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terminals::Unsupported;

    #[test]
    fn the_nearest_terminal_wins() {
        let server = ServerId { socket: "/a,b/default".into(), pid: Some(7) };
        let pane = |terminal, id| Some(PaneId::local(terminal, None, id));
        let on = |terminal, socket: &str, pid| {
            Some(PaneId::local(terminal, Some(ServerId { socket: socket.into(), pid }), "1"))
        };
        for (environment, expected) in [
            ("ITERM_SESSION_ID=w0t1p0:AB-CD TMUX=", pane("iterm2", "AB-CD")),
            (
                "ITERM_SESSION_ID=w0t1p0:AB TMUX=/a,b/default,7,0 TMUX_PANE=%3",
                Some(PaneId::local("tmux", Some(server), "%3")),
            ),
            ("SSH_TTY=/dev/pts/4", pane("ssh", "/dev/pts/4")),
            ("SSH_TTY=/dev/pts/4 TERM=xterm-kitty", pane("ssh", "/dev/pts/4")),
            ("ITERM_SESSION_ID=w0t1p0:AB TMUX=/a,7,0", None),
            ("ITERM_SESSION_ID=w0t1p0:AB TERM_PROGRAM=vscode", pane("vscode", "/dev/own")),
            ("ITERM_SESSION_ID=w0t1p0:AB STY=1.pts", None),
            ("ITERM_SESSION_ID=all", None),
            ("TERM_PROGRAM=WezTerm TERM=xterm-kitty KITTY_WINDOW_ID=2", pane("kitty", "2")),
            (
                "ITERM_SESSION_ID=w0:AB TERM_PROGRAM=iTerm.app TERM=xterm-kitty KITTY_WINDOW_ID=2",
                pane("kitty", "2"),
            ),
            ("ITERM_SESSION_ID=w0:AB TERM_PROGRAM=WezTerm WEZTERM_PANE=3", pane("wezterm", "3")),
            ("ITERM_SESSION_ID=w0:AB TERM_PROGRAM=ghostty", pane("ghostty", "/dev/own")),
            ("TMUX=/a,7,0 TMUX_PANE=main:1", None),
            ("WT_SESSION=5720ee6d", pane("windows-terminal", "/dev/own")),
            ("TERM=xterm", pane("other", "/dev/own")),
            ("TERM=dumb", None),
            ("TERM=eterm-color SSH_TTY=/dev/pts/4", None),
            ("TERM=foot SSH_TTY=/dev/pts/4", pane("ssh", "/dev/pts/4")),
            ("TERM=foot KITTY_WINDOW_ID=2", pane("foot", "/dev/own")),
            ("KITTY_WINDOW_ID=2 ALACRITTY_LOG=/l", pane("alacritty", "/dev/own")),
            ("TERM=xterm ALACRITTY_LOG=/l TERM_PROGRAM=zed", pane("other", "/dev/own")),
            (
                "ITERM_SESSION_ID=w0:AB ZELLIJ_SESSION_NAME=a ZELLIJ_PANE_ID=1",
                on("zellij", "a", None),
            ),
            ("ITERM_SESSION_ID=w0:AB STY=7.a WINDOW=1", on("screen", "7.a", Some(7))),
            (
                "WEZTERM_PANE=3 KONSOLE_DBUS_SESSION=/Sessions/1 KONSOLE_DBUS_SERVICE=:1.5",
                on("konsole", ":1.5", None),
            ),
        ] {
            let variables = environment.split(' ').filter_map(|pair| pair.split_once('='));
            let variable =
                |name: &str| variables.clone().find(|it| it.0 == name).map(|it| it.1.into());
            assert_eq!(locate(&variable, &|| Some("/dev/own".into())), expected, "{environment}");
        }
    }

    #[tokio::test]
    async fn what_a_terminal_leaves_out_is_unsupported() {
        for name in ["ghostty", "from-the-future"] {
            let refusal = named(name).mirror(None, "/h".as_ref()).await.err().unwrap();
            assert!(refusal.is::<Unsupported>(), "{refusal}");
        }
    }
}
