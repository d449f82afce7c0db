//! Replacing the original headsup, and restoring it. Its own files are never deleted.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rustix::process::Signal;

use super::headsup_conf::{self, Finding};
use crate::platform::files::if_present;
use crate::platform::paths::Paths;
use crate::platform::{command, process};
use crate::settings::Editor;
use crate::setup::manifest::Manifest;
use crate::setup::{COMMAND_DEADLINE, Run, launchd};

const WATCHDOG: &str = "claude-code.headsup-watchdog";
/// In the order that the original reads them.
const CONF_FILES: [&str; 2] = ["headsup-status.conf", "headsup-notifications.conf"];

pub fn is_its_hook(command: &str) -> bool {
    command.contains("/headsup-status.sh")
}

pub async fn replace(run: &mut Run<'_>, manifest: &mut Manifest) -> Result<()> {
    if !manifest.imported_original {
        manifest.imported_original = import_settings(run)?;
    }
    let (plist, aside) = watchdog_paths(run.paths);
    if plist.exists() && run.change("switch off the original headsup's watchdog") {
        if let Err(error) = launchd::stop(WATCHDOG).await {
            run.console.warn(&format!("{error:#}"));
        }
        fs::rename(plist, aside)?;
    }
    // It would go on painting its last colours every seven seconds.
    if let Some(pid) = its_daemon(run.paths).await
        && run.change("stop the original headsup's daemon")
    {
        let _ = process::signal(pid, Signal::TERM);
    }
    Ok(())
}

pub async fn restore(run: &mut Run<'_>) -> Result<()> {
    let (plist, aside) = watchdog_paths(run.paths);
    if aside.exists() && run.change("switch the original headsup's watchdog back on") {
        fs::rename(aside, &plist)?;
        if let Err(error) = launchd::start(WATCHDOG, &plist).await {
            run.console.warn(&format!("{error:#}"));
        }
    }
    Ok(())
}

fn hooks_dir(paths: &Paths) -> PathBuf {
    paths.home.join(".claude/hooks")
}

/// launchd loads only what ends in `.plist`.
fn watchdog_paths(paths: &Paths) -> (PathBuf, PathBuf) {
    let plist = launchd::plist_path(paths, WATCHDOG);
    (plist.clone(), plist.with_added_extension("before-headsup"))
}

async fn its_daemon(paths: &Paths) -> Option<u32> {
    let pid: u32 =
        fs::read_to_string(hooks_dir(paths).join(".state/daemon.pid")).ok()?.trim().parse().ok()?;
    // The pid file may be stale.
    let ps = command::new("ps", ["-ww", "-o", "args=", "-p", &pid.to_string()]);
    command::stdout(ps, COMMAND_DEADLINE).await.ok()?.contains("iterm2-daemon.py").then_some(pid)
}

/// Returns whether there was anything to look at, and it need not be looked at again.
fn import_settings(run: &mut Run<'_>) -> Result<bool> {
    let dir = hooks_dir(run.paths);
    let mut findings = Vec::new();
    for name in CONF_FILES {
        let bytes = if_present(fs::read(dir.join(name)))?.unwrap_or_default();
        findings.extend(headsup_conf::read(&bytes).into_iter().map(|found| (name, found)));
    }
    if has_entries(&dir.join("headsup-status.d")) && !findings.is_empty() {
        run.console.warn(
            "not imported: the labels in headsup-status.d; name panes again with `headsup label`",
        );
    }
    if findings.is_empty() {
        return Ok(false);
    }

    let mut editor = Editor::open(run.paths)?;
    let mut count = 0;
    let before = Editor::open(run.paths)?;
    for (file, finding) in findings {
        match finding {
            // What the user has already set here wins.
            Finding::Setting { section, key, .. } if before.has(section, key) => {}
            Finding::Setting { section, key, value } => {
                editor.set(section, key, Some(value))?;
                count += 1;
            }
            Finding::Skipped { line, why } => {
                run.console.warn(&format!("not imported: {file} line {line}: {why}"))
            }
        }
    }
    if count > 0
        && run
            .change(format!("import {count} settings into {}", run.short(&run.paths.config_file())))
    {
        editor.save(run.paths)?;
    }
    Ok(true)
}

fn has_entries(dir: &Path) -> bool {
    fs::read_dir(dir).is_ok_and(|mut entries| entries.next().is_some())
}
