//! What a terminal supplies to be painted by escape sequences.

use super::{Paint, escapes};
use crate::domain::State;

/// One terminal's escape sequences.
pub struct Dialect {
    /// That of its terminal.
    pub name: &'static str,
    /// With no paint, those that give the terminal its own look back.
    pub sequences: fn(Option<&Paint>, Texts<'_>) -> String,
    /// Whether they have to be sent again every few seconds, as when the agent's own title replaces ours.
    pub expires: bool,
}

/// `None` leaves the user's own, and an empty one clears ours.
pub struct Texts<'a> {
    pub badge: Option<&'a str>,
    pub title: Option<&'a str>,
}

fn dot(state: State) -> &'static str {
    match state {
        State::Idle => "⚪",
        State::Working => "🔵",
        State::NeedsInput | State::Done => "🟠",
        State::Error => "🔴",
    }
}

/// For a terminal whose tabs take no colour.
pub fn dot_in_title(paint: Option<&Paint>, Texts { title, .. }: Texts<'_>) -> String {
    let dot = paint.map_or("", |paint| dot(paint.state));
    title.map(|title| escapes::title(format!("{dot} {title}").trim())).unwrap_or_default()
}
