//! `[telemetry]`.

use serde::{Deserialize, Deserializer, de};
use url::Url;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Telemetry {
    /// An OTLP/HTTP collector, without the `/v1/…` path. Empty means none.
    #[serde(deserialize_with = "endpoint")]
    pub endpoint: String,
    /// `true` takes the collector and its headers from the environment, and `false` sends nothing.
    pub enabled: Option<bool>,
}

impl Telemetry {
    pub fn is_on(&self) -> bool {
        self.enabled.unwrap_or(!self.endpoint.is_empty())
    }

    /// Whether a variable is meant for us. Those that describe a collector are often set for
    /// another program, and hold its key.
    pub fn takes_variable(&self, name: &str) -> bool {
        self.enabled == Some(true) || !name.starts_with("OTEL_EXPORTER_OTLP_")
    }
}

pub fn collector_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

fn endpoint<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let text = String::deserialize(deserializer)?.trim().to_owned();
    let is_usable = text.is_empty() || collector_url(&text).is_some();
    let error = || de::Error::custom("write it as \"http://127.0.0.1:4318\", or with https");
    is_usable.then_some(text).ok_or_else(error)
}
