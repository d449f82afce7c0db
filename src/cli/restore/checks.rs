//! Whether an ended session can be brought back.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::domain::Rules;
use crate::hosts::local::{self, recent::EndedSession};
use crate::platform::paths::Paths;
use crate::platform::process;

pub fn check_files(session: &EndedSession, paths: &Paths) -> Result<()> {
    ensure!(
        session.command(false).is_some(),
        "headsup cannot resume this {} session",
        session.agent
    );
    ensure!(session.cwd.is_dir(), "its folder {} is gone", paths.abbreviate(&session.cwd));
    if let Some(transcript) = &session.transcript {
        ensure!(transcript.exists(), "its transcript {} is gone", paths.abbreviate(transcript));
    }
    Ok(())
}

/// Some agents say nothing until their first prompt. One that the user has resumed by hand is then
/// known only by its command line.
pub struct CommandLines(Vec<Vec<String>>);

impl CommandLines {
    pub fn read(paths: &Paths) -> Self {
        // An agent that has named its conversation may have forked or left the one on its command line.
        let known = local::read(paths, Rules::default()).unwrap_or_default().sessions.into_values();
        // A shared server says nothing about the program that happened to start it.
        let named = known.filter(|it| it.info.conversation().is_some() && it.info.search.is_none());
        let named = named.map(|it| it.process.pid);
        let skipped =
            BTreeSet::from_iter(named.chain([std::process::id()]).flat_map(process::lineage));
        let is_this_users = |pid: u32| {
            process::environment(pid, &["HOME"])
                .get("HOME")
                .is_some_and(|it| paths.home == Path::new(it))
        };
        let all = process::interactive_command_lines();
        let others = all.filter(|(pid, _)| !skipped.contains(pid) && is_this_users(*pid));
        Self(others.map(|(_, arguments)| arguments).collect())
    }

    pub fn is_running(&self, session: &EndedSession) -> bool {
        let is_resuming = |line: &Vec<String>| {
            session.resume().is_some_and(|resume| resume.is_resuming(line, &session.session_id))
        };
        self.0.iter().any(is_resuming)
    }
}
