//! The faults. Each begins, lasts a while, and ends.

use std::fs;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;

use super::conversations::Conversations;
use super::host;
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
    /// Of the conversations that are then restored.
    TerminalLost,
    LinkCut,
    LinkStalled,
    HostsDaemonKilled,
}

/// All that the faults strike.
pub struct Targets<'a> {
    pub world: World<'a>,
    pub host: World<'a>,
    pub conversations: Conversations<'a>,
}

pub fn config_with_host() -> String {
    config() + host::ENTRY
}

use Fault::*;

/// The faults of one lane come in turn, and the lanes overlap.
pub fn lanes(may_lose_events: bool) -> [Vec<Fault>; 5] {
    let mut files = vec![JournalOverfilled, ConfigHalfWritten, LedgerInjured];
    files.extend(may_lose_events.then_some(FolderDeleted));
    files.extend((may_lose_events && may_mount()).then_some(DiskFull));
    [
        vec![DaemonKilled, DaemonTerminated, DaemonStalled],
        vec![ITermDropped, ITermHung, ITermRestarted, TmuxKilled],
        files,
        vec![ClockForward, ClockBack, TerminalLost],
        vec![LinkCut, LinkStalled, HostsDaemonKilled],
    ]
}

impl Fault {
    pub fn strike(
        self,
        targets: &Targets,
        lasting: Duration,
        may_lose_events: bool,
        rng: &mut fastrand::Rng,
    ) {
        let Targets { world, host, conversations } = targets;
        let World { sandbox, machine, .. } = world;
        let iterm = || world.iterm.lock().unwrap();
        let signal = |pids: &[u32], signal| pids.iter().for_each(|&pid| send_signal(pid, signal));
        let stall = |pids: &[u32], lasting| {
            signal(pids, libc::SIGSTOP);
            sleep(lasting);
            signal(pids, libc::SIGCONT);
        };
        let jump = rng.choice([2, 45, 3600, 3 * 86_400]).unwrap();
        let offset = (machine.now() - chrono::Utc::now()).num_seconds();
        match self {
            DaemonKilled => signal(&machine.daemons(), libc::SIGKILL),
            DaemonTerminated => signal(&machine.daemons(), libc::SIGTERM),
            DaemonStalled => stall(&machine.daemons(), lasting),
            LinkCut => signal(&host.machine.running("serve --stdio"), libc::SIGKILL),
            // At its longest, for long enough to be given up.
            LinkStalled => stall(&host.machine.running("serve --stdio"), lasting * 3),
            HostsDaemonKilled => signal(&host.machine.daemons(), libc::SIGKILL),
            TerminalLost => conversations.lose_and_restore(machine, may_lose_events),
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
                let (path, whole) =
                    (sandbox.home.join(".config/headsup/config.toml"), config_with_host());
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
