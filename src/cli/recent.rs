//! `headsup recent`: the sessions that have ended.

use std::io::{self, IsTerminal, Write};

use anyhow::{Context, Result, ensure};
use chrono::Utc;
use serde_json::json;

use super::output::{self, Cell, Column, DIM, Out};
use super::status::age;
use crate::domain::text::counted;
use crate::hosts::local;
use crate::hosts::local::recent::{Archive, EndedSession, RecentSession};
use crate::platform::files;
use crate::platform::paths::Paths;
use crate::platform::stored::Stored;
use crate::protocol::journal::record::{Entry, Record};
use crate::protocol::launch;

#[derive(clap::Args)]
pub struct Args {
    /// Show only those whose title, folder, branch, label or agent has all of these words
    search: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Forget them all, also those that `restore` offers. The agents' own transcripts stay
    #[arg(long, conflicts_with_all = ["search", "json"])]
    clear: bool,
}

pub async fn run(args: Args, paths: &Paths, out: &mut Out) -> Result<()> {
    let mut sessions = local::read_recent(paths).await?.sessions;
    if args.clear {
        let offered = sessions.iter().filter(|it| it.offered_since.is_some()).count();
        if offered > 0 && io::stdin().is_terminal() {
            let sessions = counted(offered, "session");
            let question = format!("{sessions} can still be restored. Forget those too?");
            ensure!(output::confirm(out, &question)?, "nothing was deleted");
        }
        // The journal covers those that the daemon has yet to write down.
        launch::deliver(paths, &Record::new(Utc::now(), Entry::RecentCleared))
            .context("cannot write the journal")?;
        files::remove(&paths.state(Archive::FILE))?;
        return Ok(writeln!(out, "The list of ended sessions is deleted.")?);
    }
    let search = args.search.join(" ");
    sessions.retain(|session| session.matches(&search));
    if args.json {
        let sessions: Vec<_> = sessions.iter().map(RecentSession::from).collect();
        return output::json(out, &json!({"sessions": sessions}));
    }
    if sessions.is_empty() {
        let which = if search.is_empty() { "" } else { " that matches" };
        return Ok(writeln!(out, "No session{which} has ended in the last 30 days.")?);
    }
    use Column::{Number, Text, Word};
    let columns =
        [Word("ID"), Number("AGO"), Text("SESSION"), Text("TITLE"), Text("BRANCH"), Text("FOLDER")];
    let row = |session: &EndedSession| {
        vec![
            Cell::styled(session.short_id(), DIM),
            age(session.ended_at.timestamp()).into(),
            name_with_agent(session).into(),
            session.title.as_deref().unwrap_or_default().into(),
            session.branch.as_deref().unwrap_or_default().into(),
            Cell::styled(paths.abbreviate(&session.cwd), DIM),
        ]
    };
    output::sparse_table(out, &columns, sessions.iter().map(row).collect())?;
    Ok(output::note(out, "", "`headsup resume ID` brings one back.")?)
}

pub fn name_with_agent(session: &EndedSession) -> String {
    match session.agent == crate::agents::DEFAULT.name() {
        true => session.name(),
        false => format!("{} ({})", session.name(), session.agent),
    }
}
