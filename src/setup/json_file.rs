//! A JSON file of the user's, edited without losing anything that is not ours.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use xxhash_rust::xxh3::xxh3_64;

use super::json_comments;
use crate::agents::hook_list::Json;
use crate::platform::files::{self, TextStyle, if_present};

const MAX_BYTES: u64 = 16 << 20;
const BACKUP_STAMP: &str = "%Y%m%d-%H%M%S";

pub struct JsonFile {
    pub path: PathBuf,
    pub json: Json,
    /// What is on disk; `None` if there is no file.
    text: Option<String>,
    as_read: Json,
    has_comments: bool,
}

impl JsonFile {
    pub fn open(path: &Path) -> Result<Self> {
        Self::read(path, false)
    }

    /// For a program that allows comments, and for taking our entries out of any file.
    pub fn open_with_comments(path: &Path) -> Result<Self> {
        Self::read(path, true)
    }

    pub fn read(path: &Path, allows_comments: bool) -> Result<Self> {
        let name = path.display();
        let size = fs::metadata(path).map_or(0, |metadata| metadata.len());
        ensure!(size <= MAX_BYTES, "{name} is larger than the limit of 16 MiB; it was left alone");
        let text =
            if_present(fs::read_to_string(path)).with_context(|| format!("cannot read {name}"))?;
        let body = TextStyle::split(text.as_deref().unwrap_or_default()).0;
        let body = if body.trim().is_empty() { "{}" } else { body };
        let invalid = |error: &dyn std::fmt::Display| {
            anyhow!(
                "{name} is not valid JSON: {error}. It was left alone; correct it and try again"
            )
        };
        let (json, has_comments) = match serde_json::from_str::<Json>(body) {
            Ok(json) => (json, false),
            Err(error) if !is_at_a_comment(body, &error) => return Err(invalid(&error)),
            Err(_) if allows_comments => {
                (json_comments::parse(body).map_err(|error| invalid(&error))?, true)
            }
            Err(error) => bail!(
                "{name} has a comment at line {} column {}, which JSON does not allow. \
                 It was left alone; take the comments out and try again",
                error.line(),
                error.column()
            ),
        };
        Ok(Self { path: path.to_owned(), as_read: json.clone(), json, text, has_comments })
    }

    pub fn is_changed(&self) -> bool {
        self.json != self.as_read
    }

    /// Tells whether the file has been written since.
    pub fn fingerprint(&self) -> String {
        self.text.as_deref().map(fingerprint).unwrap_or_default()
    }

    /// Backs the file up, and writes `json`.
    pub fn save(&mut self) -> Result<()> {
        let text = self.render()?;
        self.back_up()?;
        self.replace(Some(text))
    }

    /// `json` in the file's own style.
    pub fn render(&self) -> Result<String> {
        let (old, style) = TextStyle::split(self.text.as_deref().unwrap_or("\n"));
        if self.has_comments {
            let edited = json_comments::edit(old, &self.json)
                .with_context(|| format!("{} was left alone", self.path.display()))?;
            return Ok(style.apply(&edited));
        }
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
        Ok(style.apply(&text))
    }

    /// Makes the file what `other` is, or with `None` removes it.
    pub fn restore(&mut self, other: Option<&Path>) -> Result<()> {
        let Some(other) = other.map(Self::open_with_comments).transpose()? else {
            (self.json, self.has_comments) = (Json::new(), false);
            return self.replace(None);
        };
        self.back_up()?;
        (self.json, self.has_comments) = (other.json, other.has_comments);
        self.replace(other.text)
    }

    pub fn replace(&mut self, text: Option<String>) -> Result<()> {
        ensure!(
            if_present(fs::read_to_string(&self.path))? == self.text,
            "{} has just been changed by another program; it was left alone, so try again",
            self.path.display()
        );
        let written = match &text {
            Some(text) => files::replace_theirs(&self.path, text.as_bytes()),
            None => files::remove(&self.path),
        };
        written.with_context(|| format!("cannot write {}", self.path.display()))?;
        (self.text, self.as_read) = (text, self.json.clone());
        Ok(())
    }

    /// Copies the file as it was read. Returns the copy, if there was a file.
    pub fn back_up(&self) -> Result<Option<PathBuf>> {
        let Some(text) = &self.text else { return Ok(None) };
        let stamp = chrono::Local::now().format(BACKUP_STAMP).to_string();
        let mut backup = self.path.with_added_extension(format!("bak.{stamp}"));
        for count in 2.. {
            if !backup.exists() {
                break;
            }
            backup = self.path.with_added_extension(format!("bak.{stamp}-{count}"));
        }
        fs::metadata(&self.path)
            .and_then(|metadata| files::replace_durably(&backup, text.as_bytes(), metadata.mode()))
            .with_context(|| format!("cannot write a backup of {}", self.path.display()))?;
        Ok(Some(backup))
    }

    /// Those that `back_up` has made, the newest first.
    pub fn backups(&self) -> Vec<PathBuf> {
        let prefix = format!("{}.bak.", self.path.display());
        let is_backup = |path: &PathBuf| {
            path.to_string_lossy().strip_prefix(&prefix).is_some_and(|stamp| {
                chrono::NaiveDateTime::parse_and_remainder(stamp, BACKUP_STAMP).is_ok()
            })
        };
        let entries = self.path.parent().and_then(|dir| fs::read_dir(dir).ok());
        let paths = entries.into_iter().flatten().flatten().map(|entry| entry.path());
        let mut backups: Vec<_> = paths.filter(is_backup).collect();
        backups.sort_by(|a, b| b.cmp(a));
        backups
    }
}

pub fn fingerprint(text: &str) -> String {
    format!("{:016x}", xxh3_64(text.as_bytes()))
}

fn is_at_a_comment(text: &str, error: &serde_json::Error) -> bool {
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    line.as_bytes().get(error.column().saturating_sub(1)) == Some(&b'/')
}
