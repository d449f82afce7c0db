//! What headsup and `headsup-notifier tray` say to each other, in lines of JSON.

use serde::{Deserialize, Serialize};

/// The argument that makes the notifier a tray.
pub const MODE: &str = "tray";

/// All that is to be shown. Each replaces the one before.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Menu {
    pub icon: Icon,
    /// Our own words alone, since some desktops read a tooltip as markup.
    pub tooltip: String,
    pub rows: Vec<Row>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Icon {
    /// The daemon is down, or headsup is disabled.
    #[default]
    Off,
    /// Nothing waits.
    Calm { color: [u8; 3] },
    /// `is_dialog` tells a dialog from a finished turn, which by default have one colour.
    Waiting { color: [u8; 3], count: usize, is_dialog: bool },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Row {
    Separator,
    /// `label` is one line, to be shown as it is. With no action it cannot be chosen.
    Entry {
        label: String,
        action: Option<Action>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// With a session's id.
    Focus(String),
    Card,
    Dashboard,
    StartDaemon,
    Quit,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Report {
    /// Comes first. Without a panel the icon is not seen until one starts.
    Ready {
        has_panel: bool,
    },
    Opened,
    Chosen(Action),
}
