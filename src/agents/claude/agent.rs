//! Claude Code as an `Agent`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{
    Claude, account, command_line, history, homes, overrides, status_file, transcript, wiring,
};
use crate::agents::discovery::{Discovery, StatusFile};
use crate::agents::hook_list::Json;
use crate::agents::{Agent, Caller, Decoder, Finding, LoggedPrompt, Resume};
use crate::domain::{Description, Event, Time};
use crate::platform::paths::Paths;
use crate::protocol::journal::record::Report;
use crate::protocol::report::Session;
use crate::terminals::screen::Screen;
use crate::usage::call::{Millis, project_name};
use crate::usage::quota::Account;
use crate::usage::scan::Source;

impl Agent for Claude {
    fn label(&self) -> &'static str {
        "Claude Code"
    }

    fn diagnose(&self, paths: &Paths, sessions: &[&Session]) -> Vec<Finding> {
        overrides::diagnose(paths, sessions)
    }

    fn sets_tab_status(&self, home: &Path) -> bool {
        wiring::has_iterm2_hooks(home)
    }

    fn decode_posted(
        &self,
        source: &str,
        event: &str,
        data: &Json,
        paths: &Paths,
    ) -> Option<Report> {
        let mut data = (source == "claude-code").then(|| data.clone())?;
        let (event, kind) = event.split_once(':').unwrap_or((event, ""));
        data.insert("hook_event_name".into(), event.into());
        if !kind.is_empty() {
            data.insert("notification_type".into(), kind.into());
        }
        // No request can make the daemon open a file.
        data.remove("transcript_path");
        let caller = Caller { paths, variable: &|_| None, arguments: &Vec::new };
        let report = self.decode(&serde_json::to_string(&data).ok()?, &caller)?;
        Some(Report { home: None, ..report })
    }

    fn read_history(&self, lines: &str, launched: Option<Time>) -> Vec<Event> {
        transcript::events(lines, launched)
    }

    fn describe(&self, description: &mut Description, lines: &str, project_dir: &Path) {
        super::description::update(description, lines, project_dir);
    }

    fn draft_reader(&self) -> Option<fn(&Screen) -> Option<String>> {
        Some(super::prompt_box::draft)
    }

    fn last_reply(&self, lines: &str) -> Option<String> {
        super::dialogs::last_reply(lines)
    }

    fn discovery(&self) -> Option<&dyn Discovery> {
        Some(self)
    }

    fn resume(&self) -> Option<Resume> {
        Some(Resume {
            program: "claude",
            before_id: "--resume",
            home_variable: homes::VARIABLE,
            switches: "--verbose --ide --chrome --no-chrome --dangerously-skip-permissions \
                --allow-dangerously-skip-permissions",
            options: "--model --fallback-model --effort --agent --add-dir --permission-mode",
            skips_permissions: "--dangerously-skip-permissions \
                --allow-dangerously-skip-permissions --permission-mode",
            safe_values: "plan default manual",
        })
    }

    fn sources(&self, paths: &Paths) -> Vec<Source> {
        history::sources(paths)
    }

    fn named_homes(&self, paths: &Paths) -> Option<BTreeSet<PathBuf>> {
        history::named_homes(paths)
    }

    fn logged_prompts(&self, home: &Path, earliest: Millis) -> Vec<LoggedPrompt> {
        super::prompt_log::since(home, earliest).unwrap_or_default()
    }

    /// Below that lie the subagents' files, which are most of the walk.
    fn prompt_depth(&self) -> usize {
        2
    }

    fn account(&self, paths: &Paths, home: &Path) -> Option<Account> {
        Some(account::of(paths, home))
    }

    fn exhausted_home(&self, paths: &Paths, home: Option<&Path>, detail: &str) -> Option<PathBuf> {
        detail
            .starts_with("rate limit")
            .then(|| history::normal(home.unwrap_or(&homes::default(paths))))
    }

    fn quota_advice(&self) -> &'static str {
        "Claude Code gives its limits to headsup's status line with each reply: \
         run `headsup install` if you have not, then send a prompt."
    }
}

impl Discovery for Claude {
    fn home_variable(&self) -> &'static str {
        homes::VARIABLE
    }

    fn default_home(&self, paths: &Paths) -> PathBuf {
        homes::default(paths)
    }

    fn known_homes(&self, paths: &Paths) -> BTreeSet<PathBuf> {
        homes::known(paths)
    }

    fn remember_home(&self, paths: &Paths, home: PathBuf) -> Result<()> {
        homes::remember(paths, home)
    }

    fn status_dir(&self, home: &Path) -> PathBuf {
        home.join("sessions")
    }

    fn parse_status(&self, text: &str) -> Option<StatusFile> {
        status_file::parse(text)
    }

    fn history_file(&self, home: &Path, cwd: &Path, session_id: &str) -> PathBuf {
        let project = project_name(&cwd.to_string_lossy());
        home.join("projects").join(project).join(format!("{session_id}.jsonl"))
    }

    fn starts_a_session(&self, arguments: &[String]) -> bool {
        command_line::starts_a_session(arguments)
    }

    fn may_open_a_picker(&self, arguments: &[String]) -> bool {
        command_line::may_open_a_picker(arguments)
    }
}
