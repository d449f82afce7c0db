//! One session: what is known about it, its state, and the events that are not yet part of that.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tracing::trace_span;

use crate::domain::{
    ConversationId, Description, Event, Launch, Lifecycle, PaneId, Rules, Session, SessionId,
    State, Time, text,
};
use crate::platform::process::ProcessId;
use crate::platform::trace::Cause;

/// What one session actor looks after: a pane, or a session that paints none.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DisplayTarget {
    Pane(PaneId),
    Alone(SessionId),
}

impl DisplayTarget {
    pub fn pane(&self) -> Option<&PaneId> {
        if let Self::Pane(pane) = self { Some(pane) } else { None }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Listed, but it neither paints nor alerts.
    Unattended,
    /// A shell's commands. Any agent in the pane outranks it.
    Shell,
    /// Paints over everything else, and is not listed.
    Probe,
    #[default]
    #[serde(other)]
    Attended,
}

impl Role {
    pub fn alerts(self) -> bool {
        matches!(self, Self::Attended | Self::Shell)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SessionInfo {
    pub agent: String,
    pub role: Role,
    pub pane: Option<PaneId>,
    pub tty: Option<PathBuf>,
    /// The agent's own id for the conversation.
    pub session_id: Option<String>,
    pub cwd: PathBuf,
    /// Where the agent started. A shell or a script has none, and goes by its `cwd`.
    pub project_dir: Option<PathBuf>,
    /// The agent's config folder.
    pub home: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
    /// Tells apart the sessions of one process.
    pub thread: Option<String>,
    /// Set for a session in a shared server, whose pane has to be found.
    pub search: Option<PaneSearch>,
    /// What a script or a shell says that it is doing.
    pub note: Option<String>,
    pub description: Description,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PaneSearch {
    /// Text that the title of its pane would contain.
    pub title_mark: Option<String>,
    /// Where the server was started, and so where its TUIs are likely to be.
    pub near: Option<PaneId>,
}

impl SessionInfo {
    pub fn project_dir(&self) -> &Path {
        self.project_dir.as_deref().unwrap_or(&self.cwd)
    }

    /// Whether it was found by its status file, and has run no hook since.
    pub fn is_known_by_files_alone(&self) -> bool {
        self.home.is_some() && self.project_dir.is_none()
    }

    /// The folder's name, or the agent's if it has reported no folder.
    pub fn project(&self) -> String {
        let dir = self.project_dir();
        let name = dir.file_name().unwrap_or(dir.as_os_str()).to_string_lossy();
        text::plain(if name.is_empty() { &self.agent } else { &name })
    }

    /// The pane's label, or else the project's name.
    pub fn label(&self, pane_label: Option<&str>) -> String {
        pane_label.map_or_else(|| self.project(), text::plain)
    }

    /// Another conversation in the same process has another title.
    pub fn set_session_id(&mut self, id: String) {
        if self.session_id.replace(id).is_some_and(|old| Some(old) != self.session_id) {
            (self.description.given_title, self.description.own_title) = (None, None);
        }
    }

    /// `None` unless somebody sits at it, since only such a conversation can be resumed.
    pub fn conversation(&self) -> Option<ConversationId> {
        let id = self.session_id.as_ref().filter(|_| self.role == Role::Attended)?;
        Some((self.agent.clone(), id.clone()))
    }

    /// The same, but not for one that a shared server runs and that no pane shows.
    pub fn open_conversation(&self) -> Option<ConversationId> {
        self.conversation().filter(|_| self.search.is_none() || self.pane.is_some())
    }

    /// The pane that it paints.
    pub fn painted_pane(&self) -> Option<&PaneId> {
        self.pane.as_ref().filter(|_| self.role != Role::Unattended)
    }
}

/// What only a session on another machine has. The pane and tty in its `SessionInfo` are those of
/// the login here that shows it, and it has no config folder or transcript.
#[derive(Clone, Debug, PartialEq)]
pub struct RemoteInfo {
    pub id: SessionId,
    pub label: String,
    /// On its host: the terminal's name and its id for the pane. They are only to be shown.
    pub pane: Option<(String, String)>,
    pub place: Option<String>,
    /// When its state began, on its host's clock. It names a wait, whatever the clocks do.
    pub since: i64,
    pub is_reachable: bool,
    pub is_seen_there: bool,
    /// False if its host gives, or has given, the alert for this wait.
    pub alerts_here: bool,
    /// Whether the login shows this session, rather than another pane of a multiplexer.
    pub is_in_front: bool,
    /// Of the command here that holds that login.
    pub login_pid: Option<u32>,
}

/// What only a resume needs. It is stored as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Resumable {
    /// `None` until it has been read from the process.
    pub launch: Option<Launch>,
    /// Its transcript has been seen to exist.
    pub has_history: bool,
    pub is_left_on_purpose: bool,
    /// For a lost session that is being restored. If its agent exits by then without a word, it
    /// has never come back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stays_offered_until: Option<Time>,
}

#[derive(Clone, Debug)]
pub struct SessionEntry {
    pub id: SessionId,
    /// On its host.
    pub process: ProcessId,
    pub lifecycle: Lifecycle,
    pub info: SessionInfo,
    pub remote: Option<Arc<RemoteInfo>>,
    /// Its unique name, which the host fills in as it sends an update.
    pub name: Option<String>,
    /// Ends its name if nothing else tells it from another session.
    pub number: Option<u32>,
    pub resumable: Resumable,
    pub session: Session,
    /// How many events have been applied to `session`. The next ones are in `queue`.
    applied: usize,
    queue: VecDeque<(Event, Cause)>,
    /// The latest cause that changed the state, until a view has taken it.
    pub changed_by: Option<Cause>,
}

impl SessionEntry {
    pub fn new(id: SessionId, process: ProcessId, info: SessionInfo, session: Session) -> Self {
        let (lifecycle, name, number, applied, queue, changed_by) = Default::default();
        Self {
            id,
            process,
            lifecycle,
            remote: None,
            info,
            name,
            number,
            resumable: Resumable::default(),
            session,
            applied,
            queue,
            changed_by,
        }
    }

    pub fn target(&self) -> DisplayTarget {
        let pane = self.info.painted_pane().cloned();
        pane.map_or_else(|| DisplayTarget::Alone(self.id.clone()), DisplayTarget::Pane)
    }

    /// An agent writes no transcript until something is submitted, and has nothing to resume then.
    pub fn has_history(&self) -> bool {
        self.resumable.has_history
            || matches!(self.session.state(), State::Working | State::Done | State::Error)
            || self.info.transcript.as_ref().is_some_and(|transcript| transcript.exists())
    }

    /// When the usage limit at which it stands ends.
    pub fn limited_until(&self) -> Option<Time> {
        let has_failed = self.session.state() == State::Error;
        self.info.description.limited_until.filter(|&at| has_failed && at > self.session.since())
    }

    pub fn push(&mut self, event: Event, cause: Cause) {
        self.queue.push_back((event, cause));
    }

    pub fn queued_events(&self) -> usize {
        self.queue.len()
    }

    /// Takes the state of `other`, a copy of this entry, unless this one is further on. The events
    /// that `other` has applied leave the queue, so that none is applied twice.
    pub fn catch_up_with(&mut self, other: Self) {
        if let Some((new, old)) = self.remote.as_ref().zip(other.remote.as_ref()) {
            if (new.since, self.session.state()) == (old.since, other.session.state()) {
                self.session.keep_attention_of(&other.session);
            }
            return;
        }
        if let Some(ahead) = other.applied.checked_sub(self.applied) {
            self.queue.drain(..ahead.min(self.queue.len()));
            (self.session, self.applied, self.changed_by) =
                (other.session, other.applied, other.changed_by);
        }
    }

    /// Applies what is queued, and lets time pass.
    pub fn settle(&mut self, now: Time, rules: Rules) {
        // One at a time, so that an event which panics is the only one lost.
        while let Some((event, cause)) = self.queue.pop_front() {
            self.applied += 1;
            let (name, before) = (event.describe(), self.session.state());
            let span =
                trace_span!(parent: None, "session", event = name, state = tracing::field::Empty);
            let cause = cause.leads_to(&span);
            self.session.apply(event, cause.at.min(now), rules);
            let state = self.session.state();
            span.record("state", state.name());
            tracing::debug!(session = self.info.session_id, event = name, state = state.name());
            if state != before {
                self.changed_by = Some(cause);
            }
        }
        self.session.advance(now, rules);
    }
}
