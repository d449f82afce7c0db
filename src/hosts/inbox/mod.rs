//! What waits for the user, and the rule that an answer reaches only the request that was shown.
//!
//! A request is open for exactly as long as its session's state has the dialog of that id. Its text
//! and its way back to the agent are held here, in memory only.

mod guard;
mod replies;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use chrono::TimeDelta;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{DisplayTarget, SessionEntry, SessionView, Snapshots, report};
use crate::domain::{
    Answer, DialogId, Effect, ItemKind, PendingRequest, Request, SessionId, State, Time,
};
use crate::platform::process::ProcessId;
use crate::protocol::inbox::Item;
pub use guard::refuse_agents;
pub use replies::{add_stored_replies, stored_reply};

/// A dialog that has not shown by then is being held back by our waiting hook, or was settled
/// before that hook began.
pub const SHOWS_WITHIN: TimeDelta = TimeDelta::seconds(2);
/// A reply belongs to the wait that began this near to it.
const SAME_TURN: TimeDelta = TimeDelta::seconds(5);

const GONE: &str = "that request is gone: it was answered or withdrawn; see `headsup inbox`";
const ONLY_IN_ITS_PANE: &str =
    "that cannot be answered from outside; go there with `headsup focus`";

/// The way back to the agent that asked.
pub trait Channel {
    fn is_open(&self) -> bool;
}

/// For a command that has no daemon.
pub enum NoChannel {}

impl Channel for NoChannel {
    fn is_open(&self) -> bool {
        false
    }
}

pub struct Inbox<C> {
    /// The text of an earlier dialog has gone to another daemon, or to none.
    started: Time,
    requests: BTreeMap<SessionId, OpenRequest<C>>,
    /// Each session's last reply with its time, by process and thread.
    replies: BTreeMap<(ProcessId, Option<String>), (Time, String)>,
}

struct OpenRequest<C> {
    target: DisplayTarget,
    dialog: DialogId,
    posted_at: Time,
    request: PendingRequest,
    channel: Option<C>,
    is_answered: bool,
}

/// An answer that is ready to be sent.
pub struct Delivery<C> {
    pub channel: C,
    pub answer: Answer,
    pub tool: Option<String>,
}

impl<C: Channel> Inbox<C> {
    pub fn new(started: Time) -> Self {
        Self { started, requests: BTreeMap::new(), replies: BTreeMap::new() }
    }

    /// Returns false, and drops `channel`, if no session of `process` has that dialog open.
    pub fn add_request(
        &mut self,
        snapshots: &Snapshots,
        (process, dialog): (ProcessId, DialogId),
        request: PendingRequest,
        channel: Option<C>,
        now: Time,
    ) -> bool {
        let is_asking = |it: &&SessionEntry| it.process == process && dialog_of(it) == Some(dialog);
        let Some(entry) = entries(snapshots).find(is_asking) else { return false };
        let channel = channel.filter(|_| !request.is_cut && entry.info.role.alerts());
        let target = entry.target();
        let open =
            OpenRequest { target, dialog, posted_at: now, request, channel, is_answered: false };
        self.requests.insert(entry.id.clone(), open);
        true
    }

    pub fn add_reply(
        &mut self,
        process: ProcessId,
        thread: Option<String>,
        at: Time,
        text: String,
    ) {
        self.replies.insert((process, thread), (at, text));
    }

    /// Drops the requests whose dialogs have closed, and with them their channels.
    /// Returns whether there were any.
    pub fn close_settled(&mut self, snapshots: &Snapshots, now: Time) -> bool {
        let before = self.requests.len();
        self.requests.retain(|id, open| {
            let in_place = snapshots.get(&open.target).and_then(|target| target.sessions.get(id));
            let entry = in_place
                .map(Box::as_ref)
                .or_else(|| entries(snapshots).find(|entry| entry.id == *id));
            entry.is_some_and(|entry| {
                let is_overdue = (now - open.posted_at).abs() >= SHOWS_WITHIN;
                dialog_of(entry) == Some(open.dialog)
                    && !(is_overdue && entry.session.state() == State::Working)
            })
        });
        self.requests.len() < before
    }

    pub fn forget_replies_of_ended(&mut self, snapshots: &Snapshots) {
        let mut all = std::mem::take(&mut self.replies);
        let keys = entries(snapshots).map(|entry| (entry.process, entry.info.thread.clone()));
        self.replies = keys.filter_map(|key| all.remove_entry(&key)).collect();
    }

    /// The last reply of the session that commands know as `id`, unless a later turn has ended.
    pub fn reply_of(&self, snapshots: &Snapshots, id: &str) -> Option<String> {
        let mut visible = snapshots.values().flat_map(|target| target.visible());
        let (entry, view) = visible.find(|(_, view)| view.remote.is_none() && view.id() == id)?;
        let (at, text) = self.reply(entry)?;
        let is_in_a_turn = matches!(view.state, State::Working | State::NeedsInput);
        (is_in_a_turn || view.since - *at < SAME_TURN).then(|| text.clone())
    }

    fn reply(&self, entry: &SessionEntry) -> Option<&(Time, String)> {
        self.replies.get(&(entry.process, entry.info.thread.clone()))
    }

