//! `headsup focus`.

use std::io::Write;

use anyhow::{Context, Result};

use super::output::Out;
use super::sessions;
use crate::platform::paths::Paths;
use crate::protocol::control::{self, Focused, Request};
use crate::protocol::report::Session;
use crate::settings::Loaded;
use crate::terminals;

#[derive(clap::Args)]
pub struct Args {
    /// A session's name, pid or pane
    name: String,
}

pub async fn run(args: Args, paths: &Paths, out: &mut Out) -> Result<()> {
    let all = sessions::status(paths, &Loaded::read(paths).settings).await.sessions;
    let mut named = sessions::called(all, &args.name);
    // A headless run has its project's name too, but no pane to go to.
    if named.iter().any(|session| session.address.is_some()) {
        named.retain(|session| session.address.is_some());
    }
    go_to(&sessions::select(named, Some(&args.name))?[0], paths, out).await
}

pub async fn go_to(session: &Session, paths: &Paths, out: &mut Out) -> Result<()> {
    let pane = session.address.clone().context("that session has no pane")?;
    let focused: Focused = control::ask(paths, &Request::Focus(pane.clone())).await?;
    if focused == Focused::Detached
        && let Some(command) = terminals::of(&pane).attach_command(&pane)
    {
        writeln!(out, "Nobody is attached. To get there: {command}")?;
    }
    Ok(())
}
