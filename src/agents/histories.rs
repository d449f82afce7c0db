//! The places where agents keep history, and reading them into the ledger.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use super::claude::{self, history, homes};
use super::{AGENTS, Agent, named};
use crate::platform::paths::Paths;
use crate::platform::wake::{self, Topic};
use crate::platform::wsl;
use crate::usage::ledger::{Homes, Ledger};
use crate::usage::quota::Account;
use crate::usage::quota::readings::Readings;
use crate::usage::scan::{self, Scanned, Source};

/// The places where some agents may have left history.
pub struct Sources<'a> {
    pub paths: &'a Paths,
    pub list: Vec<Source>,
}

impl<'a> Sources<'a> {
    pub fn all(paths: &'a Paths) -> Self {
        Self { paths, list: AGENTS.iter().flat_map(|agent| sources_of(*agent, paths)).collect() }
    }

    /// Those that a report covers: `CLAUDE_CONFIG_DIR` leaves out Claude Code's other logins.
    pub fn selected(paths: &'a Paths) -> Self {
        let selected = |agent: &&dyn Agent| {
            let named = agent.named_homes(paths);
            let is_named =
                move |it: &Source| named.as_ref().is_none_or(|all| all.contains(&it.home));
            sources_of(*agent, paths).filter(is_named)
        };
        Self { paths, list: AGENTS.iter().flat_map(selected).collect() }
    }

    /// Restores a damaged list of config folders. To be done before the sources are listed.
    pub fn repair_list(paths: &Paths, ledger: &Ledger) {
        if let Err(error) = homes::repair_lists(paths, || claude_homes(ledger)) {
            tracing::debug!("the list of config folders has no second copy: {error:#}");
        }
    }

    /// Has reports count the config folders in `ledger`, also those that no session has used here.
    pub fn adopt(paths: &Paths, ledger: &Ledger) -> Result<()> {
        let mut present = claude_homes(ledger)?.into_iter().filter(|home| home.exists());
        present.try_for_each(|home| homes::remember(paths, home))
    }

    /// Without the folders that hold no prompt.
    pub fn of_prompts(paths: &'a Paths) -> Self {
        let shallow = |agent: &'static &dyn Agent| {
            let shallow = |it: Source| Source { depth: it.depth.min(agent.prompt_depth()), ..it };
            sources_of(*agent, paths).map(shallow)
        };
        Self { paths, list: AGENTS.iter().flat_map(shallow).collect() }
    }

    /// The config folders whose calls a report counts: these, and those of the same agents that only
    /// the ledger still knows, as after a move to another folder or machine.
    pub fn homes(&self, recorded: &Homes) -> BTreeSet<PathBuf> {
        let is_wanted = |agent: &str| {
            self.list.iter().any(|source| source.agent == agent)
                && named(agent).is_some_and(|it| it.named_homes(self.paths).is_none())
        };
        // Claude Code's folders are remembered, so one that is not listed was named for one report.
        let is_former = |(agent, home): &&(String, PathBuf)| {
            is_wanted(agent) && (agent != claude::NAME || !home.exists())
        };
        let former = recorded.own().filter(is_former).map(|(_, home)| home);
        self.list.iter().map(|source| &source.home).chain(former).cloned().collect()
    }

    /// One for each config folder.
    pub fn accounts(&self) -> Vec<Account> {
        let logins = self.list.chunk_by(|a, b| a.home == b.home).map(|same| &same[0]);
        logins.filter_map(|it| named(it.agent)?.account(self.paths, &it.home)).collect()
    }

    pub fn catch_up(&self, ledger: &Ledger, only: Option<&[PathBuf]>) -> Result<Scanned> {
        self.catch_up_while(ledger, only, || {}, |_, _| {})
    }

    /// As [`scan::catch_up`], and shares the quota figures that it finds.
    pub fn catch_up_while(
        &self,
        ledger: &Ledger,
        only: Option<&[PathBuf]>,
        meanwhile: impl FnOnce(),
        progress: impl FnMut(u64, u64),
    ) -> Result<Scanned> {
        let mut scanned = scan::catch_up(ledger, &self.list, only, meanwhile, progress)?;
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

fn sources_of(agent: &dyn Agent, paths: &Paths) -> impl Iterator<Item = Source> + use<> {
    agent.sources(paths).into_iter().chain(windows_sources(agent, paths)).map(|source| Source {
        home: history::normal(&source.home),
        root: history::normal(&source.root),
        ..source
    })
}

/// Under WSL, the history that the agent leaves when it runs on Windows.
pub fn windows_sources(agent: &dyn Agent, paths: &Paths) -> Vec<Source> {
    let Some(home) = wsl::windows_home() else { return Vec::new() };
    // A link or a variable may already lead there.
    let own: Vec<_> = agent.sources(paths).iter().flat_map(|it| it.home.canonicalize()).collect();
    let is_new = |it: &Source| {
        it.home.starts_with(home) && it.home.canonicalize().is_ok_and(|it| !own.contains(&it))
    };
    let on_windows = Paths { home: home.into(), ..paths.clone() };
    agent.sources(&on_windows).into_iter().filter(is_new).collect()
}

fn claude_homes(ledger: &Ledger) -> Result<Vec<PathBuf>> {
    let homes = ledger.homes()?;
    Ok(homes.own().filter(|(agent, _)| agent == claude::NAME).map(|it| it.1.clone()).collect())
}
