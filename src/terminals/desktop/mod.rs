//! Asking the desktop for the window that holds a tty.

mod windows;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::{Unsupported, escapes, tty};
use crate::platform::{command, process};

/// The first AppleScript waits while macOS asks the user whether to allow it.
const DEADLINE: Duration = Duration::from_secs(6);
/// The daemon may have started without these, or on another desktop.
const DESKTOP_VARIABLES: &[&str] = &[
    "DISPLAY",
    "XAUTHORITY",
    "WAYLAND_DISPLAY",
    "SWAYSOCK",
    "XDG_RUNTIME_DIR",
    "XDG_CURRENT_DESKTOP",
    "DBUS_SESSION_BUS_ADDRESS",
];

/// The process in the foreground of a pane, whose environment says how to reach that pane.
pub struct Foreground {
    pub pid: u32,
    pub tty: PathBuf,
}

impl Foreground {
    pub fn on(tty: &Path) -> Result<Self> {
        let pid = process::foreground_on(tty).context("that pane has closed")?;
        Ok(Self { pid, tty: tty.into() })
    }

    pub fn variable(&self, name: &str) -> Option<String> {
        process::environment(self.pid, &[name]).remove(name).filter(|value| !value.is_empty())
    }

    pub async fn run(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Result<String> {
        run_beside(self.pid, program, arguments).await
    }

    /// The terminal's own processes.
    pub fn app(&self) -> Vec<u32> {
        process::tty_owner(self.pid).into_iter().flat_map(process::app_processes).collect()
    }

    /// Raises the window, or on macOS the app. It selects no tab.
    pub async fn raise(self) -> Result<()> {
        if !cfg!(target_os = "macos") {
            return windows::raise(&self).await;
        }
        let Some(app) = self.variable("__CFBundleIdentifier") else {
            bail!(Unsupported("that terminal is not in an app".into()))
        };
        self.run("open", &["-b", &app]).await.map(drop)
    }

    /// Gives the pane a title that no other has, until `find` has found it by that.
    pub async fn find_by_title<T, Finding: Future<Output = Result<T>>>(
        &self,
        find: impl Fn(String) -> Finding,
    ) -> Result<T> {
        const SAVE_TITLE: &str = "\x1b[22;0t";
        const RESTORE_TITLE: &str = "\x1b[23;0t";
        let title = format!("headsup [{}]", self.pid);
        tty::write_with_retries(&self.tty, SAVE_TITLE).await?;
        let mut tries = 1..8;
        let found = loop {
            tty::write_with_retries(&self.tty, &escapes::title(&title)).await?;
            tokio::time::sleep(Duration::from_millis(100)).await;
            let found = find(title.clone()).await;
            if found.is_ok() || tries.next().is_none() {
                break found;
            }
        };
        tty::write_with_retries(&self.tty, &(escapes::title("") + RESTORE_TITLE)).await?;
        found
    }
}

/// Runs a program on the desktop that `pid` is on.
async fn run_beside(pid: u32, program: impl AsRef<OsStr>, arguments: &[&str]) -> Result<String> {
    let mut command = command::new(program, arguments);
    command.envs(process::environment(pid, DESKTOP_VARIABLES));
    command::stdout(command, DEADLINE).await
}

/// Calls a method on the session bus that `pid` is on. `arguments` are as dbus-send takes them.
pub async fn call(
    pid: u32,
    [service, object, method]: [&str; 3],
    arguments: &[&str],
) -> Result<String> {
    // The others would be taken for options.
    anyhow::ensure!(object.starts_with('/'), "{object:?} is no D-Bus object");
    let service = format!("--dest={service}");
    let start = ["--session", "--print-reply=literal", &service, object, method];
    let printed = run_beside(pid, "dbus-send", &[&start, arguments].concat()).await?;
    Ok(printed.strip_prefix("   ").unwrap_or(&printed).into())
}
