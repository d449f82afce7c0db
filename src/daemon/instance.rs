//! The lock that allows only one daemon for each state folder.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;

use crate::platform::lock::{self, Lock};
use crate::platform::paths::Paths;
use crate::platform::process::ProcessId;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Time for the daemon to restore each pane's appearance.
const STOP_TIMEOUT: Duration = Duration::from_secs(6);

pub struct Instance(Lock);

/// Lets the actors see whether this daemon still holds the lock.
#[derive(Clone)]
pub struct DaemonLock {
    instance: Arc<Mutex<Instance>>,
    is_ending: Arc<AtomicBool>,
}

impl DaemonLock {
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
        self.instance.lock().0.is_intact()
    }

    /// True once this daemon is stopping or has lost its folder. Another daemon then sends the alerts.
    pub fn is_over(&self) -> bool {
        let Instance(lock) = &*self.instance.lock();
        self.is_ending.load(Ordering::Relaxed) || (!lock.is_intact() && lock.path.exists())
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
        let claim = || {
            let Some(mut lock) = Lock::claim(lock_path(paths))? else { return Ok(None) };
            fs::set_permissions(&paths.state_dir, Permissions::from_mode(0o700))?;
            // A full disk must not keep the daemon from running.
            let _ = lock.file.set_len(0).and_then(|()| lock.file.write_all(VERSION.as_bytes()));
            std::io::Result::Ok(Some(Self(lock)))
        };
        claim().with_context(|| format!("cannot use {}", paths.state_dir.display()))
    }
}

/// For any process but the daemon itself.
pub fn holder(paths: &Paths) -> Option<Holder> {
    let (pid, file) = lock::holder(&lock_path(paths))?;
    Some(Holder { pid, version: std::io::read_to_string(file).ok()? })
}

impl Holder {
    pub fn is_older(&self) -> bool {
        let version = |text: &str| semver::Version::parse(text).ok();
        version(&self.version).is_some_and(|its| Some(its) < version(VERSION))
    }
}

pub fn lock_path(paths: &Paths) -> PathBuf {
    paths.state("daemon.lock")
}

/// Asks the daemon to stop, and kills one that does not.
pub async fn end_daemon(paths: &Paths) -> Result<()> {
    let Some(daemon) = holder(paths).and_then(|holder| ProcessId::of(holder.pid)) else {
        return Ok(());
    };
    ensure!(daemon.end(STOP_TIMEOUT).await, "cannot stop the daemon (pid {})", daemon.pid);
    Ok(())
}
