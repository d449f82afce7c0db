//! The few transcript lines that say something about the state which no hook does.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::error_kind;
use crate::agents::loose::Lenient;
use crate::domain::{Event, Time, Tool};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Line<'a> {
    r#type: Lenient<String>,
    timestamp: Lenient<Time>,
    is_sidechain: Lenient<bool>,
    is_meta: Lenient<bool>,
    is_compact_summary: Lenient<bool>,
    is_api_error_message: Lenient<bool>,
    error: Lenient<String>,
    name: Lenient<String>,
    #[serde(borrow)]
    prompt_submit_ending: Option<&'a RawValue>,
    #[serde(borrow)]
    message: Lenient<Message<'a>>,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    content: &'a RawValue,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block {
    r#type: Lenient<String>,
    text: Lenient<String>,
}

/// The events in `lines`. Those from before `launched` were copied by a resume or a fork.
pub fn events(lines: &str, launched: Option<Time>) -> Vec<Event> {
    let mut events = Vec::new();
    // Backwards, because what came before the latest prompt no longer matters.
    for line in lines.lines().rev() {
        let Ok(line) = serde_json::from_str::<Line>(line) else { continue };
        if line.timestamp.0.zip(launched).is_some_and(|(written, launched)| written < launched) {
            continue;
        }
        line.add_events_backwards(&mut events);
        if events.last() == Some(&Event::PromptTaken) {
            break;
        }
    }
    events.reverse();
    events
}

impl Line<'_> {
    fn add_events_backwards(&self, events: &mut Vec<Event>) {
        let is = |flag: &Lenient<bool>| flag.0 == Some(true);
        match self.r#type.as_str() {
            _ if is(&self.is_sidechain) => {}
            "assistant" if is(&self.is_api_error_message) => {
                events.push(Event::Failed { kind: error_kind(self.error.name()) });
            }
            "assistant" => events.push(Event::Output),
            "call-started" => {
                events.push(Event::ToolAllowed(Tool { name: self.name.name(), ..Tool::default() }))
            }
            "system" if self.prompt_submit_ending.is_some() => events.push(Event::PromptRefused),
            "user" if is(&self.is_compact_summary) => {}
            "user" => match self.typed_text() {
                // The marker is written only if the turn had produced something.
                Some(text) if text.starts_with("[Request interrupted by user") => {
                    events.extend([Event::Interrupted, Event::Output]);
                }
                Some(text) if is(&self.is_meta) => {
                    events
                        .extend(text.starts_with("Stop hook feedback").then_some(Event::Continued));
                }
                Some(text) if !text.starts_with('<') || text.starts_with("<task-notification>") => {
                    events.push(Event::PromptTaken);
                }
                _ => {}
            },
            _ => {}
        }
    }

    /// `None` for a tool's result.
    fn typed_text(&self) -> Option<String> {
        let content = self.message.0.as_ref()?.content.get();
        serde_json::from_str(content).ok().or_else(|| {
            let blocks: Vec<Block> = serde_json::from_str(content).ok()?;
            blocks.into_iter().find(|block| block.r#type.as_str() == "text")?.text.0
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn user(content: serde_json::Value) -> String {
        json!({"type": "user", "timestamp": "2026-01-01T00:00:00Z", "message": {"content": content}}).to_string()
    }

    #[test]
    fn only_the_latest_turn_counts() {
        let marker = user(json!([{"type": "text", "text": "[Request interrupted by user]"}]));
        assert_eq!(events(&marker, None), [Event::Output, Event::Interrupted]);
        let lines =
            [marker, user(json!("go on")), json!({"type": "assistant"}).to_string()].join("\r\n");
        assert_eq!(events(&lines, None), [Event::PromptTaken, Event::Output]);
    }

    #[test]
    fn lines_from_before_the_launch_are_copies() {
        let launched = "2026-01-02T00:00:00Z".parse().ok();
        assert_eq!(events(&user(json!("go on")), launched), []);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_tools_output_is_never_an_event(text in ".{0,30}") {
            let output = format!("[Request interrupted by user]{text}\n{{\"type\":\"assistant\"}}");
            let line = user(json!([{"type": "tool_result", "content": output}]));
            prop_assert_eq!(events(&line, None), []);
        }
    }
}
