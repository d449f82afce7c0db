//! `headsup survey`: asks git about a session's project, and counts what is configured there.
//!
//! macOS guards folders such as `~/Documents`, and would prompt the user if a launchd agent looked
//! inside. So the daemon never does. This process is started by the status line, and has the access
//! that the terminal has. It stays for a while, so that few renders pay for starting it.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::time::sleep;

use super::repo::Status;
use super::shared::{SessionContext, SurveyResult, Topics};
use crate::agents::claude::configured;
use crate::platform::clock;
use crate::platform::lock::{self, Lock};
use crate::platform::paths::Paths;
use crate::platform::stored::Stored;
use crate::platform::{background, files, wake};
use crate::protocol::launch;

const LOCK: &str = "survey.lock";
const POLL: Duration = Duration::from_millis(250);
const EXIT_WHEN_IDLE_FOR: Duration = Duration::from_secs(60);
/// Git gets at most a fifth of the time, however large the repository.
const PAUSE_FACTOR: u32 = 4;
/// Counting parses files of megabytes that seldom change.
const RECOUNT_AFTER: Duration = Duration::from_secs(30);

/// Changes whenever the session's status line asks for a new survey.
pub fn card_mark(session_dir: &Path) -> u64 {
    files::mark_of([session_dir.join(SessionContext::FILE)])
}

/// Never waits for the survey.
pub fn start_unless_running(session_dir: &Path) {
    if lock::holder(&session_dir.join(LOCK)).is_none() {
        let _ = launch::start_in_background(&["survey".as_ref(), session_dir.as_os_str()]);
    }
}

/// Keeps the session's `SurveyResult` current, until the session goes quiet or the daemon stops.
pub async fn run(paths: &Paths, session_dir: &Path) -> Result<()> {
    let is_wanted =
        || session_dir.join(SessionContext::FILE).exists() && wake::is_heard(&paths.wake_pipe());
    let lock = is_wanted().then(|| Lock::claim(session_dir.join(LOCK))).transpose()?;
    let Some(_lock) = lock.flatten() else { return Ok(()) };
    background::lower_thread_priority();

    let mut surveyed = SurveyResult::load(session_dir)?;
    let mut counted = None;
    let mut last_request = Instant::now();
    while is_wanted() && last_request.elapsed() < EXIT_WHEN_IDLE_FOR {
        let mark = card_mark(session_dir);
        if mark == surveyed.card_mark {
            sleep(clock::scaled(POLL)).await;
            continue;
        }
        let began = Instant::now();
        let SessionContext { dir, project_dir, home, topics, .. } =
            SessionContext::load(session_dir)?;
        let Topics { git, jujutsu, counts } = topics;
        let Some(dir) = dir else { break };
        if dir != surveyed.dir {
            (surveyed.dir, surveyed.status) = (dir.clone(), None);
        }
        let project = project_dir.unwrap_or(dir);
        let is_counted =
            |(earlier, at): &(_, Instant)| *earlier == project && at.elapsed() < RECOUNT_AFTER;
        if counts && !counted.as_ref().is_some_and(is_counted) {
            surveyed.counts = configured::count(paths, &home, &project);
            counted = Some((project, Instant::now()));
            // Saved before asking git, which may be slow.
            surveyed.save_or_log(session_dir);
        }
        surveyed.status = if git { Status::ask(&surveyed.dir, jujutsu).await } else { None };
        surveyed.card_mark = mark;
        // Saving would bring back a folder that has been removed meanwhile.
        if is_wanted() {
            surveyed.save_or_log(session_dir);
        }
        sleep(clock::scaled(POLL).max(began.elapsed() * PAUSE_FACTOR)).await;
        last_request = Instant::now();
    }
    Ok(())
}
