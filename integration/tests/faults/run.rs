//! Rounds of events under random faults. After each the faults stop, and all must come right.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use fastrand::Rng;

use super::answers::answer_twice;
use super::conversations::Conversations;
use super::machine::{self, Machine};
use super::model::Step;
use super::troubles::Fault::{self, *};
use super::troubles::{self, Targets};
use super::world::{Pane, World};
use super::{host, number_from};
use crate::support::injuries::Injury;
use crate::support::sandbox::Sandbox;
use crate::support::wait;

const WRITERS: usize = 4;
const HOSTS_PAUSE: Duration = Duration::from_millis(100);
const BOUNCE: &str = "RequestAttention=once";

struct Size {
    sessions: usize,
    rounds: u64,
    events: u64,
    /// The longest that a fault lasts, and the longest pause before one, in milliseconds.
    fault_ms: (u64, u64),
    pause: Duration,
    is_logged: bool,
}

const SHORT: Size = Size {
    sessions: 20,
    rounds: 2,
    events: 1000,
    fault_ms: (1200, 1000),
    pause: Duration::from_millis(25),
    is_logged: false,
};
const LONG: Size = Size {
    sessions: 200,
    rounds: 20,
    events: 100_000,
    fault_ms: (4000, 9000),
    pause: Duration::ZERO,
    is_logged: true,
};

#[test]
fn every_tab_comes_right_when_the_faults_stop() {
    if machine::has_run_in_a_namespace() {
        return;
    }
    let is_long = super::is_long();
    if !machine::may_mount() {
        assert!(!is_long, "the long run needs user namespaces, for its disk");
        println!("no user namespaces here, so the disk is never filled");
    }
    let size = if is_long { LONG } else { SHORT };
    let seed = number_from("HEADSUP_SEED").unwrap_or(1);
    let (sandbox, start) = (Sandbox::new().at_real_speed(), Instant::now());
    let there = Sandbox::new().at_real_speed();
    let world = World::new(&sandbox, size.sessions, Machine::new(&sandbox));
    let host = host::start(&sandbox, &there);
    sandbox.configure(&troubles::config_with_host());
    let targets = Targets { world, host, conversations: Conversations::new(&sandbox) };
    let (struck, answers) = Default::default();
    let mut run = Run { targets, size, rng: Rng::with_seed(seed), struck, answers };
    let mut slowest = Duration::ZERO;
    for round in 1..=run.size.rounds {
        let took = run.round(round);
        if run.size.is_logged {
            eprintln!(
                "round {round}: {} events, right after {took:.1?}, {} MB on the disk",
                run.targets.world.hooks.load(SeqCst),
                run.targets.world.machine.used_bytes() >> 20
            );
        }
        slowest = slowest.max(took);
    }
    let world = &run.targets.world;
    let bounces: usize = run.bounces().values().sum();
    println!(
        "seed {seed}: {} events and {} calls in {:.0?}; {} waits, {bounces} bounces, {} notifications; \
         {:?} dialogs and answers, {} restored, {} events on the host, {} waits told on both machines; \
         right within {slowest:.1?}; {:?}",
        world.hooks.load(SeqCst),
        world.calls.load(SeqCst),
        start.elapsed(),
        world.waits.lock().unwrap().values().sum::<usize>(),
        sandbox.read("told").lines().count(),
        run.answers,
        run.targets.conversations.restored.lock().unwrap(),
        run.targets.host.hooks.load(SeqCst),
        run.told_on_both_machines(),
        run.struck
    );
}

struct Run<'a> {
    targets: Targets<'a>,
    size: Size,
    rng: Rng,
    struck: BTreeMap<Fault, usize>,
    /// The dialogs of the storms, and those of them that got an answer.
    answers: [AtomicUsize; 2],
}

/// One pane in five has a single wait in each round, which shows up any alert that is repeated.
fn sits(index: usize) -> bool {
    index % 5 == 4
}

impl<'a> Run<'a> {
    /// Returns how long the tabs took to come right.
    fn round(&mut self, round: u64) -> Duration {
        let may_lose_events = round.is_multiple_of(2);
        self.targets.world.await_one_daemon();
        self.targets.conversations.begin(&self.targets.world.machine);
        for (index, mut pane) in self.targets.world.each_pane().enumerate() {
            if sits(index) {
                self.targets.world.act(&mut pane, Step::Relaunch);
                self.targets.world.act(&mut pane, Step::Prompt);
            }
            pane.waits = usize::from(pane.last.begins_a_wait());
        }
        self.await_calm();
        let bounces_before = self.bounces();

        self.storm(self.size.events * round / self.size.rounds, may_lose_events);
        if may_lose_events {
            self.targets.world.await_one_daemon();
            for mut pane in self.targets.world.each_pane() {
                let step = pane.last.next_that_decides(&mut self.rng);
                self.targets.world.act(&mut pane, step);
            }
        }
        let start = Instant::now();
        self.await_calm();
        let took = start.elapsed();
        self.targets.host.await_one_daemon();
        host::await_followed(self.targets.world.sandbox, &self.targets.host);
        self.check_that_alerts_still_come();
        let Targets { world, host, .. } = &self.targets;
        for asking in [world, host] {
            assert!(answer_twice(world, asking, wait::PATIENCE / 2), "no answer arrives any more");
        }
        self.check_that_no_alert_was_doubled(&bounces_before);
        self.check_the_state_folder();
        took
    }

