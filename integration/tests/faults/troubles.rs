//! The faults. Each begins, lasts a while, and ends.

use std::fs;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;

use super::machine::may_mount;
use super::world::{World, config};
use crate::support::injuries::Injury;
use crate::support::sandbox::send_signal;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    DaemonKilled,
    DaemonTerminated,
    DaemonStalled,
    ITermDropped,
    ITermHung,
    ITermRestarted,
    TmuxKilled,
    JournalOverfilled,
    ConfigHalfWritten,
    LedgerInjured,
    FolderDeleted,
    DiskFull,
    ClockForward,
    ClockBack,
}

use Fault::*;

/// The faults of one lane come in turn, and the lanes overlap.
pub fn lanes(may_lose_events: bool) -> [Vec<Fault>; 4] {
    let mut files = vec![JournalOverfilled, ConfigHalfWritten, LedgerInjured];
    files.extend(may_lose_events.then_some(FolderDeleted));
    files.extend((may_lose_events && may_mount()).then_some(DiskFull));
    [
        vec![DaemonKilled, DaemonTerminated, DaemonStalled],
        vec![ITermDropped, ITermHung, ITermRestarted, TmuxKilled],
        files,
        vec![ClockForward, ClockBack],
    ]
}

impl Fault {
    pub fn strike(self, world: &World, lasting: Duration, rng: &mut fastrand::Rng) {
        let World { sandbox, machine, .. } = world;
        let iterm = || world.iterm.lock().unwrap();
        let signal_daemons = |signal| {
            let daemons = machine.daemons();
            daemons.iter().for_each(|&pid| send_signal(pid, signal));
            daemons
        };
        let jump = rng.choice([2, 45, 3600, 3 * 86_400]).unwrap();
        let offset = (machine.now() - chrono::Utc::now()).num_seconds();
        match self {
            DaemonKilled => drop(signal_daemons(libc::SIGKILL)),
            DaemonTerminated => drop(signal_daemons(libc::SIGTERM)),
            DaemonStalled => {
                let stalled = signal_daemons(libc::SIGSTOP);
                sleep(lasting);
                stalled.into_iter().for_each(|pid| send_signal(pid, libc::SIGCONT));
            }
            ITermDropped => iterm().drop_connections(),
            ITermHung => {
                iterm().set_hung(true);
                sleep(lasting * 2);
                iterm().set_hung(false);
            }
            ITermRestarted => {
                iterm().quit();
                sleep(lasting);
                iterm().launch();
            }
            TmuxKilled => world.kill_tmux(),
            JournalOverfilled => {
                // Records of 7 KB, and more of them than one file of the journal takes.
                let (agent, deep) = (sandbox.agent("deep", vec![]), "/deep".repeat(700));
                for _ in 0..160 {
                    world.hook(&agent, "PreToolUse", json!({"cwd": deep, "transcript_path": deep}));
                }
            }
            ConfigHalfWritten => {
                let (path, whole) = (sandbox.home.join(".config/headsup/config.toml"), config());
                fs::write(&path, &whole[..rng.usize(..whole.len())]).unwrap();
                sleep(lasting);
                fs::write(&path, whole).unwrap();
            }
            LedgerInjured => {
                let name = rng.choice(["sqlite", "sqlite", "sqlite-wal", "sqlite-shm", "copy"]);
                let file = sandbox.state(&format!("ledger.{}", name.unwrap()));
                rng.choice(Injury::ALL).unwrap().inflict(&file, rng);
            }
            // Like `rm -rf`, it may fail at a file that is made meanwhile.
            FolderDeleted => drop(fs::remove_dir_all(sandbox.state(""))),
            DiskFull => {
                let start = Instant::now();
                while start.elapsed() < lasting {
                    machine.fill_disk();
                    sleep(Duration::from_millis(20));
                }
                machine.free_disk();
            }
            ClockForward => machine.set_clock(offset + jump),
            ClockBack => machine.set_clock(offset - jump),
        }
    }
}
