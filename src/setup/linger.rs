//! systemd ends a user's services at logout, although tmux lives on, unless the user "lingers".

use anyhow::Result;

use super::manifest::Manifest;
use super::service::Manager;
use super::{COMMAND_DEADLINE, Run};
use crate::platform::command;

pub(super) async fn enable(run: &mut Run<'_>, manifest: &mut Manifest) -> Result<()> {
    if Manager::installed(run.paths) != Some(Manager::Systemd) {
        return Ok(());
    }
    // With no logind to answer, nothing ends a service at logout either.
    let answer = loginctl(&["show-user", "--property=Linger"]).await;
    if !answer.is_ok_and(|answer| answer.trim().ends_with("no"))
        || !run.change("keep the service running after logout: loginctl enable-linger")
    {
        return Ok(());
    }
    manifest.enabled_linger = true;
    manifest.write(&run.paths.state_dir)?;
    if let Err(error) = loginctl(&["enable-linger"]).await {
        manifest.enabled_linger = false;
        run.console.warn(&format!(
            "the service will end at logout ({error:#}); after `headsup install --no-service`, \
             hooks start the daemon instead"
        ));
    }
    Ok(())
}

pub(super) async fn restore(run: &mut Run<'_>, manifest: &mut Manifest) {
    if manifest.enabled_linger && run.change("let your services end at logout again") {
        match loginctl(&["disable-linger"]).await {
            Ok(_) => manifest.enabled_linger = false,
            Err(error) => run.console.warn(&format!("{error:#}")),
        }
    }
}

async fn loginctl(arguments: &[&str]) -> Result<String> {
    let mut loginctl = command::new("loginctl", arguments);
    loginctl.arg("--no-ask-password").arg(rustix::process::getuid().as_raw().to_string());
    command::stdout(loginctl, COMMAND_DEADLINE).await
}
