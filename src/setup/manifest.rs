//! `install.json`: what `install` changed, so that `uninstall` can change it back.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::platform::files;
use crate::platform::stored::Stored;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Manifest {
    /// By Claude Code's config folder.
    pub homes: BTreeMap<PathBuf, Home>,
    /// The files that wire the other agents.
    pub agent_files: BTreeMap<PathBuf, Option<Pristine>>,
    /// The version of Claude Code that the hooks were chosen for.
    pub client: Option<String>,
    pub imported_original: bool,
    pub enabled_iterm2_api: bool,
    /// The `statusLine` that ours took the place of, by config folder.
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

/// While nobody else has written the settings, uninstalling can restore them to the byte.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Pristine {
    /// `None` if there was no file.
    pub backup: Option<PathBuf>,
    /// Of what we wrote last. The file itself may hold credentials, and is not copied here.
    pub fingerprint: String,
}

impl Stored for Manifest {
    const FILE: &'static str = "install.json";
    const VERSION: u32 = 1;
    /// It cannot be rebuilt after a power cut.
    const REPLACE: fn(&Path, &[u8]) -> std::io::Result<()> =
        |path, bytes| files::replace_durably(path, bytes, 0o600);
}
