//! `[notifications]`.

use std::time::Duration;

use serde::Deserialize;

use super::Span;
use crate::domain::State;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct Notifications {
    pub enabled: bool,
    pub after: Span,
    pub needs_input_after: Option<Span>,
    pub error_after: Option<Span>,
    /// Empty for silence.
    pub sound: String,
    /// A shell command that runs for each notification. Empty for none.
    pub command: String,
}

impl Default for Notifications {
    fn default() -> Self {
        Self {
            enabled: true,
            after: Span(Duration::from_secs(300)),
            needs_input_after: None,
            error_after: None,
            sound: "Glass".into(),
            command: String::new(),
        }
    }
}

impl Notifications {
    /// How long a session waits in `state` before its user is told.
    pub fn threshold(&self, state: State) -> Span {
        let own = match state {
            State::NeedsInput => self.needs_input_after,
            State::Error => self.error_after,
            _ => None,
        };
        own.unwrap_or(self.after)
    }
}
