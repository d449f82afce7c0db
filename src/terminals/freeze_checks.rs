//! Follows each write to the terminal of a tmux client with a check that its screen is not frozen.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::HostTerminals;
use super::tmux::{self, FreezeCheck};
use crate::domain::ServerId;

pub struct FreezeChecks {
    /// By tty. A client is kept after its server's last session, until its colour has been cleared.
    clients: BTreeMap<String, ServerId>,
    /// The first paint clears what an earlier daemon has left, before these have been read.
    earlier_servers: Vec<ServerId>,
}

impl FreezeChecks {
    pub fn load(state_dir: &Path) -> Self {
        let earlier_servers = tmux::servers_in_use(state_dir).unwrap_or_default();
        Self { clients: BTreeMap::new(), earlier_servers }
    }

    /// Begins a check for each client whose tty `is_due` a write.
    pub fn before_writes(
        &mut self,
        hosts: &HostTerminals,
        is_due: impl Fn(&Path) -> bool,
    ) -> Vec<(String, FreezeCheck)> {
        let listed = hosts.iter().filter(|(_, it)| it.terminal == tmux::NAME && !it.is_control);
        self.clients.retain(|tty, _| is_due(Path::new(tty)));
        self.clients.extend(listed.map(|(tty, it)| (tty.clone(), it.server.clone())));
        let due = self.clients.iter().filter(|(tty, _)| is_due(Path::new(tty)));
        due.filter_map(|(tty, server)| Some((tty.clone(), FreezeCheck::begin(server)?))).collect()
    }

    /// The checks to run, by the tty or the socket that each is for.
    pub fn after_writes(
        &mut self,
        begun: Vec<(String, FreezeCheck)>,
        reached: &BTreeSet<PathBuf>,
    ) -> Vec<(PathBuf, BoxFuture<'static, ()>)> {
        let mut checks = Vec::new();
        for server in self.earlier_servers.drain(..) {
            let socket = server.socket.clone();
            checks.push((socket, tmux::restart_any_frozen(server, reached.clone()).boxed()));
        }
        for (tty, check) in begun {
            if reached.contains(Path::new(&tty)) && check.is_needed() {
                checks.push((PathBuf::from(&tty), check.run(tty).boxed()));
            }
        }
        checks
    }
}
