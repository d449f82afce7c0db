//! The daemon of a sandbox.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::process::Stdio;

use serde_json::{Value, json};

use super::sandbox::{HEADSUP, HOOK, IS_BENCHMARK, Running, Sandbox, processes, send_signal};
use super::wait;

impl Sandbox {
    /// Starts `headsup daemon`, and waits until it answers.
    pub fn daemon(&self) -> Running {
        self.no_start_on_demand();
        let mut command = self.command(HEADSUP);
        let daemon = Running(
            command.arg("daemon").env("HEADSUP_DRILLS", "1").stdout(Stdio::null()).spawn().unwrap(),
        );
        wait::until_eq(|| self.answering_pid(), Some(daemon.pid()));
        daemon
    }

    /// Keeps hooks from starting a daemon of their own, as `headsup stop` does.
    pub fn no_start_on_demand(&self) {
        self.write(self.state("stopped"), "");
    }

    pub fn status(&self) -> Value {
        self.json(&["status", "--json"])
    }

    pub fn answering_pid(&self) -> Option<u32> {
        if !self.may_have_daemon() {
            return None;
        }
        let daemon = &self.status()["daemon"];
        daemon["pid"].as_u64().filter(|_| daemon["heartbeat"].is_number()).map(|pid| pid as u32)
    }

    /// Far cheaper than `status`, which finds no daemon without this file either.
    fn may_have_daemon(&self) -> bool {
        self.env.contains_key("HEADSUP_HOME") || self.state("daemon.lock").exists()
    }

    /// What the daemon says of itself. `status` goes without it if the answer takes 2 s.
    #[track_caller]
    pub fn daemon_health(&self) -> Value {
        let answer =
            || Some(self.status()["daemon"].take()).filter(|it| it["heartbeat"].is_number());
        wait::until_some("the daemon to answer", answer)
    }

    /// The actors that have been restarted, with their counts.
    pub fn restarts(&self) -> Value {
        let mut restarts = self.daemon_health()["restarts"].as_object().unwrap().clone();
        restarts.retain(|_, count| count != 0);
        restarts.into()
    }

    #[track_caller]
    pub fn await_iterm2(&self) {
        wait::until_eq(|| self.status()["daemon"]["iterm2"]["connected"].clone(), true);
    }

    /// Makes an actor `panic` or `hang`.
    pub fn drill(&self, actor: &str, drill: &str) {
        let mut stream = UnixStream::connect(self.state("control")).unwrap();
        writeln!(stream, "{}", json!({"drill": {"actor": actor, "drill": drill}})).unwrap();
        let mut reply = String::new();
        // The control actor may go down before it has replied.
        let _ = stream.read_to_string(&mut reply);
        assert!(!reply.contains("Err"), "{reply}");
    }

    /// Waits for the next reconcile, which is when anything that was going to repeat does.
    pub fn next_heartbeat(&self) {
        let heartbeat = || self.daemon_health()["heartbeat"].clone();
        // The tests' reconciles are short, so they wait out a whole one, which is over a second.
        for _ in 0..if IS_BENCHMARK { 1 } else { 2 } {
            let before = heartbeat();
            wait::until("a heartbeat", || heartbeat() != before);
        }
    }
}

/// A daemon that was started on demand is nobody's child.
impl Drop for Sandbox {
    fn drop(&mut self) {
        if std::thread::panicking()
            && let Ok(log) = std::fs::read_to_string(self.state("headsup.log"))
        {
            let lines = Vec::from_iter(log.lines());
            let end = &lines[lines.len().saturating_sub(40)..];
            eprintln!("the end of the log in {}:\n{}", self.home.display(), end.join("\n"));
        }
        // The last hook of an agent whose pane has just closed would start another daemon, or has
        // just started one that does not answer yet.
        let (home, stand_ins) = (format!("HOME={}\0", self.home.display()), self.scratch("bin"));
        let programs = [HOOK, HEADSUP, stand_ins.to_str().unwrap()];
        let is_ours = |command: &str| programs.iter().any(|program| command.contains(program));
        for pid in processes(|it, environment| is_ours(it) && environment.contains(&home)) {
            send_signal(pid, libc::SIGKILL);
        }
        if !self.may_have_daemon() {
            return;
        }
        let status: Value =
            serde_json::from_str(&self.run(&["status", "--json"]).stdout).unwrap_or_default();
        if let Some(pid) = status["daemon"]["pid"].as_u64() {
            send_signal(pid as u32, libc::SIGKILL);
        }
    }
}
