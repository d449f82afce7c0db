//! One daemon at steady work for a simulated week, which must not grow.

use std::fs::{self, File};
use std::sync::atomic::Ordering::SeqCst;
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use super::machine::Machine;
use super::number_from;
use super::world::World;
use crate::support::sandbox::{Running, Sandbox};
use crate::support::spending::{now, payload};
use crate::support::wait;

const SESSIONS: usize = 20;
const PAUSE: Duration = Duration::from_millis(10);
const DAYS: i64 = 7;

/// Each is the least of a day's readings, which passes over what is held for a moment.
#[derive(Clone, Copy, Debug)]
struct Held {
    heap_kb: usize,
    resident_kb: usize,
    descriptors: usize,
    threads: usize,
    files: usize,
}

#[test]
fn memory_descriptors_and_files_stay_flat() {
    let steps_an_hour = number_from("HEADSUP_SOAK_STEPS").unwrap_or(3) as i64;
    let sandbox = Sandbox::new();
    let machine = Machine::new(&sandbox);
    sandbox.no_start_on_demand();
    let daemon = Running(machine.headsup().arg("daemon").spawn().unwrap());
    let world = World::new(&sandbox, SESSIONS, machine);
    let (mut rng, resets_at) = (fastrand::Rng::with_seed(1), now() + 4 * 3600);
    // A new session's status line leaves files, which are kept for a day.
    let render = |hour: i64| {
        let id = format!("line-{hour}");
        sandbox.statusline(&payload(&id, 1, 10.0, resets_at));
        // It has the real clock, by which the daemon may have taken the file for old already.
        let card = File::open(sandbox.state(&format!("statusline/{id}/card.json")));
        card.and_then(|file| file.set_modified(world.machine.now().into())).ok();
    };

    let mut live_a_day = |day: i64| {
        world.iterm.lock().unwrap().drop_connections();
        world.kill_tmux();
        let hours = (24 * day..24 * (day + 1)).map(|hour| {
            for step in 0..steps_an_hour {
                world.machine.set_clock(3600 * hour + 3600 * step / steps_an_hour);
                let mut pane = world.panes[rng.usize(..SESSIONS)].lock().unwrap();
                let step = pane.last.next(&mut rng);
                world.act(&mut pane, step);
                sleep(PAUSE);
            }
            render(hour);
            Held::by(&sandbox, daemon.pid())
        });
        let least = hours.reduce(Held::min).unwrap();
        println!("day {}: {} events, {least:?}", day + 1, world.hooks.load(SeqCst));
        least
    };
    let days: Vec<Held> = (0..DAYS).map(&mut live_a_day).collect();
    world.await_the_model();
    wait::until_eq(|| sandbox.answering_pid(), Some(daemon.pid()));
    assert_eq!(sandbox.restarts(), json!({}));

    // The first days fill what is kept for a day. What the last held for a moment is let go soon.
    let (warm, mut last) = (days[3], days[6]);
    wait::until_eq(
        || {
            last = last.min(Held::by(&sandbox, daemon.pid()));
            Some((warm, last)).filter(|_| !last.is_flat_since(warm)).map(|it| format!("{it:?}"))
        },
        None,
    );
}

impl Held {
    fn by(sandbox: &Sandbox, pid: u32) -> Self {
        let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
        let field = |name| {
            let rest = status.lines().find_map(|line| line.strip_prefix(name)).unwrap();
            rest.split_whitespace().next().unwrap().parse().unwrap()
        };
        Self {
            heap_kb: field("RssAnon:"),
            resident_kb: field("VmRSS:"),
            threads: field("Threads:"),
            descriptors: fs::read_dir(format!("/proc/{pid}/fd")).unwrap().count(),
            files: walkdir::WalkDir::new(sandbox.state("")).into_iter().count(),
        }
    }

    fn min(self, other: Self) -> Self {
        Self {
            heap_kb: self.heap_kb.min(other.heap_kb),
            resident_kb: self.resident_kb.min(other.resident_kb),
            descriptors: self.descriptors.min(other.descriptors),
            threads: self.threads.min(other.threads),
            files: self.files.min(other.files),
        }
    }

    /// The slack is for the ledger, whose files and thread are there only while it is in use.
    fn is_flat_since(self, earlier: Self) -> bool {
        self.heap_kb <= earlier.heap_kb + 1024
            && self.descriptors <= earlier.descriptors + 4
            && self.threads <= earlier.threads + 1
            && self.files <= earlier.files + 4
    }
}
