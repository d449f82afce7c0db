//! Edits of an agent's settings that `uninstall` can take back, to the byte if nobody else has written.

use std::path::Path;

use anyhow::Result;

use super::Run;
use super::json_file::JsonFile;
use super::manifest::Pristine;
use crate::agents::hook_list::{self, Json};

/// Saves a file that has been changed, and notes how to get back what it was at first.
pub(super) fn save(
    run: &mut Run<'_>,
    file: &mut JsonFile,
    pristine: &mut Option<Pristine>,
) -> Result<()> {
    let first = pristine.take().filter(|pristine| pristine.fingerprint == file.fingerprint());
    let backup = file.save()?;
    match &backup {
        // Only we have written since the first backup, so this one has nothing more of the user's.
        Some(backup) if first.is_some() => std::fs::remove_file(backup)?,
        Some(backup) => run.console.step(&format!("keep a backup in {}", run.short(backup))),
        None => {}
    }
    let backup = first.map_or(backup, |first| first.backup);
    *pristine = Some(Pristine { backup, fingerprint: file.fingerprint() });
    Ok(())
}

/// Takes our hooks out of a file, lets `put_back` restore what they replaced, and returns whether
/// anything changed.
pub(super) fn take_out(
    run: &mut Run<'_>,
    path: &Path,
    pristine: Option<Pristine>,
    put_back: impl FnOnce(&mut Json) -> Result<()>,
) -> Result<bool> {
    let mut file = JsonFile::open(path)?;
    // A file of our making that the user has since linked into their dotfiles is theirs now.
    let pristine = pristine.filter(|pristine| {
        pristine.fingerprint == file.fingerprint()
            && pristine.backup.as_deref().map_or(!path.is_symlink(), Path::exists)
    });
    if let Some(pristine) = &pristine {
        file.restore(pristine.backup.as_deref())?;
    }
    // A backup made by a later install has our hooks in it.
    hook_list::unwire(&mut file.json);
    put_back(&mut file.json)?;
    let has_changed = pristine.is_some() || file.is_changed();
    if has_changed {
        run.console.step(&format!("take our hooks out of {}", run.short(path)));
    }
    if file.is_changed() {
        file.save()?;
    }
    Ok(has_changed)
}
