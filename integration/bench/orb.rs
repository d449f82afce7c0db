//! The orb at rest, on a virtual X server.

use std::fs;
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::live::{cpu_seconds, ps};
use crate::measure::Report;
use crate::support::histories::typed;
use crate::support::sandbox::Sandbox;
use crate::support::screen::Screen;
use crate::support::spending::{now, payload};

/// It takes in one reading of the quotas and the budget, which come every five minutes.
const PERIOD: Duration = Duration::from_secs(305);

/// Both of its processes together, after the card has been opened once and has loaded its fonts.
pub fn at_rest(report: &mut Report) {
    let mut sandbox = Sandbox::new();
    let screen = Screen::start(&mut sandbox, 1920, 1080);
    let agents: Vec<_> = (0..20).map(|_| sandbox.agent("api", vec![])).collect();
    let _daemon = sandbox.daemon();
    for (number, agent) in agents.iter().enumerate() {
        agent.write_transcript(typed(&number.to_string(), 1, "hi"));
        agent.hooks("SessionStart UserPromptSubmit Stop");
    }
    sandbox.statusline(&payload("one", 1, 42.0, now() + 3600));
    let said = sandbox.headsup(&["orb"]);
    let runner = said.trim_matches(|it: char| !it.is_ascii_digit());
    let children = fs::read_to_string(format!("/proc/{runner}/task/{runner}/children")).unwrap();
    let pids = [runner, children.trim()].map(|pid| pid.parse::<u32>().unwrap());
    screen.click(screen.await_frame("headsup").middle());
    screen.await_frame("headsup card");
    screen.xdotool("key Escape");
    sleep(Duration::from_secs(5));

    let cpu = || pids.map(|pid| cpu_seconds(&sandbox, pid)).iter().sum::<f64>();
    let (start, before) = (Instant::now(), cpu());
    sleep(PERIOD);
    let percent = (cpu() - before) / start.elapsed().as_secs_f64() * 100.0;
    let detail = format!("{percent:.3} over {} s, in its two processes", PERIOD.as_secs());
    report.at_most("Orb's CPU at rest, 20 sessions", percent, "% of a core", 0.05, &detail);
    let [runner, notifier] =
        pids.map(|pid| ps(&sandbox, pid, "rss=").parse::<f64>().unwrap() * 1024.0 / 1e6);
    let detail = format!("resident: `headsup` {runner:.1}, the notifier {notifier:.1}");
    report.at_most("Orb's memory at rest", runner + notifier, "MB", 30.0, &detail);
}
