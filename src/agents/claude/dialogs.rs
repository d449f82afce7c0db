//! What Claude Code's dialogs ask, and the hook's output that answers one.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::agents::loose::{self, Lossy, Text};
use crate::agents::tool_text;
use crate::domain::{Answer, ItemKind, PendingRequest};
use crate::protocol::inbox::Content;
use crate::protocol::journal::record::{Kind, Report};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Dialog {
    hook_event_name: Text,
    #[serde(deserialize_with = "loose::any")]
    tool_input: Value,
    /// The question of an MCP server.
    message: Text,
}

pub fn content(payload: &str, report: &Report, may_wait: bool) -> Option<Content> {
    let kind = match report.kind {
        Kind::Finished | Kind::Failed => return tool_text::reply(payload),
        Kind::AskedPermission => ItemKind::Permission,
        Kind::AskedQuestion => ItemKind::Question,
        Kind::AskedPlan => ItemKind::Plan,
        _ => return None,
    };
    let Dialog { hook_event_name, tool_input, message } = serde_json::from_str(payload).ok()?;
    let (request, can_answer) = match (hook_event_name.as_str(), tool_input) {
        ("Elicitation", _) => (PendingRequest::new(kind, None, message.0?), false),
        ("PermissionRequest", Value::Object(mut input)) => {
            if kind == ItemKind::Plan {
                input.shift_remove("planFilePath");
            }
            let request = tool_text::request(kind, report.tool.clone(), input);
            // A question in a form that we do not know could be given no fitting answer.
            let can_answer = kind != ItemKind::Question || !request.questions.is_empty();
            (request, can_answer)
        }
        _ => return None,
    };
    // A subagent's dialog stays hidden while a hook runs, and `claude -p` would hang.
    let waits = may_wait && can_answer && report.subagent.is_none() && !report.unattended;
    Some(Content::Request { request, waits })
}

pub fn encode_answer(payload: &str, answer: &Answer) -> Option<String> {
    #[derive(Deserialize)]
    struct Asked {
        tool_name: Text,
        #[serde(deserialize_with = "loose::any")]
        tool_input: Value,
    }
    let Asked { tool_name, mut tool_input } = serde_json::from_str(payload).ok()?;
    let decision = match answer {
        Answer::Deny(message) => {
            json!({"behavior": "deny", "message": message.as_deref().unwrap_or("The user said no.")})
        }
        // Its approval is ignored without the input.
        Answer::Allow if tool_name.as_str() == "ExitPlanMode" => {
            json!({"behavior": "allow", "updatedInput": tool_input})
        }
        Answer::Allow => json!({"behavior": "allow"}),
        Answer::Text(texts) => {
            let asked =
                tool_input["questions"].as_array()?.iter().map(|it| it["question"].as_str());
            let answers =
                asked.zip(texts).map(|(asked, text)| Some((asked?.to_owned(), json!(text))));
            tool_input["answers"] = Value::Object(answers.collect::<Option<_>>()?);
            json!({"behavior": "allow", "updatedInput": tool_input})
        }
    };
    let output = json!({"hookEventName": "PermissionRequest", "decision": decision});
    Some(json!({"hookSpecificOutput": output}).to_string())
}

/// The text of the last reply in these lines of a transcript.
pub fn last_reply(lines: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Line<'a> {
        r#type: &'a str,
        #[serde(default, rename = "isSidechain")]
        is_sidechain: bool,
        #[serde(borrow)]
        message: Message<'a>,
    }
    #[derive(Deserialize)]
    struct Message<'a> {
        id: Option<&'a str>,
        #[serde(borrow)]
        content: Lossy<'a>,
    }
    let lines = lines.lines().rev().filter_map(|line| serde_json::from_str::<Line>(line).ok());
    let replies = lines.filter(|line| line.r#type == "assistant" && !line.is_sidechain);
    let mut blocks =
        replies.map(|line| line.message).filter(|it| !it.content.0.is_empty()).peekable();
    // A reply takes a line for each of its blocks.
    let id = blocks.peek()?.id;
    let of_last =
        blocks.enumerate().take_while(|(index, it)| *index == 0 || id.is_some() && it.id == id);
    let mut texts: Vec<_> = of_last.map(|(_, block)| block.content.0).collect();
    texts.reverse();
    Some(texts.join("\n"))
}
