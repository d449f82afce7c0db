//! Restarting a client's screen that a write of ours to its terminal has frozen.
//!
//! Linux fails tmux's write to a terminal if another write is under way. tmux does not try again,
//! and puts off every redraw until that output has gone. A resize makes it write again.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use rustix::process::Signal;

use super::client::{Client, Command, words};
use crate::domain::ServerId;
use crate::platform::process;
use crate::terminals::tty;

/// macOS makes the second write wait instead.
const CAN_HAPPEN: bool = cfg!(target_os = "linux");
/// A redraw waits for earlier output, which a working terminal takes well within this.
const REDRAWN_WITHIN: Duration = Duration::from_millis(250);

/// Taken before writing to a client's terminal, to tell afterwards whether it needs a look.
pub struct FreezeCheck {
    server: ServerId,
    cpu_time: Option<u64>,
}

impl FreezeCheck {
    pub fn begin(server: &ServerId) -> Option<Self> {
        let cpu_time = || server.pid.and_then(process::cpu_time);
        CAN_HAPPEN.then(|| Self { server: server.clone(), cpu_time: cpu_time() })
    }

    /// A server that has slept since `begin` has not written, and most do. Its state is read first,
    /// since the CPU time of a process that is running lags behind.
    pub fn is_needed(&self) -> bool {
        let has_slept = |pid| process::is_asleep(pid) && process::cpu_time(pid) == self.cpu_time;
        !self.server.pid.is_some_and(has_slept)
    }

    pub async fn run(self, tty: String) {
        restart_if_frozen(&mut Client::new(self.server), &tty).await;
    }
}

/// For a writer that does not know which of `ttys` belong to clients of `server`.
pub async fn restart_any_frozen(server: ServerId, ttys: BTreeSet<PathBuf>) {
    if !CAN_HAPPEN || ttys.is_empty() {
        return;
    }
    let mut client = Client::new(server);
    let listed = client.run(vec![words(["list-clients", "-F", "#{client_tty}"])]).await;
    for tty in listed.unwrap_or_default().lines().filter(|tty| ttys.contains(Path::new(tty))) {
        restart_if_frozen(&mut client, tty).await;
    }
}

/// Checks before it resizes, since a resize also closes menus and can change the windows' size.
pub async fn restart_if_frozen(client: &mut Client, tty: &str) {
    if CAN_HAPPEN
        && let Ok(Some(pid)) = frozen_client(client, tty).await
        // A client in a container reports a pid that is another program's here.
        && process::name(pid).is_some_and(|name| name.starts_with("tmux"))
    {
        let _ = process::signal(pid, Signal::WINCH);
    }
}

/// The pid of the client on `tty`, if it draws nothing when asked to.
async fn frozen_client(client: &mut Client, tty: &str) -> Result<Option<u32>> {
    let before = pid_and_output(client, tty, Some(words(["refresh-client", "-t", tty]))).await?;
    for pause in [Duration::ZERO, REDRAWN_WITHIN] {
        tokio::time::sleep(pause).await;
        if pid_and_output(client, tty, None).await? != before {
            return Ok(None);
        }
    }
    // Nor does tmux draw to a terminal that has stopped reading, such as a dead ssh connection.
    Ok(before.filter(|_| tty::takes_output(Path::new(tty))).map(|(pid, _)| pid))
}

/// The output is the count of all bytes that tmux has queued for the client.
async fn pid_and_output(
    client: &mut Client,
    tty: &str,
    then: Option<Command>,
) -> Result<Option<(u32, u64)>> {
    let list = words(["list-clients", "-F", "#{client_tty} #{client_pid} #{client_written}"]);
    let printed = client.run([list].into_iter().chain(then).collect()).await?;
    Ok(printed.lines().find_map(|line| {
        let (pid, output) = line.strip_prefix(&format!("{tty} "))?.split_once(' ')?;
        Some((pid.parse().ok()?, output.parse().ok()?))
    }))
}
