//! `[dashboard]`.

use serde::Deserialize;
use smart_default::SmartDefault;

use super::Span;

#[derive(Clone, Debug, SmartDefault, PartialEq, Deserialize)]
#[serde(default)]
pub struct Dashboard {
    /// 0 for any that is free.
    #[default(8766)]
    pub port: u16,
    /// Parts of the names of windows, tabs and panes that are never mirrored.
    pub exclude: Vec<String>,
    /// A task that ends sooner leaves no notification.
    #[serde(deserialize_with = "Span::with_unit")]
    #[default(Span::seconds(3))]
    pub short_task: Span,
    /// How long a notification stays once its pane no longer waits.
    #[serde(deserialize_with = "Span::with_unit")]
    #[default(Span::seconds(60))]
    pub dismiss_after: Span,
}

impl Dashboard {
    pub fn excludes(&self, name: &str) -> bool {
        let mut parts = self.exclude.iter().filter(|part| !part.is_empty());
        parts.any(|part| name.to_lowercase().contains(&part.to_lowercase()))
    }
}
