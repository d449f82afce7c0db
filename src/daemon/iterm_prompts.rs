//! iTerm2's prompt events, written to the journal as a shell's own hooks would write them.

use anyhow::Result;
use chrono::Utc;
use tokio::sync::watch;

use crate::agents::shell;
use crate::journal::record::{Entry, Hook, Kind, Record, Report};
use crate::launch;
use crate::platform::paths::Paths;
use crate::platform::process::ProcessId;
use crate::terminals::Pane;
use crate::terminals::iterm2::{Client, Prompt};
use crate::tracking::{Role, Views};

/// An error means that the connection is lost.
pub async fn record(
    client: &Client,
    paths: &Paths,
    views: &watch::Receiver<Views>,
    session: String,
    prompt: Prompt,
) -> Result<()> {
    let pane = Pane::Iterm2(session.clone());
    let known = views
        .borrow()
        .0
        .values()
        .flat_map(|view| &view.sessions)
        .find(|other| other.facts.role == Role::Shell && other.pane() == Some(&pane))
        .cloned();
    let (report, process) = match (prompt, known) {
        // That shell reports its own commands.
        (_, Some(known)) if known.facts.thread.is_none() => return Ok(()),
        (Prompt::SessionEnded, None) => return Ok(()),
        (Prompt::SessionEnded, Some(known)) => {
            (Report { kind: Kind::Closed, ..Report::default() }, Some(known.process))
        }
        (Prompt::Started(command), _) => {
            with_place(client, &session, shell::started(&command)).await?
        }
        (Prompt::Ended(status), _) => with_place(client, &session, shell::ended(status)).await?,
    };
    if let Some(ProcessId { pid, started }) = process {
        let report = Report { thread: Some(session), ..report };
        let hook = Hook { agent: shell::AGENT.name.into(), pid, started, pane: Some(pane), report };
        if let Err(error) =
            launch::deliver(paths, &Record::new(Utc::now(), Entry::Hook(Box::new(hook))))
        {
            tracing::warn!(%error, "cannot write the journal");
        }
    }
    Ok(())
}

async fn with_place(
    client: &Client,
    session: &str,
    report: Report,
) -> Result<(Report, Option<ProcessId>)> {
    let [pid, path] = client.variables(session, ["pid", "path"]).await?;
    // On macOS a session's first process is `login`, which belongs to root and cannot be watched.
    // The daemon stands in for it, and the session's end is reported by iTerm2.
    let root = pid.as_u64().and_then(|pid| ProcessId::of(pid.try_into().ok()?));
    Ok((
        Report { cwd: path.as_str().map(Into::into), ..report },
        root.or_else(|| ProcessId::of(std::process::id())),
    ))
}
