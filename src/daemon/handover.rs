//! Who tells the user of a wait here: this machine, or one that follows it.

use std::collections::{BTreeMap, BTreeSet};

use tokio::sync::watch;

/// Sessions go by the ids that commands know them by.
#[derive(Clone, Default)]
pub struct Handover {
    /// For each follower, by the pid of its `serve`: the sessions whose alerts it gives.
    pub taken: watch::Sender<BTreeMap<u32, BTreeSet<String>>>,
    /// The sessions of whose present wait this machine has told its user already.
    pub alerted: watch::Sender<BTreeSet<String>>,
}

impl Handover {
    pub fn is_taken(&self, session: &str) -> bool {
        self.taken.borrow().values().any(|sessions| sessions.contains(session))
    }
}
