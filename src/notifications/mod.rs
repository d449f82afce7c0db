//! Notifications: which waits deserve one, and the routes that deliver it.

mod powershell;
pub mod preview;
#[path = "../../notifier-app/src/protocol.rs"]
pub mod protocol;
mod sender;
mod tmux_messages;
#[path = "../../notifier-app/src/toast.rs"]
mod toast;
pub mod waits;

pub use sender::{NotificationSender, notifier_program};

use crate::domain::State;

/// Something to tell the user. Its text holds no control characters.
#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    /// A later notice with the same id replaces this one.
    pub id: String,
    pub title: String,
    pub body: String,
    /// More for the user's command, as `HEADSUP_*` variables without that prefix.
    pub info: Vec<(&'static str, String)>,
}

impl Notice {
    /// That of the session, or of the most urgent one, if it is about a wait.
    fn state(&self) -> Option<State> {
        self.info.iter().find(|(name, _)| *name == "STATE").and_then(|(_, it)| State::named(it))
    }
}
