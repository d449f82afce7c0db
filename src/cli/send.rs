//! `headsup send`.

use anyhow::{Result, anyhow};

use super::sessions;
use crate::domain::Prompt;
use crate::platform::paths::Paths;
use crate::protocol::control::{self, Request};
use crate::settings::Loaded;

#[derive(clap::Args)]
pub struct Args {
    /// The session's name, id or pane
    name: String,
    /// The prompt, which may have several lines
    #[arg(allow_hyphen_values = true)]
    text: String,
}

pub async fn run(Args { name, text }: Args, paths: &Paths) -> Result<()> {
    // The daemon checks too, but could not read a text that is far too long.
    Prompt::new(&text).map_err(|why| anyhow!("nothing was typed: {why}"))?;
    let all = sessions::status(paths, &Loaded::read(paths).settings).await.sessions;
    let session = sessions::select(all, Some(&name))?.remove(0).id;
    control::ask(paths, &Request::Send { session, text }).await
}
