//! The latest view of every display target, and which of them have changed.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::{DisplayTarget, Role, SessionView, TargetView};

/// A reader that is further behind than this looks at every target.
const REMEMBERED_CHANGES: usize = 256;

/// It is empty while headsup is disabled.
#[derive(Debug, Default)]
pub struct Views {
    targets: BTreeMap<DisplayTarget, TargetView>,
    /// The newest last.
    recent_changes: VecDeque<DisplayTarget>,
    change_count: usize,
}

/// How far one reader has followed the views. The default has seen nothing.
#[derive(Default)]
pub struct ViewsCursor(Option<usize>);

impl Views {
    pub fn get(&self, target: &DisplayTarget) -> Option<&TargetView> {
        self.targets.get(target)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&DisplayTarget, &TargetView)> {
        self.targets.iter()
    }

    pub fn sessions(&self) -> impl Iterator<Item = &SessionView> {
        let sessions = self.targets.values().flat_map(|view| &view.sessions);
        sessions.filter(|session| session.info.role != Role::Probe)
    }

    /// For whatever looks at a session's process or files.
    pub fn local_sessions(&self) -> impl Iterator<Item = &SessionView> {
        self.sessions().filter(|session| session.remote.is_none())
    }

    /// Returns whether that is a change. A view with no cause keeps the last one.
    pub fn set(&mut self, target: &DisplayTarget, view: Option<TargetView>) -> bool {
        match (view, self.targets.get(target)) {
            (None, None) => return false,
            (None, Some(_)) => drop(self.targets.remove(target)),
            (Some(new), Some(old)) if new.shows_the_same_as(old) => return false,
            (Some(new), old) => {
                let cause = new.cause.or_else(|| old?.cause.clone());
                self.targets.insert(target.clone(), TargetView { cause, ..new });
            }
        }
        if self.recent_changes.len() == REMEMBERED_CHANGES {
            self.recent_changes.pop_front();
        }
        self.recent_changes.push_back(target.clone());
        self.change_count += 1;
        true
    }

    pub fn clear(&mut self) {
        *self = Self { change_count: self.change_count + 1, ..Self::default() };
    }

    /// The targets that were added, changed or removed since `cursor`, which moves on to now.
    /// `None` means that any may have been. This is what keeps an event's cost apart from the
    /// number of sessions.
    pub fn changed_since(&self, cursor: &mut ViewsCursor) -> Option<BTreeSet<&DisplayTarget>> {
        let missed = self.change_count - cursor.0.replace(self.change_count)?;
        Some(self.recent_changes.range(self.recent_changes.len().checked_sub(missed)?..).collect())
    }
}
