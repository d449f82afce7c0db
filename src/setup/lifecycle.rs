//! Starting and stopping the daemon, with or without a service.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use tokio::time::{Instant, sleep};

use super::Run;
use super::service::Manager;
use crate::daemon::instance::{self, end_daemon};
use crate::platform::files;
use crate::platform::paths::{Paths, sibling_program};
use crate::protocol::control::{self, Request};
use crate::protocol::launch;
use crate::protocol::report::Status;

const START_TIMEOUT: Duration = Duration::from_secs(12);

/// The pid of a daemon that answers.
pub async fn answering(paths: &Paths) -> Option<u32> {
    Some(control::ask::<Status>(paths, &Request::Status).await.ok()?.daemon?.pid)
}

/// Returns the daemon's pid. One of an older version is replaced.
pub async fn start(paths: &Paths) -> Result<u32> {
    files::remove(&paths.stopped_marker())?;
    if instance::holder(paths).is_some_and(|holder| holder.is_older()) {
        end_daemon(paths).await?;
    }
    if instance::holder(paths).is_none() {
        match Manager::installed(paths) {
            Some(manager) => manager.start(paths).await?,
            None => launch::start_detached(&sibling_program("headsup")?)?,
        }
    }
    let deadline = Instant::now() + START_TIMEOUT;
    while Instant::now() < deadline {
        if let Some(pid) = answering(paths).await {
            return Ok(pid);
        }
        sleep(Duration::from_millis(20)).await;
    }
    bail!("the daemon is not answering; run `headsup daemon` to see why")
}

/// The daemon stays stopped until [`start`] or an install. Returns whether a daemon was running.
pub async fn stop(paths: &Paths) -> Result<bool> {
    files::replace(&paths.stopped_marker(), b"")?;
    let was_running = instance::holder(paths).is_some();
    if let Some(manager) = Manager::installed(paths) {
        manager.stop().await?;
    }
    end_daemon(paths).await?;
    Ok(was_running)
}

pub async fn restart(paths: &Paths) -> Result<u32> {
    if let Some(manager) = Manager::installed(paths) {
        ensure!(
            manager.is_reachable().await,
            "{} cannot be reached from this login, so the daemon was left running",
            manager.name()
        );
    }
    end_daemon(paths).await?;
    start(paths).await
}

/// Leaves a current daemon running; or with `--no-service`, none that is out of date.
pub(super) async fn refresh_after_install(run: &mut Run<'_>, should_run: bool) {
    let holder = instance::holder(run.paths);
    let is_outdated = holder.as_ref().is_some_and(instance::Holder::is_older);
    let is_awaited = if is_outdated || (should_run && holder.is_none()) {
        run.change("start the daemon")
    } else {
        // One that its service has just started holds the lock before it answers.
        should_run && !run.dry_run
    };
    if is_awaited && let Err(error) = start(run.paths).await {
        run.console.warn(&format!("{error:#}"));
    }
}
