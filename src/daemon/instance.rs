//! The lock that makes one daemon the daemon of a state folder.
//!
//! It is a POSIX lock, which others can test without taking it and which names its holder. Any
//! `close` of the file releases it, so the daemon must never open that file a second time.

use std::fs::{self, File, Permissions};
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use rustix::fs::FlockOperation;
use rustix::io::Errno;
use rustix::process::{Flock, FlockType};

use crate::platform::files::Stamp;
use crate::platform::paths::{Paths, create_private_dir};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub struct Instance {
    path: PathBuf,
    file: File,
}

/// The daemon's hold on its folder, as the actors see it.
#[derive(Clone)]
pub struct Tenure {
    instance: Arc<Mutex<Instance>>,
    is_ending: Arc<AtomicBool>,
}

impl Tenure {
    pub fn new(instance: Instance) -> Self {
        Self { instance: Arc::new(Mutex::new(instance)), is_ending: Arc::default() }
    }

    pub fn renew(&self, instance: Instance) {
        *self.instance.lock() = instance;
    }

    pub fn end(&self) {
        self.is_ending.store(true, Ordering::Relaxed);
    }

    pub fn is_intact(&self) -> bool {
        self.instance.lock().is_intact()
    }

    /// Whether alerts are another daemon's business now: the next one's, or that of one which has
    /// made the folder anew.
    pub fn is_over(&self) -> bool {
        let instance = self.instance.lock();
        self.is_ending.load(Ordering::Relaxed) || (!instance.is_intact() && instance.path.exists())
    }
}

/// The daemon that holds the lock.
#[derive(Debug, PartialEq, Eq)]
pub struct Holder {
    pub pid: u32,
    pub version: String,
}

impl Instance {
    /// `None` if another daemon has it.
    pub fn claim(paths: &Paths) -> Result<Option<Self>> {
        let path = lock_path(paths);
        let claim = || {
            create_private_dir(&paths.state_dir)?;
            fs::set_permissions(&paths.state_dir, Permissions::from_mode(0o700))?;
            let mut file = File::options().create(true).write(true).truncate(false).open(&path)?;
            match rustix::fs::fcntl_lock(&file, FlockOperation::NonBlockingLockExclusive) {
                Err(Errno::AGAIN | Errno::ACCESS) => return Ok(None),
                locked => locked?,
            }
            // A full disk must not keep the daemon from running.
            let _ = file.set_len(0).and_then(|()| file.write_all(VERSION.as_bytes()));
            std::io::Result::Ok(Some(file))
        };
        let file = claim().with_context(|| format!("cannot use {}", paths.state_dir.display()))?;
        Ok(file.map(|file| Self { path, file }))
    }

    /// False once the state folder has been deleted or replaced.
    fn is_intact(&self) -> bool {
        let held = self.file.metadata().ok().map(|metadata| Stamp::from(&metadata).inode);
        Stamp::of(&self.path).map(|stamp| stamp.inode) == held
    }
}

/// For any process but the daemon itself.
pub fn holder(paths: &Paths) -> Option<Holder> {
    let mut file = File::open(lock_path(paths)).ok()?;
    let lock = rustix::process::fcntl_getlk(&file, &Flock::from(FlockType::WriteLock)).ok()??;
    let mut version = String::new();
    file.read_to_string(&mut version).ok()?;
    Some(Holder { pid: lock.pid?.as_raw_nonzero().get().try_into().ok()?, version })
}

impl Holder {
    pub fn is_older(&self) -> bool {
        let version = |text: &str| semver::Version::parse(text).ok();
        version(&self.version).is_some_and(|its| Some(its) < version(VERSION))
    }
}

fn lock_path(paths: &Paths) -> PathBuf {
    paths.state("daemon.lock")
}
