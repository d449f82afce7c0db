//! What a live session's `events.jsonl` says of its state.

use serde::Deserialize;

use crate::agents::loose::{self, Text};
use crate::domain::Event;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Line {
    r#type: Text,
    /// Set on a subagent's lines, which are in the same file.
    agent_id: Text,
    data: Data,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Data {
    request_id: Text,
    error_type: Text,
    execution_mode: Text,
    trigger: Text,
    content: Text,
    message: Text,
}

pub fn read(lines: &str) -> Vec<Event> {
    let mut events = Vec::new();
    for Line { r#type, agent_id, data } in loose::lines(lines) {
        match (r#type.as_str(), agent_id.name()) {
            // First, since its dialog's hook may have come already, and an earlier answer must
            // not close that.
            ("permission.requested", _) => {
                let id = data.request_id.name().unwrap_or_default();
                events.insert(0, Event::RequestQueued { id });
            }
            ("permission.completed", _) => {
                let id = data.request_id.name().unwrap_or_default();
                events.push(Event::RequestSettled { id });
            }
            ("subagent.started", Some(id)) if data.execution_mode.as_str() == "background" => {
                events.push(Event::SubagentStarted { id });
            }
            ("subagent.completed" | "subagent.failed", Some(id)) => {
                events.push(Event::SubagentStopped { id });
            }
            ("assistant.message", None) => events.push(Event::Output),
            ("abort", None) => events.push(Event::Interrupted),
            ("session.error", None) => {
                let kind = data.error_type.name().filter(|kind| kind != "query");
                let kind = kind.map_or("API error".into(), |kind| kind.replace('_', " "));
                events.push(Event::Failed { kind });
            }
            ("session.compaction_start", None) if data.trigger.as_str() == "manual" => {
                events.push(Event::CompactionStarted);
            }
            ("session.compaction_complete", None) => events.push(Event::AnyCompactionEnded),
            _ => {}
        }
    }
    events
}

pub fn last_reply(lines: &str) -> Option<String> {
    let mut lines = loose::lines::<Line>(lines).rev().filter(|line| line.agent_id.0.is_none());
    lines.find_map(|Line { r#type, data, .. }| match r#type.as_str() {
        "assistant.message" => data.content.0.filter(|text| !text.is_empty()),
        "session.error" => Some(format!("Error: {}", data.message.as_str())),
        _ => None,
    })
}
