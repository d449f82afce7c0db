//! All that headsup asks of an agent. The defaults are those of an agent that lacks the feature.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use semver::Version;
use serde_json::Value;

use super::discovery::Discovery;
use super::hook_list::Json;
use super::wiring::Wiring;
use super::{Decoder, DialogServer, Resume};
use crate::domain::{Activity, Description, Event, Time};
use crate::platform::paths::Paths;
use crate::protocol::journal::record::Report;
use crate::protocol::report::Session;
use crate::terminals::screen::Screen;
use crate::usage::call::Millis;
use crate::usage::quota::Account;
use crate::usage::scan::Source;

pub trait Agent: Decoder {
    /// The product's full name, as in reports.
    fn label(&self) -> &'static str {
        self.title()
    }

    /// How `install` adds our hook to it.
    fn wiring(&self, _paths: &Paths) -> Option<Wiring> {
        None
    }

    /// What `diagnose` should say of its own settings, given its live sessions.
    fn diagnose(&self, _paths: &Paths, _sessions: &[&Session]) -> Vec<Finding> {
        Vec::new()
    }

    /// Whether another program's hooks in this config folder already set iTerm2's tab status.
    fn sets_tab_status(&self, _home: &Path) -> bool {
        false
    }

    /// Decodes an event that was posted to the dashboard. `None` if `source` is not this agent.
    fn decode_posted(
        &self,
        _source: &str,
        _event: &str,
        _data: &Json,
        _paths: &Paths,
    ) -> Option<Report> {
        None
    }

    /// The events in new lines of a live session's history, given when its process was launched.
    fn read_history(&self, _lines: &str, _launched: Option<Time>) -> Vec<Event> {
        Vec::new()
    }

    /// What has happened when a live session's history has lost lines that were read.
    fn rewritten_history_means(&self) -> Option<Event> {
        None
    }

    /// The file that has the title of the session with this history, if that does not itself.
    fn title_file(&self, _history: &Path) -> Option<TitleFile> {
        None
    }

    /// Updates a live session's title, branch and usage limit from new lines of its history.
    fn describe(&self, _description: &mut Description, _lines: &str, _project_dir: &Path) {}

    /// The last reply in these lines, which end a session's history.
    fn last_reply(&self, _lines: &str) -> Option<String> {
        None
    }

    /// The shared server that can answer the dialogs of the session with this history file.
    fn dialog_server(&self, _history: &Path) -> Option<Box<dyn DialogServer>> {
        None
    }

    /// Tells from its terminal title what it is doing.
    fn title_reader(&self) -> Option<fn(&str) -> Option<Activity>> {
        None
    }

    /// Reads what has been typed at its prompt, if the screen shows the prompt. An agent without
    /// this is never typed into.
    fn draft_reader(&self) -> Option<fn(&Screen) -> Option<String>> {
        None
    }

    /// What would help when a session runs in a shared server and its pane cannot be found.
    fn pane_advice(&self) -> &'static str {
        ""
    }

    /// How to take up one of its conversations again.
    fn resume(&self) -> Option<Resume> {
        None
    }

    /// How to find sessions that no hook has reported.
    fn discovery(&self) -> Option<&dyn Discovery> {
        None
    }

    /// Where it keeps the history of its calls and prompts.
    fn sources(&self, paths: &Paths) -> Vec<Source>;

    /// The config folders that the environment narrows a report to, if it does.
    fn named_homes(&self, _paths: &Paths) -> Option<BTreeSet<PathBuf>> {
        None
    }

    /// The prompts since `earliest` in a log that it keeps apart from its history, if it does.
    fn logged_prompts(&self, _home: &Path, _earliest: Millis) -> Vec<LoggedPrompt> {
        Vec::new()
    }

    /// How far below a source's root a typed prompt can lie.
    fn prompt_depth(&self) -> usize {
        Source::ANY_DEPTH
    }

    /// The login of a config folder. `None` if the agent is not installed there.
    fn account(&self, _paths: &Paths, home: &Path) -> Option<Account> {
        home.is_dir().then(|| Account::nameless(self.name(), home.to_owned()))
    }

    /// The config folder whose quota is used up, if that is what a failed session's `detail` says.
    fn exhausted_home(
        &self,
        _paths: &Paths,
        _home: Option<&Path>,
        _detail: &str,
    ) -> Option<PathBuf> {
        None
    }

    /// How to get a first reading of its quota.
    fn quota_advice(&self) -> &'static str {
        "The agent's next reply brings a reading."
    }
}

/// The default agent has no `Wiring`. It is wired in each of its homes, whether it is present or
/// not, with the hooks that its version knows, the skills and the status line.
pub trait DefaultAgent: Agent + Discovery {
    /// The home that it would use if it were started from here.
    fn current_home(&self, paths: &Paths) -> PathBuf;
    fn settings_file(&self, home: &Path) -> PathBuf;
    fn hook_events(&self, version: Option<&Version>) -> Vec<&'static str>;
    fn hook_entry(&self, hook: &str, event: &str, version: Option<&Version>) -> Value;
    /// Whether the settings turn on our plugin, which brings hooks of its own.
    fn has_our_plugin(&self, settings: &Json) -> bool;
    /// The setting that stops all hooks when it is true.
    fn hooks_off_key(&self) -> &'static str;
}

pub struct LoggedPrompt {
    pub at: Millis,
    pub session: Option<String>,
    /// Where its session's history would be.
    pub transcript: Option<PathBuf>,
}

pub struct TitleFile {
    pub path: PathBuf,
    /// Is given the whole text, each time that it changes.
    pub read: fn(&mut Description, &str),
}

/// One line of `diagnose`.
pub struct Finding {
    pub step: &'static str,
    pub is_failure: bool,
    pub text: String,
}
