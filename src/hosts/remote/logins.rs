//! Finding the local pane that holds a login on a host.
//!
//! A host says when each login began and from which port. The port is exact, but NAT and jump hosts
//! change it, and logins that share a connection share it. So the time decides where it cannot.

use chrono::{TimeDelta, Utc};

use super::command::goes_to;
use crate::domain::{PaneId, Time};
use crate::platform::process::{self, ForegroundScan, ProcessId};
use crate::platform::tcp;
use crate::settings::Host;
use crate::terminals;

/// How far off the host's clock may be after its offset has been taken out.
const CLOCK_ERROR: TimeDelta = TimeDelta::milliseconds(300);
/// Long enough to type a password and a code.
const SLOWEST_LOGIN: TimeDelta = TimeDelta::seconds(60);
/// Two commands that start closer together than this may log in in either order.
const TOO_CLOSE: TimeDelta = TimeDelta::milliseconds(700);

/// A command in a terminal here, such as `ssh devbox`, that goes to the host.
#[derive(Clone, Debug, PartialEq)]
pub struct LocalLogin {
    pub process: ProcessId,
    pub started: Time,
    /// Of its own TCP connections.
    pub ports: Vec<u16>,
    pub pane: Option<PaneId>,
    pub tty: Option<std::path::PathBuf>,
}

/// It reads every process, so it is not for the actors' thread.
pub async fn local_logins(host: &Host) -> Vec<LocalLogin> {
    let mut running = ForegroundScan::default().all(std::time::Duration::ZERO);
    // Under another home, the same name may stand for another machine.
    let is_ours = |pid| {
        let home = process::environment(pid, &["HOME"]).remove("HOME");
        home.zip(std::env::home_dir()).is_none_or(|(its, ours)| ours == std::path::Path::new(&its))
    };
    running.retain(|it| goes_to(&process::arguments(it.pid), host) && is_ours(it.pid));
    let mut found = Vec::new();
    for process in running {
        let Some(tty) = process::tty(process.pid) else { continue };
        // macOS hides the environment of its own ssh, but not that of the shell around it.
        let in_this_terminal = |&pid: &u32| process::tty(pid).as_ref() == Some(&tty);
        let around = process::lineage(process.pid).take_while(in_this_terminal);
        let pane = around.into_iter().find_map(terminals::pane_of_process);
        let started = Utc::now() - process.age();
        let ports = tcp::local_ports(process.pid).await;
        found.push(LocalLogin { process, started, ports, pane, tty: Some(tty) });
    }
    found
}

/// Which of `candidates` has made the login that began `at`. `None` rather than a guess.
pub fn maker_of(candidates: &[LocalLogin], at: Time, port: Option<u16>) -> Option<&LocalLogin> {
    let mut earlier = Vec::from_iter(candidates.iter().filter(|it| it.started <= at + CLOCK_ERROR));
    earlier.sort_by_key(|it| std::cmp::Reverse(it.started));
    let is_recent = |it: &&&LocalLogin| at - it.started <= SLOWEST_LOGIN;
    let has_port = |it: &LocalLogin| port.is_some_and(|port| it.ports.contains(&port));
    if let Some(owner) = earlier.iter().position(|it| has_port(it)) {
        // A later command with no connection of its own may be using this one's.
        if !earlier[..owner].iter().filter(is_recent).any(|it| it.ports.is_empty()) {
            return Some(earlier[owner]);
        }
        earlier.retain(|it| has_port(it) || it.ports.is_empty());
    }
    let mut recent = earlier.iter().filter(is_recent);
    let latest = recent.next()?;
    recent.next().is_none_or(|other| latest.started - other.started > TOO_CLOSE).then_some(latest)
}
