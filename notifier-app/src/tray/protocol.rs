//! What headsup and the notifier's tray or orb say to each other, in lines of JSON.

use serde::{Deserialize, Serialize};

/// The arguments that make the notifier a tray or an orb.
pub const TRAY_MODE: &str = "tray";
pub const ORB_MODE: &str = "orb";

/// All that is to be shown. Each replaces the one before.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Menu {
    pub icon: Icon,
    /// Our own words alone, since some desktops read a tooltip as markup.
    pub tooltip: String,
    pub rows: Vec<Row>,
    pub card: Card,
    /// The percentage left that the orb's ring shows.
    pub ring: Option<u8>,
    /// Where the orb was last dragged to.
    pub place: Option<[i32; 2]>,
    /// `None` follows the system.
    pub is_dark: Option<bool>,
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

/// The window that a click on the orb or the icon opens. Each text is one line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub headline: String,
    /// Beside the headline: how many sessions are working.
    pub aside: String,
    /// The sessions that need the user, the most urgent first.
    pub entries: Vec<Entry>,
    pub quotas: Vec<Quota>,
    pub budget: Option<Budget>,
    pub problems: Vec<String>,
    /// What the last click had to say.
    pub note: Option<String>,
    pub buttons: Vec<(String, Action)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub sign: Sign,
    pub color: [u8; 3],
    pub name: String,
    pub task: String,
    pub detail: String,
    pub waited: String,
    pub action: Option<Action>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sign {
    Dialog,
    Failed,
    Done,
    /// The entry stands for the sessions that are not listed.
    More,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quota {
    /// On the first quota of each account.
    pub account: Option<String>,
    pub name: String,
    pub when: String,
    pub figure: String,
    pub percent_left: u8,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Budget {
    pub mood: Mood,
    pub figure: String,
    pub caption: String,
    pub saying: String,
    pub points: String,
    pub percent_left: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mood {
    Fresh,
    Tired,
    Drained,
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

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Report {
    /// Comes first. Without a panel the icon is not seen until one starts.
    Ready {
        has_panel: bool,
    },
    Opened,
    Chosen(Action),
    /// The orb has been dragged here.
    Moved([i32; 2]),
}
