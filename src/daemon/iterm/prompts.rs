//! iTerm2's prompt events, written to the journal as a shell's own hooks would write them.

use anyhow::Result;
use chrono::Utc;
use tokio::sync::watch;

use crate::agents::shell;
use crate::domain::PaneId;
use crate::hosts::{Role, SessionInfo, Snapshots};
use crate::platform::paths::Paths;
use crate::platform::process::ProcessId;
use crate::protocol::journal::record::{Entry, Hook, Kind, Record, Report};
use crate::protocol::launch;
use crate::terminals::iterm2::{self, Client, Prompt, session_process};

#[derive(Clone)]
pub struct Shells {
    pub paths: Paths,
    pub snapshots: watch::Receiver<Snapshots>,
}

impl Shells {
    /// An error means that the connection is lost.
    pub async fn record(&self, client: &Client, session: String, prompt: Prompt) -> Result<()> {
        let pane = iterm2::pane(&session);
        let reports_itself = |info: &SessionInfo| {
            info.role == Role::Shell && info.thread.is_none() && info.pane.as_ref() == Some(&pane)
        };
        let report = match prompt {
            Prompt::SessionEnded => {
                self.close(|other| other == session);
                return Ok(());
            }
            _ if self.all().iter().any(|(_, info)| reports_itself(info)) => return Ok(()),
            Prompt::Started(command) => shell::started(&command),
            Prompt::Ended(status) => shell::ended(status),
        };
        let [pid, path] = client.variables(&session, ["pid", "path"]).await?;
        let first = pid.as_u64().and_then(|pid| pid.try_into().ok());
        if let Some(process) = session_process(first) {
            self.write(process, session, Report { cwd: path.as_str().map(Into::into), ..report });
        }
        Ok(())
    }

    /// Ends our sessions that are named after an iTerm2 session which `is_gone`: those from prompt
    /// events and from the dashboard's hook.
    pub fn close(&self, is_gone: impl Fn(&str) -> bool) {
        for (process, info) in self.all() {
            if let Some(PaneId { id: session, .. }) =
                info.pane.filter(|it| it.terminal == iterm2::NAME)
                && info.thread.as_ref() == Some(&session)
                && is_gone(&session)
            {
                self.write(process, session, Report { kind: Kind::Closed, ..Report::default() });
            }
        }
    }

    fn all(&self) -> Vec<(ProcessId, SessionInfo)> {
        let snapshots = self.snapshots.borrow();
        let may_matter = |info: &SessionInfo| info.role == Role::Shell || info.thread.is_some();
        let entries = crate::hosts::entries(&snapshots);
        entries
            .filter(|it| it.remote.is_none() && may_matter(&it.info))
            .map(|it| (it.process, it.info.clone()))
            .collect()
    }

    fn write(&self, ProcessId { pid, started }: ProcessId, session: String, report: Report) {
        let (pane, report) =
            (Some(iterm2::pane(&session)), Report { thread: Some(session), ..report });
        let hook = Hook { agent: shell::NAME.into(), pid, started, pane, report };
        if let Err(error) =
            launch::deliver(&self.paths, &Record::new(Utc::now(), Entry::Hook(Box::new(hook))))
        {
            tracing::warn!(%error, "cannot write the journal");
        }
    }
}
