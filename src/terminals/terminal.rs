//! All that a terminal can be asked. Whatever its module leaves out is [`Unsupported`].

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use async_trait::async_trait;

use super::dialect::Dialect;
use super::opener::Opener;
use super::plan::{Level, Placements, Preset, Tile, Window};
use super::screen::Screen;
use super::{HostTerminals, Paint, PaintChange, TmuxVisibility};
use crate::domain::{PaneId, ServerId};
use crate::platform::paths::Paths;
use crate::protocol::control::Focused;
use crate::settings::{Color, Settings};

/// The error for what a terminal can never do. It holds the message for the user.
#[derive(Debug)]
pub struct Unsupported(pub String);

impl fmt::Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Unsupported {}

fn unsupported<T>(terminal: &str, action: &str) -> Result<T> {
    bail!(Unsupported(format!("{terminal} has no way to {action}")))
}

#[async_trait]
pub trait Terminal: Sync {
    /// As in a [`PaneId`].
    fn name(&self) -> &'static str;

    /// As users write it.
    fn title(&self) -> &'static str {
        self.name()
    }

    #[cfg(test)]
    fn summary(&self) -> Summary;

    /// Whether a process of this name is the terminal itself.
    fn is_program(&self, _name: &str) -> bool {
        false
    }

    /// Adds what the environment of `pid`, which runs in the pane, does not tell.
    fn complete(&self, pane: PaneId, _pid: u32) -> PaneId {
        pane
    }

    /// Whether this is one of its servers, and still runs.
    fn runs(&self, _server: &ServerId) -> bool {
        false
    }

    /// Whether it may have panes there that can be listed.
    fn is_listable(&self, server: Option<&ServerId>) -> bool {
        server.is_some_and(|server| self.runs(server))
    }

    /// Whether a script that runs in the pane would call it `name`.
    fn is_called(&self, pane: &PaneId, name: &str) -> bool {
        name == pane.id
    }

    /// The escape sequences that paint it, if any do.
    fn dialect(&self) -> Option<&'static Dialect> {
        None
    }

    /// The pane's tty, if its id tells.
    fn tty<'a>(&self, _pane: &'a PaneId) -> Option<&'a Path> {
        None
    }

    /// What paints it through a command line or a socket. The daemon gives it an actor.
    fn painter(&self) -> Option<LoadPainter> {
        None
    }

    /// Paints `panes`, which are all of its own, and restores the rest, with no daemon and no
    /// escape sequences. Returns an outcome for each connection that it had to try.
    async fn paint_once(
        &self,
        panes: Vec<PaintChange>,
        paths: &Paths,
        _: &Settings,
    ) -> Result<Vec<Result<()>>> {
        let Some(load) = self.painter() else {
            return unsupported(self.title(), "take a colour but by escape sequence");
        };
        let panes: Vec<_> = panes.into_iter().filter_map(|it| Some((it.pane, it.paint?))).collect();
        let outcomes = load(paths.state_dir.clone())?.paint(&panes).await;
        Ok(outcomes.into_iter().map(|(_, outcome)| outcome).collect())
    }

    /// Brings the pane to the front. `inner` is the multiplexer's pane for whose sake it does so,
    /// with the tty of the client that shows it.
    async fn focus(
        &self,
        _pane: &PaneId,
        _inner: Option<(&PaneId, &str)>,
        _: &dyn Connections,
    ) -> Result<Focused> {
        unsupported(self.title(), "bring a pane forward")
    }

    /// The shell command that shows a pane which `focus` has found detached.
    fn attach_command(&self, _pane: &PaneId) -> Option<String> {
        None
    }

    /// The text on the pane's screen.
    async fn text(&self, _pane: &PaneId, _: &dyn Connections) -> Result<String> {
        unsupported(self.title(), "read a pane back")
    }

    /// The pane's screen and tty. It fails if keys would not reach the program there.
    async fn screen_for_typing(
        &self,
        _pane: &PaneId,
        _: &dyn Connections,
    ) -> Result<(Screen, PathBuf)> {
        unsupported(self.title(), "type into a pane")
    }

    /// Types into this pane alone, even where the user's own keys go to several.
    async fn type_in(&self, _pane: &PaneId, _input: Input, _: &dyn Connections) -> Result<()> {
        unsupported(self.title(), "type into a pane")
    }

    /// The colour that the terminal itself says the pane has.
    async fn shown_color(&self, _pane: &PaneId, _: &dyn Connections) -> Result<Option<Color>> {
        unsupported(self.title(), "read a colour back")
    }

    async fn titles(
        &self,
        _server: Option<&ServerId>,
        _: &dyn Connections,
    ) -> Result<Vec<(PaneId, String)>> {
        unsupported(self.title(), "read titles")
    }

    async fn mirror(&self, _server: Option<&ServerId>, _home: &Path) -> Result<Box<dyn Mirror>> {
        unsupported(self.title(), "list its panes")
    }

    /// Whether the copy of the terminal that had this pane is known to have quit.
    fn has_quit(&self, pane: &PaneId, _home: &Path) -> bool {
        pane.server.as_ref().is_some_and(|server| server.pid.is_some() && !self.runs(server))
    }

    /// Where its panes are, for `headsup restore`. The daemon asks when a session appears, and
    /// each minute. A terminal with an actor of its own publishes them from there instead.
    async fn placements(&self, _server: Option<&ServerId>) -> Result<Placements> {
        unsupported(self.title(), "say where its panes are")
    }

    /// `server` may be one that has quit, whose successor is then used or started.
    async fn opener(&self, _server: Option<&ServerId>, _home: &Path) -> Result<Box<dyn Opener>> {
        unsupported(self.title(), "open a tab")
    }

    /// For `headsup diagnose`: whether colours arrive. It may try `color` on the pane.
    async fn check(&self, _pane: &PaneId, _color: Color) -> Result<Check> {
        Ok(Check::Unknown("colours are sent, but cannot be read back"))
    }
}

