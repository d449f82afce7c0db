//! Where sessions come from. A [`Host`] finds one machine's sessions and their events, and sends
//! each display target's share as an [`Update`]. That target's actor applies the events, and makes
//! the [`TargetView`] that terminals, notifications and the dashboard show.

mod entry;
pub mod inbox;
pub mod local;
mod names;
mod paint_feed;
pub mod remote;
mod report;
mod state_counts;
mod target;
mod view;
mod views;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use tokio::sync::oneshot;
use tokio::time::Instant;

use crate::domain::{PaneId, Rules};
use crate::terminals::Titles;
pub use entry::{
    DisplayTarget, PaneSearch, RemoteInfo, Resumable, Role, SessionEntry, SessionInfo,
};
pub use paint_feed::PaintFeed;
pub use report::{JustEnded, list, list_without_history};
pub use state_counts::StateCounts;
pub use target::{Snapshots, TargetSessions, entries};
pub use view::{SessionView, TargetView};
pub use views::{Views, ViewsCursor};

/// Asks for a call of [`Host::poll`], from any thread.
pub type Waker = Arc<dyn Fn() + Send + Sync>;

/// All that a target has now. With no sessions, the target is gone. Only the latest update of a
/// target matters, since each repeats the events that its actor has not yet confirmed.
pub type Update = (DisplayTarget, TargetSessions);

/// This machine's sessions. It has a thread and a runtime to itself, so its methods may block.
pub trait Host: Send + 'static {
    /// Begins to listen. It is called again after a failure, or a deletion of the state folder.
    fn start(&mut self, waker: Waker) -> Result<()>;

    /// Takes in what has happened, and returns when to be called next at the latest.
    fn poll(&mut self, rules: Rules) -> Instant;

    /// Looks at everything, for whatever no event has announced.
    fn reconcile(&mut self);

    fn take_updates(&mut self) -> Vec<Update>;

    /// The sessions that have ended, with the last events, which their actors may never get.
    fn take_ended(&mut self) -> Vec<SessionEntry>;

    /// What a target's actor has made of the updates so far.
    fn confirm(&mut self, applied: TargetSessions);

    /// The user has looked at this session's wait from another machine.
    fn mark_seen(&mut self, entry: &SessionEntry);

    /// The titles of this machine's panes.
    fn read_titles(&mut self, titles: &Titles);

    /// Every pane's label, whether or not it has a session.
    fn labels(&mut self) -> BTreeMap<PaneId, String>;

    /// Forgets what has lain unused for a day, except for the labels that `is_needed`.
    fn expire(&mut self, is_needed: &dyn Fn(&PaneId, &str) -> bool);

    /// Has the next `poll` begin a save, which ends by telling `saved`.
    fn save(&mut self, saved: oneshot::Sender<()>);

    /// Runs at an orderly stop of the daemon.
    fn stop(&mut self, rules: Rules);
}
