//! `install.json`: what `install` changed, so that `uninstall` can change it back.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::platform::files;
use crate::platform::stored::Stored;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Manifest {
    /// By the default agent's config folder.
    pub homes: BTreeMap<PathBuf, Home>,
    /// The files that wire the other agents.
    pub agent_files: BTreeMap<PathBuf, Option<Pristine>>,
    /// The version of the default agent that the hooks were chosen for.
    pub client: Option<String>,
    pub imported_original: bool,
    pub enabled_iterm2_api: bool,
    pub enabled_linger: bool,
    /// By the file that holds the title setting.
    #[serde(rename = "codex_titles")]
    pub titles: BTreeMap<PathBuf, TitleBefore>,
    /// The `statusLine` that ours took the place of, or null for none, by config folder.
    pub replaced_statuslines: BTreeMap<PathBuf, Value>,
    /// The inode of the installed `headsup`, and the commit that it was built from.
    pub source_revision: Option<(u64, String)>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Home {
    /// The original headsup's hook groups, by event.
    pub displaced_hooks: Vec<(String, Value)>,
    pub pristine: Option<Pristine>,
}

/// What there was before the session's id went into the title.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct TitleBefore {
    pub had_file: bool,
    pub had_table: bool,
    pub had_key: bool,
}

/// While nobody else has written the settings, uninstalling can restore them to the byte.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Pristine {
    /// `None` if there was no file.
    pub backup: Option<PathBuf>,
    /// Of what we wrote last. The file itself may hold credentials, and is not copied here.
    pub fingerprint: String,
}

impl Manifest {
    /// The record of a config folder, which is added if it is new.
    pub fn home(&mut self, home: &Path) -> &mut Home {
        self.homes.entry(home.to_owned()).or_default()
    }

    /// From its copy, if the file is damaged or gone.
    pub fn read(state_dir: &Path) -> Result<Self> {
        let manifest = Self::load(state_dir)?;
        Ok(if manifest == Self::default() { SpareCopy::load(state_dir)?.0 } else { manifest })
    }

    /// Comes before each step that it records, so that no failure leaves one that cannot be undone.
    pub fn write(&self, state_dir: &Path) -> Result<()> {
        self.save(state_dir)?;
        SpareCopy(self.clone()).save(state_dir)
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
struct SpareCopy(Manifest);

impl Stored for SpareCopy {
    const FILE: &'static str = "install-copy.json";
    const VERSION: u32 = Manifest::VERSION;
    const REPLACE: fn(&Path, &[u8]) -> std::io::Result<()> = Manifest::REPLACE;
}

impl Stored for Manifest {
    const FILE: &'static str = "install.json";
    const VERSION: u32 = 1;
    /// It cannot be rebuilt after a power cut.
    const REPLACE: fn(&Path, &[u8]) -> std::io::Result<()> =
        |path, bytes| files::replace_durably(path, bytes, 0o600);
}
