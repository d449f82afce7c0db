//! Other agents' recorded histories and single prompts, placed in the present.

use std::fs;
use std::path::Path;

use chrono::{DateTime, TimeDelta, Timelike, Utc};
use regex::{Captures, Regex};
use rusqlite::Connection;
use serde_json::{Value, json};
use walkdir::WalkDir;

use super::sandbox::Sandbox;
use super::spending::{minutes_ago, now};

pub const OPENCODE: &str = ".local/share/opencode/opencode.db";

/// A line of Claude Code's for a prompt that was typed.
pub fn typed(id: &str, minutes: i64, text: &str) -> Value {
    json!({
        "type": "user", "uuid": id, "timestamp": minutes_ago(minutes), "promptSource": "typed",
        "origin": {"kind": "human"}, "message": {"role": "user", "content": text},
    })
}

impl Sandbox {
    /// In a zone where it is about noon, so that no test crosses a midnight.
    pub fn at_noon() -> Self {
        let mut sandbox = Self::new();
        sandbox.env.insert("TZ", format!("Etc/GMT{:+}", Utc::now().hour() as i32 - 12).into());
        sandbox
    }

    /// Puts a recording where its agent would, as if it had been made within the last half hour.
    pub fn history(&self, sample: &str) {
        let from = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("integration/samples/histories")
            .join(sample);
        let to = self.home.join(match sample {
            "opencode1" | "opencode2" => ".local/share/opencode".into(),
            agent => format!(".{agent}"),
        });
        let shift =
            now() - DateTime::parse_from_rfc3339("2026-12-25T12:00:00Z").unwrap().timestamp();
        for file in WalkDir::new(&from).into_iter().flatten().filter(|it| it.file_type().is_file())
        {
            let text = shifted(&fs::read_to_string(file.path()).unwrap(), shift);
            let path = to.join(file.path().strip_prefix(&from).unwrap());
            if path.extension().is_some_and(|it| it == "sql") {
                self.database(path.with_extension(""))
                    .execute_batch(&format!("BEGIN; {text} COMMIT"))
                    .unwrap();
            } else {
                self.write(path, text);
            }
        }
    }

    pub fn database(&self, path: impl AsRef<Path>) -> Connection {
        let path = self.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let db = Connection::open(path).unwrap();
        db.execute_batch("PRAGMA synchronous = OFF").unwrap();
        db
    }

    #[track_caller]
    pub fn budget(&self) -> Value {
        self.json(&["budget", "--json"])
    }

    /// One agent's part of the budget, or null.
    #[track_caller]
    pub fn share(&self, agent: &str) -> Value {
        named(&self.budget(), agent)
    }
}

/// An agent's entry in a report, or null.
pub fn named(report: &Value, agent: &str) -> Value {
    let mut agents = report["agents"].as_array().unwrap().iter();
    agents.find(|it| it["name"] == agent).cloned().unwrap_or_default()
}

fn shifted(text: &str, seconds: i64) -> String {
    let time = Regex::new(r"(2026-12-25T[0-9:.]+Z)|\b(1798[0-9]{6})([0-9]{3})?\b").unwrap();
    let later = |found: &Captures| match found.get(1) {
        Some(iso) => (DateTime::parse_from_rfc3339(iso.as_str()).unwrap()
            + TimeDelta::seconds(seconds))
        .to_rfc3339(),
        None => format!(
            "{}{}",
            found[2].parse::<i64>().unwrap() + seconds,
            found.get(3).map_or("", |it| it.as_str())
        ),
    };
    time.replace_all(text, later).into_owned()
}
