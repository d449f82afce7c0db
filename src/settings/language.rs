//! The language of the status line, the dashboard, the card and the tray.

use std::str::FromStr;

use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum Language {
    #[default]
    #[serde(rename = "en")]
    English,
    #[serde(rename = "zh")]
    Chinese,
}

impl Language {
    /// From a tag or a locale: `zh`, `EN`, `zh-Hans`, `en_GB.UTF-8`.
    pub fn named(name: &str) -> Option<Self> {
        let code = name.trim().split(['-', '_', '.']).next()?;
        [Self::English, Self::Chinese].into_iter().find(|it| code.eq_ignore_ascii_case(it.code()))
    }

    pub fn code(self) -> &'static str {
        match self {
            Self::English => "en",
            Self::Chinese => "zh",
        }
    }

    /// The language that headsup's own variables select.
    pub fn from_env() -> Option<Self> {
        let named_by = |variable| Self::named(&std::env::var(variable).ok()?);
        ["HEADSUP_LANG", "HEADROOM_LANG"].into_iter().find_map(named_by)
    }

    pub fn of_locale() -> Self {
        let set = |variable| std::env::var(variable).ok().filter(|value| !value.is_empty());
        let locale = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().find_map(set);
        locale.as_deref().and_then(Self::named).unwrap_or_default()
    }
}

impl FromStr for Language {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::named(text).ok_or_else(|| format!("{text:?} is not a language; use one of en, zh"))
    }
}

super::values::deserialize_by_parsing!(Language);
