//! What headsup and its notifier say to each other: lines of JSON on the notifier's stdin and stdout.

use serde::{Deserialize, Serialize};

/// Names the `headsup` program, which a click runs.
pub const PROGRAM_VARIABLE: &str = "HEADSUP_PROGRAM";
/// Starts the id of a notification that leads to a session; the rest is a name for `headsup focus`.
/// A notifier that the click itself has started knows nothing but the id.
pub const SESSION_PREFIX: &str = "session-";
/// Tells our buttons from the desktop's own action for a click.
pub const BUTTON_PREFIX: &str = "answer-";
/// The argument that makes the Windows build remove what it has put in the registry.
#[cfg_attr(unix, allow(dead_code, reason = "the notifier of other systems has no use for it"))]
pub const FORGET_MODE: &str = "forget";

/// It has no `Debug`, through which a request's text could reach a log.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Replaces any notification with the same id.
    Post(Post),
    Withdraw {
        id: String,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Post {
    pub id: String,
    pub title: String,
    pub body: String,
    /// Empty for silence.
    pub sound: String,
    #[serde(default)]
    pub buttons: Vec<Button>,
}

#[derive(Serialize, Deserialize)]
pub struct Button {
    /// It names one answer to one request, and starts with [`BUTTON_PREFIX`].
    pub key: String,
    pub label: String,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Reply {
    /// One for each `Post`.
    Receipt { id: String, error: Option<String> },
    /// With the button's key.
    Pressed { pressed: String },
    /// With the session's name, from a notifier that cannot run `headsup focus` itself.
    Clicked { clicked: String },
}
