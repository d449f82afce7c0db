//! Showing a pane in the right client, and raising the terminal around that client.

use anyhow::{Context, Result};
use chrono::Utc;

use super::client::{Client, words};
use super::snapshot::{Snapshot, Viewer};
use super::{NAME, frozen};
use crate::domain::PaneId;
use crate::protocol::control::Focused;
use crate::terminals::of;
use crate::terminals::terminal::{Connections, Unsupported};

/// A client that had input within this many seconds is the one that the user sits at.
const JUST_TYPED: i64 = 5;

/// With no client attached it only selects the pane.
pub async fn focus(mut client: Client, pane: &PaneId, daemon: &dyn Connections) -> Result<Focused> {
    let snapshot = Snapshot::read(&mut client).await?;
    let sessions = &snapshot.panes.get(&pane.id).context("that tmux pane is gone")?.sessions;
    let viewers = snapshot.viewers.iter().filter(|viewer| !viewer.tty.is_empty());
    let best = viewers.clone().max_by_key(|it| (sessions.contains(&it.session), it.activity));
    client.run(commands_to_show(&pane.id, sessions, best)).await?;
    let Some(best) = best else { return Ok(Focused::Detached) };

    let is_in_use = |viewer: &&Viewer| {
        viewer.activity > best.activity && Utc::now().timestamp() - viewer.activity <= JUST_TYPED
    };
    let in_use = viewers.filter(is_in_use).max_by_key(|viewer| viewer.activity);
    let shown = match (raise(best, pane, daemon).await, in_use) {
        (Ok(true), _) | (Ok(false), None) => Ok(()),
        // The pane shows only where the user may not look, as in a forgotten ssh connection.
        (_, Some(viewer)) => {
            client.run(commands_to_show(&pane.id, sessions, Some(viewer))).await.map(drop)
        }
        // A terminal that is in front already needs no raising.
        (Err(_), None) if best.is_focused => Ok(()),
        (Err(error), None) => {
            Err(error.context("tmux shows the pane, but its window cannot be raised"))
        }
    };
    // Several terminals are found or raised by a write to the client's device.
    if best.host.is_some() && !best.is_control {
        frozen::restart_if_frozen(&mut client, &best.tty).await;
    }
    shown.map(|()| Focused::Shown)
}

/// `sessions` are those that have the pane.
fn commands_to_show(pane: &str, sessions: &[String], viewer: Option<&Viewer>) -> Vec<Vec<String>> {
    let select = |window: &str| {
        vec![words(["select-window", "-t", window]), words(["select-pane", "-t", pane])]
    };
    match viewer {
        // Not switched, since tmux takes a client that it has switched for focused. The session is
        // named, since each one in a group has its own current window.
        Some(viewer) if sessions.contains(&viewer.session) => {
            select(&format!("{}:.{pane}", viewer.session))
        }
        Some(viewer) => {
            [select(pane), vec![words(["switch-client", "-c", &viewer.tty, "-t", pane])]].concat()
        }
        None => select(pane),
    }
}

/// `Ok(false)` if the client's terminal has no way to be raised.
async fn raise(viewer: &Viewer, pane: &PaneId, daemon: &dyn Connections) -> Result<bool> {
    if let Some(host) = viewer.host.as_ref().filter(|host| host.terminal != NAME) {
        match of(host).focus(host, Some((pane, &viewer.tty)), daemon).await {
            Err(error) if error.is::<Unsupported>() => {}
            raised => return raised.map(|_| true),
        }
    }
    // The client may be in iTerm2 although its environment does not say so.
    Ok(daemon.activate(pane, Some(&viewer.tty)).await.is_ok())
}
