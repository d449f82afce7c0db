//! Settings that outrank the user's own, and so can keep our hooks or status line from running.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{homes, wiring};
use crate::agents::Finding;
use crate::platform::files::read_json;
use crate::platform::paths::Paths;
use crate::protocol::report::Session;

/// Where an administrator puts settings for every user of the machine.
const MANAGED_DIR: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else {
    "/etc/claude-code"
};

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Override {
    file: PathBuf,
    key: Key,
    /// Only an administrator can change the file.
    is_managed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    DisableAllHooks,
    AllowManagedHooksOnly,
    /// It runs another program than ours.
    StatusLine,
}

struct Layer {
    file: PathBuf,
    is_managed: bool,
    json: Value,
}

/// Looks at this folder's project, and at that of each live session.
pub fn diagnose(paths: &Paths, sessions: &[&Session]) -> Vec<Finding> {
    let find_from = |home: &Path, folder: &Path| {
        let is_project = |dir: &&Path| dir.join(".claude").is_dir() || dir.join(".git").exists();
        let project = folder.ancestors().take_while(|dir| *dir != paths.home).find(is_project);
        let mut found = find(Path::new(MANAGED_DIR), home, project.unwrap_or(folder));
        // The step that checks the wiring has reported this one.
        found.retain(|it| it.key != Key::DisableAllHooks || it.file != wiring::settings_file(home));
        found
    };
    let here = find_from(&homes::current(paths), &std::env::current_dir().unwrap_or_default());
    let mut all: BTreeSet<_> = sessions
        .iter()
        .flat_map(|it| find_from(&it.config_dir.clone().unwrap_or(homes::default(paths)), &it.cwd))
        .collect();
    all.retain(|it| !here.contains(it));
    let elsewhere = all.iter().map(|it| describe(paths, it, false));
    here.iter().map(|it| describe(paths, it, true)).chain(elsewhere).collect()
}

fn describe(paths: &Paths, found: &Override, is_here: bool) -> Finding {
    let (step, problem) = match found.key {
        Key::DisableAllHooks => {
            ("hooks", "disableAllHooks is on, which stops hooks and the status line")
        }
        Key::AllowManagedHooksOnly => {
            ("hooks", "allowManagedHooksOnly is on, which stops headsup's hooks")
        }
        Key::StatusLine => ("quota", "statusLine is not headsup's, so no figures arrive"),
    };
    let is_users_own = homes::known(paths).iter().any(|it| wiring::settings_file(it) == found.file);
    let cure = match (found.is_managed, found.key) {
        (true, _) => "ask your administrator",
        (false, Key::StatusLine) if is_users_own => "`headsup install --yes` replaces it",
        (false, _) => "remove it, or override it in .claude/settings.local.json",
    };
    let text = format!("{}: {problem}; {cure}", paths.abbreviate(&found.file));
    Finding { step, is_failure: is_here && found.key != Key::StatusLine, text }
}

/// The overrides that affect a session that has this config folder and is started in `project`.
fn find(managed_dir: &Path, home: &Path, project: &Path) -> Vec<Override> {
    let layers = layers(managed_dir, home, project);
    // Of the files that set a key, the first decides.
    let found = |key, name: &str, is_conflict: fn(&Layer, &Value) -> bool| {
        let counts = |layer: &&Layer| layer.is_managed || key != Key::AllowManagedHooksOnly;
        let layer = layers.iter().filter(counts).find(|layer| !layer.json[name].is_null())?;
        let Layer { file, is_managed, json } = layer;
        is_conflict(layer, &json[name]).then(|| Override {
            file: file.clone(),
            key,
            is_managed: *is_managed,
        })
    };
    let overrides = [
        found(Key::DisableAllHooks, "disableAllHooks", |_, value| value == true),
        found(Key::AllowManagedHooksOnly, "allowManagedHooksOnly", |layer, value| {
            value == true && !layer.json["hooks"].to_string().contains("headsup-hook")
        }),
        found(Key::StatusLine, "statusLine", |_, value| {
            !value.to_string().contains("headsup-statusline")
        }),
    ];
    overrides.into_iter().flatten().collect()
}

/// The highest in rank first.
fn layers(managed_dir: &Path, home: &Path, project: &Path) -> Vec<Layer> {
    let drop_ins = fs::read_dir(managed_dir.join("managed-settings.d")).into_iter().flatten();
    let mut managed: Vec<_> = drop_ins.flatten().map(|entry| entry.path()).collect();
    managed.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
    managed.sort();
    managed.insert(0, managed_dir.join("managed-settings.json"));
    // Claude Code's copy of what an organization sets on the server.
    managed.push(home.join("remote-settings.json"));
    let own = [
        project.join(".claude/settings.local.json"),
        project.join(".claude/settings.json"),
        wiring::settings_file(home),
    ];
    let files = managed.into_iter().rev().map(|it| (it, true)).chain(own.map(|it| (it, false)));
    let read = |(file, is_managed): (PathBuf, _)| {
        Some(Layer { json: read_json(&file)?, file, is_managed })
    };
    files.filter_map(read).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(files: &[(&str, &str)], expected: &[(&str, Key)]) {
        let root = tempfile::tempdir().unwrap();
        let at = |name: &str| root.path().join(name);
        for (name, json) in files {
            fs::create_dir_all(at(name).parent().unwrap()).unwrap();
            fs::write(at(name), json).unwrap();
        }
        let found = find(&at("etc"), &at("home"), &at("app"));
        let found: Vec<_> = found.into_iter().map(|it| (it.file, it.key)).collect();
        assert_eq!(found, Vec::from_iter(expected.iter().map(|&(name, key)| (at(name), key))));
    }

    #[test]
    fn the_highest_file_that_sets_a_key_decides() {
        let shared = "app/.claude/settings.json";
        let local = "app/.claude/settings.local.json";
        let on = "\u{feff}{\"disableAllHooks\": true}";
        check(&[(shared, on), (local, "{}")], &[(shared, Key::DisableAllHooks)]);
        check(&[(shared, on), (local, r#"{"disableAllHooks": false}"#)], &[]);
    }

    #[test]
    fn only_an_administrator_can_allow_managed_hooks_alone() {
        let (on, drop_in) = (r#"{"allowManagedHooksOnly": true}"#, "etc/managed-settings.d/a.json");
        let base = ("etc/managed-settings.json", r#"{"allowManagedHooksOnly": false}"#);
        check(&[base, (drop_in, on)], &[(drop_in, Key::AllowManagedHooksOnly)]);
        check(&[(base.0, on)], &[(base.0, Key::AllowManagedHooksOnly)]);
        check(&[("home/settings.json", on)], &[]);
    }
}
