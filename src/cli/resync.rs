//! `headsup resync`: repaints by every route.

use std::io::Write;
use std::path::Path;

use anyhow::Result;

use super::output::Out;
use crate::hosts::{PaintFeed, TargetView, Views, local};
use crate::platform::paths::Paths;
use crate::protocol::control::{self, Request};
use crate::settings::{Loaded, Settings};
use crate::terminals;
use crate::terminals::tty::{self, Marks};

pub async fn run(paths: &Paths, out: &mut Out) -> Result<()> {
    let settings = Loaded::read(paths).settings;
    let views = views(paths, &settings)?;
    let mut lines = match control::ask::<()>(paths, &Request::Repaint).await {
        Ok(()) => vec!["daemon: repainting every pane".to_owned()],
        Err(_) => without_daemon(paths, &views, &settings).await?,
    };
    lines.extend(this_tty(&views).await);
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

/// Returns a line for each route that it tried.
async fn without_daemon(paths: &Paths, views: &Views, settings: &Settings) -> Result<Vec<String>> {
    let panes = PaintFeed::default().read(views, |_| true);
    let outcomes = terminals::repaint_once(panes, paths, settings).await?;
    Ok(outcomes.into_iter().map(|(route, result)| describe(route, result)).collect())
}

/// Also clears a colour that is stuck on a pane with no session.
async fn this_tty(views: &Views) -> Option<String> {
    let pane = terminals::current_pane()?;
    let paint = views.of_pane(&pane).and_then(TargetView::shown_paint);
    let marks = Marks::of(&pane, paint)?;
    let sequences = marks.sequences(paint) + &marks.end_of_attention();
    // Inside a session this command has no terminal of its own.
    let device = paint.and_then(|paint| tty::device(&pane, paint)).unwrap_or(Path::new("/dev/tty"));
    Some(describe("tty", tty::write_with_retries(device, &sequences).await.map_err(Into::into)))
}

fn describe(route: &str, result: Result<()>) -> String {
    match result {
        Ok(()) => format!("{route}: repainted"),
        Err(error) => format!("{route}: {error:#}"),
    }
}
