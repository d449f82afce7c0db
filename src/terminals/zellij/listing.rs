//! What Zellij prints for `list-tabs`, `list-panes` and `list-clients`.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::terminals::plan::Frame;

/// A cell is about twice as tall as it is wide.
const CELL_HEIGHT: u32 = 2;

#[derive(Deserialize)]
pub struct ListedTab {
    pub tab_id: u64,
    pub name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ListedPane {
    /// Plugins are numbered apart from terminals.
    pub id: u32,
    pub is_plugin: bool,
    pub is_fullscreen: bool,
    pub is_floating: bool,
    pub is_suppressed: bool,
    pub title: String,
    pane_x: u16,
    pane_y: u16,
    pane_columns: u16,
    pane_rows: u16,
    pub pane_content_columns: u16,
    pub pane_content_rows: u16,
    pub pane_command: String,
    pub pane_cwd: String,
    pub tab_id: u64,
    pub tab_position: u32,
    pub tab_name: String,
}

/// The size of the tiled part of one tab, and each pane's place in it. A pane that is covered or
/// hidden has none, and nor has a floating one, which would overlap the others.
pub fn frames(tab: &[ListedPane]) -> ((u32, u32), Vec<Option<Frame>>) {
    let is_maximised = tab.iter().any(|pane| pane.is_fullscreen);
    let frame = |pane: &ListedPane| {
        let is_shown = match is_maximised {
            true => pane.is_fullscreen,
            false => !pane.is_floating && !pane.is_suppressed,
        };
        is_shown.then_some(Frame {
            left: pane.pane_x.into(),
            top: u32::from(pane.pane_y) * CELL_HEIGHT,
            width: pane.pane_columns.into(),
            height: u32::from(pane.pane_rows) * CELL_HEIGHT,
        })
    };
    let mut frames: Vec<_> = tab.iter().map(frame).collect();
    // The bars around the panes are left out.
    let left = frames.iter().flatten().map(|it| it.left).min().unwrap_or(0);
    let top = frames.iter().flatten().map(|it| it.top).min().unwrap_or(0);
    let mut size = (1, 1);
    for frame in frames.iter_mut().flatten() {
        (frame.left, frame.top) = (frame.left - left, frame.top - top);
        size = (size.0.max(frame.left + frame.width), size.1.max(frame.top + frame.height));
    }
    (size, frames)
}

/// By client: the pane that has its focus, unless that is a plugin.
pub fn clients(printed: &str) -> BTreeMap<u32, Option<u32>> {
    let client = |line: &str| {
        let mut fields = line.split_whitespace();
        let id = fields.next()?.parse().ok()?;
        let pane =
            fields.next().filter(|it| it.starts_with("terminal_") || it.starts_with("plugin_"));
        Some((id, pane?.strip_prefix("terminal_").and_then(|pane| pane.parse().ok())))
    };
    printed.lines().filter_map(client).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plugin_is_not_the_terminal_of_the_same_number() {
        let printed = "CLIENT_ID ZELLIJ_PANE_ID RUNNING_COMMAND\n\
                       1         terminal_2     sh -c\n3 lines\n4         plugin_2       zellij:about";
        assert_eq!(clients(printed), [(1, Some(2)), (4, None)].into());
    }

    #[test]
    fn tiled_panes_fill_the_tab_unless_one_is_maximised() {
        let at = |pane_x, pane_columns| ListedPane {
            pane_x,
            pane_y: 1,
            pane_columns,
            pane_rows: 10,
            ..ListedPane::default()
        };
        let frame = |left, width| Some(Frame { left, top: 0, width, height: 20 });
        let floating = ListedPane { is_floating: true, ..at(5, 200) };
        let placed = frames(&[at(0, 30), at(30, 50), floating]);
        assert_eq!(placed, ((80, 20), vec![frame(0, 30), frame(30, 50), None]));
        let placed = frames(&[at(0, 30), ListedPane { is_fullscreen: true, ..at(0, 80) }]);
        assert_eq!(placed, ((80, 20), vec![None, frame(0, 80)]));
    }
}
