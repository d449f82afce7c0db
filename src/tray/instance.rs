//! Starting and stopping the one tray, or the one orb, of a state folder.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;
use tokio::time::timeout;

use crate::platform::lock::{self, Lock};
use crate::platform::paths::{Paths, sibling_program};
use crate::platform::process::ProcessId;
use crate::protocol::launch;
use crate::settings::DesktopMode;
use crate::settings::language::Language;

const START_TIMEOUT: Duration = Duration::from_secs(15);
const STOP_TIMEOUT: Duration = Duration::from_secs(5);
/// Needed to open a window or a browser, in addition to the daemon's environment.
pub(super) const DESKTOP_VARIABLES: [&str; 4] =
    ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "BROWSER"];

/// `None` if another has it.
pub(super) fn claim(paths: &Paths, mode: DesktopMode) -> Result<Option<Lock>> {
    Lock::claim(lock_path(paths, mode))
        .with_context(|| format!("cannot use {}", paths.state_dir.display()))
}

fn lock_path(paths: &Paths, mode: DesktopMode) -> PathBuf {
    paths.state(&format!("{}.lock", mode.name()))
}

/// The tray itself must not call this: closing the file would release its lock.
pub fn running(paths: &Paths, mode: DesktopMode) -> Option<u32> {
    lock::holder(&lock_path(paths, mode)).map(|(pid, _)| pid)
}

fn already_running(name: &str, pid: u32) -> String {
    format!("The {name} is already running (pid {pid}).")
}

/// Starts it detached from this process, unless one runs. Returns a line for the user.
pub async fn start(paths: &Paths, mode: DesktopMode, language: Option<Language>) -> Result<String> {
    let name = mode.name();
    if let Some(pid) = running(paths, mode) {
        return Ok(already_running(name, pid));
    }
    let desktop = DESKTOP_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
    let mut command = outside_the_service(paths, sibling_program("headsup")?);
    command.args(["tray", "run", "--mode", name]);
    command.args(language.iter().flat_map(|it| ["--lang", it.code()]));
    command.env_clear().envs(launch::daemon_environment()).envs(desktop).current_dir("/");
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    // SAFETY: `setsid` is safe between fork and exec.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    let mut tray = command.spawn().with_context(|| format!("cannot start the {name}"))?;
    let mut lines = BufReader::new(tray.stdout.take().context("the tray has no stdout")?).lines();
    let greeting = timeout(START_TIMEOUT, lines.next_line()).await.ok();
    if let Some(greeting) = greeting
        .with_context(|| format!("the {name} is not answering; run `headsup {name} stop`"))??
    {
        return Ok(greeting);
    }
    let stderr = String::from_utf8_lossy(&tray.wait_with_output().await?.stderr).into_owned();
    match running(paths, mode) {
        Some(pid) => Ok(already_running(name, pid)),
        None => bail!("{}", stderr.trim().trim_start_matches("headsup: ")),
    }
}

/// systemd ends every process of a service that stops, which would be the tray and its browser.
fn outside_the_service(paths: &Paths, program: PathBuf) -> Command {
    if std::env::var_os("INVOCATION_ID").is_none() || !paths.service_marker().exists() {
        return Command::new(program);
    }
    let mut command = Command::new("systemd-run");
    command.args(["--user", "--scope", "--quiet", "--collect", "--"]).arg(program);
    command
}

/// Returns whether one was running.
pub async fn stop(paths: &Paths, mode: DesktopMode) -> Result<bool> {
    let Some(tray) = running(paths, mode).and_then(ProcessId::of) else { return Ok(false) };
    ensure!(tray.end(STOP_TIMEOUT).await, "cannot stop the {} (pid {})", mode.name(), tray.pid);
    Ok(true)
}
