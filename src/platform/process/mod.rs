//! Other processes: who they are, where they run, and when they end.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod os;
mod peers;
mod scan;
mod suspensions;
mod terminal;

use std::collections::HashMap;
use std::time::Duration;

use rustix::process::Signal;
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

pub use os::{arguments, cpu_time, cwd, executable, is_author, is_in_container, tty};
pub use peers::connected_to;
pub use scan::ForegroundScan;
pub use suspensions::Suspensions;
pub use terminal::{
    app_processes, draws_in_its_terminal, foreground, foreground_on, open_files, tty_owner,
};

/// A pid with its start time, so that a reused pid is another process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProcessId {
    pub pid: u32,
    /// In the kernel's own unit; only ever compared.
    pub started: u64,
}

struct Info {
    started: u64,
    parent: u32,
    name: String,
    is_asleep: bool,
    is_stopped: bool,
    /// It has been killed or has called `exit`, and the system is still taking it down.
    is_exiting: bool,
    /// Its group is the one to which its terminal sends keys.
    is_foreground: bool,
}

const SHELLS: [&str; 9] = ["sh", "bash", "dash", "zsh", "fish", "ksh", "ash", "tcsh", "csh"];

impl ProcessId {
    /// The live process with this pid. One that has ended but is not yet reaped is not live.
    pub fn of(pid: u32) -> Option<Self> {
        os::info(pid).map(|info| Self { pid, started: info.started })
    }

    pub fn nearest_ancestor_that_is_not_a_shell() -> Option<Self> {
        let mut pid = std::os::unix::process::parent_id();
        loop {
            let info = os::info(pid)?;
            if !SHELLS.contains(&info.name.trim_start_matches('-')) {
                return Some(Self { pid, started: info.started });
            }
            pid = info.parent;
        }
    }

    pub fn age(self) -> Duration {
        os::age(self.started)
    }

    pub fn is_alive(self) -> bool {
        Self::of(self.pid) == Some(self)
    }

    /// Whether it runs, and its terminal sends keys to it.
    pub fn is_foreground(self) -> bool {
        os::info(self.pid).is_some_and(|info| {
            info.started == self.started && info.is_foreground && !info.is_stopped
        })
    }

    /// Asks the process to end, and kills it once `timeout` is up. Returns whether it has ended.
    pub async fn end(self, timeout: Duration) -> bool {
        for first in [Signal::TERM, Signal::KILL] {
            // It may have just ended by itself, or be stopped.
            let _ = signal(self.pid, first).and_then(|()| signal(self.pid, Signal::CONT));
            if tokio::time::timeout(timeout, self.ended()).await.is_ok() {
                return true;
            }
        }
        false
    }

    /// Resolves when the process has ended.
    pub async fn ended(self) {
        let watch = os::exit_watch(self.pid).and_then(|descriptor| {
            // SAFETY: an `OwnedFd` stays open, and the same, for as long as it is held.
            Ok(unsafe { AsyncFd::register_with_interest(descriptor, Interest::READABLE) }?)
        });
        // Checked after the watch exists, so that the watch is known to be on this very process.
        if let Ok(watch) = watch
            && self.is_alive()
            && watch.readable().await.is_ok()
        {
            return;
        }
        while self.is_alive() {
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
    }
}

/// The variables named in `wanted`, as the process had them at its start. The rest of an agent's
/// environment holds credentials and is never kept.
pub fn environment(pid: u32, wanted: &[&str]) -> HashMap<String, String> {
    os::environment(pid)
        .unwrap_or_default()
        .split(|&byte| byte == 0)
        .filter_map(|entry| str::from_utf8(entry).ok()?.split_once('='))
        .filter(|(name, _)| wanted.contains(name))
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .collect()
}

/// `pid`, its parent, and so on up to the first process.
pub fn lineage(pid: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(pid), |&pid| {
        Some(os::info(pid)?.parent).filter(|&parent| parent > 0)
    })
}

/// Whether it waits for something, such as input.
pub fn is_asleep(pid: u32) -> bool {
    os::info(pid).is_some_and(|info| info.is_asleep)
}

/// Whether it is an interactive shell that runs no command and no script.
pub fn is_idle_shell(pid: u32) -> bool {
    let is_shell = |name: &str| SHELLS.contains(&name) || ["nu", "elvish", "pwsh"].contains(&name);
    let is_option = |pair: &[String]| pair[1].starts_with('-') || pair[0] == "--rcfile";
    os::info(pid).is_some_and(|it| it.is_foreground && is_shell(it.name.trim_start_matches('-')))
        && arguments(pid).windows(2).all(is_option)
}

/// The arguments of each process whose input and output are a terminal.
pub fn interactive_command_lines() -> impl Iterator<Item = (u32, Vec<String>)> {
    os::pids().into_iter().filter(|&pid| is_interactive(pid)).map(|pid| (pid, arguments(pid)))
}

/// How long ago the machine started, with the time that it has slept.
pub fn uptime() -> Duration {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `now` is valid for the length of the call.
    unsafe { libc::clock_gettime(os::UPTIME_CLOCK, &mut now) };
    Duration::from_secs(now.tv_sec.unsigned_abs())
}

/// Whether both its input and its output are a terminal.
pub fn is_interactive(pid: u32) -> bool {
    let is_terminal = |path: &str| path.starts_with("/dev/pts/") || path.starts_with("/dev/tty");
    (0..2).all(|descriptor| {
        os::open_file(pid, descriptor).is_some_and(|path| is_terminal(&path.to_string_lossy()))
    })
}

pub fn signal(pid: u32, signal: Signal) -> std::io::Result<()> {
    Ok(rustix::process::kill_process(os_pid(pid)?, signal)?)
}

fn os_pid(pid: u32) -> std::io::Result<rustix::process::Pid> {
    let pid = i32::try_from(pid).ok().and_then(rustix::process::Pid::from_raw);
    Ok(pid.ok_or(std::io::ErrorKind::InvalidInput)?)
}

/// The first process of its login. None if that is out of sight, as from inside a container.
pub fn session_leader(pid: u32) -> Option<u32> {
    // The system then answers 0, which `rustix::process::getsid` takes to be impossible.
    // SAFETY: the call takes and returns plain numbers.
    let leader = unsafe { libc::getsid(os_pid(pid).ok()?.as_raw_pid()) };
    u32::try_from(leader).ok().filter(|&leader| leader > 0)
}

/// `None` from the moment it begins to exit. A terminal can take longer over that than its programs.
pub fn name(pid: u32) -> Option<String> {
    os::info(pid).filter(|info| !info.is_exiting).map(|info| info.name)
}

pub fn parent(pid: u32) -> Option<u32> {
    os::info(pid).map(|info| info.parent)
}
