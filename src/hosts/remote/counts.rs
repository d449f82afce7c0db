//! The remote sessions that a terminal's summary must count, because none of its panes shows them.

use std::collections::BTreeMap;

use crate::domain::State;
use crate::hosts::{DisplayTarget, Role, SessionView, Views, ViewsCursor};

#[derive(Default)]
pub struct UnshownSessions {
    cursor: ViewsCursor,
    states: BTreeMap<DisplayTarget, Vec<State>>,
}

impl UnshownSessions {
    /// Those that work or wait. `None` if they are as they were at the last call.
    pub fn read(&mut self, views: &Views, terminal: &str) -> Option<Vec<State>> {
        let targets: Vec<DisplayTarget> = match views.changed_since(&mut self.cursor) {
            Some(targets) => targets.into_iter().cloned().collect(),
            None => views.iter().map(|it| it.0).chain(self.states.keys()).cloned().collect(),
        };
        let mut has_changed = false;
        for target in targets {
            let has_pane = target.pane().is_some_and(|pane| pane.terminal == terminal);
            let sessions = views.get(&target).into_iter().flat_map(|view| &view.sessions);
            let counts = |it: &&SessionView| {
                it.remote.is_some()
                    && it.info.role == Role::Attended
                    && (it.state == State::Working || it.is_waiting())
            };
            let states = sessions.skip(has_pane.into()).filter(counts).map(|it| it.state);
            let states = Some(Vec::from_iter(states)).filter(|states| !states.is_empty());
            has_changed |= self.states.remove(&target) != states;
            self.states.extend(states.map(|states| (target, states)));
        }
        has_changed.then(|| self.states.values().flatten().copied().collect())
    }
}
