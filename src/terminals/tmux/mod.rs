//! tmux, through short-lived clients. A control client would be quicker, but it counts as
//! attached and focused, and changes how the user's own commands behave.

mod badges;
mod capture;
mod client;
mod in_use;
mod initialized;
mod message;
mod mirror;
mod options;
mod outer;
mod plugin;
mod presence;
mod server_config;
mod snapshot;
mod terminal;
mod window_format;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use chrono::Utc;

pub use in_use::{save_servers_in_use, servers_in_use};
pub use initialized::{add_initialized_server, initialized_servers};
pub use message::SHOWN_FOR as MESSAGE_SHOWN_FOR;
use mirror::Mirror;
pub use options::DesiredPaint;
pub use outer::{TmuxHostTerminal, TmuxHostTerminals};
pub use presence::Presence;
pub use snapshot::{Snapshot, Viewer};
pub use terminal::{DETECTOR, TERMINAL, parse_server};

use super::Paint;
use crate::domain::{PaneId, ServerId};
use crate::platform::command::shell_word;
use crate::platform::paths::{Paths, sibling_program};
use crate::platform::process;
use crate::settings::Color;
use client::{Client, words};
use plugin::Origin;

/// A server has seen our client out within this time.
const SETTLE: Duration = Duration::from_millis(5);
/// Bounds how long a change that was made while it settled can go unnoticed.
const TRUSTED_FOR: Duration = Duration::from_secs(60);

pub const NAME: &str = "tmux";

pub fn pane(server: &ServerId, id: &str) -> PaneId {
    PaneId::local(NAME, Some(server.clone()), id)
}

/// `None` for another terminal's pane.
pub fn server_of(pane: &PaneId) -> Option<&ServerId> {
    pane.server.as_ref().filter(|_| pane.terminal == NAME)
}

/// By pane id.
pub type Paints = BTreeMap<String, Paint>;

/// The shell command by which tmux's hooks wake the daemon.
pub fn on_change(paths: &Paths) -> Result<String> {
    let [hook, pipe] = [sibling_program("headsup-hook")?, paths.wake_pipe()]
        .map(|path| shell_word(&path.to_string_lossy()));
    // Any output or failure would throw the user's pane into view mode.
    Ok(format!("{hook} --tmux-changed {pipe} >/dev/null 2>&1 || true"))
}

/// The shell command of the jump key.
pub fn jump() -> Result<String> {
    let program = shell_word(&sibling_program("headsup")?.to_string_lossy());
    Ok(format!("{program} next >/dev/null 2>&1 || true"))
}

/// One server, and what it is known to hold.
#[derive(Clone, Debug)]
pub struct Server {
    client: Client,
    snapshot: Option<Snapshot>,
    /// When an audit last found nothing amiss, and the CPU time that the server had used by then.
    found_intact: Option<(Instant, u64)>,
    /// Its window formats when they were last given the badge. Reloading a theme replaces them.
    set_up_formats: Option<[Option<String>; 2]>,
}

