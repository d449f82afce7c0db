//! `[dashboard]`.

use std::time::Duration;

use serde::Deserialize;

use super::Span;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct Dashboard {
    /// 0 for any that is free.
    pub port: u16,
    /// Parts of the names of windows, tabs and panes that are never mirrored.
    pub exclude: Vec<String>,
    /// A task that ends sooner leaves no notification.
    #[serde(deserialize_with = "Span::with_unit")]
    pub short_task: Span,
    /// How long a notification stays once its pane no longer waits.
    #[serde(deserialize_with = "Span::with_unit")]
    pub dismiss_after: Span,
}

impl Default for Dashboard {
    fn default() -> Self {
        Self {
            port: 8766,
            exclude: Vec::new(),
            short_task: Span(Duration::from_secs(3)),
            dismiss_after: Span(Duration::from_secs(60)),
        }
    }
}

impl Dashboard {
    pub fn excludes(&self, name: &str) -> bool {
        let mut parts = self.exclude.iter().filter(|part| !part.is_empty());
        parts.any(|part| name.to_lowercase().contains(&part.to_lowercase()))
    }
}
