//! Kimi Code's hook payloads.

use std::fs;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use super::{Kimi, NAME, QUESTION_TOOL, home};
use crate::agents::decoder::{Caller, Decoder, with_length};
use crate::agents::loose::{self, Text};
use crate::agents::tool_text;
use crate::domain::{ItemKind, PendingRequest};
use crate::platform::paths::Paths;
use crate::protocol::inbox::Content;
use crate::protocol::journal::record::{Kind, Report};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    hook_event_name: Text,
    session_id: Text,
    cwd: Text,
    agent_id: Text,
    tool_name: Text,
    source_kind: Text,
    source_id: Text,
    trigger: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Dialog {
    #[serde(deserialize_with = "loose::any")]
    tool_input: Value,
    #[serde(deserialize_with = "loose::any")]
    display: Value,
}

impl Decoder for Kimi {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Kimi"
    }

    fn is_headless_when_piped(&self) -> bool {
        true
    }

    fn decode(&self, payload: &str, caller: &Caller) -> Option<Report> {
        let payload: Payload = serde_json::from_str(payload).ok()?;
        let mut subagent = payload.agent_id.name().filter(|id| id != "main");
        let kind = match (payload.hook_event_name.as_str(), payload.tool_name.as_str()) {
            ("SessionStart", _) => Kind::Opened,
            ("SessionEnd", _) => Kind::Closed,
            ("UserPromptSubmit", _) => Kind::Working,
            ("PermissionRequest", "ExitPlanMode") => Kind::AskedPlan,
            ("PermissionRequest", _) => Kind::AskedPermission,
            ("PermissionResult", _) => Kind::ToolsSettled,
            ("PreToolUse", QUESTION_TOOL) => Kind::AskedQuestion,
            ("PostToolUse" | "PostToolUseFailure", QUESTION_TOOL) => Kind::Answered,
            ("Notification", _) if payload.source_kind.as_str() == "background_task" => {
                subagent = payload.source_id.name();
                Kind::SubagentStopped
            }
            ("PreCompact", _) if payload.trigger.as_str() == "manual" => Kind::CompactionStarted,
            // These only make the daemon look at the history.
            ("TurnStarted" | "Stop" | "StopFailure" | "Interrupt", _) => Kind::Noted,
            _ => return None,
        };
        let session_id = payload.session_id.name()?;
        Some(Report {
            kind,
            // `/new` starts the next session before it ends this one.
            thread: Some(session_id.clone()),
            history: history(caller.paths, &session_id).map(with_length),
            session_id: Some(session_id),
            cwd: payload.cwd.path(),
            subagent,
            tool: payload.tool_name.name(),
            ..Report::default()
        })
    }

    /// It ignores what a dialog's hook prints, so none waits.
    fn content(&self, payload: &str, report: &Report, _caller: &Caller) -> Option<Content> {
        let kind = match report.kind {
            Kind::AskedPermission => ItemKind::Permission,
            Kind::AskedQuestion => ItemKind::Question,
            Kind::AskedPlan => ItemKind::Plan,
            _ => return None,
        };
        let Dialog { tool_input, display } = serde_json::from_str(payload).ok()?;
        let request = match (display["plan"].as_str(), tool_input) {
            (Some(plan), _) => PendingRequest::new(kind, report.tool.clone(), plan.into()),
            (None, Value::Object(input)) => tool_text::request(kind, report.tool.clone(), input),
            _ => return None,
        };
        Some(Content::Request { request, waits: false })
    }
}

/// No payload names it, and the name of its project's folder has a hash in it.
fn history(paths: &Paths, session_id: &str) -> Option<PathBuf> {
    let projects = fs::read_dir(home(paths).join("sessions")).ok()?.flatten();
    let session = projects.map(|project| project.path().join(session_id)).find(|it| it.is_dir())?;
    Some(session.join("agents/main/wire.jsonl"))
}
