//! The Windows around a WSL distribution. Its programs start like any other, with piped streams.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result};

use super::command;
use super::paths::{env_path, sibling_program};

const NOTIFIER: &str = "headsup-notifier.exe";
/// A service lacks `WSL_DISTRO_NAME`, but one of these exists wherever Windows programs can start.
const INTEROP: [&str; 2] =
    ["/proc/sys/fs/binfmt_misc/WSLInterop", "/proc/sys/fs/binfmt_misc/WSLInterop-late"];
const DEADLINE: Duration = Duration::from_secs(5);

pub fn is_inside() -> bool {
    env_path("WSL_DISTRO_NAME").is_some() || INTEROP.iter().any(|path| Path::new(path).exists())
}

/// The Windows build of the notifier, beside headsup or on `PATH`. `None` outside WSL.
pub fn notifier() -> Option<PathBuf> {
    let beside = || which::which(sibling_program(NOTIFIER).ok()?).ok();
    is_inside().then(|| beside().or_else(|| which::which(NOTIFIER).ok()))?
}

pub fn require_notifier() -> Result<PathBuf> {
    notifier().with_context(|| {
        format!(
            "{NOTIFIER} is neither beside headsup nor on PATH, so notifications go through \
             PowerShell, and Windows gets no tray or orb; take it from a release, and `chmod +x` it"
        )
    })
}

/// `script` is one line without double quotes, which Windows would change on their way.
/// Any text for it belongs on its stdin.
pub fn powershell(script: &str) -> Command {
    let program = system_program("WindowsPowerShell/v1.0", "powershell.exe");
    command::new(program, ["-NoProfile", "-NonInteractive", "-Command", script])
}

/// `wsl.conf` can keep Windows's folders off `PATH`.
fn system_program(folder: &str, name: &str) -> PathBuf {
    which::which(name)
        .unwrap_or_else(|_| Path::new("/mnt/c/Windows/System32").join(folder).join(name))
}

/// The user's folder in Windows, such as `/mnt/c/Users/ada`. `None` outside WSL.
pub fn windows_home() -> Option<&'static Path> {
    static HOME: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
        // On a thread of its own, since the caller may or may not be in a runtime.
        let ask = || std::thread::spawn(ask_for_home).join().ok()?.ok();
        is_inside().then(|| home_on_path().or_else(ask))??.canonicalize().ok()
    });
    HOME.as_deref()
}

/// Windows puts this folder on every user's `PATH`, which is far quicker to read than to ask.
fn home_on_path() -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    let apps = std::env::split_paths(&path)
        .find(|it| it.ends_with("AppData/Local/Microsoft/WindowsApps"))?;
    apps.ancestors().nth(4).map(Path::to_owned)
}

fn ask_for_home() -> Result<PathBuf> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    // With `/u` it answers in UTF-16, instead of a code page that could not hold every name.
    let cmd = command::new(system_program("", "cmd.exe"), ["/d", "/u", "/c", "set", "USERPROFILE"]);
    let bytes = runtime.block_on(command::output(cmd, DEADLINE))?.stdout;
    let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
    let listing = String::from_utf16(&units)?;
    let home = listing.lines().find_map(|line| line.strip_prefix("USERPROFILE="));
    let wslpath = command::new("wslpath", ["-u", home.context("Windows names no home")?]);
    Ok(runtime.block_on(command::stdout(wslpath, DEADLINE))?.trim_end_matches('\n').into())
}