impl Server {
    pub fn new(id: ServerId) -> Self {
        Self { client: Client::new(id), snapshot: None, found_intact: None, set_up_formats: None }
    }

    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.snapshot.as_ref()
    }

    /// Makes the next `paint` read the server first.
    pub fn forget(&mut self) {
        (self.snapshot, self.found_intact) = (None, None);
    }

    /// Whether the spinner needs another frame.
    pub fn is_spinning(&self) -> bool {
        self.snapshot.as_ref().is_some_and(|snapshot| options::spinner_frames(snapshot).len() > 1)
    }

    /// Writes the options that differ from `wish`, in one batch.
    pub async fn paint(&mut self, wish: &DesiredPaint) -> Result<()> {
        // Taken, so that after a failure nothing is assumed.
        let known = self
            .snapshot
            .take()
            .filter(|known| wish.paints.keys().all(|id| known.panes.contains_key(id)));
        let mut snapshot = match known {
            Some(snapshot) => snapshot,
            None => Snapshot::read(&mut self.client).await?,
        };
        self.client.run(options::update(&mut snapshot, wish, Utc::now())).await?;
        self.snapshot = Some(snapshot);
        Ok(())
    }

    /// Paints, having read the server anew. Starting a client is the dearest thing that an idle
    /// daemon does, and a server that has not run at all since the last audit cannot have changed.
    pub async fn audit(&mut self, wish: &DesiredPaint) -> Result<()> {
        let pid = self.client.server.pid;
        let is_untouched = self.found_intact.is_some_and(|(at, used)| {
            at.elapsed() < TRUSTED_FOR && pid.and_then(process::cpu_time) == Some(used)
        });
        if is_untouched {
            return self.paint(wish).await;
        }
        let mut found = Snapshot::read(&mut self.client).await?;
        let mending = options::update(&mut found, wish, Utc::now());
        self.found_intact = None;
        if mending.is_empty() {
            tokio::time::sleep(SETTLE).await;
            self.found_intact = pid.and_then(process::cpu_time).map(|used| (Instant::now(), used));
        }
        self.client.run(mending).await?;
        self.snapshot = Some(found);
        Ok(())
    }

    /// Sets the server up or undoes that, if `wish` and the latest paint show a need.
    pub async fn keep_set_up(&mut self, wish: &DesiredPaint) -> Result<()> {
        let Some(Snapshot { globals, .. }) = &self.snapshot else { return Ok(()) };
        let formats = plugin::WINDOW_FORMATS.map(|name| globals.get(name).cloned());
        let origin = globals.get(plugin::ORIGIN);
        match &wish.jump {
            Some(jump) if origin.is_none() || self.set_up_formats.as_ref() != Some(&formats) => {
                plugin::set_up(&mut self.client, jump, Origin::Daemon).await?;
                self.set_up_formats = Some(formats);
            }
            None if origin.is_some_and(|origin| origin == Origin::Daemon.name()) => {
                plugin::undo(&mut self.client, Origin::Daemon).await?;
            }
            _ => return Ok(()),
        }
        self.snapshot = Some(Snapshot::read(&mut self.client).await?);
        Ok(())
    }

    /// Paints and sets up, for a caller that will not come back.
    pub async fn apply_once(id: ServerId, wish: &DesiredPaint) -> Result<()> {
        let mut server = Self::new(id);
        server.paint(wish).await?;
        server.keep_set_up(wish).await
    }

    /// Shows `pane` to the user, and returns the client in which it now shows, as that was before.
    /// With no client attached it only selects the pane.
    pub async fn focus(&mut self, pane: &str) -> Result<Option<snapshot::Viewer>> {
        let snapshot = Snapshot::read(&mut self.client).await?;
        let sessions = &snapshot.panes.get(pane).context("that tmux pane is gone")?.sessions;
        let viewer = snapshot
            .viewers
            .iter()
            .filter(|viewer| !viewer.tty.is_empty())
            .max_by_key(|viewer| (sessions.contains(&viewer.session), viewer.activity));
        let mut commands =
            vec![words(["select-window", "-t", pane]), words(["select-pane", "-t", pane])];
        // Only where needed, since tmux takes a client that it has switched for focused.
        let elsewhere = viewer.filter(|viewer| sessions.iter().any(|it| *it != viewer.session));
        commands.extend(
            elsewhere.map(|viewer| words(["switch-client", "-c", &viewer.tty, "-t", pane])),
        );
        self.client.run(commands).await?;
        Ok(viewer.cloned())
    }

    /// Puts `text` on the status line of every attached client, and returns how many there are.
    pub async fn announce(&mut self, text: &str) -> Result<usize> {
        message::show(&mut self.client, text).await
    }

    /// Sets the server up, to stay so while it has no sessions.
    pub async fn init(&mut self) -> Result<()> {
        plugin::set_up(&mut self.client, &jump()?, Origin::Init).await
    }

    /// Undoes [`Self::init`], and clears all else of ours.
    pub async fn undo_init(&mut self) -> Result<()> {
        plugin::undo(&mut self.client, Origin::Init).await?;
        self.paint(&DesiredPaint::default()).await
    }

    pub async fn titles(&mut self) -> Result<Vec<(PaneId, String)>> {
        let printed = self
            .client
            .run(vec![words(["list-panes", "-a", "-F", "#{pid} #{pane_id} #{pane_title}"])])
            .await?;
        let server = &self.client.server;
        let title = |line: &str| {
            let (id, title) = line.strip_prefix(&format!("{} ", server.pid?))?.split_once(' ')?;
            Some((pane(server, id), title.into()))
        };
        Ok(printed.lines().filter_map(title).collect())
    }

    /// The text on a pane's screen.
    pub async fn text(&mut self, pane: &str) -> Result<String> {
        self.client.run(vec![words(["capture-pane", "-p", "-t", pane])]).await
    }

    /// The colour that the pane's options hold now.
    pub async fn shown_color(&mut self, pane: &str) -> Result<Option<Color>> {
        let snapshot = Snapshot::read(&mut self.client).await?;
        Ok(snapshot.panes.get(pane).and_then(|pane| pane.options.get(options::COLOR)?.parse().ok()))
    }
}
