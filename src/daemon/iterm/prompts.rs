//! iTerm2's prompt events, written to the journal as a shell's own hooks would write them.

use std::sync::Arc;

use anyhow::Result;
use chrono::Utc;
use parking_lot::Mutex;

use crate::agents::shell;
use crate::journal::record::{Entry, Hook, Kind, Record, Report};
use crate::launch;
use crate::platform::paths::Paths;
use crate::platform::process::ProcessId;
use crate::terminals::Pane;
use crate::terminals::iterm2::{Client, Prompt, session_process};
use crate::tracking::{Facts, Role, Roster};

#[derive(Clone)]
pub struct Shells {
    pub paths: Paths,
    pub roster: Arc<Mutex<Roster>>,
}

impl Shells {
    /// An error means that the connection is lost.
    pub async fn record(&self, client: &Client, session: String, prompt: Prompt) -> Result<()> {
        let pane = Pane::Iterm2(session.clone());
        let reports_itself = |facts: &Facts| {
            facts.role == Role::Shell
                && facts.thread.is_none()
                && facts.pane.as_ref() == Some(&pane)
        };
        let report = match prompt {
            Prompt::SessionEnded => {
                self.close(|other| other == session);
                return Ok(());
            }
            _ if self.all().iter().any(|(_, facts)| reports_itself(facts)) => return Ok(()),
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
        for (process, facts) in self.all() {
            if let Some(Pane::Iterm2(session)) = facts.pane
                && facts.thread.as_ref() == Some(&session)
                && is_gone(&session)
            {
                self.write(process, session, Report { kind: Kind::Closed, ..Report::default() });
            }
        }
    }

    fn all(&self) -> Vec<(ProcessId, Facts)> {
        let roster = self.roster.lock();
        let may_matter = |facts: &Facts| facts.role == Role::Shell || facts.thread.is_some();
        let sessions = roster.sessions().filter(|(_, tracked)| may_matter(&tracked.facts));
        sessions.map(|(process, tracked)| (process, tracked.facts.clone())).collect()
    }

    fn write(&self, ProcessId { pid, started }: ProcessId, session: String, report: Report) {
        let (pane, report) =
            (Some(Pane::Iterm2(session.clone())), Report { thread: Some(session), ..report });
        let hook = Hook { agent: shell::AGENT.name.into(), pid, started, pane, report };
        if let Err(error) =
            launch::deliver(&self.paths, &Record::new(Utc::now(), Entry::Hook(Box::new(hook))))
        {
            tracing::warn!(%error, "cannot write the journal");
        }
    }
}
