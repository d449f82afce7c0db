//! Asking the same processes again and again whether they are suspended.

use std::collections::BTreeMap;

use super::{ProcessId, os};

/// Each takes a descriptor, of which a command may have only 1,024.
const MAX_KEPT_OPEN: usize = 128;

/// It keeps them open, since on Linux opening one costs as much as asking it.
#[derive(Default)]
pub struct Suspensions(BTreeMap<ProcessId, os::Handle>);

impl Suspensions {
    /// Whether a signal has stopped it, as Ctrl-Z does. `None` once it has ended.
    pub fn is_stopped(&mut self, process: ProcessId) -> Option<bool> {
        let handle = self.0.remove(&process).or_else(|| os::Handle::open(process.pid))?;
        let info = handle.info().filter(|info| info.started == process.started)?;
        if self.0.len() < MAX_KEPT_OPEN {
            self.0.insert(process, handle);
        }
        Some(info.is_stopped)
    }

    pub fn keep_only(&mut self, is_wanted: impl Fn(ProcessId) -> bool) {
        self.0.retain(|process, _| is_wanted(*process));
    }
}
