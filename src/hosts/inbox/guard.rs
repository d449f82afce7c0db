//! Keeps an agent from answering its own request, or a neighbour's, by calling headsup.

use anyhow::{Result, bail};

use crate::agents::{self, AGENTS};
use crate::domain::text::plain;
use crate::hosts::{SessionEntry, Snapshots};
use crate::platform::process;

/// Fails if the process `pid` descends from a live agent, or still has the variable in which one
/// names itself. An agent that can run any command can get round this, as it could by typing into
/// its own pane.
pub fn refuse_agents(snapshots: &Snapshots, pid: u32) -> Result<()> {
    let variables: Vec<_> = AGENTS.iter().filter_map(|agent| agent.pid_variable()).collect();
    let named =
        process::environment(pid, &variables).into_values().filter_map(|it| it.parse().ok());
    let suspects: Vec<u32> = process::lineage(pid).chain(named).collect();
    let is_around = |entry: &&SessionEntry| {
        agents::named(&entry.info.agent).is_some() && suspects.contains(&entry.process.pid)
    };
    match super::entries(snapshots).find(is_around) {
        Some(SessionEntry { info, process, .. }) => bail!(
            "this command runs inside an agent ({}, pid {}), which may not answer for you; \
             run it in a terminal of your own",
            plain(&info.agent),
            process.pid
        ),
        None => Ok(()),
    }
}
