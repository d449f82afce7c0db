//! Settings that other machines read too, through dotfiles or a mount.

use std::fs;
use std::path::{Path, PathBuf};

use super::Run;
use crate::platform::paths::Paths;
use crate::platform::program::Program;

/// Where the installer puts the programs, so a machine may have them there before it adds its own.
const USUAL_FOLDER: &str = "~/.local/bin";

/// Whether the file, or a folder between it and the home, is a link, a mount or a repository.
pub(super) fn looks_shared(paths: &Paths, file: &Path) -> bool {
    let depth = file.strip_prefix(&paths.home).map_or(2, |rest| rest.components().count());
    let mounts = fs::read_to_string("/proc/self/mountinfo").unwrap_or_default();
    let is_mount = |path: &Path| {
        let path = path.canonicalize().unwrap_or_default().to_string_lossy().replace(' ', r"\040");
        mounts.lines().any(|line| line.split(' ').nth(4) == Some(&path))
    };
    file.ancestors().take(depth).any(|path| path.is_symlink() || is_mount(path))
        || file.ancestors().take(depth + 1).any(|path| path.join(".git").exists())
}

/// Whether `file`, which now names our programs as `named`, has to work on other machines too.
/// `is_on_record` says that this machine has wired it before.
pub(super) fn is_shared(run: &Run<'_>, file: &Path, named: &[Program], is_on_record: bool) -> bool {
    let shows_another_machine = |program: &Program| match program {
        Program::At(_) => !is_on_record && program.find(run.paths).is_none(),
        Program::FirstOf(_) => true,
    };
    run.shared || looks_shared(run.paths, file) || named.iter().any(shows_another_machine)
}

/// Finds `ours` here, and all that `named` found elsewhere. No place is ever dropped, so machines
/// that take turns to install soon leave the file as it is.
pub(super) fn on_each_machine(paths: &Paths, ours: &Path, named: &[Program]) -> Program {
    let name = PathBuf::from(ours.file_name().unwrap_or_default());
    let from_home = |path: &Path| PathBuf::from(paths.abbreviate(path));
    let list = |first: Option<&Path>| {
        let earlier = named.iter().flat_map(Program::places).map(PathBuf::as_path);
        let usual = Path::new(USUAL_FOLDER).join(&name);
        let mut places = Vec::new();
        for place in first.into_iter().chain(earlier).chain([ours, &usual]) {
            // Another machine's absolute path stays as it is, since its home may be elsewhere.
            let place = if place == ours { from_home(place) } else { place.to_owned() };
            if place != name && !places.contains(&place) {
                places.push(place);
            }
        }
        places.push(name.clone());
        Program::FirstOf(places)
    };
    let in_order = list(None);
    // An older install on this machine must not come first.
    if in_order.find(paths).as_deref() == Some(ours) { in_order } else { list(Some(ours)) }
}
