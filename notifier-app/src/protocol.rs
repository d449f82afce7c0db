//! What headsup and its notifier say to each other: lines of JSON on the notifier's stdin and stdout.

use serde::{Deserialize, Serialize};

/// Names the `headsup` program, which a click runs.
pub const PROGRAM_VARIABLE: &str = "HEADSUP_PROGRAM";
/// Starts the id of a notification that leads to a session; the rest is a name for `headsup focus`.
/// A notifier that the click itself has started knows nothing but the id.
pub const SESSION_PREFIX: &str = "session-";

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Replaces any notification with the same id.
    Post(Post),
    Withdraw {
        id: String,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Post {
    pub id: String,
    pub title: String,
    pub body: String,
    /// Empty for silence.
    pub sound: String,
}

/// One for each `Post`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Receipt {
    pub id: String,
    pub error: Option<String>,
}