    /// Lasts until there have been that many events in all, and each fault has struck.
    fn storm(&mut self, events: u64, may_lose_events: bool) {
        let (world, size, struck) = (&self.targets.world, &self.size, Mutex::new(&mut self.struck));
        let (targets, host, answers) = (&self.targets, &self.targets.host, &self.answers);
        let lanes = troubles::lanes(may_lose_events);
        let lanes_to_finish = AtomicUsize::new(lanes.len());
        let is_over = || lanes_to_finish.load(SeqCst) == 0 && world.hooks.load(SeqCst) >= events;
        let lane = |mut faults: Vec<Fault>, mut rng: Rng| {
            rng.shuffle(&mut faults);
            for (count, fault) in (1..).zip(faults.iter().cycle()) {
                let (longest, longest_pause) = size.fault_ms;
                sleep(Duration::from_millis(rng.u64(..longest_pause)));
                if is_over() {
                    break;
                }
                if count == faults.len() {
                    lanes_to_finish.fetch_sub(1, SeqCst);
                }
                if size.is_logged {
                    eprintln!("{fault:?} at step {}", world.serial.load(SeqCst));
                }
                let lasting = Duration::from_millis(rng.u64(300..longest));
                fault.strike(targets, lasting, may_lose_events, &mut rng);
                *struck.lock().unwrap().entry(*fault).or_default() += 1;
            }
        };
        let writer = |world: &World<'a>, pause: Duration, mut rng: Rng| {
            while !is_over() {
                let index = rng.usize(..world.panes.len());
                let Ok(mut pane) = world.panes[index].try_lock() else { continue };
                let step = match pane.last {
                    last if !sits(index) || std::ptr::eq(world, host) => last.next(&mut rng),
                    Step::Prompt if rng.u8(..8) == 0 => {
                        rng.choice([Step::Ask, Step::Finish, Step::Fail]).unwrap()
                    }
                    _ => continue,
                };
                world.act(&mut pane, step);
                drop(pane);
                sleep(pause);
            }
        };
        let answerer = || {
            for asking in [world, host].into_iter().cycle().take_while(|_| !is_over()) {
                let has_arrived = answer_twice(world, asking, Duration::from_secs(2));
                answers[0].fetch_add(1, SeqCst);
                answers[1].fetch_add(has_arrived.into(), SeqCst);
                sleep(Duration::from_millis(200));
            }
        };
        // A thread that fails must not leave the others waiting for it.
        let guarded = |work: &mut dyn FnMut()| {
            if let Err(panic) = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)) {
                world.hooks.store(u64::MAX / 2, SeqCst);
                lanes_to_finish.store(0, SeqCst);
                std::panic::resume_unwind(panic);
            }
        };
        let (lane, writer, guarded) = (&lane, &writer, &guarded);
        scope(|scope| {
            for faults in lanes {
                let mut rng = self.rng.fork();
                scope.spawn(move || guarded(&mut || lane(faults.clone(), rng.fork())));
            }
            for (world, pause) in
                [(world, size.pause); WRITERS].into_iter().chain([(host, HOSTS_PAUSE)])
            {
                let mut rng = self.rng.fork();
                scope.spawn(move || guarded(&mut || writer(world, pause, rng.fork())));
            }
            guarded(&mut || answerer());
        });
    }

    fn await_calm(&self) {
        self.targets.world.await_one_daemon();
        self.targets.world.await_the_model();
        self.targets.world.await_one_daemon();
    }

    fn bounces(&self) -> BTreeMap<String, usize> {
        let iterm = self.targets.world.iterm.lock().unwrap();
        let tabs = self.targets.world.each_pane().filter(|pane| !pane.is_in_tmux());
        tabs.map(|pane| (pane.name.clone(), iterm.injected(&pane.name, BOUNCE))).collect()
    }

    /// A wait that is noticed late gets no bounce, so on a loaded machine it may take a second one.
    fn check_that_alerts_still_come(&self) {
        let world = &self.targets.world;
        let pane: &mut Pane = &mut world.panes[world.panes.len() - 2].lock().unwrap();
        let bounces = |pane: &Pane| world.iterm.lock().unwrap().injected(&pane.name, BOUNCE);
        wait::until("a new wait to bounce and be told", || {
            let before = bounces(pane);
            for step in [Step::Relaunch, Step::Prompt, Step::Fail] {
                world.act(pane, step);
            }
            let (told, start) = (format!("{} error", pane.agent.session_id), Instant::now());
            wait::until_some("the alerts", || {
                let has_both = bounces(pane) > before && world.sandbox.read("told").contains(&told);
                (has_both || start.elapsed() > Duration::from_secs(5)).then_some(has_both)
            })
        });
    }

    fn check_that_no_alert_was_doubled(&self, bounces_before: &BTreeMap<String, usize>) {
        let bounces = self.bounces();
        for pane in self.targets.world.each_pane().filter(|pane| !pane.is_in_tmux()) {
            let (name, waits) = (&pane.name, pane.waits);
            let bounces = bounces[name] - bounces_before[name];
            assert!(bounces <= waits, "{name} bounced {bounces} times for {waits} waits");
        }
        let worlds = [&self.targets.world, &self.targets.host];
        let waits =
            BTreeMap::from_iter(worlds.iter().flat_map(|it| it.waits.lock().unwrap().clone()));
        for world in worlds {
            Self::check_what_one_machine_told(&world.sandbox.read("told"), &waits);
        }
        // A link that breaks just as a wait falls due leaves neither end sure of the other.
        let breaks = [DaemonKilled, DaemonTerminated, LinkCut, LinkStalled, HostsDaemonKilled];
        let breaks: usize = breaks.iter().filter_map(|fault| self.struck.get(fault)).sum();
        assert!(self.told_on_both_machines() <= 1 + breaks / 10, "after {breaks} breaks");
    }

    fn told_on_both_machines(&self) -> usize {
        let [here, there] = [&self.targets.world, &self.targets.host].map(|world| {
            let told = world.sandbox.read("told");
            let named = told.lines().filter(|line| !line.starts_with(' '));
            BTreeSet::from_iter(named.filter_map(|line| Some(line.split_once('|')?.0.to_owned())))
        });
        here.intersection(&there).count()
    }

    fn check_what_one_machine_told(told: &str, waits: &BTreeMap<String, usize>) {
        let mut by_session = BTreeMap::<_, Vec<_>>::new();
        // A summary of several waits names no session.
        for line in told.lines().filter(|it| !it.starts_with(' ') && !it.starts_with("resumed-")) {
            by_session.entry(line.split(' ').next().unwrap()).or_default().push(line);
        }
        for (session, lines) in by_session {
            let waits = waits.get(session).copied().unwrap_or(0);
            assert!(lines.len() <= waits, "for {waits} waits: {lines:#?}");
            // A status file can begin a wait that no hook has given a folder of its own.
            let distinct: BTreeSet<_> = lines.iter().map(|line| line.split('|').next()).collect();
            assert!(
                session.starts_with("published") || distinct.len() == lines.len(),
                "{lines:#?}"
            );
        }
    }

    /// The storm's own injuries come while the transcripts are there to be read again.
    fn check_that_the_ledger_needs_no_transcript(&self) {
        let World { sandbox, output_tokens, .. } = &self.targets.world;
        let (projects, hidden) = (sandbox.home.join(".claude/projects"), sandbox.scratch("hidden"));
        fs::rename(&projects, &hidden).unwrap();
        let mut rng = self.rng.clone();
        rng.choice(Injury::ALL).unwrap().inflict(&sandbox.state("ledger.sqlite"), &mut rng);
        assert_eq!(host::output_tokens(sandbox, "local"), output_tokens.load(SeqCst));
        fs::rename(hidden, projects).unwrap();
        sandbox.delete_damaged_ledgers();
    }

    fn check_the_state_folder(&self) {
        let World { sandbox, calls, output_tokens, .. } = &self.targets.world;
        assert_eq!(host::output_tokens(sandbox, "local"), output_tokens.load(SeqCst));
        // A backup checks every page, also those that no report reads.
        sandbox.headsup(&["usage", "backup", "backup"]);
        assert_eq!(
            sandbox.calls_in_ledger(),
            calls.load(SeqCst) + self.targets.host.calls.load(SeqCst)
        );
        self.check_that_the_ledger_needs_no_transcript();
        wait::until("the journal to have been rotated", || {
            let length = fs::metadata(sandbox.state("journal/current")).map_or(0, |it| it.len());
            length < 1 << 20 && !sandbox.state("journal/retired").exists()
        });
        for sandbox in [sandbox, self.targets.host.sandbox] {
            let log = sandbox.read(sandbox.state("headsup.log"));
            assert_eq!(log.lines().find(|line| line.contains("panic")), None);
        }
    }
}
