//! Painting with no daemon.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow};

use super::list::TERMINALS;
use super::tty::{self, Route};
use super::{PaintChange, Unsupported, tmux};
use crate::platform::paths::Paths;
use crate::settings::Settings;

/// Does once what the daemon's painters would. Returns the outcome of each route that it tried.
pub async fn repaint_once(
    panes: Vec<PaintChange>,
    paths: &Paths,
    settings: &Settings,
) -> Result<Vec<(&'static str, Result<()>)>> {
    // Read first, since a server is forgotten once it has been cleared.
    let tmux_servers = tmux::servers_in_use(&paths.state_dir)?;
    let mut outcomes = Vec::new();
    let mut painted = Vec::new();
    for terminal in TERMINALS {
        let own = panes.iter().filter(|it| it.pane.terminal == terminal.name()).cloned().collect();
        let results = match terminal.paint_once(own, paths, settings).await {
            Err(error) if error.is::<Unsupported>() => continue,
            results => results?,
        };
        painted.extend(results.iter().all(Result::is_ok).then(|| terminal.name()));
        outcomes.extend(results.into_iter().map(|result| (terminal.title(), result)));
    }
    let mut painter = tty::Painter::load(paths.state_dir.clone())?;
    let had_paint = painter.has_paint_to_undo();
    panes.into_iter().for_each(|change| painter.want(change.pane, change.paint));
    let mut written_to = BTreeSet::new();
    let stayed_busy = tty::retry_while(|| {
        painter.paint(|pane| match painted.contains(&&*pane.terminal) {
            true => Route::Api,
            false => Route::Tty,
        });
        let writes = painter.take_writes();
        written_to.extend(writes.reached);
        writes.was_busy
    })
    .await;
    for server in tmux_servers {
        tmux::restart_any_frozen(server, written_to.clone()).await;
    }
    if stayed_busy {
        let problem = anyhow!("a terminal takes no output; if Ctrl-S has paused it, press Ctrl-Q");
        outcomes.push(("escape sequences", Err(problem)));
    } else if had_paint || painter.has_paint_to_undo() {
        outcomes.push(("escape sequences", Ok(())));
    }
    Ok(outcomes)
}
