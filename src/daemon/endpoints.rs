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

pub struct Endpoints {
    pub files: [PathBuf; 3],
    inodes: [Option<u64>; 3],
    probes_left: u32,
    next_probe: Instant,
}

impl Endpoints {
    pub fn new(paths: &Paths) -> Self {
        Self {
            files: [paths.wake_pipe(), paths.control_socket(), paths.inbox_socket()],
            inodes: [None; 3],
            probes_left: 0,
            next_probe: tick::next_of_every(TICKS_BETWEEN_PROBES),
        }
    }

    pub async fn has_lost_one(&mut self) -> bool {
        let inodes = self.files.each_ref().map(|file| Some(Stamp::of(file)?.inode));
        if std::mem::replace(&mut self.inodes, inodes) != inodes {
            self.probes_left = PROBES_AFTER_A_CHANGE;
        }
        // A deletion of the state folder that was still running has also removed a new file.
        if inodes.contains(&None) {
            return true;
        }
        if self.probes_left == 0 || Instant::now() < self.next_probe {
            return false;
        }
        self.next_probe = tick::next_of_every(TICKS_BETWEEN_PROBES);
        let is_dead = self.has_a_dead_one().await;
        self.probes_left -= u32::from(!is_dead);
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
