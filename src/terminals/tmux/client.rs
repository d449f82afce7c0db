//! Running tmux commands, with arguments that stay arguments.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use crate::domain::ServerId;
use crate::platform::{command, process};

const DEADLINE: Duration = Duration::from_secs(3);
/// A server reads the user's configuration and plugins before it answers.
const START_DEADLINE: Duration = Duration::from_secs(30);
/// tmux refuses a call of about 16 KB.
const MAX_CALL_BYTES: usize = 12_000;
/// tmux 3.3 and later refuse a call of more than 1000 arguments.
const MAX_CALL_WORDS: usize = 900;

pub type Command = Vec<String>;

pub fn words<const N: usize>(words: [&str; N]) -> Command {
    words.map(str::to_owned).into()
}

/// By name too, since the pid may have gone to another program.
pub fn is_running(server: &ServerId) -> bool {
    server.pid.and_then(process::name).is_some_and(|name| name.starts_with("tmux"))
}

#[derive(Clone, Debug)]
pub struct Client {
    pub server: ServerId,
    program: PathBuf,
    deadline: Duration,
}

impl Client {
    pub fn new(server: ServerId) -> Self {
        Self { server, program: "tmux".into(), deadline: DEADLINE }
    }

    pub fn allow_time_to_start(&mut self) {
        self.deadline = START_DEADLINE;
    }

    /// Runs `commands` in as few calls as tmux allows, and returns what they print.
    pub async fn run(&mut self, commands: Vec<Command>) -> Result<String> {
        let mut printed = String::new();
        for arguments in calls(commands) {
            printed += &self.call(&arguments).await?;
        }
        Ok(printed)
    }

    /// Runs one call that reads `input`.
    pub async fn feed(&self, arguments: &[&str], input: &str) -> Result<()> {
        command::feed(self.command(&self.program, arguments), input, self.deadline).await
    }

    async fn call(&mut self, arguments: &[String]) -> Result<String> {
        let error = match self.call_with(&self.program, arguments).await {
            Ok(printed) => return Ok(printed),
            Err(error) => error,
        };
        // The tmux on PATH may be missing, or of a version that cannot talk to this server.
        let symptoms = ["cannot run", "server exited unexpectedly", "protocol version"];
        let is_wrong_program = symptoms.iter().any(|symptom| error.to_string().contains(symptom));
        match self
            .server
            .pid
            .and_then(process::executable)
            .filter(|_| is_wrong_program && is_running(&self.server))
        {
            Some(program) => {
                self.program = program;
                self.call_with(&self.program, arguments).await
            }
            None => Err(error),
        }
    }

    async fn call_with(&self, program: &Path, arguments: &[String]) -> Result<String> {
        command::stdout(self.command(program, arguments), self.deadline).await
    }

    fn command(&self, program: &Path, arguments: &[impl AsRef<OsStr>]) -> std::process::Command {
        // Without -u, a daemon with no UTF-8 locale gets `_` for tabs and non-ASCII text.
        let mut tmux = command::new(program, ["-u", "-S"]);
        tmux.arg(&self.server.socket).args(arguments);
        tmux
    }
}

fn calls(commands: Vec<Command>) -> Vec<Vec<String>> {
    let size = |words: &[String]| words.iter().map(|word| word.len() + 1).sum::<usize>();
    let mut calls: Vec<Vec<String>> = Vec::new();
    for command in commands {
        let command: Command = command.into_iter().map(guard_final_semicolon).collect();
        match calls.last_mut() {
            Some(call)
                if size(call) + size(&command) < MAX_CALL_BYTES
                    && call.len() + command.len() < MAX_CALL_WORDS =>
            {
                call.push(";".into());
                call.extend(command);
            }
            _ => calls.push(command),
        }
    }
    calls
}

/// A word that ends in `;` would end the command.
fn guard_final_semicolon(word: String) -> String {
    word.strip_suffix(';').map_or_else(|| word.clone(), |start| format!(r"{start}\;"))
}
