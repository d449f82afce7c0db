//! Who tells the user of a wait here: this machine, or one that follows it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use tokio::sync::watch;

use crate::domain::State;
use crate::protocol::remote::Thresholds;

/// Sessions go by the ids that commands know them by.
#[derive(Clone, Default)]
pub struct Handover {
    /// For each follower, by the pid of its `serve`.
    pub taken: watch::Sender<BTreeMap<u32, Taken>>,
    /// The sessions of whose present wait this machine has told its user already.
    pub alerted: watch::Sender<BTreeSet<String>>,
}

/// The sessions whose alerts one follower gives, and when it does.
#[derive(Clone, PartialEq)]
pub struct Taken {
    pub sessions: BTreeSet<String>,
    pub after: Thresholds,
}

impl Handover {
    /// How long into a wait in `state` the first follower tells of it, if any does.
    pub fn told_after(&self, session: &str, state: State) -> Option<Duration> {
        let taken = self.taken.borrow();
        let takers = taken.values().filter(|it| it.sessions.contains(session));
        let after = takers.map(|it| it.after.get(state.name()).copied().unwrap_or(0)).min()?;
        Some(Duration::from_millis(after.into()))
    }

    pub fn is_taken(&self, session: &str) -> bool {
        self.taken.borrow().values().any(|it| it.sessions.contains(session))
    }
}
