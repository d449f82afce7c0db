//! The `/headsup-*` skills, each a thin call of its command.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Run, remove_any, sharing};
use crate::platform::files;
use crate::platform::paths::{create_private_dir, sibling_program};
use crate::platform::program::shell_path;

macro_rules! skills {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../skills/", $name, "/SKILL.md")))),*]
    };
}

const SKILLS: &[(&str, &str)] = skills![
    "headsup-budget",
    "headsup-colors",
    "headsup-diagnose",
    "headsup-label",
    "headsup-notifications",
    "headsup-resync-tab",
    "headsup-status",
    "headsup-statusline",
    "headsup-update",
];

/// In every skill of ours. The original's have the same names.
const MARK: &str = "<!-- Written by headsup install";

pub(super) fn install(run: &mut Run<'_>, home: &Path, shares_settings: bool) -> Result<()> {
    let dir = home.join("skills");
    let mut program = sibling_program("headsup")?;
    // A skill's permission names one plain command, so it cannot try several places as a hook does.
    if shares_settings || sharing::looks_shared(run.paths, &dir) {
        // npx puts its folder on the PATH for one command only.
        let lasts = |found: PathBuf| !found.iter().any(|part| part == "node_modules");
        let is_on_path = which::which_all("headsup").into_iter().flatten().any(lasts);
        program = if is_on_path { "headsup".into() } else { run.short(&program).into() };
    }
    let program = shell_path(&program);
    let outdated: Vec<_> = (SKILLS.iter())
        .map(|(name, template)| (*name, render(template, &program)))
        .filter(|(name, text)| read(home, name).as_ref() != Some(text))
        .collect();
    if outdated.is_empty()
        || !run.change(format!("write {} skills to {}", outdated.len(), run.short(&dir)))
    {
        return Ok(());
    }
    for (name, text) in outdated {
        let skill = dir.join(name);
        if skill.symlink_metadata().is_ok() && !is_ours(home, name) {
            let aside = (1..)
                .map(|count| backup_path(home, name, count))
                .find(|aside| aside.symlink_metadata().is_err());
            let aside = aside.context("no free name")?;
            create_private_dir(&home.join(BACKUP_DIR))?;
            fs::rename(&skill, &aside)
                .with_context(|| format!("cannot move {} aside", skill.display()))?;
            run.console.step(&format!("keep the earlier {name} in {}", run.short(&aside)));
        }
        files::replace_durably(&skill.join("SKILL.md"), text.as_bytes(), 0o644)
            .with_context(|| format!("cannot write {}", skill.display()))?;
    }
    Ok(())
}

pub(super) fn uninstall(run: &mut Run<'_>, home: &Path) -> Result<()> {
    let dir = home.join("skills");
    let ours: Vec<&str> =
        SKILLS.iter().map(|(name, _)| *name).filter(|name| is_ours(home, name)).collect();
    if ours.is_empty()
        || !run.change(format!("remove {} skills from {}", ours.len(), run.short(&dir)))
    {
        return Ok(());
    }
    for name in ours {
        remove_any(&dir.join(name).join("SKILL.md"))?;
        let aside = backup_path(home, name, 1);
        if fs::remove_dir(dir.join(name)).is_ok() && aside.symlink_metadata().is_ok() {
            fs::rename(aside, dir.join(name))?;
        }
    }
    for emptied in [dir, home.join(BACKUP_DIR)] {
        let _ = fs::remove_dir(emptied);
    }
    Ok(())
}

/// Beside `skills`, so that a relative symlink moved there still leads to the same place.
const BACKUP_DIR: &str = "skills.before-headsup";

fn backup_path(home: &Path, name: &str, count: u32) -> PathBuf {
    home.join(BACKUP_DIR).join(if count == 1 { name.to_owned() } else { format!("{name}-{count}") })
}

fn read(home: &Path, name: &str) -> Option<String> {
    fs::read_to_string(home.join("skills").join(name).join("SKILL.md")).ok()
}

fn is_ours(home: &Path, name: &str) -> bool {
    read(home, name).is_some_and(|text| text.contains(MARK))
}

/// The first mention is inside a quoted YAML string.
fn render(template: &str, program: &str) -> String {
    let in_yaml = program.replace('\\', r"\\").replace('"', "\\\"");
    template.replacen("{{headsup}}", &in_yaml, 1).replace("{{headsup}}", program)
}
