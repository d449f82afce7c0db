//! `headsup label`.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use chrono::Utc;

use super::output::Out;
use super::sessions;
use crate::domain::text::plain;
use crate::hosts::local;
use crate::platform::paths::Paths;
use crate::protocol::journal::record::{Entry, Record};
use crate::protocol::launch;
use crate::protocol::report::Session;
use crate::settings::Loaded;

const MAX_CHARS: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    /// The name; with none, the present one is shown
    text: Vec<String>,
    /// Name this session's pane instead of the one that you are in
    #[arg(long, short, value_name = "NAME")]
    session: Option<String>,
    /// Go back to the project's name
    #[arg(long, conflicts_with = "text")]
    clear: bool,
}

pub async fn run(args: Args, paths: &Paths, out: &mut Out) -> Result<()> {
    let (pane, subject) = match &args.session {
        Some(name) => {
            let all = sessions::status(paths, &Loaded::read(paths).settings).await.sessions;
            let Session { name, address, host, .. } = sessions::select(all, Some(name))?.remove(0);
            ensure!(host.is_none(), "{name} is on another machine; run `headsup label` there");
            (address.with_context(|| format!("{name} has no pane to label"))?, name)
        }
        None => (sessions::this_pane()?, "This pane".into()),
    };
    if args.text.is_empty() && !args.clear {
        let registry = local::read(paths, Loaded::read(paths).settings.sessions.rules())?;
        let label = registry.labels.get(&pane).map(|it| it.text.clone());
        let label = label.unwrap_or_else(|| format!("{subject} has no label."));
        return Ok(writeln!(out, "{label}")?);
    }
    let text = Some(plain(&args.text.join(" ")).trim().to_owned()).filter(|text| !text.is_empty());
    ensure!(
        text.as_ref().is_none_or(|text| text.chars().count() <= MAX_CHARS),
        "a label has at most {MAX_CHARS} characters"
    );
    // Through the journal, so that it works with the daemon down.
    launch::deliver(paths, &Record::new(Utc::now(), Entry::Label { pane, text: text.clone() }))
        .context("cannot write the journal")?;
    match text {
        Some(text) => writeln!(out, "{subject} is now \"{text}\".")?,
        None => writeln!(out, "{subject} goes by its project's name.")?,
    }
    Ok(())
}
