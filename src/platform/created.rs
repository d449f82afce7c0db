//! When a file was made, if its file system keeps that.
//!
//! With musl, which the Linux archives use, Rust's own `Metadata::created` always fails.

#![allow(clippy::disallowed_methods, reason = "the one place that makes up for it")]

use std::fs::{File, Metadata};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;
use std::time::SystemTime;

pub fn of_path(path: &Path, metadata: &Metadata) -> Option<SystemTime> {
    metadata.created().ok().or_else(|| from_statx(rustix::fs::CWD, path))
}

pub fn of_file(file: &File, metadata: &Metadata) -> Option<SystemTime> {
    metadata.created().ok().or_else(|| from_statx(file.as_fd(), Path::new("")))
}

/// An empty `path` stands for `base` itself.
#[cfg(target_os = "linux")]
fn from_statx(base: BorrowedFd, path: &Path) -> Option<SystemTime> {
    use rustix::fs::{AtFlags, StatxFlags, statx};

    let found = statx(base, path, AtFlags::EMPTY_PATH, StatxFlags::BTIME).ok()?;
    let time = (found.stx_mask & StatxFlags::BTIME.bits() != 0).then_some(found.stx_btime)?;
    let since_1970 = std::time::Duration::new(time.tv_sec.try_into().ok()?, time.tv_nsec);
    SystemTime::UNIX_EPOCH.checked_add(since_1970)
}

#[cfg(not(target_os = "linux"))]
fn from_statx(_: BorrowedFd, _: &Path) -> Option<SystemTime> {
    None
}

#[cfg(all(test, target_os = "linux", target_env = "gnu"))]
#[test]
fn statx_gives_what_rust_gives_with_glibc() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    let expected = file.path().metadata().unwrap().created().ok();
    assert_eq!(from_statx(rustix::fs::CWD, file.path()), expected);
    assert_eq!(from_statx(file.as_fd(), Path::new("")), expected);
}
