//! Finding and reading rollouts, which Codex compresses once they are old.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::usage::scan::{Line, has_extension};

pub const FOLDERS: [&str; 2] = ["sessions", "archived_sessions"];
/// A longer line is an image or a tool's output. A small compressed file could hold a huge one.
const MAX_LINE_BYTES: u64 = 16 << 20;

pub fn is_compressed(path: &Path) -> bool {
    has_extension(path, "zst") && has_extension(&path.with_extension(""), "jsonl")
}

/// Passes on the lines that hold any of `markers`.
pub fn each_line(path: &Path, markers: &[&str], mut each: impl FnMut(Line)) -> io::Result<()> {
    let file = File::open(path)?;
    let bytes: Box<dyn Read> =
        if is_compressed(path) { Box::new(zstd::Decoder::new(file)?) } else { Box::new(file) };
    let markers: Vec<_> = markers.iter().map(memchr::memmem::Finder::new).collect();
    let mut reader = BufReader::new(bytes);
    let mut line = Vec::new();
    while reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
        for part in line.split(|&byte| byte == 0) {
            if markers.iter().any(|marker| marker.find(part).is_some()) {
                each(Line::of(part));
            }
        }
        line.clear();
    }
    Ok(())
}

/// The rollout of `thread`, in the same Codex home as the rollout `other`.
pub fn find(thread: &str, other: &Path) -> Option<PathBuf> {
    let top = other.ancestors().find(|dir| FOLDERS.iter().any(|name| dir.ends_with(name)))?;
    let endings = [format!("{thread}.jsonl"), format!("{thread}.jsonl.zst")];
    let is_named = |path: &PathBuf| {
        path != other
            && path.to_str().is_some_and(|path| endings.iter().any(|it| path.ends_with(it)))
    };
    // Most forks are made on their parent's day, and so lie in its folder.
    let folders = other.parent().map(Path::to_owned).into_iter();
    let folders = folders.chain(FOLDERS.map(|name| top.with_file_name(name)));
    folders.flat_map(WalkDir::new).flatten().map(|entry| entry.into_path()).find(is_named)
}
