//! A JSON file of the user's, edited without losing anything that is not ours.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use xxhash_rust::xxh3::xxh3_64;

use crate::agents::hook_list::Json;
use crate::platform::files::{self, TextStyle, if_present, without_bom};

const MAX_BYTES: u64 = 16 << 20;

pub struct JsonFile {
    pub path: PathBuf,
    pub json: Json,
    /// What is on disk; `None` if there is no file.
    text: Option<String>,
    as_read: Json,
}

impl JsonFile {
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display();
        let size = fs::metadata(path).map_or(0, |metadata| metadata.len());
        ensure!(size <= MAX_BYTES, "{name} is larger than the limit of 16 MiB; it was left alone");
        let text =
            if_present(fs::read_to_string(path)).with_context(|| format!("cannot read {name}"))?;
        let json: Json = match text
            .as_deref()
            .map(without_bom)
            .filter(|text| !text.trim().is_empty())
        {
            None => Json::new(),
            Some(text) => serde_json::from_str(text).map_err(|error| {
                // Gemini CLI allows them.
                let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
                if line.as_bytes().get(error.column().saturating_sub(1)) == Some(&b'/') {
                    return anyhow!(
                        "{name} has a comment at line {} column {}, which an edit would lose. \
                         It was left alone; take the comments out and try again",
                        error.line(),
                        error.column()
                    );
                }
                anyhow!(
                    "{name} is not valid JSON: {error}. It was left alone; mend it and try again"
                )
            })?,
        };
        Ok(Self { path: path.to_owned(), as_read: json.clone(), json, text })
    }

    pub fn is_changed(&self) -> bool {
        self.json != self.as_read
    }

    /// Tells whether the file has been written since.
    pub fn fingerprint(&self) -> String {
        format!("{:016x}", self.text.as_ref().map_or(0, |text| xxh3_64(text.as_bytes())))
    }

    /// Writes `json` in the file's own style. Returns the backup, if there was a file.
    pub fn save(&mut self) -> Result<Option<PathBuf>> {
        let old = self.text.as_deref().unwrap_or("\n");
        let indent_of =
            |line: &str| line[..line.len() - line.trim_start_matches([' ', '\t']).len()].to_owned();
        let indent = old
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(indent_of)
            .find(|indent| !indent.is_empty());
        let mut bytes = Vec::new();
        let indent = indent.unwrap_or("  ".into());
        self.json.serialize(&mut Serializer::with_formatter(
            &mut bytes,
            PrettyFormatter::with_indent(indent.as_bytes()),
        ))?;
        let text = String::from_utf8(bytes)? + if old.ends_with('\n') { "\n" } else { "" };
        self.replace(Some(TextStyle::of(old).apply(&text)))
    }

    /// Makes the file what `other` is. Returns the backup, if there was a file.
    pub fn restore(&mut self, other: Option<&Path>) -> Result<Option<PathBuf>> {
        let other = other.map(Self::open).transpose()?;
        self.json = other.as_ref().map(|other| other.json.clone()).unwrap_or_default();
        self.replace(other.and_then(|other| other.text))
    }

    fn replace(&mut self, text: Option<String>) -> Result<Option<PathBuf>> {
        ensure!(
            if_present(fs::read_to_string(&self.path))? == self.text,
            "{} has just been changed by another program; it was left alone, so try again",
            self.path.display()
        );
        let write = || -> std::io::Result<_> {
            let Some(text) = &text else { return files::remove(&self.path).map(|()| None) };
            let backup = self.text.as_ref().map(|old| self.back_up(old)).transpose()?;
            files::replace_theirs(&self.path, text.as_bytes())?;
            Ok(backup)
        };
        let backup = write().with_context(|| format!("cannot write {}", self.path.display()))?;
        (self.text, self.as_read) = (text, self.json.clone());
        Ok(backup)
    }

    fn back_up(&self, text: &str) -> std::io::Result<PathBuf> {
        let stamp = chrono::Local::now().format("%Y%m%d-%H%M%S").to_string();
        let mut backup = self.path.with_added_extension(format!("bak.{stamp}"));
        for count in 2.. {
            if !backup.exists() {
                break;
            }
            backup = self.path.with_added_extension(format!("bak.{stamp}-{count}"));
        }
        files::replace_durably(&backup, text.as_bytes(), fs::metadata(&self.path)?.mode())?;
        Ok(backup)
    }
}
