//! `[card]` and `[tray]`.

use std::path::PathBuf;

use serde::Deserialize;
use smart_default::SmartDefault;

use super::values::choice;

choice!(DesktopMode, "a mode": Tray "tray", Orb "orb");
choice!(Theme, "a theme": Auto "auto", Light "light", Dark "dark");

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Card {
    /// A folder of sounds and videos to play instead of our own. Empty for none.
    pub clips: PathBuf,
}

#[derive(Clone, Debug, SmartDefault, PartialEq, Deserialize)]
#[serde(default)]
pub struct Tray {
    pub start_with_daemon: bool,
    #[default(DesktopMode::Tray)]
    mode: DesktopMode,
    #[default(Theme::Auto)]
    theme: Theme,
}

impl Tray {
    /// headroom's variable overrides the setting.
    pub fn chosen_mode(&self) -> DesktopMode {
        let named = std::env::var("HEADROOM_DESKTOP_MODE").ok();
        named.and_then(|name| name.parse().ok()).unwrap_or(self.mode)
    }

    /// `None` follows the system.
    pub fn is_dark(&self) -> Option<bool> {
        (self.theme != Theme::Auto).then_some(self.theme == Theme::Dark)
    }
}
