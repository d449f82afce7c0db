//! A terminal's windows, tabs and splits, in one form for every terminal.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::domain::PaneId;

/// In tmux, a session.
#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    pub id: String,
    pub name: String,
    pub tabs: Vec<Tab>,
    /// In tmux, the clients that are attached to it.
    pub client_ttys: Vec<String>,
}

/// In tmux, a window.
#[derive(Clone, Debug, PartialEq)]
pub struct Tab {
    pub id: String,
    pub name: String,
    /// The names of the other windows that have this tab, in which it is not shown again.
    pub also_in: Vec<String>,
    /// In the unit of its tiles' frames, which is the same across and down.
    pub size: (u32, u32),
    pub tiles: Vec<Tile>,
}

/// A pane in its place.
#[derive(Clone, Debug, PartialEq)]
pub struct Tile {
    pub pane: PaneId,
    pub title: String,
    pub path: String,
    /// The name of the program in the foreground.
    pub command: String,
    /// The process that the terminal started, usually a shell.
    pub pid: Option<u32>,
    /// `None` while a maximised pane covers it.
    pub frame: Option<Frame>,
    /// Columns and rows.
    pub grid: (u32, u32),
    /// Whether typing into the terminal would land here.
    pub is_focused: bool,
    /// Whether it would have the focus if its window did.
    pub is_current: bool,
    pub copy_of: Option<TmuxCopy>,
}

/// Under `tmux -CC`, the tmux pane that another terminal's pane stands for.
#[derive(Clone, Debug, PartialEq)]
pub struct TmuxCopy {
    /// Such as `%3`.
    pub pane: String,
    /// Empty if it is not known.
    pub client_tty: String,
}

/// Where a pane is among windows, tabs and splits. It is stored as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Placement {
    /// What tells its window from others: in tmux, the session's name.
    pub window: String,
    /// Rises from one tab of the window to the next.
    pub tab: u32,
    /// Only a name that the user has given.
    pub tab_name: Option<String>,
    /// In the unit of `frame`.
    pub tab_size: (u32, u32),
    /// `None` while a pane of the tab is maximised.
    pub frame: Option<Frame>,
}

pub type Placements = BTreeMap<PaneId, Placement>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    pub left: u32,
    pub top: u32,
    pub width: u32,
    pub height: u32,
}

impl Window {
    pub fn tiles(&self) -> impl Iterator<Item = &Tile> {
        self.tabs.iter().flat_map(|tab| &tab.tiles)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Window,
    Tab,
    Pane,
}

/// How a new tab is divided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Preset {
    Single,
    TwoRows,
    TwoColumns,
    Grid,
    OneBesideTwo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    SideBySide,
    Stacked,
}

impl Preset {
    /// Which pane to halve at each step, counting panes in the order that they are made.
    pub fn splits(self) -> &'static [(usize, Split)] {
        use Split::{SideBySide, Stacked};
        match self {
            Self::Single => &[],
            Self::TwoRows => &[(0, Stacked)],
            Self::TwoColumns => &[(0, SideBySide)],
            Self::Grid => &[(0, SideBySide), (0, Stacked), (1, Stacked)],
            Self::OneBesideTwo => &[(0, SideBySide), (1, Stacked)],
        }
    }
}

/// Puts `new` in the place of all that one terminal had. Returns whether that is a change.
pub fn set_placements(all: &mut Placements, terminal: &str, new: Placements) -> bool {
    let old: Placements = all.extract_if(.., |pane, _| pane.terminal == terminal).collect();
    let has_changed = old != new;
    all.extend(new);
    has_changed
}
