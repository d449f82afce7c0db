//! `headsup resync`: repaints by every route.

use std::io::Write;
use std::path::Path;

use anyhow::Result;

use super::output::Out;
use crate::domain::PaneId;
use crate::hosts::{Views, local};
use crate::platform::paths::Paths;
use crate::protocol::control::{self, Request};
use crate::settings::{Loaded, Settings};
use crate::terminals::iterm2::{self, DesiredPaints, Painter, Refusal};
use crate::terminals::tmux::{self, DesiredPaint, Server, TmuxHostTerminals};
use crate::terminals::tty::{self, Marks, Route};
use crate::terminals::{escapes, kitty};

pub async fn run(paths: &Paths, out: &mut Out) -> Result<()> {
    let settings = Loaded::read(paths).settings;
    let views = views(paths, &settings)?;
    let mut lines = match control::ask::<()>(paths, &Request::Repaint).await {
        Ok(()) => vec!["daemon: repainting every pane".to_owned()],
        Err(_) => without_daemon(paths, &views, &settings).await?,
    };
    lines.extend(this_tty(&views));
    if lines.is_empty() {
        lines.push("There is nothing to paint.".into());
    }
    Ok(writeln!(out, "{}", lines.join("\n"))?)
}

fn views(paths: &Paths, settings: &Settings) -> Result<Views> {
    if paths.disabled_switch().exists() {
        return Ok(Views::default());
    }
    let registry = local::read(paths, settings.sessions.rules())?;
    Ok(Views::of(&registry.snapshots(), settings, &paths.home))
}

/// Clears what an earlier daemon, or a resync with none, has painted.
pub async fn clear_without_daemon(paths: &Paths) -> Result<()> {
    without_daemon(paths, &Views::default(), &Loaded::read(paths).settings).await.map(drop)
}

/// Does once what the daemon's terminal actors would. Returns a line for each route that it tried.
async fn without_daemon(paths: &Paths, views: &Views, settings: &Settings) -> Result<Vec<String>> {
    let outcome = |route: &str, result: Result<()>| match result {
        Ok(()) => format!("{route}: repainted"),
        Err(error) => format!("{route}: {error:#}"),
    };
    let mut lines = Vec::new();

    let mut by_server = views.tmux_paints();
    let here =
        if let Some(PaneId::Tmux { server, .. }) = PaneId::here() { Some(server) } else { None };
    for server in tmux::servers_in_use(&paths.state_dir)?.into_iter().chain(here) {
        by_server.entry(server).or_default();
    }
    for (server, paints) in by_server {
        let jump = (!paints.is_empty() && settings.tmux.set_up).then(tmux::jump).transpose()?;
        let on_change = (!paints.is_empty()).then(|| tmux::on_change(paths)).transpose()?;
        lines.push(outcome(
            "tmux",
            Server::apply_once(server, &DesiredPaint { paints, on_change, jump, frame: None })
                .await,
        ));
    }

    let mut painter = Painter::load(paths.state_dir.clone())?;
    let in_iterm2 = views.panes().filter(|(pane, _)| matches!(pane, PaneId::Iterm2(_)));
    let paints =
        in_iterm2.map(|(pane, view)| (pane.to_string(), (view.paint.clone(), false))).collect();
    let desired_paints = DesiredPaints { paints, palette: settings.palette() };
    let mut has_api = true;
    if !desired_paints.paints.is_empty() || painter.has_paint_to_undo() {
        let paint = async {
            let refused =
                |refusal: Refusal| anyhow::anyhow!("{}; {}", refusal.cause(), refusal.cure());
            let client =
                iterm2::connect(&paths.home, std::sync::Arc::new(|| ())).await.map_err(refused)?;
            client.refresh().await?;
            painter.paint(&client, &desired_paints).await
        };
        let result = paint.await;
        has_api = result.is_ok();
        lines.push(outcome("iTerm2", result));
    }

    let panes = views.paints_with(&TmuxHostTerminals::new(), |_| true);
    let in_kitty = kitty::Painter::load(paths.state_dir.clone())?.paint(&panes).await;
    lines.extend(in_kitty.into_iter().map(|(_, result)| outcome("kitty", result)));

    let mut painter = tty::Painter::load(paths.state_dir.clone())?;
    let had_paint = painter.has_paint_to_undo();
    painter.paint(&panes, |pane| match pane {
        PaneId::Iterm2(_) if has_api => Route::Api,
        _ => Route::Tty,
    });
    if had_paint || painter.has_paint_to_undo() {
        lines.push(outcome("escape sequences", Ok(())));
    }
    Ok(lines)
}

/// Also clears a colour that is stuck on a pane with no session.
fn this_tty(views: &Views) -> Option<String> {
    let pane = PaneId::here()
        .filter(|pane| !matches!(pane, PaneId::Tmux { .. } | PaneId::Kitty { .. }))?;
    let paint = views.panes().find(|(other, _)| **other == pane).map(|(_, view)| &view.paint);
    // Inside a session this command has no terminal of its own.
    let device = paint.and_then(|paint| tty::device(&pane, paint)).unwrap_or(Path::new("/dev/tty"));
    Some(
        match tty::write(
            device,
            &(tty::sequences(paint, Marks::of(&pane, paint)) + &escapes::stop_bouncing()),
        ) {
            Ok(()) => "tty: repainted".into(),
            Err(error) => format!("tty: {error}"),
        },
    )
}
