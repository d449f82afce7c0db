//! Where a tab's panes lie. iTerm2 gives sizes to panes alone, so the rest is added up from them.

use super::wire::link::Child;
use super::wire::{self};
use crate::terminals::plan::Frame;

pub(super) type Placed<'a> = Vec<(&'a wire::Summary, Frame)>;

/// The node's size, and its panes with their frames within it.
pub(super) fn place(node: &wire::Node) -> ((u32, u32), Placed<'_>) {
    let (mut width, mut height, mut placed) = (0u32, 0u32, Placed::new());
    for child in node.links.iter().filter_map(|link| link.child.as_ref()) {
        let (size, inside) = match child {
            Child::Node(node) => place(node),
            Child::Session(session) => {
                let (width, height) = extent(session.frame.and_then(|frame| frame.size));
                ((width, height), vec![(session, Frame { left: 0, top: 0, width, height })])
            }
        };
        let (left, top) = if node.side_by_side() { (width, 0) } else { (0, height) };
        let shift = |frame: Frame| Frame { left: frame.left + left, top: frame.top + top, ..frame };
        placed.extend(inside.into_iter().map(|(session, frame)| (session, shift(frame))));
        (width, height) = (width.max(left + size.0), height.max(top + size.1));
    }
    ((width, height), placed)
}

pub(super) fn extent(size: Option<wire::Size>) -> (u32, u32) {
    let (size, side) =
        (size.unwrap_or_default(), |side: i32| side.clamp(1, 100_000).unsigned_abs());
    (side(size.width()), side(size.height()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pane(width: i32, height: i32) -> Child {
        let size = Some(wire::Size { width: Some(width), height: Some(height) });
        Child::Session(wire::Summary { frame: Some(wire::Frame { size }), ..Default::default() })
    }

    fn node(side_by_side: bool, children: Vec<Child>) -> wire::Node {
        let links = children.into_iter().map(|child| wire::Link { child: Some(child) }).collect();
        wire::Node { side_by_side: Some(side_by_side), links }
    }

    #[test]
    fn nested_splits_add_up() {
        let right = Child::Node(node(false, vec![pane(200, 100), pane(200, 300)]));
        let root = node(true, vec![pane(600, 400), right]);
        let (size, placed) = place(&root);
        let frames: Vec<_> =
            placed.iter().map(|(_, at)| [at.left, at.top, at.width, at.height]).collect();
        assert_eq!(size, (800, 400));
        assert_eq!(frames, [[0, 0, 600, 400], [600, 0, 200, 100], [600, 100, 200, 300]]);
    }
}