    /// The most urgent first. A reply that no hook has brought is left empty, for
    /// [`add_stored_replies`] to fill in.
    pub fn items(&self, snapshots: &Snapshots, now: Time) -> Vec<Item> {
        let visible = snapshots.values().flat_map(|target| target.visible());
        let mut waiting: Vec<_> =
            visible.filter(|(_, view)| view.remote.is_none() && view.is_waiting()).collect();
        waiting.sort_by_key(|(_, view)| view.rank());
        waiting.into_iter().filter_map(|(entry, view)| self.item(entry, view, now)).collect()
    }

    fn item(&self, entry: &SessionEntry, view: SessionView, now: Time) -> Option<Item> {
        let open = self.requests.get(&entry.id).filter(|open| {
            view.state == State::NeedsInput && dialog_of(entry) == Some(open.dialog)
        });
        let request = match open {
            Some(open) if open.is_answered => return None,
            Some(open) => open.request.clone(),
            None if view.state == State::NeedsInput && self.expects_text(entry, now) => {
                return None;
            }
            None => self.known_without_request(entry, &view)?,
        };
        let PendingRequest { kind, tool, text, questions, is_cut } = request;
        Some(Item {
            id: item_id(entry, open.is_some()),
            kind,
            tool,
            text,
            options: questions.iter().flat_map(|question| question.options.clone()).collect(),
            questions,
            answerable: open.and_then(|open| open.channel.as_ref()).is_some_and(C::is_open),
            cut: is_cut,
            session: report::describe(view, entry),
        })
    }

    /// A hook's record arrives just before its text.
    fn expects_text(&self, entry: &SessionEntry, now: Time) -> bool {
        dialog_of(entry).is_some_and(|DialogId(at)| at > self.started && now - at < SHOWS_WITHIN)
    }

    /// `None` for a menu, which the user opened and which asks nothing.
    fn known_without_request(
        &self,
        entry: &SessionEntry,
        view: &SessionView,
    ) -> Option<PendingRequest> {
        let evidence = entry.session.evidence();
        let kind = match (view.state, evidence.open_request()) {
            (State::Done, _) => ItemKind::Done,
            (State::Error, _) => ItemKind::Error,
            (_, Some(Request::Menu) | None) => return None,
            (_, Some(Request::Permission)) => ItemKind::Permission,
            (_, Some(Request::Plan)) => ItemKind::Plan,
            (_, Some(Request::Question | Request::Startup)) => ItemKind::Question,
        };
        if view.state != State::NeedsInput {
            let reply = self.reply(entry).filter(|(at, _)| (view.since - *at).abs() < SAME_TURN);
            // No hook reports some failures, and the previous turn's reply is not their text.
            let reply =
                reply.filter(|(at, _)| kind == ItemKind::Done || !has_worked_since(entry, *at));
            let text = reply.map(|(_, text)| text.clone()).unwrap_or_default();
            return Some(PendingRequest::new(kind, None, text));
        }
        let tool = evidence.dialog.as_ref().and_then(|dialog| dialog.tool.clone());
        Some(PendingRequest::new(kind, tool, view.detail.clone().unwrap_or_default()))
    }

    /// Takes the channel of the item `id`, so that no second answer can follow.
    pub fn answer(
        &mut self,
        snapshots: &Snapshots,
        id: &str,
        answer: Answer,
    ) -> Result<Delivery<C>, String> {
        let named = |has_text| {
            let mut waiting = entries(snapshots).filter(|entry| entry.session.state().is_wait());
            waiting.find(|entry| item_id(entry, has_text) == id)
        };
        let entry = named(true).ok_or_else(|| named(false).map_or(GONE, |_| ONLY_IN_ITS_PANE))?;
        let is_its = |open: &&mut OpenRequest<C>| dialog_of(entry) == Some(open.dialog);
        let open = self.requests.get_mut(&entry.id).filter(is_its).ok_or(GONE)?;
        if open.is_answered {
            return Err(GONE.into());
        }
        let answer = open.request.check(answer)?;
        let channel = open.channel.take().filter(C::is_open).ok_or(ONLY_IN_ITS_PANE)?;
        open.is_answered = true;
        Ok(Delivery { channel, answer, tool: open.request.tool.clone() })
    }
}

/// Those of this machine. A host's pids mean nothing here.
fn entries(snapshots: &Snapshots) -> impl Iterator<Item = &SessionEntry> {
    super::entries(snapshots).filter(|entry| entry.remote.is_none())
}

fn has_worked_since(entry: &SessionEntry, time: Time) -> bool {
    let mut later = entry.session.history().filter(|note| note.at > time);
    later.any(|note| matches!(note.effect, Effect::Changed { to: State::Working, .. }))
}

fn dialog_of(entry: &SessionEntry) -> Option<DialogId> {
    entry.session.evidence().dialog.as_ref()?.id
}

/// From the session and the moment at which the wait began, so that it never comes again. An item
/// without its request's text has another id, so that nobody answers what they were not shown.
fn item_id(entry: &SessionEntry, has_text: bool) -> String {
    let session = &entry.session;
    let dialog = dialog_of(entry).filter(|_| session.state() == State::NeedsInput);
    let began = dialog.map_or(session.since(), |dialog| dialog.0).timestamp_micros();
    let hash = xxh3_64_with_seed(&began.to_le_bytes(), entry.id.id);
    format!("{:011x}{}", hash >> 20, u8::from(has_text))
}

/// The id that this item has once its text is lost, as it is with the daemon that held it.
pub fn id_without_text(id: &str) -> Option<String> {
    Some(format!("{}0{}", id.get(..11)?, id.get(12..)?))
}
