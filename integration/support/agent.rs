//! A stand-in for a Claude Code process, which runs the real hook and writes a status file.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::sandbox::{HOOK, Running, Sandbox, feed};
use super::wait;

pub const WHITE: &str = "ffffff";
pub const BLUE: &str = "3a82f5";
pub const ORANGE: &str = "e67e22";
pub const RED: &str = "e74c3c";

pub type Env = Vec<(&'static str, String)>;

pub struct Agent<'a> {
    sandbox: &'a Sandbox,
    pub process: Running,
    pub env: Env,
    pub cwd: PathBuf,
    pub session_id: String,
}

impl Sandbox {
    /// `env` says which pane it is in.
    pub fn agent(&self, project: &str, env: Env) -> Agent<'_> {
        self.agent_on(project, env, Stdio::null())
    }

    pub fn agent_on(&self, project: &str, env: Env, terminal: Stdio) -> Agent<'_> {
        let mut sleep = self.command("sleep");
        let process = Running(sleep.arg("3600").envs(env.clone()).stdin(terminal).spawn().unwrap());
        // On Linux `spawn` returns a moment before the environment, which names the pane, can be read.
        let environment = format!("/proc/{}/environ", process.pid());
        super::wait::until("the agent to start", || {
            !fs::read(&environment).is_ok_and(|it| it.is_empty())
        });
        let session_id = format!("session-{}", process.pid());
        Agent { sandbox: self, process, env, cwd: self.home.join(project), session_id }
    }
}

impl Agent<'_> {
    pub fn pid(&self) -> u32 {
        self.process.pid()
    }

    pub fn config_dir(&self) -> PathBuf {
        let chosen = self.env.iter().find(|(name, _)| *name == "CLAUDE_CONFIG_DIR");
        chosen.map_or(self.sandbox.home.join(".claude"), |(_, dir)| dir.into())
    }

    pub fn transcript(&self) -> PathBuf {
        let project = self.cwd.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        self.config_dir().join(format!("projects/{project}/{}.jsonl", self.session_id))
    }

    pub fn hook_command(&self) -> Command {
        let mut command = self.sandbox.command(HOOK);
        command.envs(self.env.clone()).env("CLAUDE_PID", self.pid().to_string());
        command
    }

    pub fn payload(&self, event: &str, fields: Value) -> Vec<u8> {
        let usual = json!({
            "session_id": self.session_id, "transcript_path": self.transcript(), "cwd": self.cwd,
            "hook_event_name": event,
        });
        merged(usual, fields).to_string().into_bytes()
    }

    #[track_caller]
    pub fn hook_with(&self, event: &str, fields: Value) {
        let ran = feed(&mut self.hook_command(), &self.payload(event, fields));
        assert_eq!((ran.code, ran.stdout.as_str(), ran.stderr.as_str()), (Some(0), "", ""));
    }

    /// Runs the hook for each of the events, in order.
    #[track_caller]
    pub fn hooks(&self, events: &str) {
        for event in events.split_whitespace() {
            self.hook_with(
                event,
                json!({"tool_name": "Bash", "tool_use_id": "call", "error": "rate_limit"}),
            );
        }
    }

    pub fn publish(&self, status: &str) {
        self.publish_with(json!({"status": status}));
    }

    pub fn publish_with(&self, fields: Value) {
        self.sandbox.write(self.status_file(), self.status_with(fields));
    }

    pub fn status_with(&self, fields: Value) -> String {
        let usual = json!({
            "pid": self.pid(), "procStart": self.start_time(), "sessionId": self.session_id, "cwd": self.cwd,
            "kind": "interactive", "entrypoint": "cli",
        });
        merged(usual, fields).to_string()
    }

    pub fn status_file(&self) -> PathBuf {
        self.config_dir().join(format!("sessions/{}.json", self.pid()))
    }

    /// As Claude Code writes it on Linux.
    pub fn start_time(&self) -> Option<String> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.pid())).ok()?;
        Some(stat.rsplit_once(')')?.1.split_whitespace().nth(19)?.to_owned())
    }

    pub fn write_transcript(&self, line: Value) {
        append_line(&self.transcript(), &line);
    }

    /// Its entry in `headsup status --json`, or null.
    pub fn session(&self) -> Value {
        let status = self.sandbox.status();
        let found = status["sessions"]
            .as_array()
            .unwrap()
            .iter()
            .find(|session| session["pid"] == self.pid());
        found.cloned().unwrap_or_default()
    }

    #[track_caller]
    pub fn await_state(&self, state: &str) {
        wait::until_eq(|| self.session()["state"].clone(), state);
    }
}

pub fn append_line(path: &std::path::Path, line: &Value) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut file = OpenOptions::new().append(true).create(true).open(path).unwrap();
    file.write_all(format!("{line}\n").as_bytes()).unwrap();
}

pub fn merged(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    base
}
