//! Restoring the sessions of other machines. A host brings back what its own terminals can open,
//! and each of the others gets a tab here.

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use futures_util::future::join_all;
use serde_json::{Value, json};

use super::questions;
use crate::cli::new_tab;
use crate::cli::output::{self, Cell, Column, DIM, GOOD, Out};
use crate::domain::text::counted;
use crate::hosts::remote::ended::{self, Offered};
use crate::hosts::remote::terminal_command;
use crate::platform::command::shell_line;
use crate::platform::paths::Paths;
use crate::settings::{Host, Loaded};

/// Logins that begin closer together may not be told apart.
const BETWEEN_TABS: Duration = Duration::from_secs(1);

pub struct HostOffer {
    host: Host,
    pub sessions: Vec<Offered>,
    /// For each session once it has been restored: its pane, or why it has none.
    outcomes: Vec<Result<String>>,
}

/// Of the hosts that can be reached, and have something to restore.
pub async fn offers(paths: &Paths) -> Vec<HostOffer> {
    let settings = Loaded::read(paths).settings;
    let offer = async |host: &Host| {
        let listed = ended::offered(host).await;
        let listed =
            listed.inspect_err(|why| output::warn(&format!("skipping {}: {why}", host.name)));
        let sessions = listed.ok().filter(|sessions| !sessions.is_empty())?;
        Some(HostOffer { host: host.clone(), sessions, outcomes: Vec::new() })
    };
    join_all(settings.hosts.iter().map(offer)).await.into_iter().flatten().collect()
}

impl HostOffer {
    pub async fn dismiss(&self) -> Result<()> {
        ended::dismiss(&self.host).await.map_err(|problem| anyhow!("{}: {problem}", self.host.name))
    }

    fn name_of(&self, session: &Offered) -> String {
        format!("{}@{}", session.name, self.host.name)
    }

    pub fn list(&self, out: &mut Out) -> Result<()> {
        let row = |session: &Offered| {
            let title = session.title.as_deref().unwrap_or_default();
            vec![self.name_of(session).into(), title.into(), Cell::styled(&session.cwd, DIM)]
        };
        let columns = ["SESSION", "TITLE", "FOLDER"].map(Column::Text);
        Ok(output::sparse_table(out, &columns, self.sessions.iter().map(row).collect())?)
    }

    pub fn is_wanted(&self, out: &mut Out) -> Result<bool> {
        let count = counted(self.sessions.len(), "session");
        let answer =
            questions::ask(&format!("\nRestore {count} on {}? [Y/n]", self.host.name), out)?;
        Ok(["", "y", "yes"].contains(&answer.as_str()))
    }

    fn command(&self, session: &Offered) -> Option<Vec<String>> {
        terminal_command(&self.host, &["resume", &session.session_id, "--flags", "safe"])
    }

    /// Only a session that has been listed can get a tab, whatever the host says now.
    pub async fn restore(&mut self, paths: &Paths) {
        let restored = ended::restore(&self.host).await;
        for session in &self.sessions {
            let there = restored
                .as_ref()
                .map(|all| all.iter().find(|it| it.session_id == session.session_id));
            let outcome = match there {
                Err(problem) => Err(anyhow!("{problem}")),
                Ok(None) => Err(anyhow!("its host no longer offers it")),
                Ok(Some(Offered { pane: Some(pane), .. })) => Ok(pane.clone()),
                Ok(Some(_)) => self.open_tab(session, paths).await,
            };
            self.outcomes.push(outcome);
        }
    }

    async fn open_tab(&self, session: &Offered, paths: &Paths) -> Result<String> {
        let words = self.command(session).context("its host has no command for a tab")?;
        let pane = new_tab::run(&words, paths).await.with_context(|| {
            let command = shell_line(&words);
            format!("run `{command}` in a tab, since none could be opened")
        })?;
        tokio::time::sleep(BETWEEN_TABS).await;
        Ok(pane.id)
    }

    pub fn has_failed(&self) -> bool {
        self.outcomes.iter().any(Result::is_err)
    }

    pub fn report(&self, out: &mut Out) -> Result<()> {
        for (session, outcome) in self.sessions.iter().zip(&self.outcomes) {
            let name = self.name_of(session);
            match outcome {
                Ok(_) => writeln!(out, "{GOOD}✓{GOOD:#} {name}")?,
                Err(error) => output::warn(&format!("{name} is not back: {error:#}")),
            }
        }
        Ok(())
    }

    /// `command` is this machine's way to resume it, and never the host's word.
    pub fn json(&self) -> impl Iterator<Item = Value> {
        self.sessions.iter().enumerate().map(|(index, session)| {
            let Offered { agent, session_id, title, cwd, .. } = session;
            let mut json = json!({
                "agent": agent, "session_id": session_id, "name": self.name_of(session),
                "title": title, "cwd": cwd, "command": self.command(session), "host": self.host.name,
            });
            if let Some(outcome) = self.outcomes.get(index) {
                json["pane"] = json!(outcome.as_ref().ok());
                json["problem"] = json!(outcome.as_ref().err().map(|error| format!("{error:#}")));
            }
            json
        })
    }
}
