//! The actor that removes labels and half-written files which have lain unused for a day.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use chrono::{TimeDelta, Utc};
use tokio::sync::watch;

use super::actor::{Mailbox, Task, Worker};
use super::host;
use super::settings::ActiveSettings;
use crate::domain::{PaneId, Time};
use crate::platform::clock;
use crate::platform::files::{STAGING_PREFIX, Stamp};
use crate::terminals;

const INTERVAL: Duration = Duration::from_secs(300);
const KEPT_FOR: TimeDelta = TimeDelta::days(1);

pub struct Sweep;

#[derive(Clone)]
pub struct Setup {
    pub state_dir: PathBuf,
    pub active_settings: watch::Receiver<ActiveSettings>,
    pub host: Mailbox<host::Message>,
}

pub struct Gc {
    setup: Setup,
    me: Mailbox<Sweep>,
    _timer: Task,
}

impl Worker for Gc {
    type Message = Sweep;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Sweep>) -> Result<Self> {
        Ok(Self { setup, _timer: me.after(Duration::ZERO, Sweep), me })
    }

    async fn handle(&mut self, Sweep: Sweep) -> Result<()> {
        self._timer = self.me.after(clock::scaled(INTERVAL), Sweep);
        let now = Utc::now();
        let dashboard = self.setup.active_settings.borrow().settings().dashboard.clone();
        // A label that hides a pane from the dashboard has to last as long as the pane may.
        let hides_a_pane = move |pane: &PaneId, label: &str| {
            dashboard.excludes(label) && terminals::of(pane).is_listable(pane.server.as_ref())
        };
        self.setup.host.send(host::Message::Expire(Box::new(hides_a_pane)));
        // Left by a writer that was killed before its rename.
        let state_dir = self.setup.state_dir.clone();
        let sweep = move || remove_old(&state_dir, now, |name| name.starts_with(STAGING_PREFIX));
        tokio::task::spawn_blocking(sweep).await?;
        Ok(())
    }
}

fn remove_old(dir: &Path, now: Time, is_litter: impl Fn(&str) -> bool) {
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        let is_old = |stamp: Stamp| now - Time::from(stamp.modified) > KEPT_FOR;
        if is_litter(&entry.file_name().to_string_lossy())
            && Stamp::of(&entry.path()).is_some_and(is_old)
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}
