//! From the text of `config.toml` to `Settings`, or to a message with the key and the line.

use std::cell::LazyCell;
use std::{fmt, fs, io};

use config::{Config, File, FileFormat, Map, Value, ValueKind};
use serde::Deserialize;
use toml_edit::Document;

use super::Settings;
use super::lines::KeyLines;
use super::repeats::{self, Repeats};
use super::trim::without_idle_lines;
use crate::domain::text::plain;
use crate::platform::files::{self, TextStyle};
use crate::platform::paths::Paths;

/// A copy of the last file that was valid, so that a restart after a typo does not reset everything.
const LAST_GOOD: &str = "config.last-good.toml";

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    line: Option<usize>,
    key: Option<String>,
    message: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("config.toml")?;
        if let Some(line) = self.line {
            write!(f, " line {line}")?;
        }
        if let Some(key) = &self.key {
            write!(f, ": {}", plain(key))?;
        }
        write!(f, ": {}", plain(&self.message))
    }
}

impl std::error::Error for Problem {}

impl Problem {
    pub fn key(&self) -> &str {
        self.key.as_deref().unwrap_or_default()
    }
}

/// The settings in force, and what is wrong with the file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Loaded {
    pub settings: Settings,
    /// Why the file was refused. `settings` are then the last good ones.
    pub error: Option<Problem>,
    /// Keys that mean nothing to this version. The rest of the file applies.
    pub unknown: Vec<Problem>,
    text: String,
}

impl Loaded {
    /// Never fails, and writes nothing.
    pub fn read(paths: &Paths) -> Self {
        read_text(paths).and_then(|(text, _)| Self::parse(text)).unwrap_or_else(|problem| {
            let last_good = fs::read_to_string(paths.state(LAST_GOOD)).unwrap_or_default();
            let settings = Self::parse(last_good).unwrap_or_default().settings;
            Self { settings, error: Some(problem), ..Self::default() }
        })
    }

    pub fn parse(text: String) -> Result<Self, Problem> {
        Self::parse_strictly(&text).or_else(|problem| {
            let mut renamed = text.clone();
            match Repeats::rename(&mut renamed).is_empty() {
                true => Err(problem),
                false => Self::parse_strictly(&renamed),
            }
        })
    }

    fn parse_strictly(source: &str) -> Result<Self, Problem> {
        let lines = without_idle_lines(source);
        if lines.is_empty() {
            return Ok(Self::default());
        }
        let mut root = Config::builder()
            .add_source(File::from_str(&lines, FileFormat::Toml))
            .build()
            .map_err(|error| syntax_problem(source, &error))?
            .cache;
        let key_lines = LazyCell::new(|| KeyLines::read(source));
        let problem_at = |key: String, message: String| Problem {
            line: key_lines.line_of(&key),
            key: Some(key),
            message,
        };
        normalize_keys(&mut root).map_err(|key| problem_at(key, "this is set twice".into()))?;

        let mut unknown = Vec::new();
        let mut note_unknown = |path: serde_ignored::Path| {
            unknown.push(problem_at(path.to_string(), "no such setting".into()));
        };
        let mut track = serde_path_to_error::Track::new();
        let values = serde_ignored::Deserializer::new(root, &mut note_unknown);
        match Settings::deserialize(serde_path_to_error::Deserializer::new(values, &mut track)) {
            Ok(mut settings) => {
                settings.dashboard.note_unknown_keys(&unknown);
                Ok(Self { settings, error: None, unknown, text: source.into() })
            }
            Err(error) => Err(problem_at(track.path().to_string(), cause(error))),
        }
    }

    pub fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.error.iter().chain(&self.unknown)
    }

    /// Keeps a valid file as the one to fall back on.
    pub fn remember(&self, paths: &Paths) -> io::Result<()> {
        match self.error {
            Some(_) => Ok(()),
            None if self.text.is_empty() => files::remove(&paths.state(LAST_GOOD)),
            None => files::replace(&paths.state(LAST_GOOD), self.text.as_bytes()),
        }
    }
}

pub(super) fn read_text(paths: &Paths) -> Result<(String, TextStyle), Problem> {
    let whole_file =
        |error: io::Error| Problem { line: None, key: None, message: error.to_string() };
    files::read_settings(&paths.config_file()).map_err(whole_file)
}

/// `Needs-Input` and `needs_input` are one key, as are `colours` and `colors`.
pub fn normal_key(key: &str) -> String {
    repeats::written_name(key).to_lowercase().replace(['-', ' '], "_").replace("colour", "color")
}

/// Sections of one name are merged. The error is the path of a value that is there twice.
fn normalize_keys(value: &mut Value) -> Result<(), String> {
    match &mut value.kind {
        ValueKind::Table(table) => {
            for (key, mut value) in std::mem::take(table) {
                let key = normal_key(&key);
                normalize_keys(&mut value).map_err(|path| format!("{key}.{path}"))?;
                merge(table, key, value)?;
            }
            Ok(())
        }
        ValueKind::Array(items) => (items.iter_mut().enumerate()).try_for_each(|(index, item)| {
            normalize_keys(item).map_err(|path| format!("{index}.{path}"))
        }),
        _ => Ok(()),
    }
}

fn merge(table: &mut Map<String, Value>, key: String, value: Value) -> Result<(), String> {
    match (table.get_mut(&key).map(|known| &mut known.kind), value.kind) {
        (None, kind) => drop(table.insert(key, Value::new(None, kind))),
        (Some(ValueKind::Table(known)), ValueKind::Table(more)) => {
            for (inner, value) in more {
                merge(known, inner, value).map_err(|path| format!("{key}.{path}"))?;
            }
        }
        _ => return Err(key),
    }
    Ok(())
}

/// The error without the key, which `Problem` states itself.
fn cause(error: config::ConfigError) -> String {
    match error {
        config::ConfigError::At { error, .. } => cause(*error),
        config::ConfigError::Type { unexpected, expected, .. } => {
            format!("expected {expected}, found {unexpected}")
        }
        other => other.to_string(),
    }
}

fn syntax_problem(source: &str, error: &config::ConfigError) -> Problem {
    // The config crate hides the position, so the text is parsed again to learn it.
    let Err(error) = Document::parse(source) else {
        return Problem { line: None, key: None, message: error.to_string() };
    };
    let line = error.span().map(|span| line_at(source, span.start));
    let text = line.and_then(|line| source.lines().nth(line - 1)).unwrap_or_default();
    let key = text.split_once('=').map(|(key, _)| key.trim().to_owned());
    let is_repeated = error.message().starts_with("duplicate key");
    let repeat = is_repeated.then(|| "an earlier line has it too, so put the two together".into());
    let hint = repeat.or(text.chars().find_map(lookalike)).map(|hint| format!("; {hint}"));
    Problem { line, key, message: error.message().to_owned() + &hint.unwrap_or_default() }
}

/// A hint for a character that editors and input methods substitute for TOML's punctuation.
fn lookalike(c: char) -> Option<String> {
    let (what, instead) = match c {
        '“' | '”' | '„' | '‘' | '’' => ("a curly quote", "a straight one"),
        '\u{ff01}'..='\u{ff5e}' => ("a full-width character", "the ASCII one"),
        _ if c.is_whitespace() && !c.is_ascii() => ("an unusual space", "a plain one"),
        _ => return None,
    };
    Some(format!("this line has {what} (U+{:04X}), so try {instead}", u32::from(c)))
}

fn line_at(source: &str, offset: usize) -> usize {
    1 + source.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}
