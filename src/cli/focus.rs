//! `headsup focus`.

use std::io::Write;

use anyhow::{Context, Result};

use super::output::Out;
use super::sessions;
use crate::domain::HostId;
use crate::hosts::remote::terminal_command;
use crate::platform::command::shell_line;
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
    if let Some(host) = session.host.as_ref().filter(|_| focused == Focused::Detached) {
        return attach_in_a_new_tab(session, host, paths).await;
    }
    if focused == Focused::Detached
        && let Some(command) = terminals::of(&pane).attach_command(&pane)
    {
        writeln!(out, "Nobody is attached. To get there: {command}")?;
    }
    Ok(())
}

/// The command comes from the settings. Its id is digits that this machine has put together.
async fn attach_in_a_new_tab(session: &Session, host: &HostId, paths: &Paths) -> Result<()> {
    let settings = Loaded::read(paths).settings;
    let id = session.id.split('@').next().unwrap_or_default();
    let words = settings.hosts.called(host.as_str());
    let words = words.and_then(|host| terminal_command(host, &["serve", "--attach", id]));
    let words = words.with_context(|| {
        format!("no tab here shows it; log in to {host}, and run `headsup focus {id}` there")
    })?;
    let pane = super::new_tab::run(&words, paths).await.with_context(|| {
        let command = shell_line(&words);
        format!("no tab here shows it; to get there, run `{command}`. None could be opened")
    })?;
    control::ask::<Focused>(paths, &Request::Focus(pane)).await.map(drop)
}
