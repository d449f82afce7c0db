//! From a hook to an open page, and what the mirror costs while nothing happens.

use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::live::{PAUSE, cpu_seconds, payloads};
use crate::measure::{Report, Samples, time};
use crate::support::agent::{BLUE, ORANGE};
use crate::support::sandbox::Sandbox;

const PANES: usize = 40;
const QUIET: Duration = Duration::from_secs(30);

pub fn hook_to_page(report: &mut Report) {
    let sandbox = Sandbox::new();
    let iterm = sandbox.iterm();
    let agents: Vec<_> =
        (0..20).map(|n| sandbox.agent("api", iterm.tab(&format!("S{n}")))).collect();
    let _daemon = sandbox.daemon();
    agents.iter().for_each(|agent| agent.hooks("SessionStart"));
    let dashboard = sandbox.dashboard(&Vec::new());
    let (mut page, _stalled) = (dashboard.page(true), dashboard.page(true));
    let (payloads, baseline) = (payloads(&sandbox, &agents[0]), which::which("true").unwrap());

    let [mut floor, mut message, mut colour] = <[Samples; 3]>::default();
    let turns =
        payloads.iter().zip([("\"state\":\"working\"", BLUE), ("\"state\":\"done\"", ORANGE)]);
    for (payload, (state, color)) in turns.cycle().take(1000) {
        sleep(PAUSE);
        floor.add(time(&mut sandbox.command(&baseline), payload).1);
        sleep(PAUSE);
        // Read once the hook has exited, so a message that came sooner is counted late.
        let (start, _) = time(&mut agents[0].hook_command(), payload);
        page.next_with("board", state);
        message.add(start.elapsed());
        colour.add(iterm.await_tab("S0", color) - start);
    }
    report.ratio("Hook start to the page's message", &message, ("`true`", &floor), 5.0);
    report.ratio(
        "Hook start to colour, with a page open and one stalled",
        &colour,
        ("`true`", &floor),
        4.0,
    );
}

/// All in tmux, which is the dearer terminal to watch, and each with a full screen and a session.
pub fn quiet_panes(report: &mut Report) {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    let daemon = sandbox.daemon();
    let seat = |n| {
        let pane = if n == 0 { "%0".into() } else { tmux.new_window() };
        tmux.play(&pane, "ls -l /usr/bin");
        let agent = sandbox.agent("api", tmux.env(&pane));
        agent.hooks("SessionStart UserPromptSubmit Stop");
        agent
    };
    let _agents: Vec<_> = (0..PANES).map(seat).collect();
    let captures = tmux.count_captures();
    let dashboard = sandbox.dashboard(&Vec::new());
    sleep(Duration::from_secs(5));
    let unwatched = captures();

    let mut page = dashboard.page(true);
    (0..PANES).for_each(|_| drop(page.next("screen")));
    let cpu = || [daemon.pid(), tmux.pid].map(|pid| cpu_seconds(&sandbox, pid));
    let (start, before) = (Instant::now(), cpu());
    sleep(QUIET);
    let [ours, theirs] =
        [0, 1].map(|n| (cpu()[n] - before[n]) / start.elapsed().as_secs_f64() * 100.0);
    let detail = format!("the daemon and its tmux clients {ours:.2}, tmux's server {theirs:.2}");
    report.at_most(
        "CPU, 40 quiet panes with a page open",
        ours + theirs,
        "% of a core",
        3.0,
        &detail,
    );

    drop(page);
    dashboard.await_pages(0);
    sleep(Duration::from_secs(1));
    let watched = captures();
    tmux.play("%0", "while sleep 0.2; do date; done");
    sleep(Duration::from_secs(5));
    let unwatched = unwatched + captures() - watched;
    let detail = format!("by tmux's count; {watched} while the page was open");
    report.row(
        "Screens fetched with no page open",
        &unwatched.to_string(),
        "0",
        unwatched == 0,
        &detail,
    );
}
