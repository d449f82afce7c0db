//! A held lock that proves that a program runs.
//!
//! It is a POSIX lock, which others can test without taking it and which names its holder. Any
//! `close` of the file releases it, so its holder must never open that file a second time.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use rustix::fs::FlockOperation;
use rustix::io::Errno;
use rustix::process::{Flock, FlockType};

use super::files::Stamp;
use super::paths::create_private_dir;

pub struct Lock {
    pub path: PathBuf,
    pub file: File,
}

impl Lock {
    /// `None` if another process has it.
    pub fn claim(path: PathBuf) -> io::Result<Option<Self>> {
        path.parent().map(create_private_dir).transpose()?;
        let file = File::options().create(true).append(true).open(&path)?;
        match rustix::fs::fcntl_lock(&file, FlockOperation::NonBlockingLockExclusive) {
            Err(Errno::AGAIN | Errno::ACCESS) => Ok(None),
            locked => Ok(locked.map(|()| Some(Self { path, file }))?),
        }
    }

    /// False once its folder has been deleted or replaced.
    pub fn is_intact(&self) -> bool {
        let held = self.file.metadata().ok().map(|metadata| Stamp::from(&metadata).inode);
        Stamp::of(&self.path).map(|stamp| stamp.inode) == held
    }
}

/// The pid of the process that holds the lock at `path`, and that file. The holder must not call it.
pub fn holder(path: &Path) -> Option<(u32, File)> {
    let file = File::open(path).ok()?;
    let lock = rustix::process::fcntl_getlk(&file, &Flock::from(FlockType::WriteLock)).ok()??;
    Some((lock.pid?.as_raw_nonzero().get().try_into().ok()?, file))
}
