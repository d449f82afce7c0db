//! `[card]` and `[tray]`.

use std::path::PathBuf;

use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Card {
    /// A folder of sounds and videos to play instead of our own. Empty for none.
    pub clips: PathBuf,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Tray {
    pub start_with_daemon: bool,
}
