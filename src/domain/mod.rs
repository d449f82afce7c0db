//! Events, states and the rules between them.
//!
//! Nothing here reads a clock or a file, or knows an actor, a terminal or an agent's name.
//! [`Evidence`] says what is true; [`Session`] says what to show, and when to alert.

mod description;
mod event;
mod evidence;
pub mod figures;
mod ids;
mod pane;
mod prompt;
mod request;
mod resume;
mod session;
mod state;
#[cfg(test)]
mod tests;
pub mod text;
mod totals;

pub use description::Description;
pub use event::{Activity, Dialog, DialogId, Event, Request, Tool};
pub use evidence::{Evidence, Outcome, Rules, Turn};
pub use ids::{HostId, Lifecycle, SessionId};
pub use pane::{PaneId, ServerId};
pub use prompt::Prompt;
pub use request::{Answer, ItemKind, MAX_TEXT_BYTES, PendingRequest, Question};
pub use resume::{ConversationId, Launch, Unfinished};
pub use session::{Attention, Effect, Note, Session};
pub use state::{State, UNREACHABLE, Urgency};
pub use totals::{Counts, Totals};

/// Wall time, since a wait goes on while the machine sleeps.
pub type Time = chrono::DateTime<chrono::Utc>;
