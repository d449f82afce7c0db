//! A real tmux server of the sandbox's own.

use std::path::PathBuf;
use std::process::Command;

use super::agent::Env;
use super::pty::Pty;
use super::sandbox::{Ran, Running, Sandbox};
use super::wait;

/// What a terminal sends as it gains and loses the focus.
pub const FOCUS_IN: &str = "\x1b[I";
pub const FOCUS_OUT: &str = "\x1b[O";

pub struct Tmux<'a> {
    sandbox: &'a Sandbox,
    pub socket: PathBuf,
    pub pid: u32,
}

impl Sandbox {
    /// A server with one session, `main`, whose one pane is `%0`.
    pub fn tmux(&self, name: &str) -> Tmux<'_> {
        let mut tmux = Tmux { sandbox: self, socket: self.scratch(name), pid: 0 };
        tmux.pid = tmux
            .run(&["new-session", "-dP", "-F#{pid}", "-smain", "-x100", "-y24", "sleep 3600"])
            .parse()
            .unwrap();
        tmux
    }
}

impl Tmux<'_> {
    fn command(&self) -> Command {
        let mut command = self.sandbox.command("tmux");
        // Not the user's login shell, which may stay as a pane's process where bash gives way.
        command.env("SHELL", "/bin/bash");
        command.args(["-u", "-f", "/dev/null", "-S"]).arg(&self.socket);
        command
    }

    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        Ran::from(self.command().args(args).output().unwrap())
            .success()
            .trim_end_matches('\n')
            .to_owned()
    }

    /// Returns the id of the new window's pane.
    pub fn new_window(&self) -> String {
        self.run(&["new-window", "-dP", "-F#{pane_id}", "sleep 3600"])
    }

    pub fn split(&self, pane: &str) -> String {
        self.run(&["split-window", "-dP", "-F#{pane_id}", "-t", pane, "sleep 3600"])
    }

    /// What a process in that pane has in its environment.
    pub fn env(&self, pane: &str) -> Env {
        vec![
            ("TMUX", format!("{},{},0", self.socket.display(), self.pid)),
            ("TMUX_PANE", pane.into()),
        ]
    }

    pub fn format(&self, pane: &str, format: &str) -> String {
        self.run(&["display-message", "-p", "-t", pane, format])
    }

    #[track_caller]
    pub fn await_format(&self, pane: &str, format: &str, expected: &str) {
        wait::until_eq(|| self.format(pane, format), expected);
    }

    #[track_caller]
    pub fn await_status(&self, pane: &str, status: &str) {
        self.await_format(pane, "#{@claude_pane_status}", status);
    }

    /// Attaches a client, on a terminal that records what tmux draws.
    pub fn attach(&self) -> (Pty, Running) {
        self.attach_with(&[])
    }

    pub fn attach_with(&self, flags: &[&str]) -> (Pty, Running) {
        let pty = Pty::open();
        let client =
            Running(pty.control(self.command().args(flags).arg("attach")).spawn().unwrap());
        wait::until("the client to attach", || {
            self.run(&["list-clients", "-F#{client_tty}"]).contains(&pty.name())
        });
        (pty, client)
    }
}

/// What a user attached to a server sees: a client of it, running in a pane of a second server.
pub struct Screen<'a>(Tmux<'a>);

impl<'a> Screen<'a> {
    pub fn of(sandbox: &'a Sandbox, inner: &Tmux) -> Self {
        // Or keys that arrive within a millisecond count as pasted text, and do nothing.
        inner.run(&["set", "-g", "assume-paste-time", "0"]);
        let outer = sandbox.tmux("screen");
        outer.run(&[
            "respawn-pane",
            "-k",
            "-t%0",
            "env",
            "-u",
            "TMUX",
            "tmux",
            "-u",
            "-S",
            inner.socket.to_str().unwrap(),
            "attach",
        ]);
        wait::until("the client to attach", || !inner.run(&["list-clients"]).is_empty());
        Self(outer)
    }

    pub fn press(&self, keys: &[&str]) {
        self.0.run(&[&["send-keys", "-t%0"], keys].concat());
    }

    #[track_caller]
    pub fn await_text(&self, text: &str) {
        self.await_capture("-p", text);
    }

    /// `text` has escape sequences for its colours.
    #[track_caller]
    pub fn await_styled(&self, text: &str) {
        self.await_capture("-pe", text);
    }

    #[track_caller]
    fn await_capture(&self, flags: &str, text: &str) {
        wait::until_eq(
            || {
                Some(self.0.run(&["capture-pane", flags, "-t%0"]))
                    .filter(|screen| !screen.contains(text))
            },
            None,
        );
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        if self.pid != 0 {
            let _ = self.command().arg("kill-server").output();
        }
    }
}
