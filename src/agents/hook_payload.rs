//! What agents give their hooks. They have copied one another's names, so one type reads them all.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::loose::{Lenient, Text};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Payload {
    pub hook_event_name: Text,
    pub session_id: Text,
    pub transcript_path: Text,
    pub cwd: Text,
    pub agent_id: Text,
    pub source: Text,
    pub reason: Text,
    pub trigger: Text,
    pub notification_type: Text,
    pub tool_name: Text,
    pub tool_use_id: Text,
    pub error: Text,
    pub submitted_prompt: Lenient<IgnoredAny>,
    pub prompt_response: Text,
    pub cursor_version: Text,
    pub background_tasks: Lenient<Vec<Part>>,
    pub details: Lenient<Part>,
}

/// A background task, or a notification's details.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Part {
    pub id: Text,
    pub r#type: Text,
    pub status: Text,
}
