//! `headsup explain`.

use std::io::Write;

use anyhow::Result;
use chrono::Local;

use super::output::{self, BOLD, Cell, Column, DIM, Out};
use super::sessions;
use crate::platform::paths::Paths;
use crate::protocol::report::{Session, Step};
use crate::settings::Loaded;

#[derive(clap::Args)]
pub struct Args {
    /// A pane, or a session's name or pid; by default, this pane
    pane: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args, paths: &Paths, out: &mut Out) -> Result<()> {
    let all = sessions::status(paths, &Loaded::read(paths).settings).await.sessions;
    let sessions = sessions::select(all, args.pane.as_deref())?;
    if args.json {
        return output::json(out, &serde_json::json!({"sessions": sessions}));
    }
    for session in sessions {
        let detail = session.detail.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
        let Session { name, pid, state, .. } = &session;
        writeln!(out, "{BOLD}{name}{BOLD:#}, pid {pid}: {state}{detail}")?;
        if session.history.is_empty() {
            writeln!(out, "Nothing has changed since the daemon started.")?;
            continue;
        }
        let columns = [Column::Number("TIME"), Column::Text("EVENT"), Column::Text("EFFECT")];
        output::table(out, &columns, session.history.into_iter().map(row).collect())?;
    }
    Ok(())
}

fn row(step: Step) -> Vec<Cell> {
    let effect = match step.ignored {
        Some(reason) => Cell::styled(format!("ignored: {reason}"), DIM),
        None => {
            format!("{} → {}", step.from.unwrap_or_default(), step.to.unwrap_or_default()).into()
        }
    };
    let time = step.at.with_timezone(&Local).format("%H:%M:%S%.3f");
    vec![time.to_string().into(), step.event.into(), effect]
}
