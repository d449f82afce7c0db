//! Conversations in a tmux server of their own, which is killed and restored.

use std::fs;
use std::sync::Mutex;

use super::machine::Machine;
use crate::support::sandbox::{Ran, Sandbox, processes, send_signal};
use crate::support::wait;

const IDS: [&str; 2] = ["resumed-a", "resumed-b"];
const SOCKET: &str = "restored";

pub struct Conversations<'a> {
    sandbox: &'a Sandbox,
    /// How many have come back.
    pub restored: Mutex<usize>,
}

impl<'a> Conversations<'a> {
    pub fn new(sandbox: &'a Sandbox) -> Self {
        sandbox.resumable_claude_with(&sandbox.scratch("bin/headsup-hook"));
        // A restored pane has a login shell, and a daemon that starts there needs the stand-ins too.
        sandbox.write(".profile", format!("PATH='{}'\n", sandbox.env["PATH"].display()));
        Self { sandbox, restored: Mutex::default() }
    }

    /// Starts them afresh, unless they are running. There must be no fault meanwhile.
    pub fn begin(&self, machine: &Machine) {
        if self.are_listed() {
            return;
        }
        machine.set_clock(0);
        self.kill_server();
        wait::until("them to end", || IDS.iter().all(|id| self.sandbox.conversation(id).is_null()));
        let mut tmux = self.sandbox.tmux(SOCKET);
        for id in IDS {
            let pane = tmux.shell(self.sandbox, &["new-window"], id);
            tmux.converse(self.sandbox, &pane, id, "claude");
        }
        // So that the server outlives this value.
        tmux.pid = 0;
    }

    /// Restores more often than is needed, which must start none twice. They must all come back,
    /// unless a fault `may_lose_events`.
    pub fn lose_and_restore(&self, machine: &Machine, may_lose_events: bool) {
        // What runs in their panes has the real clock.
        machine.set_clock(0);
        self.kill_server();
        let _ = fs::remove_file(self.sandbox.home.join("launches"));
        let restore = || Ran::from(machine.headsup().args(["restore", "--yes"]).output().unwrap());
        let launches = || {
            IDS.map(|id| self.sandbox.read("launches").matches(&format!("--resume {id}")).count())
        };
        restore();
        if !may_lose_events {
            let failure = || {
                let ran = restore();
                let are_back = !launches().contains(&0) && self.are_listed();
                (!are_back).then(|| format!("{:?} launches, after {ran:?}", launches()))
            };
            wait::until_eq_within(wait::PATIENCE * 2, failure, None);
        }
        restore();
        assert!(launches().iter().all(|&count| count <= 1), "{}", self.sandbox.read("launches"));
        *self.restored.lock().unwrap() += launches().iter().sum::<usize>();
    }

    fn are_listed(&self) -> bool {
        IDS.iter().all(|id| !self.sandbox.conversation(id).is_null())
    }

    /// With all that runs in it, and no word from any of them.
    fn kill_server(&self) {
        let socket = self.sandbox.scratch(SOCKET);
        let mut tmux = self.sandbox.command("tmux");
        let listed = tmux.arg("-S").arg(&socket).args(["list-panes", "-aF", "#{pid}"]).output();
        let inside = format!("TMUX={},", socket.display());
        let mut pids = processes(|_, environment| environment.contains(&inside));
        let server = String::from_utf8(listed.unwrap().stdout).unwrap();
        pids.extend(server.lines().next().map(|pid| pid.parse::<u32>().unwrap()));
        pids.iter().for_each(|&pid| send_signal(pid, libc::SIGKILL));
        let has_ended =
            |pid| fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default().is_empty();
        wait::until("the server to end", || pids.iter().all(has_ended));
    }
}

impl Drop for Conversations<'_> {
    fn drop(&mut self) {
        self.kill_server();
    }
}
