//! Our hooks in each of Claude Code's config folders.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use semver::Version;

use super::json_file::JsonFile;
use super::manifest::Manifest;
use super::{COMMAND_DEADLINE, Run, import, reversible};
use crate::agents::claude::{homes, wiring};
use crate::agents::hook_list::{self, Json};
use crate::platform::command;
use crate::platform::paths::{Paths, sibling_program};

pub async fn client_version() -> Option<Version> {
    wiring::parse_version(
        &command::stdout(command::new("claude", ["--version"]), COMMAND_DEADLINE).await.ok()?,
    )
}

pub(super) fn program() -> Result<String> {
    let hook = sibling_program("headsup-hook")?;
    ensure!(
        hook.is_file(),
        "{} is missing; install all of headsup's programs together",
        hook.display()
    );
    Ok(hook.to_str().context("headsup is installed under a path that is not UTF-8")?.to_owned())
}

pub(super) async fn install(run: &mut Run<'_>, manifest: &mut Manifest, home: &Path) -> Result<()> {
    let hook = program()?;
    // A client that cannot be asked today is still the one that was asked before.
    let client = client_version()
        .await
        .or_else(|| manifest.client.as_deref().and_then(wiring::parse_version));
    if client.is_none() {
        run.console.warn("cannot run `claude --version`, so the newest hook events are left out; run `headsup install` again once it works");
    }
    manifest.client = client.as_ref().map(Version::to_string);

    let mut file = JsonFile::open(&wiring::settings_file(home))?;
    let displaced = hook_list::take_entries(&mut file.json, |_, entry| {
        import::headsup::is_its_hook(hook_list::command(entry))
    });
    wiring::wire(&mut file.json, &hook, client.as_ref())
        .with_context(|| format!("cannot add hooks to {}", file.path.display()))?;
    if file.json.get("disableAllHooks") == Some(&true.into()) {
        run.console.warn(&format!(
            "{} has disableAllHooks on, so no hook will run",
            run.short(&file.path)
        ));
    }
    manifest.home(home);
    let instead = if displaced.is_empty() { "" } else { ", in place of the original headsup's" };
    let count = wiring::events(client.as_ref()).len();
    if !file.is_changed()
        || !run.change(format!("wire {count} hook events in {}{instead}", run.short(&file.path)))
    {
        return Ok(());
    }

    let note = |manifest: &mut Manifest| manifest.home(home).displaced_hooks.extend(displaced);
    reversible::save(run, manifest, &mut file, |manifest| &mut manifest.home(home).pristine, note)
}

pub(super) fn uninstall(run: &mut Run<'_>, manifest: &mut Manifest, home: &Path) -> Result<()> {
    let record = manifest.homes.remove(home).unwrap_or_default();
    let put_back = |settings: &mut Json| {
        for (event, group) in record.displaced_hooks {
            if !hook_list::entries(settings).any(|entry| entry == (&event, &group["hooks"][0])) {
                hook_list::add_group(settings, &event, group)?;
            }
        }
        Ok(())
    };
    reversible::take_out(run, &wiring::settings_file(home), record.pristine, put_back).map(drop)
}

/// Each config folder that should have our hooks, with what keeps them from running, if anything.
/// Claude Code has been seen to drop entries when it rewrites its settings.
pub fn check(paths: &Paths) -> Vec<(PathBuf, Option<String>)> {
    let manifest = Manifest::read(&paths.state_dir).unwrap_or_default();
    let client = manifest.client.as_deref().and_then(wiring::parse_version);
    let mut homes: Vec<PathBuf> = manifest.homes.into_keys().filter(|home| home.exists()).collect();
    let current = homes::current(paths);
    if !homes.contains(&current) && (homes.is_empty() || current.exists()) {
        homes.insert(0, current);
    }
    let problem = |home: &Path| {
        let file = match JsonFile::open(&wiring::settings_file(home)) {
            Ok(file) => file,
            Err(error) => return Some(format!("{error:#}")),
        };
        let missing = hook_list::unwired(&file.json, &wiring::events(client.as_ref()));
        match missing.len() {
            _ if file.json.get("disableAllHooks") == Some(&true.into()) => {
                Some("disableAllHooks is on; remove it from settings.json".into())
            }
            0 => None,
            1..=3 => {
                Some(format!("hooks missing for {}; run `headsup install`", missing.join(", ")))
            }
            count => Some(format!("hooks missing for {count} events; run `headsup install`")),
        }
    };
    homes.into_iter().map(|home| (home.clone(), problem(&home))).collect()
}
