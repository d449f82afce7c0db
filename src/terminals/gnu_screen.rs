//! GNU screen, through its command line. A pane is one of its windows, and goes by its number.
//!
//! screen hands over a window's text only in a file, so it has no previews.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use async_trait::async_trait;

use super::detector::{Detector, Sign};
use super::tab_names::{NamedTab, TabNamePainter, Tabs};
use super::viewers::{self, Viewers};
use super::{Connections, LoadPainter, Terminal};
use crate::domain::{PaneId, ServerId, State};
use crate::platform::command::{self, shell_word};
use crate::platform::process;
use crate::protocol::control::Focused;

const NAME: &str = "screen";
pub const TERMINAL: &dyn Terminal = &Screen;
pub const DETECTOR: Detector = Detector {
    sign: Sign::Multiplexer("STY"),
    variables: &["STY", "WINDOW"],
    pane: |environment| {
        let session = environment.get("STY")?;
        let pid = Some(session.split_once('.')?.0.parse().ok()?);
        let server = ServerId { socket: session.into(), pid };
        Some(PaneId::local(NAME, Some(server), environment.number("WINDOW")?))
    },
};

/// It answers nothing while it shows a message.
const DEADLINE: Duration = Duration::from_secs(3);
/// A query gets an empty answer if another `screen` command, such as `-ls`, runs at that moment.
const TRIES: usize = 4;

struct Screen;

#[async_trait]
impl Terminal for Screen {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "GNU screen"
    }

    #[cfg(test)]
    fn summary(&self) -> super::Summary {
        let shows = "A mark in the window's name";
        super::Summary { shows, goes_to: "The pane", tested: "Run: 4.9.0" }
    }

    /// Some builds add their version.
    fn is_program(&self, name: &str) -> bool {
        name.split('-').next() == Some(NAME)
    }

    fn runs(&self, server: &ServerId) -> bool {
        server.pid.is_some_and(is_screen)
    }

    fn is_listable(&self, _: Option<&ServerId>) -> bool {
        false
    }

    fn painter(&self) -> Option<LoadPainter> {
        Some(TabNamePainter::<Session>::load)
    }

    async fn focus(
        &self,
        pane: &PaneId,
        inner: Option<(&PaneId, &str)>,
        daemon: &dyn Connections,
    ) -> Result<Focused> {
        let session = Session::new(pane.server.clone().context("that window has no session")?);
        session.run(&["-X", "@select", &pane.id]).await?;
        Ok(viewers::raise(pane, &session.clients(), inner, daemon).await)
    }

    fn attach_command(&self, pane: &PaneId) -> Option<String> {
        let session = shell_word(&pane.server.as_ref()?.socket.to_string_lossy());
        Some(format!("screen -r {session} -p {pane}"))
    }
}

fn is_screen(pid: u32) -> bool {
    process::name(pid).is_some_and(|name| Screen.is_program(&name))
}

struct Session(ServerId);

impl Session {
    async fn run(&self, arguments: &[&str]) -> Result<String> {
        let by_name = self.run_in(&self.0.socket.to_string_lossy(), arguments).await;
        // The pid alone finds a renamed session, but is ambiguous while a query has its own socket.
        match by_name {
            Err(error) if error.to_string().contains("No screen session found") => {
                self.run_in(&format!("{}.", self.0.pid.unwrap_or_default()), arguments).await
            }
            outcome => outcome,
        }
    }

    /// Returns the last line that it prints. Any before that are about dead sockets.
    async fn run_in(&self, session: &str, arguments: &[&str]) -> Result<String> {
        let pid = self.0.pid.filter(|&pid| is_screen(pid)).context("that screen has ended")?;
        // Versions cannot talk to each other.
        let program = process::executable(pid).unwrap_or(NAME.into());
        let mut screen = command::new(program, ["-S", session]);
        screen.args(arguments).env_remove("STY").envs(process::environment(pid, &["SCREENDIR"]));
        let output = command::output(screen, DEADLINE).await?;
        // It prints its errors as it does its answers.
        let printed = String::from_utf8_lossy(&output.stdout);
        let line = printed.trim_end().rsplit("\r\n").next().unwrap_or_default();
        ensure!(output.status.success(), "screen failed: {line}");
        Ok(line.into())
    }

    /// The number and the name of a window; by default, of the one in front.
    async fn window(&self, id: Option<&str>) -> Result<(String, String)> {
        let chosen = id.into_iter().flat_map(|id| ["-p", id]);
        // Unlike that of `title`, this answer cannot be mistaken for a lost one.
        let query = Vec::from_iter(chosen.chain(["-Q", "@number"]));
        for _ in 0..TRIES {
            let answer = self.run(&query).await?;
            if let Some((number, name)) =
                answer.strip_suffix(')').and_then(|it| it.split_once(" ("))
            {
                return Ok((number.into(), name.into()));
            }
        }
        bail!("screen's answer was lost")
    }

    /// By the numbers that they began with.
    fn windows(&self) -> BTreeSet<String> {
        let is_first = |&pid: &u32| process::parent(pid) == self.0.pid;
        let firsts = process::foreground().filter_map(|it| process::lineage(it.0).find(is_first));
        firsts.filter_map(|pid| process::environment(pid, &["WINDOW"]).remove("WINDOW")).collect()
    }

    /// The server holds the tty of each client open.
    fn clients(&self) -> Vec<u32> {
        let held: BTreeSet<_> = self.0.pid.into_iter().flat_map(process::open_files).collect();
        let clients =
            process::foreground().filter(|(pid, tty)| held.contains(tty) && is_screen(*pid));
        clients.map(|(pid, _)| pid).collect()
    }
}

/// Two queries at once can hang, so only the painter makes any. `@` keeps one off the user's screen.
#[async_trait]
impl Tabs for Session {
    const NAME: &'static str = NAME;
    const FILE: &'static str = "screen.json";

    /// A name cannot hold an emoji.
    fn mark(state: State) -> &'static str {
        match state {
            State::Idle => "[ ] ",
            State::Working => "[*] ",
            State::NeedsInput => "[?] ",
            State::Done => "[+] ",
            State::Error => "[!] ",
        }
    }

    fn new(server: ServerId) -> Self {
        Self(server)
    }

    fn is_running(&self) -> bool {
        Screen.runs(&self.0)
    }

    async fn list(&mut self, ids: &BTreeSet<&str>, _: bool) -> Result<Vec<NamedTab>> {
        let mut tabs = Vec::new();
        // Asking about a window that has closed puts an error on the user's screen.
        let open = if ids.is_empty() { BTreeSet::new() } else { self.windows() };
        for id in ids.iter().filter(|id| open.contains(**id)) {
            match self.window(Some(id)).await.map(|(_, name)| name) {
                Err(error) if error.to_string().contains("Could not find pre-select") => {}
                // It could not be written back as it is.
                Ok(name) if name.contains(char::REPLACEMENT_CHARACTER) => {}
                name => tabs.push(NamedTab::of_one_pane(id, name?)),
            }
        }
        Ok(tabs)
    }

    async fn rename(&mut self, id: &str, name: &str) -> Result<()> {
        let literal = name.replace('\\', r"\\").replace('$', r"\$").replace('^', r"\^");
        self.run(&["-p", id, "-X", "@title", &literal]).await.map(drop)
    }

    async fn viewers(&mut self) -> Result<Viewers> {
        let clients = self.clients();
        let shown = match clients.is_empty() {
            true => None,
            // Versions before 4.1 take no queries.
            false => self.window(None).await.ok(),
        };
        Ok(Viewers::new(clients, shown.into_iter().map(|(number, _)| number).collect()))
    }
}
