//! `headsup tmux init`.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anyhow::{Result, bail};

use super::output::Out;
use crate::control::{self, Request};
use crate::platform::command::{self, shell_word};
use crate::platform::paths::{Paths, sibling_program};
use crate::terminals::tmux::Server;
use crate::terminals::{Pane, TmuxServer};

const DEADLINE: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Set up badges, the summary, the spinner and the jump key in this tmux server
    Init,
}

pub async fn run(Args { action: Action::Init }: Args, paths: &Paths, out: &mut Out) -> Result<()> {
    let Some(server) = this_server().await else {
        bail!("no tmux server is running; {}", advice(paths)?)
    };
    let program = shell_word(&sibling_program("headsup")?.to_string_lossy());
    // Any output or failure would throw the user's pane into view mode.
    let shows_badges =
        Server::new(server).init(&format!("{program} next >/dev/null 2>&1 || true")).await?;
    let _ = control::ask::<()>(paths, &Request::Repaint).await;
    if io::stdout().is_terminal() && !shows_badges {
        writeln!(
            out,
            "Your window formats are your own, so add #{{E:@claude_badge_win}} to them."
        )?;
    }
    Ok(())
}

/// How to load the plugin. It names the program in full, since tmux's PATH may lack it.
pub fn advice(paths: &Paths) -> Result<String> {
    let program = sibling_program("headsup")?;
    let short = paths.abbreviate(&program);
    let word = if short.contains(|c: char| !c.is_alphanumeric() && !"~/._-".contains(c)) {
        shell_word(&program.to_string_lossy())
    } else {
        short
    };
    let line = shell_word(&format!("{word} tmux init").replace('#', "##"));
    Ok(format!("put this in tmux.conf, and reload it: run-shell {line}"))
}

/// Whether this command runs in a tmux that has not loaded the plugin.
pub async fn is_without_plugin() -> bool {
    let Some(Pane::Tmux { server, .. }) = Pane::here() else { return false };
    let mut ask = command::new("tmux", ["-S".as_ref(), server.socket.as_os_str()]);
    ask.args(["show", "-gqv", "@claude_badge_win"]);
    command::stdout(ask, DEADLINE).await.is_ok_and(|badge| badge.trim().is_empty())
}

async fn this_server() -> Option<TmuxServer> {
    if let Some(server) = std::env::var("TMUX").ok().as_deref().and_then(TmuxServer::from_variable)
    {
        return Some(server);
    }
    let ask = command::new("tmux", ["-u", "display-message", "-p", "#{socket_path},#{pid},0"]);
    TmuxServer::from_variable(command::stdout(ask, DEADLINE).await.ok()?.trim_end())
}
