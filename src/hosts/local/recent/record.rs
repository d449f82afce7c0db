//! One ended session, as it is stored.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::agents::{self, Resume};
use crate::domain::{ConversationId, Launch, PaneId, Time, Unfinished, text};
use crate::terminals::plan::Placement;

/// Enough of an id to tell one conversation from the others.
const SHORT_ID_CHARS: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// It went down with the machine, with its terminal, or with all the others there.
    Lost,
    /// The user left it, or closed its tab.
    #[default]
    #[serde(other)]
    Closed,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct EndedSession {
    pub agent: String,
    pub session_id: String,
    /// Where the agent started, which is where it looks for the conversation.
    pub cwd: PathBuf,
    pub launch: Launch,
    pub transcript: Option<PathBuf>,
    pub title: Option<String>,
    pub label: Option<String>,
    /// The 2 of `shop@2`.
    pub number: Option<u32>,
    pub branch: Option<String>,
    pub pane: Option<PaneId>,
    pub placement: Option<Placement>,
    /// After a power cut, when it was last known to run.
    pub ended_at: Time,
    pub ending: Ending,
    pub unfinished: Option<Unfinished>,
    /// Since when `headsup restore` has listed it, if it still does.
    pub offered_since: Option<Time>,
}

impl EndedSession {
    pub fn conversation(&self) -> ConversationId {
        (self.agent.clone(), self.session_id.clone())
    }

    /// The pane's label, or else the project's name.
    pub fn name(&self) -> String {
        let project = self.cwd.file_name().unwrap_or(self.cwd.as_os_str()).to_string_lossy();
        text::plain(self.label.as_deref().unwrap_or(&project))
    }

    /// The end of the id, since some agents start theirs with the time.
    pub fn short_id(&self) -> &str {
        let start = self.session_id.char_indices().rev().take(SHORT_ID_CHARS).last();
        let end = &self.session_id[start.map_or(0, |(at, _)| at)..];
        // It is shown as part of a command, so it must be one plain word.
        end.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '-')
            .next()
            .unwrap_or_default()
            .trim_start_matches('-')
    }

    /// Whether each word of `search` is somewhere in what a list shows of it.
    pub fn matches(&self, search: &str) -> bool {
        let optional = [&self.label, &self.title, &self.branch].map(|it| it.as_deref());
        let known = [self.cwd.to_str(), Some(&self.agent), Some(self.short_id())];
        let text = Vec::from_iter(optional.into_iter().chain(known).flatten()).join(" ");
        let text = text.to_lowercase();
        search.split_whitespace().all(|word| text.contains(&word.to_lowercase()))
    }

    pub fn resume(&self) -> Option<Resume> {
        agents::named(&self.agent)?.resume()
    }

    /// The flags that it had, and that let it act without asking.
    pub fn flags_that_skip_permissions(&self) -> Vec<String> {
        let [_, skipping] =
            self.resume().map(|it| it.sorted(&self.launch.flags)).unwrap_or_default();
        skipping
    }

    /// The flags to resume it with.
    pub fn flags(&self, skips_permissions: bool) -> Vec<String> {
        let [safe, skipping] =
            self.resume().map(|it| it.sorted(&self.launch.flags)).unwrap_or_default();
        if skips_permissions { [safe, skipping].concat() } else { safe }
    }

    /// `None` if its agent cannot resume it.
    pub fn command(&self, skips_permissions: bool) -> Option<Vec<String>> {
        self.resume()?.command(&self.session_id, &self.flags(skips_permissions))
    }
}
