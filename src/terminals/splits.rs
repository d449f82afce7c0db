//! The splits that divide a new tab as an old one was divided.

use super::plan::{Frame, Split};

/// Panes are numbered as their frames are.
#[derive(Debug, PartialEq)]
pub struct Step {
    pub from: usize,
    pub new: usize,
    pub split: Split,
    /// The new pane's part of the old one, from 0 to 1.
    pub share: f64,
}

/// Returns the pane that the tab starts with, and the steps that make all the others.
/// Panes that are left out give their room to their neighbours.
pub fn plan(frames: &[Option<Frame>]) -> (usize, Vec<Step>) {
    let unknown = Frame { left: 0, top: 0, width: 1, height: 1 };
    let panes = frames.iter().map(|frame| frame.unwrap_or(unknown)).enumerate();
    divide(panes.collect())
}

fn divide(mut panes: Vec<(usize, Frame)>) -> (usize, Vec<Step>) {
    if let [] | [_] = panes[..] {
        return (panes.first().map_or(0, |pane| pane.0), Vec::new());
    }
    let cut =
        [Split::SideBySide, Split::Stacked].into_iter().find_map(|it| find_cut(&mut panes, it));
    // Frames overlap if they were recorded at different times.
    let (split, count, share) = cut.unwrap_or((Split::SideBySide, panes.len() / 2, 0.5));
    let (new, later_steps) = divide(panes.split_off(count));
    let (from, earlier_steps) = divide(panes);
    let first = Step { from, new, split, share };
    (from, [first].into_iter().chain(earlier_steps).chain(later_steps).collect())
}

/// Sorts the panes. Returns how many lie before a straight line, and the share of the rest.
fn find_cut(panes: &mut [(usize, Frame)], split: Split) -> Option<(Split, usize, f64)> {
    let span = |(_, frame): &(usize, Frame)| {
        let (start, length) = match split {
            Split::SideBySide => (frame.left, frame.width),
            Split::Stacked => (frame.top, frame.height),
        };
        u64::from(start)..u64::from(start) + u64::from(length)
    };
    let extent = |panes: &[(usize, Frame)]| {
        span(&panes[0]).start..panes.iter().map(|pane| span(pane).end).max().unwrap_or(0)
    };
    panes.sort_by_key(|pane| span(pane).start);
    let count = (1..panes.len()).find(|&at| extent(&panes[..at]).end <= span(&panes[at]).start)?;
    // The whole includes the line between the two sides.
    let [whole, after] = [&panes[..], &panes[count..]].map(extent).map(|it| it.end - it.start);
    Some((split, count, (after as f64 / whole.max(1) as f64).clamp(0.1, 0.9)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Carries the steps out on a tab of 1000 by 1000.
    fn carry_out(count: usize, (first, steps): (usize, Vec<Step>)) -> Vec<Option<Frame>> {
        let mut frames = vec![None; count];
        frames[first] = Some(Frame { left: 0, top: 0, width: 1000, height: 1000 });
        for Step { from, new, split, share } in steps {
            let old: &mut Frame = frames[from].as_mut().unwrap();
            let mut made = *old;
            let (kept, start, length) = match split {
                Split::SideBySide => (&mut old.width, &mut made.left, &mut made.width),
                Split::Stacked => (&mut old.height, &mut made.top, &mut made.height),
            };
            *length = (f64::from(*length) * share).round() as u32;
            *kept -= *length;
            *start += *kept;
            assert_eq!(frames[new].replace(made), None);
        }
        frames
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_divided_tab_comes_back_as_it_was(
            splits in prop::collection::vec((any::<usize>(), any::<bool>(), 0.4..0.6), 0..4),
        ) {
            let steps = splits.iter().enumerate().map(|(made, &(from, is_stacked, share))| {
                let split = if is_stacked { Split::Stacked } else { Split::SideBySide };
                Step { from: from % (made + 1), new: made + 1, split, share }
            });
            let before = carry_out(splits.len() + 1, (0, steps.collect()));
            let after = carry_out(before.len(), plan(&before));
            for (before, after) in before.into_iter().zip(after) {
                prop_assert_eq!(before, after);
            }
        }

        #[test]
        fn any_frames_give_each_pane_a_place(sides in prop::collection::vec(any::<Option<[u32; 4]>>(), 1..6)) {
            let frame = |[left, top, width, height]: [u32; 4]| Frame { left, top, width, height };
            let frames: Vec<_> = sides.into_iter().map(|it| it.map(frame)).collect();
            prop_assert!(carry_out(frames.len(), plan(&frames)).iter().all(Option::is_some));
        }
    }
}
