//! `headsup tmux init`.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anyhow::{Context, Result};

use super::output::Out;
use crate::control::{self, Request};
use crate::platform::command::{self, shell_word};
use crate::platform::paths::{Paths, sibling_program};
use crate::terminals::TmuxServer;
use crate::terminals::tmux::Server;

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
    let server = this_server()
        .await
        .context("no tmux server is running; put `run-shell 'headsup tmux init'` in tmux.conf")?;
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

async fn this_server() -> Option<TmuxServer> {
    if let Some(server) = std::env::var("TMUX").ok().as_deref().and_then(TmuxServer::from_variable)
    {
        return Some(server);
    }
    let ask = command::new("tmux", ["-u", "display-message", "-p", "#{socket_path},#{pid},0"]);
    TmuxServer::from_variable(command::stdout(ask, Duration::from_secs(3)).await.ok()?.trim_end())
}
