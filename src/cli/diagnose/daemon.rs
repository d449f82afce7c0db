//! Whether the daemon answers, and whether it comes back after a kill.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::process::Signal;
use tokio::time::{Instant, sleep};

use super::within;
use crate::cli::probe;
use crate::daemon::instance;
use crate::platform::paths::Paths;
use crate::platform::process;
use crate::setup::lifecycle;
use crate::setup::service::Manager;

const START_TIMEOUT: Duration = Duration::from_secs(8);
/// launchd waits before it restarts a process that ended soon after its start.
const RESTART_TIMEOUT: Duration = Duration::from_secs(35);

pub async fn reach(paths: &Paths) -> Result<String> {
    if instance::holder(paths).is_none() {
        ensure!(!paths.stopped_marker().exists(), "it was stopped; run `headsup start`");
    }
    let pid = await_daemon(paths, START_TIMEOUT, None).await;
    let pid =
        pid.context("it does not answer; run `headsup restart`, or `headsup daemon` to see why")?;
    Ok(format!("answering, pid {pid}"))
}

pub async fn kill_and_await(paths: &Paths) -> Result<String> {
    let old = instance::holder(paths).context("the daemon has gone")?.pid;
    let start = Instant::now();
    process::signal(old, Signal::KILL)?;
    let by = Manager::installed(paths).map_or("a hook", Manager::name);
    let pid = await_daemon(paths, RESTART_TIMEOUT, Some(old)).await;
    let pid = pid.with_context(|| {
        format!("{by} did not bring the daemon back in 35 s; run `headsup install`")
    })?;
    Ok(format!("{by} brought it back in {:.1} s, as pid {pid}", start.elapsed().as_secs_f64()))
}

/// Meanwhile it runs the hook, which starts a daemon if no service will.
async fn await_daemon(paths: &Paths, timeout: Duration, other_than: Option<u32>) -> Option<u32> {
    let attempt = async || {
        let pid = lifecycle::answering(paths).await.filter(|&pid| Some(pid) != other_than);
        if pid.is_none() {
            probe::end()?;
            sleep(Duration::from_millis(200)).await;
        }
        pid.context("no answer")
    };
    within(timeout, attempt).await.ok()
}
