//! `headsup tmux init`, and undoing it.

use std::time::Duration;

use anyhow::{Result, bail};

use crate::domain::ServerId;
use crate::platform::command::{self, shell_word};
use crate::platform::paths::{Paths, sibling_program};
use crate::protocol::control::{self, Request};
use crate::terminals::tmux::{self, Server};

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

pub async fn run(Args { action: Action::Init }: Args, paths: &Paths) -> Result<()> {
    let Some(server) = this_server().await else {
        bail!("no tmux server is running; {}", advice(paths)?)
    };
    tmux::add_initialized_server(&paths.state_dir, &server)?;
    // tmux.conf runs this at each reload. `enable` will set up the server that it has just recorded.
    if paths.disabled_switch().exists() {
        return Ok(());
    }
    Server::new(server).init().await?;
    let _ = control::ask::<()>(paths, &Request::Repaint).await;
    Ok(())
}

/// For `disable` and `uninstall`. A server that does not answer must not hold up either.
pub async fn undo_init(servers: Vec<ServerId>) {
    for server in servers {
        let _ = Server::new(server).undo_init().await;
    }
}

/// For `enable`.
pub async fn redo_init(paths: &Paths) -> Result<()> {
    for server in tmux::initialized_servers(&paths.state_dir)? {
        let _ = Server::new(server).init().await;
    }
    Ok(())
}

/// How to load the plugin. It names the program in full, since tmux's PATH may lack it.
fn advice(paths: &Paths) -> Result<String> {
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

async fn this_server() -> Option<ServerId> {
    if let Some(server) = std::env::var("TMUX").ok().as_deref().and_then(tmux::parse_server) {
        return Some(server);
    }
    let ask = command::new("tmux", ["-u", "display-message", "-p", "#{socket_path},#{pid},0"]);
    tmux::parse_server(command::stdout(ask, DEADLINE).await.ok()?.trim_end())
}

/// The server whose key binding runs this command, and those that headsup knows.
pub fn servers_at_hand(paths: &Paths) -> [std::collections::BTreeSet<ServerId>; 2] {
    let own = std::env::var("TMUX").ok().and_then(|it| tmux::parse_server(&it));
    let known =
        [tmux::initialized_servers, tmux::servers_in_use].map(|read| read(&paths.state_dir));
    [own.into_iter().collect(), known.into_iter().flatten().flatten().collect()]
}
