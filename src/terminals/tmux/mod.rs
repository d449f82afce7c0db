//! tmux, through short-lived clients. A control client would be quicker, but it counts as
//! attached and focused, and changes how the user's own commands behave.

mod badges;
mod client;
mod focus;
mod format;
mod frozen;
mod in_use;
mod initialized;
mod message;
mod mirror;
mod opener;
mod options;
mod outer;
mod painter;
mod placements;
mod plugin;
mod presence;
mod server_config;
mod snapshot;
mod terminal;
mod typing;
mod window_format;

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use chrono::Utc;

pub use frozen::{FreezeCheck, restart_any_frozen};
pub use in_use::servers_in_use;
pub use initialized::{add_initialized_server, initialized_servers};
pub use message::SHOWN_FOR as MESSAGE_SHOWN_FOR;
use mirror::Mirror;
use options::DesiredPaint;
pub use painter::{Batch, Painter};
pub use presence::TmuxVisibility;
use snapshot::Snapshot;
pub use terminal::{DETECTOR, TERMINAL, parse_server};

use super::Paint;
use crate::domain::{PaneId, ServerId};
use crate::platform::command::shell_word;
use crate::platform::paths::{Paths, sibling_program};
use crate::platform::process;
use crate::settings::Color;
use client::{Client, words};
use plugin::Origin;

/// How long a server goes on using CPU after our client has exited.
const SETTLE: Duration = Duration::from_millis(5);
/// Bounds how long a change that was made while it settled can go unnoticed.
const TRUSTED_FOR: Duration = Duration::from_secs(60);
/// The same once a second read agrees. Only a change that comes out of nowhere within those few
/// milliseconds, with nothing after it, waits so long.
const TRUSTED_WHEN_CONFIRMED_FOR: Duration = Duration::from_secs(600);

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
fn on_change(paths: &Paths) -> Result<String> {
    let [hook, pipe] = [sibling_program("headsup-hook")?, paths.wake_pipe()]
        .map(|path| shell_word(&path.to_string_lossy()));
    // Any output or failure would throw the user's pane into view mode.
    Ok(format!("{hook} --tmux-changed {pipe} >/dev/null 2>&1 || true"))
}

/// The shell command of the jump key.
fn jump() -> Result<String> {
    let program = shell_word(&sibling_program("headsup")?.to_string_lossy());
    Ok(format!("{program} next >/dev/null 2>&1 || true"))
}

/// One server, and what it is known to hold.
#[derive(Clone, Debug)]
pub struct Server {
    client: Client,
    snapshot: Option<Snapshot>,
    /// Set whenever the snapshot is read anew.
    was_read: bool,
    /// Until when an audit that found nothing amiss holds, and the CPU time that the server had used.
    trusted: Option<(Instant, u64)>,
    /// Its window formats when they were last given the badge. Reloading a theme replaces them.
    set_up_formats: Option<[Option<String>; 2]>,
}

impl Server {
    pub fn new(id: ServerId) -> Self {
        Self {
            client: Client::new(id),
            snapshot: None,
            was_read: false,
            trusted: None,
            set_up_formats: None,
        }
    }

    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.snapshot.as_ref()
    }

    /// Makes the next `paint` read the server first.
    pub fn forget(&mut self) {
        (self.snapshot, self.trusted) = (None, None);
    }

    /// Whether the spinner needs another frame.
    pub fn is_spinning(&self) -> bool {
        self.snapshot.as_ref().is_some_and(|snapshot| options::spinner_frames(snapshot).len() > 1)
    }

    async fn read(&mut self) -> Result<Snapshot> {
        self.was_read = true;
        Snapshot::read(&mut self.client).await
    }

    /// Writes the options that differ from `desired`. `changed` says which panes may, if it is known.
    async fn paint(
        &mut self,
        desired: &DesiredPaint,
        changed: Option<&BTreeSet<String>>,
    ) -> Result<()> {
        let has_panes = |known: &Snapshot| {
            let is_missing =
                |id: &String| desired.paints.contains_key(id) && !known.panes.contains_key(id);
            !changed.map_or_else(
                || desired.paints.keys().any(is_missing),
                |it| it.iter().any(is_missing),
            )
        };
        // Taken, so that after a failure nothing is assumed.
        let (mut snapshot, changed) = match self.snapshot.take().filter(has_panes) {
            Some(snapshot) => (snapshot, changed),
            None => (self.read().await?, None),
        };
        self.client.run(options::update_some(&mut snapshot, desired, changed, Utc::now())).await?;
        self.snapshot = Some(snapshot);
        Ok(())
    }

    /// Paints, having read the server anew. Starting a client is the dearest thing that an idle
    /// daemon does, and a server that has not run at all since the last audit cannot have changed.
    async fn audit(&mut self, desired: &DesiredPaint, changed: &BTreeSet<String>) -> Result<()> {
        let pid = self.client.server.pid;
        let untouched = self.trusted.filter(|it| pid.and_then(process::cpu_time) == Some(it.1));
        if untouched.is_some_and(|(until, _)| Instant::now() < until) {
            let due = self.snapshot.as_ref().map(|known| {
                options::aging(known, desired, Utc::now()).chain(changed).cloned().collect()
            });
            return self.paint(desired, due.as_ref()).await;
        }
        let mut found = self.read().await?;
        let repairs = options::update(&mut found, desired, Utc::now());
        self.trusted = None;
        if repairs.is_empty() {
            tokio::time::sleep(SETTLE).await;
            let span = if untouched.is_some() { TRUSTED_WHEN_CONFIRMED_FOR } else { TRUSTED_FOR };
            self.trusted =
                pid.and_then(process::cpu_time).map(|used| (Instant::now() + span, used));
        }
        self.client.run(repairs).await?;
        self.snapshot = Some(found);
        Ok(())
    }

    /// Sets the server up or undoes that, if `desired` and the latest paint show a need.
    async fn keep_set_up(&mut self, desired: &DesiredPaint) -> Result<()> {
        let Some(Snapshot { globals, .. }) = &self.snapshot else { return Ok(()) };
        let formats = plugin::WINDOW_FORMATS.map(|name| globals.get(name).cloned());
        let origin = globals.get(plugin::ORIGIN);
        match &desired.jump {
            Some(jump) if origin.is_none() || self.set_up_formats.as_ref() != Some(&formats) => {
                plugin::set_up(&mut self.client, jump, Origin::Daemon).await?;
                self.set_up_formats = Some(formats);
            }
            None if origin.is_some_and(|origin| origin == Origin::Daemon.name()) => {
                plugin::undo(&mut self.client, Origin::Daemon).await?;
            }
            _ => return Ok(()),
        }
        self.snapshot = Some(self.read().await?);
        Ok(())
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
        self.paint(&DesiredPaint::default(), None).await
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
