//! Putting headsup in place, and taking it away again.

pub mod hooks;
mod import;
mod iterm_api;
mod json_comments;
mod json_file;
mod launchd;
pub mod lifecycle;
mod linger;
pub mod manifest;
mod notifier_app;
pub mod other_agents;
mod plugin_source;
mod reversible;
pub mod service;
mod sharing;
mod skills;
mod state_files;
mod statusline;
mod systemd;
mod title_setting;
mod toml_file;
mod toml_hooks;
pub mod update;

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::agents::DEFAULT;
use crate::platform::files;
use crate::platform::paths::Paths;
use manifest::Manifest;
pub use state_files::newer_files;

/// For the system's own quick programs.
const COMMAND_DEADLINE: Duration = Duration::from_secs(20);

/// The person at the terminal.
pub trait Console {
    /// Something that was changed, or in a dry run would be.
    fn step(&mut self, text: &str);
    fn warn(&mut self, text: &str);
    fn confirm(&mut self, question: &str) -> bool;
}

/// One run of `install` or `uninstall`.
pub struct Run<'a> {
    pub paths: &'a Paths,
    pub console: &'a mut dyn Console,
    pub dry_run: bool,
    /// The user says that other machines read the agents' settings, which may not show from here.
    pub shared: bool,
}

impl Run<'_> {
    /// Announces a change, and returns whether to go on and make it.
    fn change(&mut self, text: impl AsRef<str>) -> bool {
        self.console.step(text.as_ref());
        !self.dry_run
    }

    fn short(&self, path: &Path) -> String {
        self.paths.abbreviate(path)
    }
}

pub async fn install(run: &mut Run<'_>, with_service: bool) -> Result<()> {
    let before = Manifest::read(&run.paths.state_dir)?;
    let mut manifest = before.clone();
    let result = install_parts(run, &mut manifest, with_service).await;
    if manifest != before && !run.dry_run {
        return result.and(manifest.write(&run.paths.state_dir));
    }
    result
}

async fn install_parts(
    run: &mut Run<'_>,
    manifest: &mut Manifest,
    with_service: bool,
) -> Result<()> {
    let current = DEFAULT.current_home(run.paths);
    let others = manifest.homes.keys().filter(|home| **home != current && home.exists()).cloned();
    for home in [current.clone()].into_iter().chain(others.collect::<Vec<_>>()) {
        let is_shared = hooks::install(run, manifest, &home).await?;
        statusline::install(run, manifest, &home, is_shared)?;
        skills::install(run, &home, is_shared)?;
        if !run.dry_run {
            DEFAULT.remember_home(run.paths, home)?;
        }
    }
    other_agents::install(run, manifest);
    title_setting::offer(run, manifest);
    import::headsup::replace(run, manifest).await?;
    if let Err(error) = notifier_app::install(run).await {
        run.console.warn(&format!("notifications will go through osascript: {error:#}"));
    }
    iterm_api::offer(run, manifest).await?;
    manifest.source_revision = update::source::installed_revision(manifest).await;

    if !run.dry_run {
        files::remove(&run.paths.stopped_marker())?;
    }
    if with_service {
        service::install(run).await?;
        linger::enable(run, manifest).await?;
    } else {
        service::uninstall(run).await?;
        linger::restore(run, manifest).await;
    }
    lifecycle::refresh_after_install(run, with_service).await;
    Ok(())
}

pub async fn uninstall(run: &mut Run<'_>, purge: bool) -> Result<()> {
    let mut manifest = Manifest::read(&run.paths.state_dir)?;
    let mut all_homes = DEFAULT.known_homes(run.paths);
    all_homes.extend(manifest.homes.keys().cloned());
    // One file that cannot be read must not keep everything else installed.
    let mut failure = Ok(());
    for home in all_homes {
        let before = manifest.clone();
        if let Err(error) = uninstall_from(run, &mut manifest, &home) {
            (manifest, failure) = (before, Err(error));
        }
        skills::uninstall(run, &home)?;
    }
    let failure = failure
        .and(other_agents::uninstall(run, &mut manifest))
        .and(title_setting::restore(run, &mut manifest));
    service::uninstall(run).await?;
    linger::restore(run, &mut manifest).await;
    // The marker stays: running sessions keep our hooks for some seconds yet.
    if lifecycle::stop(run.paths).await? {
        run.console.step("stop the daemon, and give each pane its own look back");
    }
    notifier_app::uninstall(run).await?;
    iterm_api::restore(run, &manifest).await;
    import::headsup::restore(run).await?;
    if failure.is_err() {
        // What is left to undo stays on record for the next try.
        let Manifest { homes, replaced_statuslines, agent_files, titles, .. } = manifest;
        Manifest { homes, replaced_statuslines, agent_files, titles, ..Manifest::default() }
            .write(&run.paths.state_dir)?;
    }
    failure.and_then(|()| state_files::remove(run, purge))
}

fn uninstall_from(run: &mut Run<'_>, manifest: &mut Manifest, home: &Path) -> Result<()> {
    hooks::uninstall(run, manifest, home)?;
    statusline::uninstall(run, manifest, home)
}

fn remove_any(path: &Path) -> Result<()> {
    let is_dir = path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
    let removed = if is_dir { fs::remove_dir_all(path) } else { files::remove(path) };
    removed.with_context(|| format!("cannot remove {}", path.display()))
}
