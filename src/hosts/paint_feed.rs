//! Tells one painter which panes have changed, at a cost that does not grow with their number.

use std::collections::{BTreeMap, BTreeSet};

use super::{DisplayTarget, Views, ViewsCursor};
use crate::domain::PaneId;
use crate::platform::trace::Cause;
use crate::terminals::PaintChange;

#[derive(Default)]
pub struct PaintFeed {
    cursor: ViewsCursor,
    /// The panes that the painter knows of, each with the last cause that it was given.
    known: BTreeMap<PaneId, Option<Cause>>,
}

impl PaintFeed {
    /// The first call gives every pane that `is_wanted`.
    pub fn read(&mut self, views: &Views, is_wanted: impl Fn(&PaneId) -> bool) -> Vec<PaintChange> {
        let panes: BTreeSet<&PaneId> = match views.changed_since(&mut self.cursor) {
            Some(targets) => targets.into_iter().filter_map(DisplayTarget::pane).collect(),
            None => views.iter().filter_map(|it| it.0.pane()).chain(self.known.keys()).collect(),
        };
        let panes: Vec<_> = panes.into_iter().filter(|pane| is_wanted(pane)).cloned().collect();
        let change = |pane: PaneId| {
            let view = views.of_pane(&pane);
            let cause = view.filter(|view| view.is_painted).and_then(|view| view.cause.clone());
            let earlier = match view {
                Some(_) => self.known.insert(pane.clone(), cause.clone()),
                None => self.known.remove(&pane),
            };
            PaintChange {
                paint: view.and_then(|view| view.shown_paint().cloned()),
                has_session: view.is_some(),
                cause: cause.filter(|cause| earlier.flatten().as_ref() != Some(cause)),
                pane,
            }
        };
        panes.into_iter().map(change).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::{State, Time};
    use crate::hosts::TargetView;
    use crate::terminals::Paint;

    fn set(views: &mut Views, number: usize, state: Option<State>, cause: Option<Cause>) {
        let target = DisplayTarget::Pane(PaneId::local("t", None, number.to_string()));
        let paint = state.map(Paint::sample);
        let view = |paint| TargetView { sessions: Vec::new(), paint, is_painted: true, cause };
        views.set(&target, paint.map(view));
    }

    #[test]
    fn a_painter_gets_only_what_has_changed_and_each_cause_once() {
        let (mut views, mut feed) = (Views::default(), PaintFeed::default());
        (0..1000).for_each(|number| set(&mut views, number, Some(State::Idle), None));
        assert_eq!(feed.read(&views, |_| true).len(), 1000);
        for (state, cause) in [
            (Some(State::Working), Some(Cause::untraced(Time::UNIX_EPOCH))),
            (Some(State::Done), None),
            (None, None),
        ] {
            set(&mut views, 7, state, cause.clone());
            let [change] = &feed.read(&views, |_| true)[..] else { panic!() };
            assert_eq!((&change.paint, &change.cause), (&state.map(Paint::sample), &cause));
        }
        views.clear();
        let gone = feed.read(&views, |_| true);
        assert_eq!(gone.iter().filter(|change| !change.has_session).count(), 999);
    }
}
