//! `[dashboard]`.

use std::path::Path;

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use smart_default::SmartDefault;
use url::Url;

use super::Span;
use super::load::Problem;

#[derive(Clone, Debug, SmartDefault, PartialEq, Deserialize)]
#[serde(default)]
pub struct Dashboard {
    /// 0 for any that is free.
    #[default(8766)]
    pub port: u16,
    /// Where the user's own tunnel or reverse proxy serves the page.
    #[serde(deserialize_with = "site")]
    pub public_url: Option<Url>,
    /// Parts of the names of windows, tabs and panes that are never mirrored.
    pub exclude: Vec<String>,
    /// An unknown key that may be a misspelt `exclude`. Every pane is then excluded.
    #[serde(skip)]
    pub misspelt: Option<Problem>,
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
        self.misspelt.is_some()
            || parts.any(|part| name.to_lowercase().contains(&part.to_lowercase()))
    }

    pub fn excludes_folder(&self, folder: &Path) -> bool {
        self.excludes(&folder.file_name().unwrap_or_default().to_string_lossy())
    }

    pub fn has_exclusions(&self) -> bool {
        self.misspelt.is_some() || !self.exclude.is_empty()
    }

    pub(super) fn note_unknown_keys(&mut self, unknown: &[Problem]) {
        let may_be_exclude = |key: &str| key.starts_with("dash") || key.contains("exclu");
        self.misspelt = unknown.iter().find(|it| may_be_exclude(it.key())).cloned();
    }
}

/// The page asks for its files from the root of a site, so there can be no path.
fn site<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Url>, D::Error> {
    let text = String::deserialize(input)?;
    let is_site = |url: &Url| {
        matches!(url.scheme(), "http" | "https") && url.path() == "/" && url.username().is_empty()
    };
    match Url::parse(&text).ok().filter(is_site) {
        None if !text.trim().is_empty() => {
            Err(D::Error::custom("write an address with no path, such as \"https://box.example\""))
        }
        url => Ok(url),
    }
}
