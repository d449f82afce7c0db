//! How long tabs stay wrong after something breaks.

use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::measure::Report;
use crate::support::agent::{BLUE, RED};
use crate::support::iterm::ITerm;
use crate::support::sandbox::Sandbox;

const SESSIONS: usize = 20;

pub fn iterm2(report: &mut Report) {
    let sandbox = Sandbox::new();
    let mut iterm = sandbox.closed_iterm();
    let tabs: Vec<String> = (0..SESSIONS).map(|n| format!("S{n}")).collect();
    let agents: Vec<_> = tabs.iter().map(|tab| sandbox.agent("api", iterm.tab(tab))).collect();
    let _daemon = sandbox.daemon();
    agents.iter().for_each(|agent| agent.hooks("UserPromptSubmit"));
    let until_all = |iterm: &ITerm, color| {
        let start = Instant::now();
        for tab in &tabs {
            iterm.await_tab(tab, color);
        }
        start.elapsed().as_secs_f64()
    };
    let mut row =
        |name, seconds, limit| report.at_most(name, seconds, "s", limit, "20 tabs, no new event");

    iterm.launch();
    row("Tabs right after iTerm2 starts late", until_all(&iterm, BLUE), 10.0);
    let drop_socket = |_| {
        iterm.app().reset_looks();
        iterm.drop_connections();
        until_all(&iterm, BLUE)
    };
    row("After a dropped socket, 5 in a row", (0..5).map(drop_socket).fold(0.0, f64::max), 1.0);
    iterm.quit();
    sleep(Duration::from_secs(2));
    iterm.launch();
    row("After iTerm2 restarts", until_all(&iterm, BLUE), 10.0);
    iterm.set_hung(true);
    agents.iter().for_each(|agent| agent.hooks("StopFailure"));
    sleep(Duration::from_secs(12));
    iterm.drop_connections();
    iterm.set_hung(false);
    row("After iTerm2 has hung for 12 s", until_all(&iterm, RED), 10.0);
    agents.iter().for_each(|agent| agent.process.signal(libc::SIGKILL));
    row("Looks restored after kill -9", until_all(&iterm, ""), 1.0);
}
