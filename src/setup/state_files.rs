//! The files of the state folder, taken together.

use std::fs;
use std::path::Path;

use anyhow::Result;
use walkdir::{DirEntry, WalkDir};

use super::{Run, remove_any};
use crate::hosts::local::Checkpoint;
use crate::hosts::local::recent::Archive;
use crate::platform::files::STAGING_PREFIX;
use crate::platform::paths::Paths;
use crate::platform::stored::{self, Stored};
use crate::usage::ledger;

/// By name, since `HEADSUP_HOME` may be a folder that holds other things.
const WORKING_FILES: &[&str] = &[
    "claude-homes.json",
    "config.last-good.toml",
    "control",
    "daemon.lock",
    "dashboard.html",
    "dashboard.json",
    "headsup.log",
    "headsup.log.1",
    "install-copy.json",
    "inbox",
    "install.json",
    "iterm2.json",
    "journal",
    "kitty.json",
    "konsole.json",
    "last-start",
    "layouts.json",
    "next.json",
    "notified.json",
    "orb.json",
    "orb.lock",
    "quota-alerts.json",
    "quota-readings.json",
    "quota.lock",
    "restore.lock",
    "scoring.json",
    "screen.json",
    "sessions.json",
    "statusline",
    "timeline.json",
    "timeline.jsonl",
    "tmux-init.json",
    "tmux.json",
    "tray.lock",
    "ttys.json",
    "wake",
    "zellij.json",
];

/// The newest version that this headsup reads, for each JSON file that has moved on from 1.
/// `integration/tests/formats/` fails if one is missing.
const VERSIONS: &[(&str, u32)] = &[(Checkpoint::FILE, Checkpoint::VERSION)];

fn version(file: &Path) -> u32 {
    VERSIONS.iter().find(|(name, _)| file.ends_with(name)).map_or(1, |(_, version)| *version)
}

/// A refusal for each working file that a newer headsup wrote.
pub fn newer_files(paths: &Paths) -> Vec<String> {
    let files = WORKING_FILES.iter().chain([&Archive::FILE]).map(|name| paths.state(name));
    let entries =
        files.chain(ledger::stored_files(&paths.state_dir)).flat_map(WalkDir::new).flatten();
    (entries.map(DirEntry::into_path))
        .filter(|file| file.extension().is_some_and(|extension| extension == "json"))
        .filter_map(|file| {
            stored::refuse_newer(&file, &fs::read(&file).ok()?, version(&file)).err()
        })
        .map(|refusal| refusal.to_string())
        .collect()
}

pub(super) fn remove(run: &mut Run<'_>, purge: bool) -> Result<()> {
    let paths = run.paths;
    let mut doomed: Vec<_> = WORKING_FILES.iter().map(|name| paths.state(name)).collect();
    // Left by a writer that was killed before its rename.
    let entries = fs::read_dir(&paths.state_dir).into_iter().flatten().flatten();
    let staged = entries.filter(|it| it.file_name().to_string_lossy().starts_with(STAGING_PREFIX));
    doomed.extend(staged.map(|entry| entry.path()));
    if purge && run.change("remove the settings, the usage history and the list of ended sessions")
    {
        doomed.push(paths.state(Archive::FILE));
        doomed.extend([paths.config_file(), paths.config_dir.join("prices.toml")]);
        let entries = fs::read_dir(&paths.state_dir)?.flatten();
        doomed.extend(
            entries
                .filter(|entry| entry.file_name().to_string_lossy().starts_with("ledger."))
                .map(|entry| entry.path()),
        );
    }
    doomed.iter().try_for_each(|path| remove_any(path))?;
    for dir in [&paths.state_dir, &paths.config_dir] {
        let _ = fs::remove_dir(dir);
    }
    Ok(())
}
