//! The actor that keeps the settings and the two switches current.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use tokio::sync::watch;

use super::actor::{Mailbox, Task, Worker};
use super::logging;
use crate::platform::files::Stamp;
use crate::platform::paths::Paths;
use crate::settings::{Loaded, Settings};

#[derive(Debug, PartialEq)]
pub struct ActiveSettings {
    pub loaded: Loaded,
    /// The kill switch.
    pub disabled: bool,
}

impl ActiveSettings {
    pub fn read(paths: &Paths) -> Self {
        Self { loaded: Loaded::read(paths), disabled: paths.disabled_switch().exists() }
    }

    pub fn settings(&self) -> &Settings {
        &self.loaded.settings
    }
}

pub fn files(paths: &Paths) -> [PathBuf; 3] {
    [paths.config_file(), paths.disabled_switch(), paths.debug_switch()]
}

pub struct Look;

#[derive(Clone)]
pub struct Setup {
    pub paths: Paths,
    pub active_settings: watch::Sender<ActiveSettings>,
    /// Changes when one of the [`files`] may have.
    pub looks: watch::Receiver<()>,
    /// Starts and stops the actors that only some settings call for.
    pub on_change: Arc<dyn Fn() -> Result<()> + Send + Sync>,
}

pub struct SettingsWatcher {
    setup: Setup,
    /// The file and the switch as they were last read.
    read_at: Option<(Option<Stamp>, bool)>,
    _following: Task,
}

impl Worker for SettingsWatcher {
    type Message = Look;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Look>) -> Result<Self> {
        (setup.on_change)()?;
        Ok(Self { _following: me.follow(&setup.looks, || Look), setup, read_at: None })
    }

    async fn handle(&mut self, Look: Look) -> Result<()> {
        let paths = &self.setup.paths;
        logging::set_debug(paths.debug_switch().exists());
        let now = (Stamp::of(&paths.config_file()), paths.disabled_switch().exists());
        if self.read_at.replace(now) == Some(now) {
            return Ok(());
        }
        let mut new = ActiveSettings::read(paths);
        new.loaded.problems().for_each(|problem| tracing::warn!("{problem}"));
        if let Err(error) = new.loaded.remember(paths) {
            tracing::warn!(%error, "cannot keep a copy of the settings");
        }
        self.setup.active_settings.send_modify(|old| {
            if new.loaded.error.is_some() {
                new.loaded.settings = old.settings().clone();
            }
            *old = new;
        });
        (self.setup.on_change)()
    }
}
