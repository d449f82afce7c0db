//! Our hooks in each of the default agent's config folders.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use semver::Version;

use super::json_file::JsonFile;
use super::manifest::Manifest;
use super::{COMMAND_DEADLINE, Run, import, reversible, sharing};
use crate::agents::DEFAULT;
use crate::agents::hook_list::{self, Json};
use crate::platform::command;
use crate::platform::paths::{Paths, sibling_program};
use crate::platform::program::Program;

pub async fn client_version() -> Option<Version> {
    let command = command::new(DEFAULT.name(), ["--version"]);
    parse_version(&command::stdout(command, COMMAND_DEADLINE).await.ok()?)
}

fn parse_version(printed: &str) -> Option<Version> {
    let version = printed.split_whitespace().find_map(|word| Version::parse(word).ok())?;
    Some(Version { pre: semver::Prerelease::EMPTY, ..version })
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

/// Another machine may have an older client, which an event that it does not know would stop.
fn events(client: Option<&Version>, is_shared: bool) -> Vec<&'static str> {
    let mut events = DEFAULT.hook_events(client);
    let for_any_client = DEFAULT.hook_events(None);
    events.retain(|event| !is_shared || for_any_client.contains(event));
    events
}

/// Returns whether other machines read these settings too.
pub(super) async fn install(
    run: &mut Run<'_>,
    manifest: &mut Manifest,
    home: &Path,
) -> Result<bool> {
    let hook = program()?;
    // A client that cannot be asked today is still the one that was asked before.
    let client =
        client_version().await.or_else(|| manifest.client.as_deref().and_then(parse_version));
    if client.is_none() {
        run.console.warn(&format!(
            "cannot run `{} --version`, so the newest hook events are left out; \
             run `headsup install` again once it works",
            DEFAULT.name()
        ));
    }
    manifest.client = client.as_ref().map(Version::to_string);

    let mut file = JsonFile::open(&DEFAULT.settings_file(home))?;
    let displaced = hook_list::take_entries(&mut file.json, |_, entry| {
        import::headsup::is_its_hook(hook_list::command(entry))
    });
    let named = hook_list::our_programs(&file.json);
    let is_shared = sharing::is_shared(run, &file.path, &named, manifest.homes.contains_key(home));
    let search = is_shared.then(|| sharing::on_each_machine(run.paths, hook.as_ref(), &named));
    let events = events(client.as_ref(), is_shared);
    hook_list::wire(&mut file.json, &events, |event| {
        let entry = DEFAULT.hook_entry(&hook, event, client.as_ref());
        match &search {
            Some(search) => hook_list::with_shell_command(entry, &search.command(&[])),
            None => entry,
        }
    })
    .with_context(|| format!("cannot add hooks to {}", file.path.display()))?;
    let off = DEFAULT.hooks_off_key();
    if file.json.get(off) == Some(&true.into()) {
        run.console.warn(&format!("{} has {off} on, so no hook will run", run.short(&file.path)));
    }
    manifest.home(home);
    let instead = if displaced.is_empty() { "" } else { ", in place of the original headsup's" };
    let sharers = if is_shared { ", for each machine that shares it" } else { "" };
    let count = events.len();
    if !file.is_changed()
        || !run.change(format!(
            "wire {count} hook events in {}{sharers}{instead}",
            run.short(&file.path)
        ))
    {
        return Ok(is_shared);
    }

    let note = |manifest: &mut Manifest| manifest.home(home).displaced_hooks.extend(displaced);
    reversible::save(run, manifest, &mut file, |manifest| &mut manifest.home(home).pristine, note)?;
    Ok(is_shared)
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
    reversible::take_out(run, &DEFAULT.settings_file(home), record.pristine, put_back).map(drop)
}

/// Each config folder that should have our hooks, with what keeps them from running, if anything.
/// An agent has been seen to drop entries when it rewrites its settings.
pub fn check(paths: &Paths) -> Vec<(PathBuf, Option<String>)> {
    let manifest = Manifest::read(&paths.state_dir).unwrap_or_default();
    let client = manifest.client.as_deref().and_then(parse_version);
    let mut homes: Vec<PathBuf> = manifest.homes.into_keys().filter(|home| home.exists()).collect();
    let current = DEFAULT.current_home(paths);
    if !homes.contains(&current) && (homes.is_empty() || current.exists()) {
        homes.insert(0, current);
    }
    let off = DEFAULT.hooks_off_key();
    let problem = |home: &Path| {
        let file = match JsonFile::open(&DEFAULT.settings_file(home)) {
            Ok(file) => file,
            Err(error) => return Some(format!("{error:#}")),
        };
        let named = hook_list::our_programs(&file.json);
        let is_for_each_machine = matches!(named.first(), Some(Program::FirstOf(_)));
        let events = events(client.as_ref(), is_for_each_machine);
        let missing = hook_list::unwired(paths, &file.json, &events);
        match missing.len() {
            _ if file.json.get(off) == Some(&true.into()) => {
                Some(format!("{off} is on; remove it from settings.json"))
            }
            _ if named.is_empty() && DEFAULT.has_our_plugin(&file.json) => None,
            0 if !is_for_each_machine && sharing::looks_shared(paths, &file.path) => {
                Some("the settings are shared, but the hooks suit only this machine; run `headsup install`".into())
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
