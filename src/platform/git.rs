//! A git working tree's branch, read at once from `HEAD`.

use std::fs;
use std::path::{Path, PathBuf};

#[derive(Debug, PartialEq)]
pub enum Head {
    Branch(String),
    /// The start of the commit's id.
    Detached(String),
    /// The repository keeps its references in a form that only git reads.
    Unknown,
}

impl Head {
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        match text.strip_prefix("ref:").map(str::trim) {
            Some("refs/heads/.invalid") => Self::Unknown,
            Some(name) => Self::Branch(name.strip_prefix("refs/heads/").unwrap_or(name).into()),
            None if text.len() >= 40 && text.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
                Self::Detached(text[..7].into())
            }
            None => Self::Unknown,
        }
    }

    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Branch(name) | Self::Detached(name) => Some(name),
            Self::Unknown => None,
        }
    }
}

/// Looks in `dir`, then in each folder above it. As for git, those above a link are its target's.
pub fn find_upwards<T>(dir: &Path, mut look: impl FnMut(&Path) -> Option<T>) -> Option<T> {
    look(dir).or_else(|| {
        let real = dir.canonicalize();
        real.as_deref().unwrap_or(dir).ancestors().skip(1).find_map(look)
    })
}

/// The next folder that [`Checkout::around`] would try, though perhaps by another path.
pub fn folder_above(dir: &Path) -> Option<PathBuf> {
    // Resolving the whole path takes a system call for each of its parts, and is seldom needed.
    let is_elsewhere = dir.file_name().is_none() || dir.components().as_path().is_symlink();
    let real = is_elsewhere.then(|| dir.canonicalize().ok()).flatten();
    Some(real.as_deref().unwrap_or(dir).parent()?.to_owned())
}

/// A git working tree.
pub struct Checkout {
    pub head: Head,
    pub git_dir: PathBuf,
}

impl Checkout {
    pub fn around(dir: &Path) -> Option<Self> {
        find_upwards(dir, Self::at)
    }

    /// The one whose top is `dir`.
    pub fn at(dir: &Path) -> Option<Self> {
        let mut git_dir = dir.join(".git");
        // Worktrees and submodules have a file that names the folder.
        if git_dir.metadata().ok()?.is_file() {
            let link = fs::read_to_string(&git_dir).ok()?;
            git_dir = dir.join(link.strip_prefix("gitdir:")?.trim());
        }
        let head = fs::read(git_dir.join("HEAD")).ok()?;
        Some(Self { head: Head::parse(&String::from_utf8_lossy(&head)), git_dir })
    }

    /// The files that change with a commit, a checkout or a fetch.
    pub fn watched_files(&self) -> [PathBuf; 3] {
        ["HEAD", "index", "FETCH_HEAD"].map(|name| self.git_dir.join(name))
    }

    pub fn worktree(&self) -> Option<String> {
        let name = self.git_dir.file_name()?.to_string_lossy();
        self.git_dir.parent()?.ends_with("worktrees").then(|| name.into_owned())
    }
}
