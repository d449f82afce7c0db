//! One daemon at steady work, which must not grow.

use std::fs;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;

use super::machine::Machine;
use super::model::Step;
use super::number_from;
use super::world::World;
use crate::support::agent::merged;
use crate::support::sandbox::Sandbox;
use crate::support::spending::{now, payload};
use crate::support::wait;

const SESSIONS: usize = 20;
const QUARTERS: u32 = 4;

/// Each is the least of a quarter's readings, which passes over what is held for a moment.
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
    let minutes = number_from("HEADSUP_SOAK_MINUTES");
    let length = Duration::from_secs(minutes.map_or(12, |minutes| minutes * 60));
    let pause = Duration::from_millis(if minutes.is_some() { 100 } else { 10 });
    let sandbox = Sandbox::new().at_real_speed();
    let (machine, daemon) = (Machine::new(&sandbox), sandbox.daemon());
    let world = World::new(&sandbox, SESSIONS, machine);
    let (mut rng, resets_at) = (fastrand::Rng::with_seed(1), now() + 4 * 3600);
    // A status line's files are kept for a day, so it runs in two sessions that last.
    let has_status_line = |index| index >= SESSIONS - 2;
    let render = |index: usize, count| {
        let agent = &world.panes[index].lock().unwrap().agent;
        let own = json!({"transcript_path": agent.transcript()});
        sandbox.statusline(&merged(payload(&agent.session_id, count, 10.0, resets_at), own));
    };

    let mut quarter = |_| {
        let (start, mut least) = (Instant::now(), None::<Held>);
        world.iterm.lock().unwrap().drop_connections();
        world.kill_tmux();
        for count in (1..).take_while(|&count| count <= 100 || start.elapsed() < length / QUARTERS)
        {
            let index = rng.usize(..SESSIONS);
            let mut pane = world.panes[index].lock().unwrap();
            let step = match pane.last.next(&mut rng) {
                Step::Relaunch | Step::Clear if has_status_line(index) => Step::Prompt,
                step => step,
            };
            world.act(&mut pane, step);
            drop(pane);
            if count % 10 == 0 {
                render(SESSIONS - 1 - count / 10 % 2, world.calls.load(SeqCst));
                let held = Held::by(&sandbox, daemon.pid());
                least = Some(least.map_or(held, |least| least.min(held)));
            }
            sleep(pause);
        }
        least.unwrap()
    };
    let quarters: Vec<Held> = (0..QUARTERS).map(&mut quarter).collect();
    println!("{} events in {length:?}: {quarters:?}", world.hooks.load(SeqCst));
    world.await_the_model();
    assert_eq!((sandbox.answering_pid(), sandbox.restarts()), (Some(daemon.pid()), json!({})));

    // The first quarter fills the caches. What the last one held for a moment is let go soon.
    let (warm, mut last) = (quarters[1], quarters[3]);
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
