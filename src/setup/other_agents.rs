//! Wiring each agent that is present, as its module describes.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::json_file::JsonFile;
use super::manifest::{Manifest, Pristine};
use super::{Run, hooks, plugin_source, reversible, sharing, toml_file, toml_hooks};
use crate::agents::hook_list::{self, Shape};
use crate::agents::wiring::{Method, Wiring, never_failing};
use crate::agents::{AGENTS, Agent};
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
    let arguments = ["--agent", agent.name()];
    let step = format!("wire {} in {}", agent.title(), run.short(path));
    match wiring.method {
        Method::Hooks { shape, events, entry, allows_comments } => {
            let mut file = JsonFile::read(path, allows_comments)?;
            if shape == Shape::Flat {
                file.json.entry("version").or_insert(1.into());
            }
            shape.as_grouped(&mut file.json, |json| {
                let command = hook(&hook_list::our_programs(json)).command(&arguments);
                hook_list::wire(json, events, |event| entry(event, &command))
            })?;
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
        Method::TomlHooks { events } => {
            let (mut document, style) = toml_file::read(path)?;
            let named = toml_hooks::our_programs(&document).into_iter().map(|(_, it)| it);
            let command = never_failing(&hook(&Vec::from_iter(named)).command(&arguments));
            if !toml_hooks::wire(&mut document, events, &command)? || !run.change(step) {
                return Ok(false);
            }
            let new_file = Pristine { backup: None, fingerprint: String::new() };
            manifest
                .agent_files
                .entry(path.to_owned())
                .or_insert((!path.exists()).then_some(new_file));
            manifest.write(&run.paths.state_dir)?;
            toml_file::write(path, &style.apply(&document.to_string()))?;
        }
        Method::Plugin { source, companion } => {
            let named = plugin_source::hook(source, &fs::read_to_string(path).unwrap_or_default());
            let source = plugin_source::with_hook(source, &hook(named.as_slice()))?;
            let companion = companion.map(|(name, source)| (path.with_file_name(name), source));
            let parts = Vec::from_iter([(path.clone(), &*source)].into_iter().chain(companion));
            let is_current = |(path, source): &(PathBuf, &str)| {
                fs::read_to_string(path).is_ok_and(|text| text == *source)
            };
            if parts.iter().all(is_current) || !run.change(step) {
                return Ok(false);
            }
            for (path, _) in &parts {
                let is_ours = !path.exists() || is_our_plugin(path);
                anyhow::ensure!(is_ours, "{} is not ours", path.display());
            }
            manifest.agent_files.insert(path.to_owned(), None);
            manifest.write(&run.paths.state_dir)?;
            for (path, source) in &parts {
                files::replace_durably(path, source.as_bytes(), 0o644)
                    .with_context(|| format!("cannot write {}", path.display()))?;
            }
        }
    }
    Ok(true)
}

/// Goes on after an error, and returns the last if that file was wired. Its record stays.
pub(super) fn uninstall(run: &mut Run<'_>, manifest: &mut Manifest) -> Result<()> {
    let mut failure = Ok(());
    for wired in wirings(run.paths) {
        let (agent, wiring) = &wired;
        // An agent's folder can depend on variables that were set only for `install`.
        let is_its =
            |path: &&PathBuf| match wirings(run.paths).find(|it| path.starts_with(&it.1.home)) {
                Some((owner, _)) => owner.name() == agent.name(),
                None => path.ends_with(wiring.file),
            };
        let recorded = manifest.agent_files.keys().filter(is_its);
        let current = is_present(&wired).then(|| wiring.home.join(wiring.file));
        for path in BTreeSet::from_iter(recorded.cloned().chain(current)) {
            let record = manifest.agent_files.get(&path).cloned();
            match unwire(run, wiring, &path, record.clone().flatten()) {
                Ok(has_changed) => {
                    manifest.agent_files.remove(&path);
                    let advice = wiring.after_uninstall.iter().filter(|_| has_changed);
                    advice.for_each(|text| run.console.warn(text));
                }
                Err(error) if record.is_some() => failure = Err(error),
                Err(error) => {
                    run.console.warn(&format!("{} may still be wired: {error:#}", agent.title()))
                }
            }
        }
    }
    failure
}

/// Returns whether anything changed.
fn unwire(
    run: &mut Run<'_>,
    wiring: &Wiring,
    path: &Path,
    pristine: Option<Pristine>,
) -> Result<bool> {
    match wiring.method {
        Method::Hooks { .. } => reversible::take_out(run, path, pristine, |_| Ok(())),
        Method::TomlHooks { .. } => unwire_toml(run, path, pristine.is_some()),
        Method::Plugin { companion, .. } => {
            remove_plugin(run, path, companion.map(|(name, _)| path.with_file_name(name)))
        }
    }
}

fn unwire_toml(run: &mut Run<'_>, path: &Path, was_new: bool) -> Result<bool> {
    let (mut document, style) = toml_file::read(path)?;
    let step = format!("take our hooks out of {}", run.short(path));
    if !toml_hooks::unwire(&mut document)? || !run.change(step) {
        return Ok(false);
    }
    let text = document.to_string();
    if was_new && text.trim().is_empty() && !path.is_symlink() {
        files::remove(path)?;
    } else {
        toml_file::write(path, &style.apply(&text))?;
    }
    Ok(true)
}

fn remove_plugin(run: &mut Run<'_>, path: &Path, companion: Option<PathBuf>) -> Result<bool> {
    let mut has_changed = false;
    for part in [path].into_iter().chain(companion.as_deref()) {
        if is_our_plugin(part) && run.change(format!("remove {}", run.short(part))) {
            super::remove_any(part)?;
            has_changed = true;
        }
    }
    if let Some(folder) = companion.as_deref().and_then(Path::parent).filter(|_| has_changed) {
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
        Method::Hooks { shape, events, allows_comments, .. } => {
            JsonFile::read(&path, allows_comments).is_ok_and(|mut file| {
                shape.as_grouped(&mut file.json, |it| {
                    hook_list::unwired(paths, it, events).is_empty()
                })
            })
        }
        Method::TomlHooks { events } => toml_file::read(&path).is_ok_and(|(document, _)| {
            let ours = toml_hooks::our_programs(&document);
            let runs_on =
                |event| ours.iter().any(|(on, it)| *on == event && it.find(paths).is_some());
            events.iter().all(|&(event, _)| runs_on(event))
        }),
        Method::Plugin { .. } => is_our_plugin(&path),
    }
}

fn is_our_plugin(path: &Path) -> bool {
    fs::read_to_string(path).is_ok_and(|text| text.starts_with("// Written by `headsup install`"))
}
