//! `layouts.json`: where the panes of running sessions are. An ended session takes its own along.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::domain::{PaneId, Time};
use crate::platform::files;
use crate::platform::stored::Stored;
use crate::terminals::plan::Placement;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layouts {
    pub panes: Vec<(PaneId, Placement)>,
    /// When the user was last told that sessions can be restored.
    pub announced_at: Option<Time>,
}

impl Stored for Layouts {
    const FILE: &'static str = "layouts.json";
    const VERSION: u32 = 1;
    const REPLACE: fn(&Path, &[u8]) -> std::io::Result<()> =
        |path, contents| files::replace_durably(path, contents, 0o600);
}
