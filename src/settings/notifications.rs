//! `[notifications]`.

use serde::Deserialize;
use smart_default::SmartDefault;

use super::Span;
use crate::domain::State;

#[derive(Clone, Debug, SmartDefault, PartialEq, Deserialize)]
#[serde(default)]
pub struct Notifications {
    #[default(true)]
    pub enabled: bool,
    #[default(Span::seconds(300))]
    pub after: Span,
    pub needs_input_after: Option<Span>,
    pub error_after: Option<Span>,
    /// Empty for silence.
    #[default("Glass")]
    pub sound: String,
    /// A shell command that runs for each notification. Empty for none.
    pub command: String,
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
