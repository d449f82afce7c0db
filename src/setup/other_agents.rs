//! Wiring each agent that is present, as its module describes.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;

use super::json_file::JsonFile;
use super::manifest::Manifest;
use super::{Run, hooks, plugin_source, reversible, sharing};
use crate::agents::wiring::{Method, Wiring};
use crate::agents::{AGENTS, Agent, hook_list};
use crate::platform::files;
use crate::platform::paths::Paths;
use crate::platform::program::Program;

/// Every agent that has a `Wiring`, present or not.
pub(super) fn wirings(paths: &Paths) -> impl Iterator<Item = (&'static dyn Agent, Wiring)> {
    AGENTS.iter().filter_map(|&agent| Some((agent, agent.wiring(paths)?)))
}

fn is_present((agent, wiring): &(&dyn Agent, Wiring)) -> bool {
    wiring.home.is_dir() || which::which(agent.name()).is_ok()
}

/// An error in one agent's file does not stop the others from being wired.
pub(super) fn install(run: &mut Run<'_>, manifest: &mut Manifest) {
    for (agent, wiring) in wirings(run.paths).filter(is_present) {
        match wire(run, manifest, agent, &wiring) {
            Ok(true) => run.console.warn(wiring.after_install),
            Ok(false) => {}
            Err(error) => run.console.warn(&format!("{} is not wired: {error:#}", agent.title())),
        }
    }
}

/// Returns whether anything changed.
fn wire(
    run: &mut Run<'_>,
    manifest: &mut Manifest,
    agent: &dyn Agent,
    wiring: &Wiring,
) -> Result<bool> {
    let path = &wiring.home.join(wiring.file);
    let ours = PathBuf::from(hooks::program()?);
    let is_on_record = manifest.agent_files.contains_key(path);
    let hook = |named: &[Program]| {
        if sharing::is_shared(run, path, named, is_on_record) {
            sharing::on_each_machine(run.paths, &ours, named)
        } else {
            Program::At(ours.clone())
        }
    };
    let step = format!("wire {} in {}", agent.title(), run.short(path));
    match wiring.method {
        Method::Hooks { events, timeout, allows_comments } => {
            let mut file = JsonFile::read(path, allows_comments)?;
            let command =
                hook(&hook_list::our_programs(&file.json)).command(&["--agent", agent.name()]);
            hook_list::wire(
                &mut file.json,
                events,
                |_| json!({"type": "command", "command": command, "timeout": timeout}),
            )?;
            if !file.is_changed() || !run.change(step) {
                return Ok(false);
            }
            reversible::save(
                run,
                manifest,
                &mut file,
                |manifest| manifest.agent_files.entry(path.to_owned()).or_default(),
                |_| (),
            )?;
        }
        Method::Plugin { source, companion } => {
            let named = plugin_source::hook(source, &fs::read_to_string(path).unwrap_or_default());
            let source = plugin_source::with_hook(source, &hook(named.as_slice()))?;
            let parts = [(path, &*source), (&path.with_file_name(companion.0), companion.1)];
            let is_current = |&(path, source): &(&PathBuf, &str)| {
                fs::read_to_string(path).is_ok_and(|text| text == source)
            };
            if parts.iter().all(is_current) || !run.change(step) {
                return Ok(false);
            }
            for (path, _) in parts {
                let is_ours = !path.exists() || is_our_plugin(path);
                anyhow::ensure!(is_ours, "{} is not ours", path.display());
            }
            manifest.agent_files.insert(path.to_owned(), None);
            manifest.write(&run.paths.state_dir)?;
            for (path, source) in parts {
                files::replace_durably(path, source.as_bytes(), 0o644)
                    .with_context(|| format!("cannot write {}", path.display()))?;
            }
        }
    }
    Ok(true)
}

pub(super) fn uninstall(run: &mut Run<'_>, manifest: &mut Manifest) {
    for wired in wirings(run.paths) {
        let (agent, wiring) = &wired;
        // An agent's folder can depend on variables that were set only for `install`.
        let recorded = manifest.agent_files.keys().filter(|path| path.ends_with(wiring.file));
        let current = is_present(&wired).then(|| wiring.home.join(wiring.file));
        for path in Vec::from_iter(recorded.cloned().chain(current)) {
            match unwire(run, manifest, wiring, &path) {
                Ok(true) => wiring.after_uninstall.iter().for_each(|text| run.console.warn(text)),
                Ok(false) => {}
                Err(error) => {
                    run.console.warn(&format!("{} may still be wired: {error:#}", agent.title()))
                }
            }
        }
    }
}

/// Returns whether anything changed.
fn unwire(
    run: &mut Run<'_>,
    manifest: &mut Manifest,
    wiring: &Wiring,
    path: &Path,
) -> Result<bool> {
    let Method::Plugin { companion, .. } = wiring.method else {
        let pristine = manifest.agent_files.remove(path).flatten();
        return reversible::take_out(run, path, pristine, |_| Ok(()));
    };
    let companion = path.with_file_name(companion.0);
    let mut has_changed = false;
    for part in [path, &companion] {
        if is_our_plugin(part) && run.change(format!("remove {}", run.short(part))) {
            super::remove_any(part)?;
            has_changed = true;
        }
    }
    if let Some(folder) = companion.parent().filter(|_| has_changed) {
        // It stays if the user has put something there.
        let _ = fs::remove_dir(folder);
    }
    Ok(has_changed)
}

/// The folder of each agent that is present, with what keeps our hook from running, if anything.
pub fn check(paths: &Paths) -> Vec<(PathBuf, Option<String>)> {
    let check = |(agent, wiring): (&dyn Agent, Wiring)| {
        let problem = || format!("{} is not wired; run `headsup install`", agent.title());
        (wiring.home.clone(), (!is_wired(paths, &wiring)).then(problem))
    };
    wirings(paths).filter(is_present).map(check).collect()
}

pub fn is_wired(paths: &Paths, wiring: &Wiring) -> bool {
    let path = wiring.home.join(wiring.file);
    match wiring.method {
        Method::Hooks { events, allows_comments, .. } => JsonFile::read(&path, allows_comments)
            .is_ok_and(|file| hook_list::unwired(paths, &file.json, events).is_empty()),
        Method::Plugin { .. } => is_our_plugin(&path),
    }
}

fn is_our_plugin(path: &Path) -> bool {
    fs::read_to_string(path).is_ok_and(|text| text.starts_with("// Written by `headsup install`"))
}
