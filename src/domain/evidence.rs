//! The state rules: what is known about a session, and the state that follows from it.
//!
//! While the agent publishes its activity, that decides between working, a dialog and a free
//! prompt. The other events are tracked as well. They supply the outcome and the detail, and
//! decide the state alone when nothing is published.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Activity, Dialog, Event, Request, State, Tool, Unfinished};
use crate::domain::text::counted;

/// Unfinished tools are dropped when their turn ends. This limits them in a turn that never does.
const MAX_TOOLS_IN_FLIGHT: usize = 256;
const MAX_BACKGROUND_AGENTS: usize = 100;

#[derive(Clone, Copy, Debug, Default)]
pub struct Rules {
    pub background_shell_is_work: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Turn {
    /// The session was already running when it was found.
    #[default]
    Unknown,
    Free,
    /// Published as busy, with the prompt's own event perhaps still on its way.
    Starting,
    Running,
    Compacting,
}

/// What the latest turn has left on the screen.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    #[default]
    Nothing,
    Output,
    Failure(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Evidence {
    pub published: Option<Activity>,
    pub turn: Turn,
    pub outcome: Outcome,
    pub dialog: Option<Dialog>,
    pub queued_requests: BTreeSet<String>,
    pub tools_in_flight: BTreeSet<String>,
    pub background_agents: BTreeSet<String>,
    pub background_shells: usize,
    /// Another turn is likely to follow this one at once.
    pub turn_queued: bool,
    /// The user ended the turn, and so needs no alert.
    pub ended_by_user: bool,
    /// A turn before the latest has left something on the screen.
    pub has_earlier_output: bool,
    /// The process is stopped. All the rest still holds for when it continues.
    pub is_suspended: bool,
    /// Left over from before it was restored, until its next turn.
    pub unfinished: Option<Unfinished>,
}

/// Why an event changed nothing.
pub type Ignored = &'static str;

pub const STRAY: Ignored = "the turn is already over";

impl Evidence {
    pub fn state(&self, rules: Rules) -> State {
        match self.activity() {
            _ if self.is_suspended => State::Idle,
            Activity::Busy => State::Working,
            Activity::Dialog(_) => State::NeedsInput,
            free => match self.outcome {
                Outcome::Failure(_) => State::Error,
                _ if free == Activity::FreeWithShell && rules.background_shell_is_work => {
                    State::Working
                }
                _ if self.unfinished == Some(Unfinished::Failure) => State::Error,
                _ if self.unfinished.is_some() => State::Done,
                Outcome::Output => State::Done,
                Outcome::Nothing => State::Idle,
            },
        }
    }

    pub fn activity(&self) -> Activity {
        self.published.unwrap_or(match &self.dialog {
            Some(dialog) => Activity::Dialog(dialog.request),
            None if self.in_turn() || !self.background_agents.is_empty() => Activity::Busy,
            None if self.background_shells > 0 => Activity::FreeWithShell,
            None => Activity::Free,
        })
    }

    /// What the open dialog wants, if there is one. A hook knows that better than the status file.
    pub fn open_request(&self) -> Option<Request> {
        match (self.activity(), &self.dialog) {
            (Activity::Dialog(Request::Menu), _) => Some(Request::Menu),
            (Activity::Dialog(_), Some(Dialog { request, tool: Some(_), .. })) => Some(*request),
            (Activity::Dialog(published), _) => Some(published),
            _ => None,
        }
    }

    /// A few words beside the state: what is asked, what failed, or what still runs.
    pub fn detail(&self) -> Option<String> {
        match (self.activity(), &self.outcome) {
            _ if self.is_suspended => Some("suspended".into()),
            (Activity::Dialog(_), _) => {
                let tool = self.dialog.as_ref().and_then(|dialog| dialog.tool.as_ref());
                Some(match (self.open_request()?, tool) {
                    (Request::Permission, Some(tool)) => format!("permission: {tool}"),
                    (request, _) => request.name().to_owned(),
                })
            }
            (Activity::Busy, _) if self.turn == Turn::Compacting => Some("compacting".into()),
            (Activity::Busy, _) => (!self.in_turn() && !self.background_agents.is_empty())
                .then(|| counted(self.background_agents.len(), "background agent")),
            (_, Outcome::Failure(kind)) => Some(kind.clone()),
            (Activity::FreeWithShell, _) => {
                Some(counted(self.background_shells.max(1), "background shell"))
            }
            (Activity::Free, _) => self.unfinished.map(|it| it.describe().into()),
        }
    }

    pub fn apply(&mut self, event: Event) -> Result<(), Ignored> {
        match event {
            Event::Opened => {
                let Self { published, is_suspended, .. } = *self;
                *self = Self { published, is_suspended, turn: Turn::Free, ..Self::default() };
            }
            Event::Prompted if matches!(self.turn, Turn::Running | Turn::Compacting) => {
                self.close_dialog_of(None);
                self.turn_queued = true;
            }
            Event::Prompted => self.begin_turn(),
            Event::PromptTaken if self.turn_queued => self.begin_turn(),
            // The files can trail the hook of an interrupt, and then still tell of the ended turn.
            Event::PromptTaken if self.turn == Turn::Starting && self.ended_by_user => {}
            Event::PromptTaken if self.in_turn() => self.clear_outcome(),
            Event::PromptTaken => {}
            Event::PromptRefused if self.turn_queued => self.turn_queued = false,
            Event::PromptRefused => {
                self.abandon_turn();
                self.ended_by_user |= self.has_earlier_output;
            }
            Event::Output if self.has_missed_a_prompt() => {
                self.begin_turn();
                self.note_output();
            }
            Event::Output => self.note_output(),
            Event::ToolStarted(Tool { subagent: None, .. }) if self.is_known_free() => {
                return Err(STRAY);
            }
            Event::ToolStarted(tool) => self.start_tool(tool),
            Event::ToolAllowed(tool) => drop(self.close_dialog_about(&tool)),
            Event::ToolFinished(tool) => return self.finish_tool(&tool),
            Event::ToolsSettled { subagent } => self.close_dialog_of(subagent.as_deref()),
            Event::Asked(dialog) => return self.open_dialog(dialog),
            Event::Answered => self.dialog = None,
            Event::RequestQueued { id } => {
                if self.queued_requests.len() < MAX_TOOLS_IN_FLIGHT {
                    self.queued_requests.insert(id);
                }
            }
            Event::RequestSettled { id } => {
                self.queued_requests.remove(&id);
                self.dialog.take_if(|_| self.queued_requests.is_empty());
            }
            Event::Finished { agents, shells } => {
                self.end_turn();
                self.outcome = Outcome::Output;
                self.unfinished = None;
                self.ended_by_user = false;
                self.background_agents = agents.into_iter().collect();
                self.background_shells = shells;
            }
            Event::Continued | Event::ContinuedAt(_) if self.in_turn() => {}
            Event::Continued | Event::ContinuedAt(_) => {
                self.begin_turn();
                self.outcome = Outcome::Output;
            }
            Event::Failed { kind } => {
                self.end_turn();
                self.outcome = Outcome::Failure(kind);
                self.ended_by_user = false;
            }
            Event::Abandoned if !self.in_turn() => {}
            Event::Interrupted | Event::Abandoned => {
                self.abandon_turn();
                self.dialog = None;
                self.ended_by_user = true;
            }
            Event::PromptFree if self.in_turn() => {
                self.end_turn();
                self.note_output();
            }
            Event::PromptFree => {}
            Event::SubagentStarted { id } => {
                if self.background_agents.len() < MAX_BACKGROUND_AGENTS {
                    self.background_agents.insert(id);
                }
            }
            Event::SubagentStopped { id } => return self.stop_subagent(&id),
            Event::CompactionStarted => {
                self.turn = Turn::Compacting;
                self.outcome = Outcome::Output;
                // This stays set if it is cancelled, since no event reports that.
                self.ended_by_user = true;
            }
            Event::AnyCompactionEnded if self.turn != Turn::Compacting => {}
            Event::CompactionFinished | Event::AnyCompactionEnded => {
                self.end_turn();
                self.ended_by_user = false;
            }
            Event::Published(activity) => self.publish(activity),
            Event::Suspended => self.is_suspended = true,
            Event::Resumed => self.is_suspended = false,
            Event::Restored(unfinished) => self.unfinished = Some(unfinished),
            Event::Seen => {}
        }
        Ok(())
    }

    fn in_turn(&self) -> bool {
        matches!(self.turn, Turn::Starting | Turn::Running | Turn::Compacting)
    }

    fn is_known_free(&self) -> bool {
        !self.in_turn() && matches!(self.published, Some(Activity::Free | Activity::FreeWithShell))
    }

    /// What output means when no turn is known to have run, and nothing says that one has ended.
    fn has_missed_a_prompt(&self) -> bool {
        self.turn == Turn::Free
            && self.outcome == Outcome::Nothing
            && self.published.is_none()
            && !self.ended_by_user
    }

    fn begin_turn(&mut self) {
        self.close_dialog_of(None);
        self.turn = Turn::Running;
        self.clear_outcome();
        self.unfinished = None;
        self.turn_queued = false;
        self.ended_by_user = false;
    }

    fn clear_outcome(&mut self) {
        self.has_earlier_output |= std::mem::take(&mut self.outcome) != Outcome::Nothing;
    }

    /// Whether or not this turn has produced anything, what earlier ones did is still there.
    fn abandon_turn(&mut self) {
        self.end_turn();
        if self.has_earlier_output {
            self.note_output();
        }
    }

    /// A background agent's dialog can stay open across the end of a turn.
    fn end_turn(&mut self) {
        self.close_dialog_of(None);
        self.turn = Turn::Free;
        self.tools_in_flight.clear();
        self.queued_requests.clear();
    }

    /// The history lags, so output that is noticed after a failure came before it.
    fn note_output(&mut self) {
        if self.outcome == Outcome::Nothing {
            self.outcome = Outcome::Output;
        }
    }

    fn start_tool(&mut self, tool: Tool) {
        self.close_dialog_of(tool.subagent.as_deref());
        if tool.subagent.is_some() {
            return;
        }
        // The only sign of a turn that a hook continued, or that came off the queue.
        if !self.in_turn() {
            self.begin_turn();
        }
        self.turn = Turn::Running;
        self.outcome = Outcome::Output;
        if self.tools_in_flight.len() < MAX_TOOLS_IN_FLIGHT {
            self.tools_in_flight.insert(tool.id);
        }
    }

    fn finish_tool(&mut self, tool: &Tool) -> Result<(), Ignored> {
        let was_asked = self.close_dialog_about(tool);
        if tool.subagent.is_some() {
            return Ok(());
        }
        if self.turn == Turn::Free && !was_asked {
            return Err(STRAY);
        }
        self.turn = Turn::Running;
        self.outcome = Outcome::Output;
        self.tools_in_flight.remove(&tool.id);
        // A prompt queued behind a tool joins this turn instead of starting another.
        self.turn_queued = false;
        Ok(())
    }

    fn open_dialog(&mut self, dialog: Dialog) -> Result<(), Ignored> {
        if dialog.tool.is_none() && dialog.id.is_none() && self.dialog.is_some() {
            return Err("that dialog is already known");
        }
        if dialog.id.is_some() && self.dialog.as_ref().is_some_and(|open| open.id > dialog.id) {
            return Err("a later dialog is already open");
        }
        if dialog.tool.is_some() && dialog.subagent.is_none() {
            self.turn = Turn::Running;
            self.outcome = Outcome::Output;
        }
        self.dialog = Some(dialog);
        Ok(())
    }

    fn close_dialog_of(&mut self, subagent: Option<&str>) {
        self.dialog.take_if(|dialog| dialog.subagent.as_deref() == subagent);
    }

    /// Permission requests carry no call id, so they are paired by thread and tool name.
    fn close_dialog_about(&mut self, tool: &Tool) -> bool {
        let is_about = |dialog: &mut Dialog| match (&dialog.tool, &tool.name) {
            (Some(asked), Some(name)) => asked == name && dialog.subagent == tool.subagent,
            _ => true,
        };
        self.dialog.take_if(is_about).is_some()
    }

    fn stop_subagent(&mut self, id: &str) -> Result<(), Ignored> {
        self.close_dialog_of(Some(id));
        let was_in_background = self.background_agents.remove(id);
        if self.in_turn() {
            return Ok(());
        }
        // Its result comes back as a prompt.
        self.turn_queued |= was_in_background;
        if was_in_background { Ok(()) } else { Err(STRAY) }
    }

    fn publish(&mut self, activity: Option<Activity>) {
        let before = std::mem::replace(&mut self.published, activity);
        let left_dialog = matches!(before, Some(Activity::Dialog(_)));
        match activity {
            _ if activity == before => {}
            None | Some(Activity::Dialog(_)) => {}
            Some(Activity::Busy) if left_dialog => self.dialog = None,
            Some(Activity::Busy) if self.in_turn() => {}
            Some(Activity::Busy) if self.turn_queued => self.begin_turn(),
            Some(Activity::Busy) => self.turn = Turn::Starting,
            Some(free @ (Activity::Free | Activity::FreeWithShell)) => {
                self.end_turn();
                self.dialog = None;
                self.background_agents.clear();
                // Only a refusal or a closed menu leads straight from a dialog to the prompt.
                self.ended_by_user |= left_dialog;
                if free == Activity::Free {
                    self.background_shells = 0;
                }
            }
        }
    }
}
