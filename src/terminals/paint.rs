//! What a pane should look like.

use std::path::PathBuf;

use crate::domain::{PaneId, State, Time, Urgency};
use crate::platform::trace::Cause;
use crate::settings::Color;

/// Its text holds no control characters. Each terminal adds its own escaping.
#[derive(Clone, Debug, PartialEq)]
pub struct Paint {
    pub state: State,
    pub since: Time,
    pub urgency: Urgency,
    pub wants_attention: bool,
    /// If not, `state` is idle, since nothing is known.
    pub is_reachable: bool,
    pub color: Color,
    /// `None` leaves the user's own.
    pub badge: Option<String>,
    pub title: Option<String>,
    pub name: String,
    pub label: String,
    /// The conversation's title.
    pub task: Option<String>,
    pub detail: Option<String>,
    pub agent: String,
    pub pid: u32,
    pub tty: Option<PathBuf>,
    pub agent_home: Option<PathBuf>,
}

#[derive(Clone)]
pub struct PaintChange {
    pub pane: PaneId,
    /// `None` gives the pane its own look back.
    pub paint: Option<Paint>,
    pub has_session: bool,
    /// The event behind it, given only once so that a repaint is not timed as a delivery.
    pub cause: Option<Cause>,
}

#[cfg(test)]
impl Paint {
    pub fn sample(state: State) -> Self {
        Self {
            state,
            since: Time::UNIX_EPOCH,
            urgency: state.urgency(false),
            wants_attention: state.is_wait(),
            is_reachable: true,
            color: crate::settings::Colors::default().of(state),
            badge: Some("api".into()),
            title: Some("Claude · api".into()),
            name: "api".into(),
            label: "api".into(),
            task: None,
            detail: None,
            agent: "claude".into(),
            pid: 16,
            tty: None,
            agent_home: Some("/h/.claude".into()),
        }
    }
}
