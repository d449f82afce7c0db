//! What Codex's hooks and rollouts say that a dialog asks, or that a turn has replied.

use serde::Deserialize;
use serde_json::Value;

use crate::agents::{loose, tool_text};
use crate::domain::ItemKind;
use crate::protocol::inbox::Content;
use crate::protocol::journal::record::{Kind, Report};

/// A hook that waited would hold the dialog back. See `server.rs` for how one is answered.
pub fn content(payload: &str, report: &Report) -> Option<Content> {
    #[derive(Deserialize)]
    struct Dialog {
        #[serde(deserialize_with = "loose::any")]
        tool_input: Value,
    }
    let kind = match report.kind {
        Kind::Finished => return tool_text::reply(payload),
        Kind::AskedPermission => ItemKind::Permission,
        Kind::AskedQuestion => ItemKind::Question,
        _ => return None,
    };
    let Dialog { tool_input: Value::Object(input) } = serde_json::from_str(payload).ok()? else {
        return None;
    };
    let request = tool_text::request(kind, report.tool.clone(), input);
    Some(Content::Request { request, waits: false })
}

/// The reply or the error of the last turn in these lines of a rollout that has one.
pub fn last_reply(lines: &str) -> Option<String> {
    let ends = lines.lines().rev().filter(|line| line.contains(r#""task_complete""#));
    ends.map(loose::value).find_map(|line| {
        let end = Some(&line["payload"]).filter(|payload| payload["type"] == "task_complete")?;
        let error = end["error"]["message"].as_str().map(|message| format!("Error: {message}"));
        error.or_else(|| Some(end["last_agent_message"].as_str()?.to_owned()))
    })
}
