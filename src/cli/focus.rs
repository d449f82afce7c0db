//! `headsup focus`.

use std::io::Write;

use anyhow::{Context, Result};

use super::output::Out;
use super::sessions;
use crate::control::{self, Focused, Request};
use crate::platform::command::shell_word;
use crate::platform::paths::Paths;
use crate::report::Session;
use crate::settings::Loaded;
use crate::terminals::Pane;

#[derive(clap::Args)]
pub struct Args {
    /// A session's label, pid or pane; of several that match, the most urgent is taken
    name: String,
}

pub async fn run(args: Args, paths: &Paths, out: &mut Out) -> Result<()> {
    let all = sessions::status(paths, &Loaded::read(paths).settings).await.sessions;
    let mut named = sessions::select(all, Some(&args.name))?;
    named.sort_by_key(|session| session.address.is_none());
    go_to(&named[0], paths, out).await
}

pub async fn go_to(session: &Session, paths: &Paths, out: &mut Out) -> Result<()> {
    let pane = session.address.clone().context("that session has no pane")?;
    let focused: Focused = control::ask(paths, &Request::Focus(pane.clone())).await?;
    if let (Focused::Detached, Pane::Tmux { server, id }) = (focused, pane) {
        let socket = shell_word(&server.socket.to_string_lossy());
        writeln!(out, "Nobody is attached. To get there: tmux -S {socket} attach -t {id}")?;
    }
    Ok(())
}
