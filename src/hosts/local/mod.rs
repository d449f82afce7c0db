//! This machine's sessions. The [`Collector`] reads what agents leave on disk into the
//! [`SessionRegistry`], and [`LocalHost`] runs it whenever there is cause to.

#[cfg(test)]
mod accuracy_tests;
mod checkpoint;
mod collector;
mod host;
mod listener;
pub mod recent;
mod registry;
mod source;
#[cfg(test)]
mod trace_tests;

use anyhow::Result;
use tokio::task::spawn_blocking;

use crate::domain::Rules;
use crate::platform::paths::Paths;
use crate::protocol::control::{self, Request};
pub use checkpoint::Checkpoint;
pub use collector::{Collector, refusal};
pub use host::LocalHost;
pub use registry::SessionRegistry;

/// The sessions as a daemon would find them on starting, for a command that has none. It writes nothing.
pub fn read(paths: &Paths, rules: Rules) -> Result<SessionRegistry> {
    Ok(Collector::restore(paths, rules)?.1)
}

/// The sessions that have ended, with or without a daemon.
pub async fn read_recent(paths: &Paths) -> Result<recent::Archive> {
    // A session that has come and gone since the last checkpoint is only in the daemon's memory.
    control::ask::<()>(paths, &Request::Save).await.ok();
    let paths = paths.clone();
    // In this order, since the daemon moves a session from the checkpoint to the archive.
    spawn_blocking(move || recent::read(&paths, &mut read(&paths, Rules::default())?)).await?
}
