//! What can be done in a version whose protocol is its own, through `zellij action`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::listing;
use crate::domain::ServerId;
use crate::platform::{command, process};

const DEADLINE: Duration = Duration::from_secs(2);

/// With the server's own program, as no other version would do.
async fn action(server: &ServerId, name: &str) -> Result<String> {
    let program = server.pid.filter(|&pid| super::is_zellij(pid)).and_then(process::executable);
    let session = server.socket.file_name().unwrap_or_default().display();
    let arguments = [&format!("--session={session}"), "action", name];
    let mut zellij = command::new(program.context("that Zellij session has ended")?, arguments);
    let sockets = server.socket.parent().and_then(Path::parent);
    zellij.envs(sockets.map(|folder| ("ZELLIJ_SOCKET_DIR", folder))).env_remove("ZELLIJ_PANE_ID");
    command::stdout(zellij, DEADLINE).await
}

/// Now and then the command gets no answer, or ends before it comes.
async fn query(server: &ServerId, name: &str) -> Result<String> {
    let mut tries = 1..3;
    loop {
        let answer = action(server, name).await;
        let answer =
            answer.and_then(|it| (!it.is_empty()).then_some(it).context("Zellij did not answer"));
        if answer.is_ok() || tries.next().is_none() {
            return answer;
        }
    }
}

pub async fn clients(server: &ServerId) -> Result<BTreeMap<u32, Option<u32>>> {
    Ok(listing::clients(&query(server, "list-clients").await?))
}

/// Goes round each tab's panes, which leaves the focus of a tab that lacks `pane` where it was.
/// A step can be lost as an answer can, so it goes through the tabs twice.
pub async fn step_to(server: &ServerId, pane: u32) -> Result<()> {
    for _ in 0..2 * query(server, "query-tab-names").await?.lines().count() {
        let mut passed = BTreeSet::new();
        loop {
            let shown = clients(server).await?;
            if shown.values().any(|it| *it == Some(pane)) {
                return Ok(());
            }
            let is_new = passed.insert(shown);
            let _ = action(server, if is_new { "focus-next-pane" } else { "go-to-next-tab" }).await;
            if !is_new {
                break;
            }
        }
    }
    bail!("that pane is gone or hidden; Zellij 0.44 or later can reach a hidden one")
}
