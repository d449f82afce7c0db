//! `headsup start`, `stop`, `restart`, `enable` and `disable`.

use std::io::Write;

use anyhow::Result;

use super::output::Out;
use crate::platform::files;
use crate::platform::paths::Paths;
use crate::platform::wake::Topic;
use crate::protocol::{control, launch};
use crate::setup::lifecycle;
use crate::terminals::tmux;

pub async fn start(paths: &Paths, out: &mut Out) -> Result<()> {
    let pid = lifecycle::start(paths).await?;
    Ok(writeln!(out, "The daemon is running (pid {pid}).")?)
}

pub async fn restart(paths: &Paths, out: &mut Out) -> Result<()> {
    let pid = lifecycle::restart(paths).await?;
    Ok(writeln!(out, "The daemon has restarted (pid {pid}).")?)
}

pub async fn stop(paths: &Paths, out: &mut Out) -> Result<()> {
    let what = if lifecycle::stop(paths).await? { "has stopped" } else { "was not running" };
    Ok(writeln!(out, "The daemon {what}, and stays off until `headsup start`.")?)
}

pub async fn enable(paths: &Paths, out: &mut Out) -> Result<()> {
    files::remove(&paths.disabled_switch())?;
    // Hooks start no daemon while headsup is disabled, and the next hook may be a long way off.
    launch::wake_or_start(paths, Topic::Journal);
    super::tmux::redo_init(paths).await?;
    control::reload(paths).await;
    Ok(writeln!(out, "headsup is enabled.")?)
}

pub async fn disable(paths: &Paths, out: &mut Out) -> Result<()> {
    files::replace(&paths.disabled_switch(), b"")?;
    if !control::reload(paths).await {
        super::resync::clear_without_daemon(paths).await?;
    }
    super::tmux::undo_init(tmux::initialized_servers(&paths.state_dir)?).await;
    Ok(writeln!(
        out,
        "headsup is disabled: no colours and no notifications until `headsup enable`."
    )?)
}
