//! What each session should show, and which of them have changed.

use std::collections::{BTreeMap, BTreeSet};

use crate::terminals::Paint;

/// A session with no paint gets its own look back.
#[derive(Default)]
pub struct DesiredPaints {
    own: BTreeMap<String, Paint>,
    around_tmux: BTreeMap<String, Paint>,
    /// `None` if any may have.
    changed: Option<BTreeSet<String>>,
}

impl DesiredPaints {
    pub fn set(&mut self, session: String, paint: Option<Paint>) {
        self.own.remove(&session);
        self.own.extend(paint.map(|paint| (session.clone(), paint)));
        self.changed.as_mut().map(|changed| changed.insert(session));
    }

    pub fn set_around_tmux(&mut self, paints: BTreeMap<String, Paint>) {
        let before = std::mem::replace(&mut self.around_tmux, paints);
        let sessions = before.keys().chain(self.around_tmux.keys());
        if let Some(changed) = &mut self.changed {
            changed.extend(
                sessions.filter(|it| before.get(*it) != self.around_tmux.get(*it)).cloned(),
            );
        }
    }

    pub fn mark_all(&mut self) {
        self.changed = None;
    }

    pub fn is_empty(&self) -> bool {
        self.own.is_empty()
    }

    pub(super) fn take_changed(&mut self) -> Option<BTreeSet<String>> {
        self.changed.replace(BTreeSet::new())
    }

    pub(super) fn get(&self, session: &str) -> Option<&Paint> {
        self.around_tmux.get(session).or(self.own.get(session))
    }

    pub(super) fn sessions(&self) -> impl Iterator<Item = &String> {
        self.own.keys().chain(self.around_tmux.keys())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::State;

    #[test]
    fn after_the_first_paint_only_changed_sessions_are_due() {
        let mut desired = DesiredPaints::default();
        let around = |state| {
            [("B", State::Idle), ("C", state)].map(|it| (it.0.into(), Paint::sample(it.1))).into()
        };
        desired.set_around_tmux(around(State::Idle));
        assert_eq!(desired.take_changed(), None);
        desired.set("A".into(), None);
        desired.set_around_tmux(around(State::Done));
        assert_eq!(desired.take_changed(), Some(["A".into(), "C".into()].into()));
    }
}
