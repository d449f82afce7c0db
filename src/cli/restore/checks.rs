//! Whether an ended session can be brought back.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::hosts::local::recent::EndedSession;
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
        let own = Vec::from_iter(process::lineage(std::process::id()));
        let is_this_users = |pid: u32| {
            process::environment(pid, &["HOME"])
                .get("HOME")
                .is_some_and(|it| paths.home == Path::new(it))
        };
        let all = process::interactive_command_lines();
        let others = all.filter(|(pid, _)| !own.contains(pid) && is_this_users(*pid));
        Self(others.map(|(_, arguments)| arguments).collect())
    }

    pub fn is_running(&self, session: &EndedSession) -> bool {
        let is_resuming = |line: &Vec<String>| {
            session.resume().is_some_and(|resume| resume.is_resuming(line, &session.session_id))
        };
        self.0.iter().any(is_resuming)
    }
}
