//! Painting with no daemon.

use anyhow::Result;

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
    painter.paint(|pane| match painted.contains(&&*pane.terminal) {
        true => Route::Api,
        false => Route::Tty,
    });
    let written_to = painter.take_writes().reached;
    for server in tmux_servers {
        tmux::restart_any_frozen(server, &written_to).await;
    }
    if had_paint || painter.has_paint_to_undo() {
        outcomes.push(("escape sequences", Ok(())));
    }
    Ok(outcomes)
}
