//! Wiring each agent that is present, as its module describes.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;

use super::json_file::JsonFile;
use super::manifest::Manifest;
use super::{Run, hooks, reversible};
use crate::agents::{AGENTS, Agent, Method, Wiring, hook_list};
use crate::platform::command::shell_word;
use crate::platform::files;
use crate::platform::paths::Paths;

fn present(paths: &Paths) -> impl Iterator<Item = (&'static Agent, &'static Wiring, PathBuf)> {
    AGENTS.iter().filter_map(|agent| {
        let wiring = agent.wiring.as_ref()?;
        let home = (wiring.home)(paths);
        (home.is_dir() || which::which(agent.name).is_ok())
            .then(|| (agent, wiring, home.join(wiring.file)))
    })
}

/// A fault in one agent's file costs that agent alone.
pub(super) fn install(run: &mut Run<'_>, manifest: &mut Manifest) {
    for (agent, wiring, path) in present(run.paths) {
        match wire(run, manifest, agent, wiring, &path) {
            Ok(true) => wiring.after_install.into_iter().for_each(|text| run.console.warn(text)),
            Ok(false) => {}
            Err(error) => run.console.warn(&format!("{} is not wired: {error:#}", agent.title)),
        }
    }
}

/// Returns whether anything changed.
fn wire(
    run: &mut Run<'_>,
    manifest: &mut Manifest,
    agent: &Agent,
    wiring: &Wiring,
    path: &Path,
) -> Result<bool> {
    let hook = hooks::program()?;
    let step = format!("wire {} in {}", agent.title, run.short(path));
    match wiring.method {
        Method::Hooks { events, timeout } => {
            let command = format!("{} --agent {}", shell_word(&hook), agent.name);
            let mut file = open(wiring, path)?;
            hook_list::wire(
                &mut file.json,
                events,
                &json!({"type": "command", "command": command, "timeout": timeout}),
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
        Method::Plugin(template) => {
            let source = template.replacen("\"headsup-hook\"", &serde_json::to_string(&hook)?, 1);
            if fs::read_to_string(path).is_ok_and(|text| text == source) || !run.change(step) {
                return Ok(false);
            }
            anyhow::ensure!(
                !path.exists() || is_our_plugin(path),
                "{} is not ours",
                path.display()
            );
            manifest.agent_files.insert(path.to_owned(), None);
            manifest.write(&run.paths.state_dir)?;
            files::replace_durably(path, source.as_bytes(), 0o644)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
    }
    Ok(true)
}

pub(super) fn uninstall(run: &mut Run<'_>, manifest: &mut Manifest) {
    // An agent's folder can depend on variables that were set only for `install`.
    let recorded = |(agent, wiring): (&'static Agent, &'static Wiring)| {
        let paths = manifest.agent_files.keys().filter(move |path| path.ends_with(wiring.file));
        paths.map(move |path| (agent, wiring, path.clone()))
    };
    let wired = AGENTS.iter().filter_map(|agent| Some((agent, agent.wiring.as_ref()?)));
    for (agent, wiring, path) in
        wired.flat_map(recorded).chain(present(run.paths)).collect::<Vec<_>>()
    {
        let removed = match wiring.method {
            Method::Hooks { .. } => reversible::take_out(
                run,
                &path,
                manifest.agent_files.remove(&path).flatten(),
                |_| Ok(()),
            ),
            Method::Plugin(_)
                if is_our_plugin(&path) && run.change(format!("remove {}", run.short(&path))) =>
            {
                super::remove_any(&path).map(|()| true)
            }
            Method::Plugin(_) => Ok(false),
        };
        match removed {
            Ok(true) => wiring.after_uninstall.into_iter().for_each(|text| run.console.warn(text)),
            Ok(false) => {}
            Err(error) => {
                run.console.warn(&format!("{} may still be wired: {error:#}", agent.title))
            }
        }
    }
}

/// The folder of each agent that is present, with what keeps our hook from running, if anything.
pub fn check(paths: &Paths) -> Vec<(PathBuf, Option<String>)> {
    let is_wired = |wiring: &Wiring, path: &Path| match wiring.method {
        Method::Hooks { events, .. } => {
            open(wiring, path).is_ok_and(|file| hook_list::unwired(&file.json, events).is_empty())
        }
        Method::Plugin(_) => is_our_plugin(path),
    };
    let problem = |agent: &Agent| format!("{} is not wired; run `headsup install`", agent.title);
    present(paths)
        .map(|(agent, wiring, path)| {
            ((wiring.home)(paths), (!is_wired(wiring, &path)).then(|| problem(agent)))
        })
        .collect()
}

fn open(wiring: &Wiring, path: &Path) -> Result<JsonFile> {
    if wiring.allows_comments { JsonFile::open_with_comments(path) } else { JsonFile::open(path) }
}

fn is_our_plugin(path: &Path) -> bool {
    fs::read_to_string(path).is_ok_and(|text| text.starts_with("// Written by `headsup install`"))
}
