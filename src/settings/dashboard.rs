//! `[dashboard]`.

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use smart_default::SmartDefault;
use url::Url;

use super::Span;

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
