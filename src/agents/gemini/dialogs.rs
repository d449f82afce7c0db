//! What Gemini CLI's dialogs ask, and what its turns have replied. Only keys can answer it.

use serde::Deserialize;
use serde_json::Value;

use crate::agents::loose::{self, Lossy};
use crate::agents::tool_text;
use crate::domain::{ItemKind, PendingRequest};
use crate::protocol::inbox::Content;
use crate::protocol::journal::record::{Kind, Report};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Dialog {
    #[serde(deserialize_with = "loose::any")]
    tool_input: Value,
    #[serde(deserialize_with = "loose::any")]
    details: Value,
}

pub fn content(payload: &str, report: &Report) -> Option<Content> {
    let dialog = || serde_json::from_str::<Dialog>(payload).ok();
    let request = match report.kind {
        Kind::Finished => return tool_text::reply(payload),
        Kind::AskedPermission => permission(&dialog()?.details)?,
        Kind::AskedQuestion => {
            let Value::Object(input) = dialog()?.tool_input else { return None };
            tool_text::request(ItemKind::Question, Some("ask_user".into()), input)
        }
        _ => return None,
    };
    Some(Content::Request { request, waits: false })
}

fn permission(details: &Value) -> Option<PendingRequest> {
    let kind = details["type"].as_str()?;
    let (tool, keys, is_whole): (_, &[_], _) = match kind {
        "exec" => ("shell", &["command"], true),
        "edit" => (kind, &["filePath", "fileDiff"], true),
        "info" => ("fetch", &["prompt", "urls"], true),
        // The hook is told neither an MCP tool's arguments nor a plan's text.
        "mcp" => (kind, &["serverName", "toolName"], false),
        _ => (kind, &["title"], false),
    };
    let values = keys.iter().map(|&key| &details[key]);
    let values =
        values.flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
    let text = values.filter_map(Value::as_str).collect::<Vec<_>>().join("\n");
    let mut request = PendingRequest::new(ItemKind::Permission, Some(tool.into()), text);
    request.is_cut |= !is_whole;
    Some(request)
}

/// The last reply or error in these lines of a chat file.
pub fn last_reply(lines: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Line<'a> {
        r#type: &'a str,
        #[serde(borrow)]
        content: Lossy<'a>,
    }
    let mut lines = lines.lines().rev().filter_map(|line| serde_json::from_str::<Line>(line).ok());
    let is_reply = |it: &Line| matches!(it.r#type, "gemini" | "error") && !it.content.0.is_empty();
    Some(lines.find(is_reply)?.content.0.into_owned())
}
