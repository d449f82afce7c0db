//! What opencode's dialogs ask, and the hook's output from which the plugin answers one.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::agents::{loose, tool_text};
use crate::domain::{Answer, ItemKind, PendingRequest, Question};
use crate::protocol::inbox::Content;
use crate::protocol::journal::record::{Kind, Report};

#[derive(Deserialize)]
struct Dialog {
    /// `questions`, or the tool's `input` with the permission's `metadata` and `patterns`.
    #[serde(deserialize_with = "loose::any")]
    request: Value,
    #[serde(default)]
    can_answer: bool,
}

pub fn content(payload: &str, report: &Report) -> Option<Content> {
    let dialog = || serde_json::from_str::<Dialog>(payload).ok();
    let tool = report.tool.clone();
    let (request, can_answer) = match report.kind {
        Kind::Finished | Kind::Stopped | Kind::Failed => return tool_text::reply(payload),
        Kind::AskedPermission => {
            let Dialog { request, can_answer } = dialog()?;
            (PendingRequest::new(ItemKind::Permission, tool, describe(&request)), can_answer)
        }
        Kind::AskedQuestion => {
            let Dialog { request, can_answer } = dialog()?;
            let request = tool_text::request(ItemKind::Question, tool, fields(&request));
            let can_answer = can_answer && !request.questions.is_empty();
            (request, can_answer)
        }
        _ => return None,
    };
    Some(Content::Request { request, waits: can_answer && !report.unattended })
}

fn fields(object: &Value) -> Map<String, Value> {
    object.as_object().cloned().unwrap_or_default()
}

/// The diff, or else the tool's input, and then what the permission is for if that is not in it.
fn describe(request: &Value) -> String {
    let (input, metadata) = (&request["input"], &request["metadata"]);
    let patches = metadata["files"].as_array().into_iter().flatten().map(|file| &file["patch"]);
    let diffs: Vec<_> = match metadata["diff"].as_str() {
        Some(diff) => vec![diff],
        None => patches.filter_map(Value::as_str).collect(),
    };
    // A diff does not say where a patch moves a file.
    let mut text = if diffs.is_empty() || input.get("patchText").is_some() {
        tool_text::describe(fields(metadata).into_iter().chain(fields(input)).collect())
    } else {
        diffs.join("\n").trim_end_matches('\n').to_owned()
    };
    for pattern in request["patterns"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        if pattern != "*" && !text.contains(pattern) {
            text += &format!("{}for: {pattern}", if text.is_empty() { "" } else { "\n" });
        }
    }
    text
}

pub fn encode_answer(payload: &str, answer: &Answer) -> Option<String> {
    let output = match answer {
        Answer::Allow => json!({"reply": "once"}),
        Answer::Deny(None) => json!({"reply": "reject"}),
        Answer::Deny(Some(message)) => json!({"reply": "reject", "message": message}),
        Answer::Text(texts) => {
            let asked = fields(&serde_json::from_str::<Dialog>(payload).ok()?.request);
            let asked = tool_text::request(ItemKind::Question, None, asked).questions;
            json!({"answers": asked.iter().zip(texts).map(choices).collect::<Value>()})
        }
    };
    Some(output.to_string())
}

/// The labels that `text` lists, where several may be chosen. Anything else is one answer.
fn choices<'a>((question, text): (&'a Question, &'a String)) -> Vec<&'a str> {
    let label = |part: &str| {
        let mut labels = question.options.iter().map(String::as_str);
        labels.find(|label| label.to_lowercase() == part.trim().to_lowercase())
    };
    let is_a_list = question.allows_several && !question.options.contains(text);
    let labels: Option<Vec<_>> = text.split(',').map(label).collect();
    labels.filter(|_| is_a_list).unwrap_or_else(|| vec![text])
}
