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
    clients: BTreeMap<String, Client>,
    /// The first paint clears what an earlier daemon has left, before these have been read.
    earlier_servers: Vec<ServerId>,
}

struct Client {
    server: ServerId,
    is_listed: bool,
    check: Option<FreezeCheck>,
}

impl FreezeChecks {
    pub fn load(state_dir: &Path) -> Self {
        let earlier_servers = tmux::servers_in_use(state_dir).unwrap_or_default();
        Self { clients: BTreeMap::new(), earlier_servers }
    }

    pub fn before_writes(&mut self, hosts: &HostTerminals) {
        self.clients.values_mut().for_each(|client| client.is_listed = false);
        for (tty, it) in hosts.iter().filter(|(_, it)| it.terminal == tmux::NAME && !it.is_control)
        {
            let client = Client { server: it.server.clone(), is_listed: true, check: None };
            self.clients.insert(tty.clone(), client);
        }
        for client in self.clients.values_mut() {
            client.check = FreezeCheck::begin(&client.server);
        }
    }

    /// The checks to run, by the tty or the socket that each is for. `is_due` tells whether a write
    /// to a tty is still to come.
    pub fn after_writes(
        &mut self,
        reached: &BTreeSet<PathBuf>,
        is_due: impl Fn(&Path) -> bool,
    ) -> Vec<(PathBuf, BoxFuture<'static, ()>)> {
        let mut checks = Vec::new();
        for server in self.earlier_servers.drain(..) {
            let socket = server.socket.clone();
            checks.push((socket, tmux::restart_any_frozen(server, reached.clone()).boxed()));
        }
        self.clients.retain(|tty, client| {
            if let Some(check) = client.check.take()
                && reached.contains(Path::new(tty))
                && check.is_needed()
            {
                checks.push((tty.into(), check.run(tty.clone()).boxed()));
            }
            client.is_listed || is_due(Path::new(tty))
        });
        checks
    }
}
