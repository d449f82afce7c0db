//! A tool's input and a turn's reply as the user is shown them. Agents have copied one another's
//! names for these, so one reading serves them all.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::loose::Lossy;
use crate::domain::{ItemKind, MAX_TEXT_BYTES, PendingRequest, Question};
use crate::protocol::inbox::Content;

/// Questions in a form that we do not know are shown as any other input, and have no `questions`.
pub fn request(kind: ItemKind, tool: Option<String>, input: Map<String, Value>) -> PendingRequest {
    let asked = input.get("questions").and_then(Value::as_array);
    let asked = asked.filter(|_| kind == ItemKind::Question);
    let asked: Option<Vec<_>> = asked.and_then(|all| all.iter().map(question).collect());
    let Some(asked) = asked else { return PendingRequest::new(kind, tool, describe(input)) };
    let (questions, texts): (Vec<_>, Vec<_>) = asked.into_iter().unzip();
    let request = PendingRequest::new(kind, tool, texts.join("\n\n"));
    PendingRequest { questions: if request.is_cut { Vec::new() } else { questions }, ..request }
}

/// With the text that shows it.
fn question(wire: &Value) -> Option<(Question, String)> {
    let text = wire["question"].as_str()?.to_owned();
    let (mut options, mut shown) = (Vec::new(), text.clone());
    for option in wire["options"].as_array().into_iter().flatten() {
        let label = option["label"].as_str()?;
        options.push(label.to_owned());
        shown += &match option["description"].as_str().filter(|it| !it.is_empty()) {
            Some(description) => format!("\n{}. {label}: {description}", options.len()),
            None => format!("\n{}. {label}", options.len()),
        };
    }
    let allows_several = wire["multiSelect"] == true || wire["multiple"] == true;
    Some((Question { text, options, allows_several }, shown))
}

/// The command, or the file and its diff, and then every other field, since any may matter.
pub fn describe(mut input: Map<String, Value>) -> String {
    let mut parts = Vec::new();
    for key in ["command", "plan", "file_path", "notebook_path", "url"] {
        parts.extend(take_text(&mut input, key));
    }
    if !parts.is_empty() {
        // The model's own words for a command prove nothing, and could mislead.
        input.shift_remove("description");
        parts.extend(take_diff(&mut input));
    }
    if let Some(Value::Array(edits)) = input.get("edits").cloned() {
        input.shift_remove("edits");
        for edit in edits {
            let Value::Object(mut edit) = edit else { continue };
            parts.extend(take_diff(&mut edit).into_iter().chain(fields(edit)));
        }
    }
    parts.extend(fields(input));
    parts.join("\n")
}

fn take_text(input: &mut Map<String, Value>, key: &str) -> Option<String> {
    let text = input.get(key)?.as_str()?.to_owned();
    input.shift_remove(key);
    Some(text)
}

fn take_diff(input: &mut Map<String, Value>) -> Option<String> {
    let mut lines = Vec::new();
    for (sign, key) in [('-', "old_string"), ('+', "new_string"), ('+', "content")] {
        let text = take_text(input, key).unwrap_or_default();
        // Not `lines`, which would hide a carriage return.
        lines.extend(text.split_terminator('\n').map(|line| format!("{sign}{line}")));
    }
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn fields(input: Map<String, Value>) -> impl Iterator<Item = String> {
    input.into_iter().filter_map(|(key, value)| match value {
        Value::Null | Value::Bool(false) if key == "replace_all" => None,
        Value::String(text) => Some(format!("{key}: {text}")),
        value => Some(format!("{key}: {value}")),
    })
}

/// The reply or the error in the payload of a turn's last hook. A long one keeps its end.
pub fn reply(payload: &str) -> Option<Content> {
    #[derive(Deserialize)]
    struct Ending<'a> {
        #[serde(borrow, alias = "prompt_response")]
        last_assistant_message: Option<&'a RawValue>,
        #[serde(borrow)]
        error_details: Option<&'a RawValue>,
    }
    let ending: Ending = serde_json::from_str(payload).ok()?;
    let json = ending.last_assistant_message.or(ending.error_details)?.get();
    // A plain string is tried first: `Lossy` asks the CPU for its features, which is slow in a VM.
    let text =
        serde_json::from_str(json).or_else(|_| serde_json::from_str(json).map(|Lossy(it)| it));
    let text: Cow<str> = text.ok()?;
    let start = text.ceil_char_boundary(text.len().saturating_sub(MAX_TEXT_BYTES));
    Some(Content::Reply(text[start..].to_owned()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_reply_may_be_cut_in_a_character_or_come_in_parts() {
        let text = |json: &str| match reply(&format!(r#"{{"last_assistant_message": {json}}}"#)) {
            Some(Content::Reply(text)) => Some(text),
            _ => None,
        };
        assert_eq!(text(r#""a\nb""#).unwrap(), "a\nb");
        assert_eq!(text(r#""a\ud83d""#).unwrap().trim_end_matches('\u{fffd}'), "a");
        assert_eq!(text(r#"[{"text": "a"}, {"text": "b"}]"#).unwrap(), "a\nb");
        assert_eq!(text("null"), None);
    }

    #[test]
    fn every_field_is_shown() {
        let edit = json!({"old_string": "a\r\nb\n", "new_string": "c", "replace_all": true});
        for (input, expected) in [
            (json!({"description": "Tidy", "command": "rm x\nls"}), "rm x\nls"),
            (
                json!({"command": "ls", "dangerouslyDisableSandbox": true}),
                "ls\ndangerouslyDisableSandbox: true",
            ),
            (json!({"file_path": "/f", "content": "a\nb"}), "/f\n+a\n+b"),
            (json!({"file_path": "/f", "edits": [edit]}), "/f\n-a\r\n-b\n+c\nreplace_all: true"),
            (json!({"description": "A bug", "labels": [1]}), "description: A bug\nlabels: [1]"),
        ] {
            assert_eq!(describe(input.as_object().unwrap().clone()), expected);
        }
    }
}
