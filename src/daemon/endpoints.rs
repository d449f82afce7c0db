//! Whether hooks and commands can still reach this daemon through its pipe and its sockets.

use std::io::ErrorKind;
use std::path::PathBuf;

use tokio::time::Instant;

use crate::platform::files::Stamp;
use crate::platform::paths::Paths;
use crate::platform::{socket, tick, wake};

const TICKS_BETWEEN_PROBES: u32 = 2 * tick::RECONCILE;
/// More than one, since the daemon that has replaced a file answers there until it has exited.
const PROBES_AFTER_A_CHANGE: u32 = 4;
/// With no change, only one in this many is made. It would find a reader that has failed.
const PROBES_AT_REST: u32 = 16;

pub struct Endpoints {
    pub files: [PathBuf; 3],
    inodes: [Option<u64>; 3],
    /// How many have fallen due since a change or a failure.
    quiet_for: u32,
    next_probe: Instant,
}

impl Endpoints {
    pub fn new(paths: &Paths) -> Self {
        Self {
            files: [paths.wake_pipe(), paths.control_socket(), paths.inbox_socket()],
            inodes: [None; 3],
            quiet_for: 0,
            next_probe: tick::next_of_every(TICKS_BETWEEN_PROBES),
        }
    }

    pub async fn has_lost_one(&mut self) -> bool {
        let inodes = self.files.each_ref().map(|file| Some(Stamp::of(file)?.inode));
        if std::mem::replace(&mut self.inodes, inodes) != inodes {
            self.quiet_for = 0;
        }
        // A deletion of the state folder that was still running has also removed a new file.
        if inodes.contains(&None) {
            return true;
        }
        if Instant::now() < self.next_probe {
            return false;
        }
        self.next_probe = tick::next_of_every(TICKS_BETWEEN_PROBES);
        let is_made =
            self.quiet_for < PROBES_AFTER_A_CHANGE || self.quiet_for.is_multiple_of(PROBES_AT_REST);
        let is_dead = is_made && self.has_a_dead_one().await;
        self.quiet_for = if is_dead { 0 } else { self.quiet_for + 1 };
        is_dead
    }

    /// A daemon that was starting as the state folder was deleted may have put its own pipe or
    /// socket in the place of ours, before it saw that it had been displaced.
    async fn has_a_dead_one(&self) -> bool {
        // Not a blocking call, since this thread is also the one that accepts.
        let is_refused = async |path: &PathBuf| {
            socket::connect(path).await.is_err_and(|it| it.kind() == ErrorKind::ConnectionRefused)
        };
        let [pipe, control, inbox] = &self.files;
        !wake::is_heard(pipe) || is_refused(control).await || is_refused(inbox).await
    }
}
