//! What a terminal supplies to be painted by escape sequences.

use super::Paint;

/// One terminal's escape sequences.
pub struct Dialect {
    /// That of its terminal.
    pub name: &'static str,
    /// With no paint, those that give the terminal its own look back.
    pub sequences: fn(Option<&Paint>, Texts<'_>) -> String,
    /// Whether they have to be sent again every few seconds.
    pub expires: bool,
}

/// `None` leaves the user's own, and an empty one clears ours.
pub struct Texts<'a> {
    pub badge: Option<&'a str>,
    pub title: Option<&'a str>,
}
