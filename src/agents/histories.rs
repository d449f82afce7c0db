//! Every agent whose history we can read. This list is apart from `AGENTS` so that the hook, which
//! links all that those point to, carries no parser or database.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use super::claude::{self, account, history};
use super::{antigravity, codex, gemini, opencode, workbuddy};
use crate::platform::paths::Paths;
use crate::platform::wake::{self, Topic};
use crate::usage::ledger::Ledger;
use crate::usage::quota::Account;
use crate::usage::quota::readings::Readings;
use crate::usage::scan::{self, Scanned, Source};

pub const HISTORIES: &[History] = &[
    History {
        name: claude::AGENT.name,
        label: "Claude Code",
        sources: |paths| history::sources(history::all_homes(paths)),
    },
    History { name: codex::AGENT.name, label: "Codex", sources: codex::sources },
    History { name: opencode::AGENT.name, label: "opencode", sources: opencode::sources },
    History { name: gemini::AGENT.name, label: "Gemini CLI", sources: gemini::sources },
    History { name: antigravity::NAME, label: "Antigravity", sources: antigravity::sources },
    History { name: workbuddy::NAME, label: "WorkBuddy", sources: workbuddy::sources },
];

pub struct History {
    pub name: &'static str,
    pub label: &'static str,
    sources: fn(&Paths) -> Vec<Source>,
}

/// The places where some agents may have left history.
pub struct Sources<'a> {
    pub paths: &'a Paths,
    pub list: Vec<Source>,
}

impl<'a> Sources<'a> {
    pub fn all(paths: &'a Paths) -> Self {
        let normal = |source: Source| Source {
            home: history::normal(&source.home),
            root: history::normal(&source.root),
            ..source
        };
        Self {
            paths,
            list: HISTORIES.iter().flat_map(|it| (it.sources)(paths)).map(normal).collect(),
        }
    }

    /// Those that a report covers: `CLAUDE_CONFIG_DIR` leaves out Claude Code's other logins.
    pub fn selected(paths: &'a Paths) -> Self {
        let (mut sources, homes) = (Self::all(paths), history::selected_homes(paths));
        sources.list.retain(|it| it.agent != claude::AGENT.name || homes.contains(&it.home));
        sources
    }

    /// Without the folders of Claude Code's subagents, which are most of the walk and hold no prompt.
    pub fn of_prompts(paths: &'a Paths) -> Self {
        let mut sources = Self::all(paths);
        sources
            .list
            .iter_mut()
            .filter(|it| it.agent == claude::AGENT.name)
            .for_each(|it| it.depth = 2);
        sources
    }

    pub fn homes(&self) -> BTreeSet<PathBuf> {
        self.list.iter().map(|source| source.home.clone()).collect()
    }

    /// One for each config folder, leaving out those of other agents that are not installed.
    pub fn accounts(&self) -> Vec<Account> {
        let logins = self.list.chunk_by(|a, b| a.home == b.home).map(|same| &same[0]);
        let account = |Source { agent, home, .. }: &Source| match *agent == claude::AGENT.name {
            true => Some(account::of(self.paths, home)),
            false => home.is_dir().then(|| Account::nameless(agent, home.clone())),
        };
        logins.filter_map(account).collect()
    }

    /// As [`scan::catch_up`], and shares the quota figures that it finds.
    pub fn catch_up(
        &self,
        ledger: &Ledger,
        only: Option<&[PathBuf]>,
        progress: impl FnMut(u64, u64),
    ) -> Result<Scanned> {
        let mut scanned = scan::catch_up(ledger, &self.list, only, progress)?;
        for source in &self.list {
            let Some(figures) = scanned.limits.remove(&source.home) else { continue };
            let account = Account::nameless(source.agent, source.home.clone());
            match Readings::record_dated(&self.paths.state_dir, &account, figures) {
                Ok(()) => drop(wake::send(&self.paths.wake_pipe(), Topic::Quota)),
                Err(error) => tracing::warn!("{}'s quota is not saved: {error:#}", source.agent),
            }
        }
        Ok(scanned)
    }
}
