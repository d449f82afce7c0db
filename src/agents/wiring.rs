//! What `install` must write so that an agent runs our hook. `setup/` does the writing.

use std::path::PathBuf;

use serde_json::Value;

use super::hook_list::Shape;

pub struct Wiring {
    /// The agent's config folder. The agent is present if that or its program is.
    pub home: PathBuf,
    /// Relative to `home`.
    pub file: &'static str,
    pub method: Method,
    /// What the user still has to do after `install`, and after `uninstall`.
    pub after_install: &'static str,
    pub after_uninstall: Option<&'static str>,
    pub title_setting: Option<TitleSetting>,
}

pub enum Method {
    /// Entries in a JSON file. `entry` makes one from its event and our hook's command.
    Hooks {
        shape: Shape,
        events: &'static [&'static str],
        entry: fn(&str, &str) -> Value,
        allows_comments: bool,
    },
    /// `[[hooks]]` tables in a TOML file of the user's: each one's event, and its matcher.
    TomlHooks { events: &'static [(&'static str, Option<&'static str>)] },
    /// A JavaScript file of our own, in which `"headsup-hook"` becomes the hook's path. `companion`
    /// is the path and the text of a second file, in a folder of its own beside the first.
    Plugin { source: &'static str, companion: Option<(&'static str, &'static str)> },
}

/// `command`, made to succeed in silence and to read its input even when its program is missing.
pub fn never_failing(command: &str) -> String {
    format!("{command} 2>/dev/null || cat >/dev/null")
}

/// A list in a TOML file that says what the agent's terminal title shows.
pub struct TitleSetting {
    pub file: &'static str,
    pub table: &'static str,
    pub key: &'static str,
    /// The item that shows the session's id.
    pub id: &'static str,
    /// The whole list, for a user who has none.
    pub items: &'static [&'static str],
    pub if_declined: &'static str,
}
