//! Opening a tab for a command that may run in no pane, as from a key binding, the tray or a click.

use anyhow::{Result, anyhow};

use crate::domain::PaneId;
use crate::platform::paths::Paths;
use crate::terminals::{Instance, NewTab, Opener, current_pane};

/// Runs `words` in a new tab of the terminal that the user is most likely in.
pub async fn run(words: &[String], paths: &Paths) -> Result<PaneId> {
    let here = current_pane();
    let mut refusal = anyhow!("no terminal here can be asked for one");
    for instance in here.iter().map(Instance::of).chain(others(paths)) {
        match instance.terminal().opener(instance.server.as_ref(), &paths.home).await {
            Ok(mut opener) => {
                let beside = here.as_ref().filter(|pane| Instance::of(pane) == instance);
                let tab = NewTab { beside, like: None, directory: &paths.home };
                let pane = opener.open_tab(tab).await?;
                <dyn Opener>::run(opener.as_mut(), &pane, words).await?;
                return Ok(pane);
            }
            Err(error) => refusal = error,
        }
    }
    Err(refusal)
}

fn others(paths: &Paths) -> Vec<Instance> {
    let [own, known] = super::tmux::servers_at_hand(paths);
    let first = Instance::listable(&own, cfg!(target_os = "macos"));
    first.chain(Instance::listable(&known, false)).collect()
}
