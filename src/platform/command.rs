//! Every helper program runs through here, so that none can hang its caller.

use std::process::{Command, Output, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tokio::io::AsyncWriteExt;

/// Runs `command` to its end, whatever its exit status, or kills it at the deadline.
pub async fn output(command: Command, deadline: Duration) -> Result<Output> {
    let name = command.get_program().display().to_string();
    let mut command = tokio::process::Command::from(command);
    command.stdin(Stdio::null()).kill_on_drop(true);
    tokio::time::timeout(deadline, command.output())
        .await
        .ok()
        .with_context(|| format!("{name} did not answer within {deadline:?}"))?
        .with_context(|| format!("cannot run {name}"))
}

/// What `command` printed. A failure carries what it wrote to stderr.
pub async fn stdout(command: Command, deadline: Duration) -> Result<String> {
    let name = command.get_program().display().to_string();
    printed(&name, output(command, deadline).await?)
}

fn printed(name: &str, output: Output) -> Result<String> {
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        bail!("{name} failed ({}): {}", output.status, stderr.trim());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Runs `command` with `input` on its stdin, which the process list does not show.
pub async fn feed(command: Command, input: &str, deadline: Duration) -> Result<()> {
    let name = command.get_program().display().to_string();
    let mut command = tokio::process::Command::from(command);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).kill_on_drop(true);
    let run = async {
        let mut child = command.spawn()?;
        if let Some(mut stdin) = child.stdin.take() {
            stdin.write_all(input.as_bytes()).await?;
        }
        child.wait_with_output().await
    };
    let output = tokio::time::timeout(deadline, run).await.ok();
    let output = output.with_context(|| format!("{name} did not answer within {deadline:?}"))?;
    printed(&name, output.with_context(|| format!("cannot run {name}"))?).map(drop)
}

pub fn new<I>(program: impl AsRef<std::ffi::OsStr>, args: I) -> Command
where
    I: IntoIterator<Item: AsRef<std::ffi::OsStr>>,
{
    let mut command = Command::new(program);
    command.args(args);
    command
}

/// `word` as one literal word of a POSIX shell command.
pub fn shell_word(word: &str) -> String {
    // Only a NUL cannot be quoted, and no path or argument holds one.
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

/// A command as the user would type it.
pub fn shell_line(words: &[String]) -> String {
    Vec::from_iter(words.iter().map(|word| shell_word(word))).join(" ")
}
