//! The Windows around a WSL distribution. Its programs start like any other, with piped streams.

use std::path::{Path, PathBuf};

use super::paths::{env_path, sibling_program};

pub const VARIABLE: &str = "WSL_DISTRO_NAME";
pub const NOTIFIER: &str = "headsup-notifier.exe";
/// A service lacks the variable, but these exist wherever Windows programs can be started.
const INTEROP: [&str; 2] =
    ["/proc/sys/fs/binfmt_misc/WSLInterop", "/proc/sys/fs/binfmt_misc/WSLInterop-late"];

pub fn is_inside() -> bool {
    env_path(VARIABLE).is_some() || INTEROP.iter().any(|path| Path::new(path).exists())
}

/// The Windows build of the notifier, beside headsup or on `PATH`. `None` outside WSL.
pub fn notifier() -> Option<PathBuf> {
    let beside = || sibling_program(NOTIFIER).ok().filter(|path| path.is_file());
    is_inside().then(|| beside().or_else(|| which::which(NOTIFIER).ok()))?
}
