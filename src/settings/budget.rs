//! `[budget]` and `[[agents]]`.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Map, Value};
use smart_default::SmartDefault;

use super::NamedZone;
use super::load::normal_key;
use super::values::{Span, choice};

choice!(SpentSource, "a source of spend": Auto "auto", Ledger "ledger", Counts "counts");
choice!(Scorer, "a scorer": Heuristic "heuristic" | "mock", Laya "laya");
choice!(HistoryKind, "a kind of history": Jsonl "jsonl", Sqlite "sqlite");
choice!(DayFormat, "a time format": Millis "ms", Iso "iso", Seconds "epoch" | "seconds");

#[derive(Clone, Debug, SmartDefault, PartialEq, Deserialize)]
#[serde(default)]
pub struct Budget {
    #[default(SpentSource::Auto)]
    pub source: SpentSource,
    /// Unset, headroom's `config.json` decides, or else it is the heuristic.
    pub scorer: Option<Scorer>,
    /// Unset, the system's.
    pub timezone: Option<NamedZone>,
    /// Only the port can be set, so that no prompt leaves this machine.
    #[default(8765)]
    pub laya_port: u16,
    #[serde(deserialize_with = "Span::with_unit")]
    #[default(Span::seconds(15))]
    pub laya_timeout: Span,
}

/// An agent that the user describes, here or in headroom's `agents.json`.
#[derive(Clone, Debug, SmartDefault, PartialEq, Deserialize)]
#[serde(default)]
pub struct Declared {
    pub name: String,
    pub label: Option<String>,
    #[default(HistoryKind::Jsonl)]
    pub kind: HistoryKind,
    #[default("~")]
    pub root: PathBuf,
    #[default(DayFormat::Millis)]
    pub day_format: DayFormat,
    #[default("**/*.jsonl")]
    pub glob: String,
    pub r#where: Map<String, Value>,
    #[default("timestamp")]
    pub day_field: String,
    pub database: PathBuf,
    pub sql: String,
}

impl Declared {
    /// From an entry of `agents.json`, whose keys may be spelled as freely as ours.
    /// `unknown` is given each key that means nothing.
    pub fn from_json(entry: &Value, mut unknown: impl FnMut(String)) -> Result<Self, String> {
        let entry = entry.as_object().ok_or("it is not an object")?;
        let set = entry.iter().filter(|(_, value)| !value.is_null());
        let normal: Value =
            set.map(|(key, value)| (normal_key(key.trim()), value.clone())).collect();
        // headroom's `hooks` says only whether its own are supported.
        let mut note = |key: serde_ignored::Path| match key.to_string() {
            key if key == "hooks" => {}
            key => unknown(key),
        };
        serde_path_to_error::deserialize(serde_ignored::Deserializer::new(normal, &mut note))
            .map_err(|error| error.to_string())
    }
}
