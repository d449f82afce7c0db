//! Versioned JSON files in the state folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::files;

/// The contents of one file. Raise `VERSION` only for a change that older code would misread.
pub trait Stored: Serialize + DeserializeOwned + Default {
    const FILE: &'static str;
    const VERSION: u32;
    const REPLACE: fn(&Path, &[u8]) -> std::io::Result<()> = files::replace;

    /// A missing or damaged file reads as empty. One from a newer headsup is an error.
    fn load(state_dir: &Path) -> Result<Self> {
        let path = path::<Self>(state_dir);
        let bytes = files::if_present(fs::read(&path))
            .with_context(|| format!("cannot read {}", path.display()))?;
        let Some(bytes) = bytes else { return Ok(Self::default()) };
        refuse_newer(&path, &bytes, Self::VERSION)?;
        Ok(serde_json::from_slice(&bytes).unwrap_or_else(|error| {
            tracing::warn!(path = %path.display(), %error, "ignoring a damaged file");
            Self::default()
        }))
    }

    fn save(&self, state_dir: &Path) -> Result<()> {
        let path = path::<Self>(state_dir);
        let bytes = serde_json::to_vec(&Versioned { version: Self::VERSION, contents: self })?;
        (Self::REPLACE)(&path, &bytes).with_context(|| format!("cannot write {}", path.display()))
    }

    /// For the daemon, which carries on from memory when the disk is full.
    fn save_or_log(&self, state_dir: &Path) {
        if let Err(error) = self.save(state_dir) {
            tracing::warn!("{error:#}");
        }
    }
}

pub fn refuse_newer(path: &Path, contents: &[u8], known: u32) -> Result<()> {
    // As `save` begins it. This spares nearly every file a second parse.
    if contents.starts_with(format!("{{\"version\":{known},").as_bytes()) {
        return Ok(());
    }
    match serde_json::from_slice(contents) {
        Ok(Header { version }) if version > known => bail!(
            "{} was written by a newer headsup (format {version}, this one reads {known}); \
             upgrade headsup",
            path.display()
        ),
        _ => Ok(()),
    }
}

fn path<T: Stored>(state_dir: &Path) -> PathBuf {
    state_dir.join(T::FILE)
}

#[derive(Deserialize)]
struct Header {
    version: u32,
}

#[derive(Serialize)]
struct Versioned<'a, T> {
    version: u32,
    #[serde(flatten)]
    contents: &'a T,
}
