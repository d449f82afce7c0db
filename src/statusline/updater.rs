//! The daemon's pass over every session that has a status line.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use super::follower::Follower;
use crate::hosts::SessionView;
use crate::notifications::Notice;
use crate::platform::files::{STAGING_PREFIX, Stamp};
use crate::platform::paths::Paths;
use crate::platform::stored::Stored;
use crate::settings::statusline::Statusline;
use crate::statusline::shared::{SessionContext, Waiter, Waiting};

const WHILE_BUSY: Duration = Duration::from_secs(1);
const AT_REST: Duration = Duration::from_secs(3600);
/// A session that has run no hook is followed for this long after its status line last ran.
const FOLLOWED_FOR: Duration = Duration::from_secs(600);
const KEPT_FOR: Duration = Duration::from_secs(86_400);

pub struct SnapshotUpdater {
    paths: Paths,
    /// Sends a context alert.
    post: Box<dyn Fn(Notice) + Send>,
    settings: Statusline,
    /// By session id.
    followers: BTreeMap<String, Follower>,
}

impl SnapshotUpdater {
    pub fn new(paths: Paths, post: Box<dyn Fn(Notice) + Send>) -> Self {
        Self { paths, post, settings: Statusline::default(), followers: BTreeMap::new() }
    }

    /// Returns how soon the next pass is due, if nothing asks for one.
    pub fn pass(&mut self, mut sessions: Vec<SessionView>, settings: Statusline) -> Duration {
        let dir = self.paths.statusline_dir();
        // Without the folder, no status line has run.
        let Ok(entries) = fs::read_dir(&dir) else { return AT_REST };
        sessions.sort_by_key(SessionView::rank);
        let waiting = waiting(&sessions);
        if Waiting::load(&dir).is_ok_and(|saved| saved != waiting) {
            waiting.save_or_log(&dir);
        }

        let has_new_settings = settings != self.settings;
        self.settings = settings;
        let (mut earlier, mut is_busy) = (std::mem::take(&mut self.followers), false);
        for entry in entries.flatten() {
            let (id, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                if id.starts_with(STAGING_PREFIX) && is_older(&path, KEPT_FOR) {
                    let _ = fs::remove_file(path);
                }
                continue;
            }
            let mut local = sessions.iter().filter(|view| view.remote.is_none());
            let view = local.find(|view| view.info.session_id.as_ref() == Some(&id));
            if view.is_some() || !is_older(&path.join(SessionContext::FILE), FOLLOWED_FOR) {
                let mut follower = earlier.remove(&id).unwrap_or_else(|| Follower::new(path));
                let alert = follower.catch_up(&self.settings, view, has_new_settings);
                alert.into_iter().for_each(&self.post);
                is_busy |= follower.is_busy();
                self.followers.insert(id, follower);
            } else if is_older(&path, KEPT_FOR) {
                let _ = fs::remove_dir_all(path);
            }
        }
        if is_busy { WHILE_BUSY } else { AT_REST }
    }
}

fn waiting(sessions: &[SessionView]) -> Waiting {
    let waiters = sessions.iter().filter(|it| it.is_waiting());
    let waiter = |view: &SessionView| Waiter {
        // A status line leaves out the session that has its own pid.
        pid: if view.remote.is_some() { 0 } else { view.process.pid },
        session_id: view.info.session_id.clone(),
        label: view.name.clone(),
    };
    Waiting { sessions: waiters.map(waiter).collect() }
}

/// A missing file counts as old.
fn is_older(path: &Path, limit: Duration) -> bool {
    Stamp::of(path).is_none_or(|stamp| stamp.modified.elapsed().is_ok_and(|age| age > limit))
}
