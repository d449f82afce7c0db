//! Finding the programs that have been started in the foreground of a terminal.

use std::collections::BTreeSet;
use std::time::Duration;

use super::{ProcessId, os};

/// Reads each process once, so that a scan which finds nothing new costs at most a list of pids.
#[derive(Default)]
pub struct ForegroundScan {
    examined: BTreeSet<u32>,
    too_young: Vec<u32>,
    /// As it was before the last list. While it stays the same, no process has started.
    newest_pid: Option<u32>,
}

impl ForegroundScan {
    /// The foreground processes that have run for `age`, and that no earlier call has returned.
    pub fn all(&mut self, age: Duration) -> Vec<ProcessId> {
        let before = std::mem::replace(&mut self.newest_pid, os::newest_pid());
        if before.is_some() && before == self.newest_pid {
            return self.old_enough(age);
        }
        let mut pids = os::pids();
        pids.sort_unstable();
        self.examined.retain(|pid| pids.binary_search(pid).is_ok());
        pids.retain(|pid| !self.examined.contains(pid));
        self.too_young = pids;
        self.old_enough(age)
    }

    pub fn has_young_ones(&self) -> bool {
        !self.too_young.is_empty()
    }

    /// The same, among those that the last call found too young.
    pub fn old_enough(&mut self, age: Duration) -> Vec<ProcessId> {
        let mut found = Vec::new();
        for pid in std::mem::take(&mut self.too_young) {
            match os::info(pid).filter(|info| info.is_foreground) {
                Some(info) if os::age(info.started) < age => self.too_young.push(pid),
                info => {
                    self.examined.insert(pid);
                    found.extend(info.map(|info| ProcessId { pid, started: info.started }));
                }
            }
        }
        found
    }
}
