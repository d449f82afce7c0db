//! Where a server's panes are, as one row each.

use super::client::{Command, words};
use super::format::unescaped;
use crate::terminals::plan::{Frame, Placement};

const ROW: &str = "placed\t#{pane_id}\t#{session_name}\t#{?automatic-rename,,#{window_name}}\t\
                   #{window_index} #{window_zoomed_flag} #{window_width} #{window_height} \
                   #{pane_left} #{pane_top} #{pane_width} #{pane_height}";

pub fn list() -> Command {
    words(["list-panes", "-a", "-F", ROW])
}

/// With the pane's id. `None` for a row that another command has printed.
pub fn parse(row: &str) -> Option<(&str, Placement)> {
    let ["placed", id, session, name, numbers] = Vec::from_iter(row.split('\t'))[..] else {
        return None;
    };
    let numbers: Option<Vec<u32>> = numbers.split(' ').map(|it| it.parse().ok()).collect();
    let [tab, zoomed, across, down, left, top, width, height] = numbers?[..] else { return None };
    let placement = Placement {
        window: unescaped(session),
        tab,
        tab_name: Some(unescaped(name)).filter(|name| !name.is_empty()),
        tab_size: (across, down),
        frame: (zoomed == 0).then_some(Frame { left, top, width, height }),
    };
    Some((id, placement))
}