/// The words of its row in the manual's table.
#[cfg(test)]
#[derive(Clone, Copy)]
pub struct Summary {
    pub shows: &'static str,
    pub goes_to: &'static str,
    pub tested: &'static str,
}

/// Takes the state folder, where a painter keeps what it has to undo.
pub type LoadPainter = fn(PathBuf) -> Result<Box<dyn Painter>>;

#[async_trait]
pub trait Painter: Send {
    /// Restores all other panes. Returns the outcome for each server that had to be asked.
    async fn paint(&mut self, panes: &[(PaneId, Paint)]) -> Vec<(String, Result<()>)>;
    /// Makes the next `paint` ask where the panes are, and try again what has failed.
    fn forget_the_layout(&mut self);
    /// Makes the next `paint` write everything.
    fn forget_what_is_shown(&mut self);

    /// The terminals around a multiplexer's clients, as of the last `paint`.
    fn host_terminals(&self) -> HostTerminals {
        HostTerminals::new()
    }

    /// The panes that the user is looking at.
    fn watched(&self, _: &TmuxVisibility) -> Vec<PaneId> {
        Vec::new()
    }
}

pub enum Input {
    /// One paste for each text, which has no control character but line feeds and tabs.
    Paste(Vec<String>),
    Enter,
}

pub enum Check {
    /// `shown_color` can tell.
    ReadBack,
    /// It has taken the colour, and the pane needs painting again.
    Accepted,
    Unknown(&'static str),
}

/// What only the daemon has: its one connection to iTerm2, and the ttys of its sessions.
#[async_trait]
pub trait Connections: Sync {
    async fn tty_of(&self, pane: &PaneId) -> Result<Option<PathBuf>>;
    /// Finds a multiplexer's pane by the tty of the client that shows it.
    async fn activate(&self, pane: &PaneId, client_tty: Option<&str>) -> Result<()>;
    async fn session_text(&self, session: &str) -> Result<String>;
    async fn session_screen(&self, session: &str) -> Result<(Screen, PathBuf)>;
    async fn send_to_session(&self, session: &str, keys: String) -> Result<()>;
    async fn session_color(&self, session: &str) -> Result<Option<Color>>;
    async fn session_titles(&self) -> Result<Vec<(PaneId, String)>>;
}

/// A connection that follows a terminal's windows and screens, and changes its layout.
#[async_trait]
pub trait Mirror: Send + Sync {
    async fn survey(&mut self) -> Result<Vec<Window>>;
    /// Those that may have changed since they were last read.
    async fn screens(&mut self, tiles: &[&Tile]) -> Result<Vec<(PaneId, Screen)>>;
    async fn rename(&mut self, level: Level, id: &str, name: &str) -> Result<()>;
    async fn new_tab(&mut self, window: &str, directory: &str, preset: Preset) -> Result<()>;

    /// Whether a failed survey calls for a new connection.
    fn breaks_on_failure(&self) -> bool;
}
