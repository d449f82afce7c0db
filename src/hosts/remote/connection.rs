//! The running command that carries a link, and what to tell the user when it fails.

use std::fmt;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::time::timeout;

use super::command::{login_command, serve_command};
use super::session::clean;
use crate::platform::command::shell_line;
use crate::protocol::remote::{FromHost, Hello, MAX_LINE_BYTES, PART_BYTES, Refusal, VERSION};
use crate::settings::Host;

const HELLO_TIMEOUT: Duration = Duration::from_secs(20);
/// A shell's start-up file may print this much before the hello.
const MAX_NOISE_BYTES: usize = 16 << 10;
const EXIT_TIMEOUT: Duration = Duration::from_millis(300);

/// Why there is no link, with the cure if one is known.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    text: String,
    /// A server may lock out whoever fails to log in too often.
    pub is_login_refused: bool,
}

impl Problem {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_login_refused: false }
    }

    /// From the exit status of the command, and what it wrote to stderr.
    pub(super) fn of_exit(host: &Host, status: Option<i32>, stderr: &str) -> Self {
        let login = login_command(host).map(|words| shell_line(words.as_ref()));
        let said = |text: &str| stderr.contains(text);
        let refused = |text| Self { text, is_login_refused: true };
        match login {
            Some(login) if said("IDENTIFICATION HAS CHANGED") => refused(format!(
                "its host key has changed, so it may be another machine; run `{login}` and read \
                 what it says"
            )),
            Some(login) if said("Host key verification failed") => refused(format!(
                "its host key is not known yet; run `{login}` once, and check the key"
            )),
            Some(login) if status == Some(255) && said("Permission denied (") => refused(format!(
                "`{login}` must work without a password; load your key with `ssh-add`, or put it \
                 there with `ssh-copy-id`"
            )),
            _ if said("unrecognized subcommand") => {
                Self::new("its headsup is too old to be followed; run `headsup update` there")
            }
            _ if status == Some(127) || said("executable file not found") => Self::new(
                "headsup is not installed there, or is not on its PATH; install it there, or give \
                 its full path in the host's command",
            ),
            _ => Self::new(match stderr.lines().rfind(|line| !line.trim().is_empty()) {
                Some(last) => clean(last),
                None => "the connection has closed".into(),
            }),
        }
    }

    pub(super) fn of_hello(hello: &Hello) -> Option<Self> {
        let Hello { headsup, protocol, refusal, .. } = hello;
        let own = env!("CARGO_PKG_VERSION");
        let side = if *protocol < VERSION { "there" } else { "here" };
        Some(Self::new(match refusal {
            _ if *protocol != VERSION => format!(
                "its headsup {} speaks protocol {protocol}, and {own} here speaks {VERSION}; run \
                 `headsup update` {side}",
                clean(headsup)
            ),
            Some(Refusal::Stopped) => "its daemon is stopped; run `headsup start` there".into(),
            Some(Refusal::Disabled) => {
                "headsup is disabled there; run `headsup enable` there".into()
            }
            Some(Refusal::NotAnswering) => {
                "its daemon is not answering; run `headsup restart` there".into()
            }
            None => return None,
        }))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Dropping it kills the command, and all that the command has started.
pub struct Connection {
    host: Host,
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Connection {
    fn start(host: &Host, words: &[String]) -> Result<(Self, ChildStdin), Problem> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).env("SSH_ASKPASS_REQUIRE", "never");
        // stderr is read only at the end. A host that floods it fills the pipe, and stalls itself.
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // Without a terminal, nothing can ask for a password.
        // SAFETY: `setsid` is safe between fork and exec.
        unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
        let cannot_run = |why: String| Problem::new(format!("cannot run {}: {why}", words[0]));
        let mut child = command.spawn().map_err(|error| cannot_run(error.to_string()))?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (input, output) = pipes.ok_or_else(|| cannot_run("it has no pipes".into()))?;
        Ok((Self { host: host.clone(), child, output: BufReader::new(output) }, input))
    }

    /// What a command that goes to `host` prints, up to the limit of one line.
    pub async fn output_of(
        host: &Host,
        words: &[String],
        deadline: Duration,
    ) -> Result<Vec<u8>, Problem> {
        let ((mut connection, _), mut printed) = (Self::start(host, words)?, Vec::new());
        let mut limited = (&mut connection.output).take(MAX_LINE_BYTES as u64);
        let read = timeout(deadline, limited.read_to_end(&mut printed)).await;
        read.map_err(|_| Problem::new("it did not answer in time"))?.ok();
        if printed.is_empty() { Err(connection.why_it_ended().await) } else { Ok(printed) }
    }

    /// Also returns the way to write to the host, and its hello.
    pub async fn open(host: &Host) -> Result<(Self, ChildStdin, Hello), Problem> {
        let (mut connection, input) = Self::start(host, &serve_command(host))?;
        let hello = timeout(HELLO_TIMEOUT, connection.read_hello()).await;
        let hello = hello.map_err(|_| Problem::new("it did not answer within 20 s"))??;
        Problem::of_hello(&hello).map_or(Ok((connection, input, hello)), Err)
    }

    async fn read_hello(&mut self) -> Result<Hello, Problem> {
        let mut noise = 0;
        while noise < MAX_NOISE_BYTES {
            let line = self.read_line(|| {}).await?;
            // Noise may lack its last line feed.
            let start = memchr::memmem::rfind(&line, br#"{"headsup":"#).unwrap_or(0);
            if let Ok(hello) = serde_json::from_slice(&line[start..]) {
                return Ok(hello);
            }
            noise += line.len();
        }
        Err(Problem::new("its command prints something other than `headsup serve --stdio` does"))
    }

    /// The next message, with the size of its line. `on_part` is called as a long one comes in.
    pub async fn read(&mut self, on_part: impl Fn()) -> Result<(FromHost, usize), Problem> {
        let line = self.read_line(on_part).await?;
        // The parser's own error may quote a request, and would take it into the log.
        let nonsense = |_| Problem::new("it sent something that is not part of the protocol");
        Ok((serde_json::from_slice(&line).map_err(nonsense)?, line.len()))
    }

    /// Whether `read` would return at once.
    pub fn has_more(&self) -> bool {
        self.output.buffer().contains(&b'\n')
    }

    async fn read_line(&mut self, on_part: impl Fn()) -> Result<Vec<u8>, Problem> {
        let mut line = Vec::new();
        let mut limited = (&mut self.output).take(MAX_LINE_BYTES as u64);
        while (&mut limited).take(PART_BYTES as u64).read_until(b'\n', &mut line).await.unwrap_or(0)
            > 0
            && !line.ends_with(b"\n")
        {
            on_part();
        }
        match line.last() {
            Some(b'\n') => Ok(line),
            _ if line.len() == MAX_LINE_BYTES => {
                Err(Problem::new("it sent a line over the limit of 4 MiB"))
            }
            _ => Err(self.why_it_ended().await),
        }
    }

    async fn why_it_ended(&mut self) -> Problem {
        let mut said = Vec::new();
        if let Some(stderr) = self.child.stderr.take() {
            let _ = timeout(EXIT_TIMEOUT, stderr.take(64 << 10).read_to_end(&mut said)).await;
        }
        let status = timeout(EXIT_TIMEOUT, self.child.wait()).await;
        let status = status.ok().and_then(|status| status.ok()?.code());
        Problem::of_exit(&self.host, status, &String::from_utf8_lossy(&said))
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // There is an id only until the child has been reaped, so it cannot be another's.
        if let Some(group) = self.child.id().and_then(|pid| Pid::from_raw(pid as i32)) {
            let _ = rustix::process::kill_process_group(group, Signal::KILL);
        }
    }
}
