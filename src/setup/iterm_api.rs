//! iTerm2's switch for its API, which is off by default.

use anyhow::Result;

use super::manifest::Manifest;
use super::{COMMAND_DEADLINE, Run};
use crate::platform::command;

const DOMAIN: &str = "com.googlecode.iterm2";
const KEY: &str = "EnableAPIServer";

pub(super) async fn offer(run: &mut Run<'_>, manifest: &mut Manifest) -> Result<()> {
    let has_iterm2 = defaults(&["read", DOMAIN]).await.is_ok();
    if !has_iterm2 || defaults(&["read", DOMAIN, KEY]).await.is_ok_and(|value| value.trim() == "1")
    {
        return Ok(());
    }
    if !run.dry_run
        && !run.console.confirm(
            "Turn on iTerm2's API? Without it, titles cannot be pinned and clicks go nowhere.",
        )
    {
        run.console.warn("iTerm2's API is off; turn it on under Settings > General > Magic");
    } else if run.change("turn on iTerm2's API; it applies once iTerm2 is restarted") {
        manifest.enabled_iterm2_api = true;
        manifest.write(&run.paths.state_dir)?;
        if let Err(error) = defaults(&["write", DOMAIN, KEY, "-bool", "true"]).await {
            manifest.enabled_iterm2_api = false;
            run.console.warn(&format!("{error:#}"));
        }
    }
    Ok(())
}

pub(super) async fn restore(run: &mut Run<'_>, manifest: &Manifest) {
    if manifest.enabled_iterm2_api
        && run.change("turn iTerm2's API off again")
        && let Err(error) = defaults(&["write", DOMAIN, KEY, "-bool", "false"]).await
    {
        run.console.warn(&format!("{error:#}"));
    }
}

async fn defaults(arguments: &[&str]) -> Result<String> {
    command::stdout(command::new("defaults", arguments), COMMAND_DEADLINE).await
}
