//! Which repository a git worktree belongs to, so that its spending counts with that repository's.

use std::path::{Path, PathBuf};

use crate::platform::files::read_text;

pub struct Worktrees<'a> {
    pub home: &'a Path,
    /// False in the daemon on macOS, where a look into a project raises a privacy prompt.
    pub may_open_projects: bool,
}

impl Worktrees<'_> {
    /// The same folder in the main working tree, or `folder` itself if it is in no worktree.
    pub fn main_folder(&self, folder: &str) -> String {
        let path = Some(Path::new(folder)).filter(|path| path.is_absolute());
        let linked = path.filter(|_| self.may_open_projects).and_then(by_link);
        let main = linked.or_else(|| self.by_path(path?));
        main.map_or(folder.into(), |it| it.to_string_lossy().into_owned())
    }

    /// Agents put their worktrees in `REPOSITORY/.AGENT/worktrees/`, and soon delete them.
    fn by_path(&self, folder: &Path) -> Option<PathBuf> {
        let hidden = folder.parent().filter(|it| it.ends_with("worktrees"))?.parent()?;
        let is_hidden = hidden.file_name()?.as_encoded_bytes().starts_with(b".");
        hidden.parent().filter(|it| is_hidden && *it != self.home).map(Path::to_owned)
    }
}

/// A worktree's `.git` is a file that names `REPOSITORY/.git/worktrees/NAME`.
fn by_link(folder: &Path) -> Option<PathBuf> {
    // As for git, the folders above a link are its target's.
    let folder = &folder.canonicalize().unwrap_or(folder.into());
    let top = folder.ancestors().find(|dir| dir.join(".git").exists())?;
    let link = Some(top.join(".git")).filter(|it| it.is_file())?;
    let link = read_text(&link).ok()?;
    let git_dir = Path::new(link.strip_prefix("gitdir:")?.trim());
    let git_dir = if git_dir.is_absolute() {
        git_dir.into()
    } else {
        top.join(git_dir).canonicalize().ok()?
    };
    let common = git_dir.parent().filter(|it| it.ends_with("worktrees"))?.parent()?;
    // A bare repository has no working tree, so it stands for itself.
    let main = if common.ends_with(".git") { common.parent()? } else { common };
    Some(main.components().chain(folder.strip_prefix(top).ok()?.components()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_is_opened_only_where_that_is_allowed() {
        let tree = tempfile::tempdir().unwrap();
        std::fs::write(tree.path().join(".git"), "gitdir: /shop/.git/worktrees/a\r\n").unwrap();
        let folder = tree.path().join("web").display().to_string();
        let main = |may_open_projects, folder: &str| {
            Worktrees { home: Path::new("/h"), may_open_projects }.main_folder(folder)
        };
        assert_eq!(main(true, &folder), "/shop/web");
        assert_eq!(main(false, &folder), folder);
        assert_eq!(main(false, "/shop/.agent/worktrees/a"), "/shop");
        assert_eq!(main(false, "/h/.agent/worktrees/a"), "/h/.agent/worktrees/a");
    }
}
