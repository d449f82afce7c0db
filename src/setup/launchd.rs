//! launchd agents, through `launchctl`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::time::Duration;

use anyhow::{Result, bail};
use tokio::time::{Instant, sleep};

use super::COMMAND_DEADLINE;
use crate::platform::command;
use crate::platform::paths::Paths;

pub const LABEL: &str = "dev.headsup.daemon";
const TEMPLATE: &str = include_str!("../../launchagents/dev.headsup.daemon.plist");

/// `bootout` returns early, and `bootstrap` then fails with this for up to five seconds.
const STILL_BOOTING_OUT: i32 = 5;
const BOOTSTRAP_TIMEOUT: Duration = Duration::from_secs(10);
const NOT_LOADED: [i32; 2] = [3, 113];
/// `EINPROGRESS`, from a `bootout` whose job is still ending.
const IN_PROGRESS: i32 = 36;

pub fn plist_path(paths: &Paths, label: &str) -> PathBuf {
    paths.home.join(format!("Library/LaunchAgents/{label}.plist"))
}

pub fn plist(program: &str, environment: &BTreeMap<String, String>) -> Result<String> {
    let arguments = vec![program.into(), "daemon".into()];
    let variables = plist::Dictionary::from_iter(environment.clone());
    fill_plist(
        TEMPLATE,
        [("ProgramArguments", arguments.into()), ("EnvironmentVariables", variables.into())],
    )
}

pub fn fill_plist<const N: usize>(
    template: &str,
    entries: [(&str, plist::Value); N],
) -> Result<String> {
    let mut root: plist::Dictionary = plist::from_bytes(template.as_bytes())?;
    root.extend(entries.map(|(key, value)| (key.to_owned(), value)));
    let mut xml = Vec::new();
    plist::to_writer_xml(&mut xml, &root)?;
    Ok(String::from_utf8(xml)? + "\n")
}

pub async fn is_loaded(label: &str) -> bool {
    exists(&target(label)).await
}

/// Our domain exists only while the user is logged in at the screen.
pub async fn has_desktop_login() -> bool {
    exists(&domain()).await
}

/// By exit status, since what `print` prints has no stable format.
async fn exists(target: &str) -> bool {
    launchctl(&["print", target]).await.is_ok_and(|output| output.status.success())
}

pub async fn start(label: &str, plist: &Path) -> Result<()> {
    launchctl(&["enable", &target(label)]).await?;
    if launchctl(&["kickstart", &target(label)]).await?.status.success() {
        return Ok(());
    }
    let deadline = Instant::now() + BOOTSTRAP_TIMEOUT;
    loop {
        let output = launchctl(&["bootstrap", &domain(), &plist.to_string_lossy()]).await?;
        match output.status.code() {
            Some(0) => return Ok(()),
            Some(STILL_BOOTING_OUT) if Instant::now() < deadline => {
                sleep(Duration::from_millis(300)).await
            }
            _ => bail!(
                "launchctl bootstrap failed: {}",
                String::from_utf8_lossy(&output.stderr).trim()
            ),
        }
    }
}

/// Without `disable`, launchd would load the plist again at the next login.
pub async fn disable_and_stop(label: &str) -> Result<()> {
    launchctl(&["disable", &target(label)]).await?;
    stop(label).await
}

pub async fn stop(label: &str) -> Result<()> {
    let output = launchctl(&["bootout", &target(label)]).await?;
    if !output
        .status
        .code()
        .is_some_and(|code| [0, IN_PROGRESS].contains(&code) || NOT_LOADED.contains(&code))
    {
        bail!("launchctl bootout failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    }
    // While the job is on its way out, `kickstart` could succeed and yet start nothing.
    let deadline = Instant::now() + BOOTSTRAP_TIMEOUT;
    while is_loaded(label).await && Instant::now() < deadline {
        sleep(Duration::from_millis(100)).await;
    }
    Ok(())
}

fn domain() -> String {
    format!("gui/{}", rustix::process::getuid().as_raw())
}

fn target(label: &str) -> String {
    format!("{}/{label}", domain())
}

async fn launchctl(arguments: &[&str]) -> Result<Output> {
    command::output(command::new("launchctl", arguments), COMMAND_DEADLINE).await
}
