//! Reading and replacing files without ever leaving one half written.

use std::borrow::Cow;
use std::fs::{self, Metadata, Permissions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::de::DeserializeOwned;

use super::paths::in_private_dir;

const BOM: &str = "\u{feff}";

/// Changes whenever a file is written or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub inode: u64,
    pub len: u64,
    pub modified: SystemTime,
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().as_ref().map(Self::from)
    }
}

impl From<&Metadata> for Stamp {
    fn from(metadata: &Metadata) -> Self {
        let modified = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
        Self { inode: metadata.ino(), len: metadata.len(), modified }
    }
}

/// A number that changes when any of the files does.
pub fn mark_of<P: AsRef<Path>>(files: impl IntoIterator<Item = P>) -> u64 {
    let mut hasher = DefaultHasher::new();
    for file in files {
        Stamp::of(file.as_ref()).map(|it| (it.inode, it.len, it.modified)).hash(&mut hasher);
    }
    hasher.finish()
}

/// Turns "not found" into `None`.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// A file's text, without the byte order mark that some editors put first.
pub fn read_text(path: &Path) -> io::Result<String> {
    Ok(TextStyle::split(&fs::read_to_string(path)?).0.to_owned())
}

/// As [`read_text`], for bytes that are already read and may not be valid UTF-8.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes.strip_prefix(BOM.as_bytes()).unwrap_or(bytes))
}

/// `None` unless it is a regular file that holds a `T`. Opening a named pipe could block.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_str(&path.is_file().then(|| read_text(path))?.ok()?).ok()
}

/// As [`read_text`], for a small file that a person edits. One that is missing reads as empty.
pub fn read_settings(path: &Path) -> io::Result<(String, TextStyle)> {
    if Stamp::of(path).is_some_and(|stamp| stamp.len > 1 << 20) {
        return Err(io::Error::other("the file is larger than the limit of 1 MiB"));
    }
    let saved = if_present(fs::read_to_string(path))?.unwrap_or_default();
    let (text, style) = TextStyle::split(&saved);
    Ok((text.to_owned(), style))
}

/// How a file of the user's was saved, so that it can be saved that way again.
#[derive(Clone, Copy, Debug, Default)]
pub struct TextStyle {
    has_bom: bool,
    has_crlf: bool,
}

impl TextStyle {
    /// The text without a byte order mark, and its style.
    pub fn split(saved: &str) -> (&str, Self) {
        let style = Self { has_bom: saved.starts_with(BOM), has_crlf: saved.contains("\r\n") };
        (saved.trim_start_matches(BOM), style)
    }

    pub fn apply(self, text: &str) -> String {
        let text =
            text.replace("\r\n", "\n").replace('\n', if self.has_crlf { "\r\n" } else { "\n" });
        if self.has_bom { format!("{BOM}{text}") } else { text }
    }
}

/// Replaces one of headsup's own files. It is not synced: each can be rebuilt after a power cut.
pub fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    staged(path, contents)?.persist(path)?;
    Ok(())
}

/// As [`replace`], for a file that is written while an agent waits. ext4 starts a write to disk
/// for a rename over a file, but not for a swap, so a power cut may leave this one empty.
pub fn replace_quickly(path: &Path, contents: &[u8]) -> io::Result<()> {
    let file = staged(path, contents)?;
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, file.path(), CWD, path, RenameFlags::EXCHANGE).is_ok() {
            // Dropping `file` removes what now has its name.
            return Ok(());
        }
    }
    file.persist(path)?;
    Ok(())
}

/// Replaces a file with the given mode, and syncs it first.
pub fn replace_durably(path: &Path, contents: &[u8], mode: u32) -> io::Result<()> {
    let file = staged(path, contents)?;
    file.as_file().set_permissions(Permissions::from_mode(mode))?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    // The new name is part of the folder. Not every file system can sync one.
    path.parent().map(|dir| fs::File::open(dir)?.sync_all());
    Ok(())
}

/// Replaces a file of the user's. A symlink to it and its mode both survive.
pub fn replace_theirs(path: &Path, contents: &[u8]) -> io::Result<()> {
    let target = link_target(path)?;
    let mode = if_present(fs::metadata(&target))?.map_or(0o600, |metadata| metadata.mode());
    match replace_durably(&target, contents, mode) {
        // A file that is itself mounted, as into a container, can only be written in place.
        Err(error) if error.kind() == ErrorKind::ResourceBusy => {
            let mut file = fs::File::options().write(true).open(&target)?;
            file.write_all(contents)?;
            file.set_len(contents.len() as u64)?;
            file.sync_all()
        }
        other => other,
    }
}

/// Where a write to `path` lands, even through a link whose target does not exist yet.
pub fn link_target(path: &Path) -> io::Result<PathBuf> {
    Ok(match if_present(fs::canonicalize(path))? {
        Some(target) => target,
        None => fs::read_link(path).map_or_else(|_| path.to_owned(), |to| path.with_file_name(to)),
    })
}

fn staged(path: &Path, contents: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let dir = path.parent().ok_or(ErrorKind::InvalidInput)?;
    let mut file =
        in_private_dir(dir, || tempfile::Builder::new().prefix(STAGING_PREFIX).tempfile_in(dir))?;
    file.write_all(contents)?;
    Ok(file)
}

/// The prefix of a temporary file that is about to replace another.
pub const STAGING_PREFIX: &str = ".headsup-staged-";

/// Fails if files cannot be written in `dir`, as on a full disk. It leaves nothing behind.
pub fn check_writable(dir: &Path) -> io::Result<()> {
    tempfile::tempfile_in(dir)?.write_all(&vec![0; 64 << 10])
}

pub fn remove(path: &Path) -> io::Result<()> {
    if_present(fs::remove_file(path)).map(drop)
}
