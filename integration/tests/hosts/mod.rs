//! Following another machine, over a real ssh and sshd.

mod acting;
mod adding;
mod faults;
mod panes;
mod restore;
mod untrusted;
mod usage;

use crate::support::sandbox::{Running, Sandbox};
use crate::support::sshd::Sshd;

/// Each notification adds its title to `told` at once.
const TELL: &str = "[notifications]\nafter = 0\ncommand = 'echo $HEADSUP_TITLE >> ~/told'\n";

/// Two machines, of which `here` knows the other as `devbox`, behind the relay.
struct Machines {
    sshd: Sshd,
    here: Sandbox,
    there: Sandbox,
}

impl Machines {
    fn new() -> Self {
        Self::of(Sandbox::new(), Sandbox::new())
    }

    fn of(here: Sandbox, there: Sandbox) -> Self {
        let sshd = there.sshd();
        here.know_host("devbox", &sshd, sshd.relay_port);
        for sandbox in [&here, &there] {
            sandbox.configure(TELL);
            sandbox.no_start_on_demand();
        }
        Self { sshd, here, there }
    }

    /// Returns the daemons, this machine's first.
    fn connect(&self) -> [Running; 2] {
        let daemons = [self.here.daemon(), self.there.daemon()];
        self.here.headsup(&["host", "add", "devbox"]);
        daemons
    }
}
