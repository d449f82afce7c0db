//! Which processes use a terminal device, and which one draws it.

use std::fs::OpenOptions;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use rustix::termios::{LocalModes, tcgetattr};

use super::{SHELLS, lineage, os};

/// More than a multiplexer or one of its clients has open.
const MAX_DESCRIPTOR: i32 = 256;

/// Every process that gets its terminal's keys, with that terminal. It reads all processes.
pub fn foreground() -> impl Iterator<Item = (u32, PathBuf)> {
    let pids = os::pids().into_iter().filter(|&pid| is_foreground(pid));
    pids.filter_map(|pid| Some((pid, os::tty(pid)?)))
}

pub fn foreground_on(tty: &Path) -> Option<u32> {
    foreground().find(|(_, own)| own == tty).map(|(pid, _)| pid)
}

/// The nearest ancestor that is not on the same terminal device: the program that made it.
pub fn tty_owner(pid: u32) -> Option<u32> {
    let own = os::tty(pid)?;
    lineage(pid).find(|&ancestor| os::tty(ancestor).as_ref() != Some(&own))
}

/// `owner`, and those that started it with no shell in between.
pub fn app_processes(owner: u32) -> impl Iterator<Item = u32> {
    let is_shell = |info: super::Info| SHELLS.contains(&info.name.trim_start_matches('-'));
    lineage(owner).take_while(move |&pid| !os::info(pid).is_some_and(is_shell))
}

/// Whether it draws in its terminal, as an editor or `sudo` does. A program that has opened a
/// window of its own leaves the terminal reading whole lines, or is in the background.
pub fn draws_in_its_terminal(pid: u32) -> bool {
    let is_raw = |tty: PathBuf| {
        let flags = libc::O_NOCTTY | libc::O_NONBLOCK;
        let device = OpenOptions::new().write(true).custom_flags(flags).open(tty).ok()?;
        Some(!tcgetattr(device).ok()?.local_modes.contains(LocalModes::ICANON))
    };
    is_foreground(pid) && os::tty(pid).and_then(is_raw) == Some(true)
}

pub fn open_files(pid: u32) -> impl Iterator<Item = PathBuf> {
    (0..MAX_DESCRIPTOR).filter_map(move |descriptor| os::open_file(pid, descriptor))
}

fn is_foreground(pid: u32) -> bool {
    os::info(pid).is_some_and(|info| info.is_foreground)
}
