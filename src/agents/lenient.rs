//! JSON fields that are simply absent when an agent gives them an unexpected type.

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// One odd field must not cost the event. Use with `#[serde(default)]`.
#[derive(Debug)]
pub struct Lenient<T>(pub Option<T>);

impl<T> Default for Lenient<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Lenient<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = <&RawValue>::deserialize(deserializer)?;
        Ok(Self(serde_json::from_str(raw.get()).ok()))
    }
}

impl Lenient<String> {
    pub fn as_str(&self) -> &str {
        self.0.as_deref().unwrap_or_default()
    }

    /// The text as an id or a name: printable, short, and not empty.
    pub fn name(&self) -> Option<String> {
        const MAX_CHARS: usize = 120;
        let name: String = self.as_str().chars().take(MAX_CHARS).collect();
        Some(crate::text::plain(&name)).filter(|name| !name.is_empty())
    }

    pub fn path(&self) -> Option<std::path::PathBuf> {
        const PATH_MAX: usize = 4096;
        Some(self.as_str()).filter(|path| (1..PATH_MAX).contains(&path.len())).map(Into::into)
    }
}
