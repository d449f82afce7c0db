//! Edits of an agent's settings that `uninstall` can take back, to the byte if nobody else has written.

use std::path::Path;

use anyhow::Result;

use super::Run;
use super::json_file::{self, JsonFile};
use super::manifest::{Manifest, Pristine};
use crate::agents::hook_list::{self, Json, Shape};

/// Saves a file that has been changed, having first put on disk how to get back what it was.
/// `pristine` finds the file's entry in the manifest, and `note` adds what else this step replaces.
pub(super) fn save(
    run: &mut Run<'_>,
    manifest: &mut Manifest,
    file: &mut JsonFile,
    pristine: impl FnOnce(&mut Manifest) -> &mut Option<Pristine>,
    note: impl FnOnce(&mut Manifest),
) -> Result<()> {
    let text = file.render()?;
    let mut next = manifest.clone();
    note(&mut next);
    let pristine = pristine(&mut next);
    let backup = match pristine.take().filter(|first| first.fingerprint == file.fingerprint()) {
        // Only we have written since the first backup, so another would have nothing more of the user's.
        Some(first) => first.backup,
        None => file.back_up()?.inspect(|backup| {
            run.console.step(&format!("keep a backup in {}", run.short(backup)));
        }),
    };
    *pristine = Some(Pristine { backup, fingerprint: json_file::fingerprint(&text) });
    let saved = next.write(&run.paths.state_dir).and_then(|()| file.replace(Some(text)));
    match saved {
        Ok(()) => *manifest = next,
        // If this fails too, the record names a step that was never taken, which does no harm.
        Err(_) => drop(manifest.write(&run.paths.state_dir)),
    }
    saved
}

/// Takes our hooks out of a file, lets `put_back` restore what they replaced, and returns whether
/// anything changed.
pub(super) fn take_out(
    run: &mut Run<'_>,
    path: &Path,
    pristine: Option<Pristine>,
    put_back: impl FnOnce(&mut Json) -> Result<()>,
) -> Result<bool> {
    let mut file = JsonFile::open_with_comments(path)?;
    // A file of our making that the user has since linked into their dotfiles is theirs now.
    let pristine = pristine.filter(|pristine| {
        pristine.fingerprint == file.fingerprint()
            && pristine.backup.as_deref().map_or(!path.is_symlink(), Path::exists)
    });
    if let Some(pristine) = &pristine {
        file.restore(pristine.backup.as_deref())?;
    }
    // A backup made by a later install has our hooks in it.
    for shape in Shape::ALL {
        shape.as_grouped(&mut file.json, hook_list::unwire);
    }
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
