//! What `<session>/agents/main/wire.jsonl` and `<session>/state.json` say of a live session.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::agents::loose::{self, Lenient, Text};
use crate::domain::{Description, Event};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Line {
    r#type: Text,
    reason: Text,
    error: Lenient<Failure>,
    info: Lenient<Task>,
    event: Lenient<Step>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Failure {
    code: Text,
    message: Text,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Task {
    task_id: Text,
    kind: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Step {
    part: Lenient<Part>,
}

#[derive(Deserialize)]
struct Part {
    text: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct State {
    pub cwd: Text,
    title: Text,
    title_kind: Text,
}

pub fn events(lines: &str) -> Vec<Event> {
    let events = loose::lines::<Line>(lines).flat_map(|line| {
        let agent = line.info.0.filter(|task| task.kind.as_str() == "agent");
        let agent = agent.and_then(|task| task.task_id.name());
        match (line.r#type.as_str(), line.reason.as_str(), agent) {
            ("turn.prompt", ..) => vec![Event::Continued],
            ("turn.ended", "cancelled", _) => vec![Event::Output, Event::Interrupted],
            ("turn.ended", "failed", _) => {
                vec![Event::Failed { kind: error_kind(line.error.0.unwrap_or_default()) }]
            }
            // Not `Finished`, which would forget the background agents.
            ("turn.ended", ..) => vec![Event::PromptFree],
            ("prompt.completed", "blocked", _) => vec![Event::PromptRefused],
            ("task.started", _, Some(id)) => vec![Event::SubagentStarted { id }],
            ("task.terminated", _, Some(id)) => vec![Event::SubagentStopped { id }],
            ("full_compaction.complete" | "full_compaction.cancel", ..) => {
                vec![Event::AnyCompactionEnded]
            }
            _ => Vec::new(),
        }
    });
    events.collect()
}

/// From a code such as `provider.rate_limit`.
fn error_kind(failure: Failure) -> String {
    let code = failure.code.name().filter(|code| code != "provider.api_error");
    code.map_or("API error".into(), |it| {
        it.trim_start_matches("provider.").replace(['_', '.'], " ")
    })
}

pub fn last_reply(lines: &str) -> Option<String> {
    loose::lines::<Line>(lines).rev().find_map(|line| match line.error.0 {
        Some(failure) if line.r#type.as_str() == "turn.ended" => {
            Some(format!("Error: {}", failure.message.as_str()))
        }
        _ => Some(line.event.0?.part.0?.text),
    })
}

pub fn state_file(wire: &Path) -> Option<PathBuf> {
    Some(wire.ancestors().nth(3)?.join("state.json"))
}

/// Any other kind of title is the first prompt itself, which we must not store.
pub fn read_title(description: &mut Description, json: &str) {
    let Ok(State { title, title_kind, .. }) = serde_json::from_str(json) else { return };
    description.given_title = title.name().filter(|_| title_kind.as_str() == "custom");
    description.own_title = title.name().filter(|_| title_kind.as_str() == "generated");
}
