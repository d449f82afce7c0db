//! Copilot CLI's hook payloads.

use serde::Deserialize;
use serde_json::Value;

use super::{Copilot, EVENT_VARIABLE, NAME, home};
use crate::agents::decoder::{Caller, Decoder, with_length};
use crate::agents::loose::{self, Text};
use crate::agents::tool_text;
use crate::domain::{ItemKind, PendingRequest};
use crate::protocol::inbox::Content;
use crate::protocol::journal::record::{Kind, Report};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Payload {
    session_id: Text,
    cwd: Text,
    agent_id: Text,
    parent_agent_id: Text,
    tool_name: Text,
    #[serde(rename = "notification_type")]
    notification_type: Text,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Dialog {
    message: Text,
    #[serde(deserialize_with = "loose::any")]
    tool_args: Value,
}

impl Decoder for Copilot {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Copilot"
    }

    fn is_headless_when_piped(&self) -> bool {
        true
    }

    fn decode(&self, payload: &str, caller: &Caller) -> Option<Report> {
        // VS Code runs the hooks in this folder too, for its own chat.
        (caller.variable)("COPILOT_CLI")?;
        let payload: Payload = serde_json::from_str(payload).ok()?;
        let event = (caller.variable)(EVENT_VARIABLE)?;
        let subagent = payload.agent_id.name();
        let kind = match (event.as_str(), payload.tool_name.as_str()) {
            ("subagentStop", _) => Kind::SubagentStopped,
            // A subagent's payloads have a session id of their own.
            _ if subagent.is_some() => return None,
            ("sessionStart", _) => Kind::Opened,
            ("sessionEnd", _) => Kind::Closed,
            ("userPromptSubmitted", _) => Kind::Prompted,
            // It does not say which background agents still run, so those that are known stay.
            ("agentStop", _) => Kind::PromptFree,
            ("preToolUse", "ask_user") => Kind::AskedQuestion,
            ("preToolUse", "exit_plan_mode") => Kind::AskedPlan,
            ("postToolUse" | "postToolUseFailure", "ask_user" | "exit_plan_mode") => Kind::Answered,
            ("preCompact", _) => Kind::Noted,
            ("notification", _) => match payload.notification_type.as_str() {
                "permission_prompt" => Kind::AskedPermission,
                "elicitation_dialog" => Kind::AskedQuestion,
                _ => return None,
            },
            _ => return None,
        };
        let session_id = payload.session_id.name()?;
        let history = home(caller.paths).join(format!("session-state/{session_id}/events.jsonl"));
        Some(Report {
            kind,
            unattended: caller.has_option("--prompt", 'p'),
            // One process can hold several sessions, which its sidebar lists.
            thread: Some(session_id.clone()),
            session_id: Some(session_id),
            cwd: payload.cwd.path().filter(|_| payload.parent_agent_id.0.is_none()),
            history: Some(with_length(history)),
            subagent,
            tool: payload.tool_name.name(),
            ..Report::default()
        })
    }

    /// No hook may wait for an answer: the dialog stays hidden until `permissionRequest` has ended.
    fn content(&self, payload: &str, report: &Report, _caller: &Caller) -> Option<Content> {
        let dialog = || serde_json::from_str::<Dialog>(payload).ok();
        let request = match (report.kind, &report.tool) {
            (Kind::AskedPermission, _) => permission(dialog()?.message.0?),
            (Kind::AskedQuestion, Some(_)) => question(&dialog()?.tool_args)?,
            (Kind::AskedPlan, _) => {
                let Value::Object(input) = dialog()?.tool_args else { return None };
                tool_text::request(ItemKind::Plan, report.tool.clone(), input)
            }
            _ => return None,
        };
        Some(Content::Request { request, waits: false })
    }
}

/// The notification sums the request up in a line, so the dialog may show more.
fn permission(message: String) -> PendingRequest {
    PendingRequest { is_cut: true, ..PendingRequest::new(ItemKind::Permission, None, message) }
}

fn question(arguments: &Value) -> Option<PendingRequest> {
    let mut text = arguments["message"].as_str().or(arguments["question"].as_str())?.to_owned();
    let fields = arguments["requestedSchema"]["properties"].as_object().into_iter().flatten();
    let lists = fields.map(|(_, field)| &field["enum"]).chain([&arguments["choices"]]);
    for choice in lists.filter_map(Value::as_array).flatten().filter_map(Value::as_str) {
        text += &format!("\n- {choice}");
    }
    Some(PendingRequest::new(ItemKind::Question, Some("ask_user".into()), text))
}
