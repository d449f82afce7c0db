//! A state folder that can be opened at another time and place.
//!
//! Its JSON has stand-in values for the paths and processes of its scene, and its times are moved
//! to a fixed day. The other files are copied as they are.

use std::fs;
use std::path::{Path, PathBuf};

use chrono::{DateTime, SecondsFormat, TimeDelta};
use serde_json::{Value, json};
use walkdir::WalkDir;

use super::scene::Scene;
use crate::support::sandbox::HEADSUP;
use crate::support::spending::now;

/// 2026-06-01 at noon, UTC.
const WRITTEN_AT: i64 = 1_780_315_200;
/// Numbers this near to the time of writing are taken for times.
const NEAR: i64 = 40 * 86_400;
const LEDGER_HOME: &str = "ledger-home";
const SETTINGS: &str = "claude-settings.json";

pub struct Fixture(pub PathBuf);

pub fn files_under(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(dir).into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path())
}

impl Fixture {
    pub fn take_from(scene: &Scene, dir: PathBuf) -> Self {
        let (state, swaps) = (scene.sandbox.state(""), stand_ins(scene));
        let way = Move { swaps, from: now(), to: WRITTEN_AT };
        way.copy_folder(&state, &dir.join("state"));
        way.copy(&scene.sandbox.home.join(".claude/settings.json"), &dir.join(SETTINGS));
        fs::write(dir.join(LEDGER_HOME), scene.agent.config_dir().to_str().unwrap()).unwrap();
        Self(dir)
    }

    /// The config folder under which the ledger has its calls.
    pub fn ledger_home(&self) -> String {
        fs::read_to_string(self.0.join(LEDGER_HOME)).unwrap()
    }

    pub fn put_in(&self, scene: &Scene) {
        let swaps = stand_ins(scene).into_iter().map(|(real, stand_in)| (stand_in, real)).collect();
        let way = Move { swaps, from: WRITTEN_AT, to: now() };
        way.copy_folder(&self.0.join("state"), &scene.sandbox.state(""));
        way.copy(&self.0.join(SETTINGS), &scene.sandbox.home.join(".claude/settings.json"));
    }
}

fn stand_ins(scene: &Scene) -> Vec<(Value, Value)> {
    vec![
        (json!(scene.kitty.address), json!("unix:/k")),
        (json!(Path::new(HEADSUP).parent()), json!("/opt/headsup/bin")),
        (json!(scene.sandbox.home.parent()), json!("/scratch")),
        (json!(scene.tty.name()), json!("/no-such-tty")),
        (json!(scene.agent.pid()), json!(5_000_001)),
        (json!(scene.tmux.pid), json!(5_000_002)),
        (scene.agent_started.clone(), json!(5_000_003)),
    ]
}

struct Move {
    swaps: Vec<(Value, Value)>,
    from: i64,
    to: i64,
}

impl Move {
    fn copy_folder(&self, from: &Path, to: &Path) {
        for file in files_under(from) {
            let name = file.strip_prefix(from).unwrap();
            if !["headsup.log", "ledger.sqlite-shm"].iter().any(|it| name.ends_with(it)) {
                self.copy(&file, &to.join(name));
            }
        }
    }

    fn copy(&self, from: &Path, to: &Path) {
        let bytes = fs::read(from).unwrap();
        let values = serde_json::Deserializer::from_slice(&bytes).into_iter();
        let moved: Result<String, _> =
            values.map(|it| it.map(|it| format!("{}\n", self.value(it)))).collect();
        fs::create_dir_all(to.parent().unwrap()).unwrap();
        fs::write(to, moved.map_or(bytes, String::into_bytes)).unwrap();
    }

    fn value(&self, value: Value) -> Value {
        match value {
            Value::Array(items) => items.into_iter().map(|item| self.value(item)).collect(),
            Value::Object(fields) => (fields.into_iter())
                .map(|(key, value)| match key.as_str() {
                    "port" => (key, json!(0)),
                    "token" => (key, json!("0".repeat(32))),
                    _ => (self.text(key), self.value(value)),
                })
                .collect(),
            Value::String(text) => self.text(text).into(),
            value => match self.swaps.iter().find(|(old, _)| *old == value) {
                Some((_, new)) => new.clone(),
                None => {
                    value.as_i64().and_then(|number| self.time(number)).map_or(value, Into::into)
                }
            },
        }
    }

    fn text(&self, text: String) -> String {
        if let Ok(at) = DateTime::parse_from_rfc3339(&text) {
            let moved = at + TimeDelta::seconds(self.to - self.from);
            return moved.to_rfc3339_opts(SecondsFormat::AutoSi, true);
        }
        let paths = self.swaps.iter().filter_map(|(old, new)| old.as_str().zip(new.as_str()));
        paths.fold(text, |text, (old, new)| text.replace(old, new))
    }

    fn time(&self, number: i64) -> Option<i64> {
        let is_in = |unit: &i64| (number / unit - self.from).abs() < NEAR;
        let per_second = [1, 1_000, 1_000_000].into_iter().find(is_in)?;
        Some(number + (self.to - self.from) * per_second)
    }
}
