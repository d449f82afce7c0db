//! Qwen Code's hook payloads.

use serde::Deserialize;
use serde_json::Value;

use super::{NAME, Qwen};
use crate::agents::decoder::{Caller, Decoder, with_length};
use crate::agents::hook_payload::Payload;
use crate::agents::{loose, tool_text};
use crate::domain::ItemKind;
use crate::protocol::inbox::Content;
use crate::protocol::journal::record::{Kind, Report};

const MAX_BACKGROUND_AGENTS: usize = 100;

impl Decoder for Qwen {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Qwen"
    }

    fn is_headless_when_piped(&self) -> bool {
        true
    }

    /// `StopFailure` runs under a Node process of its own, which can outlive the agent.
    fn is_helper_process(&self, arguments: &dyn Fn() -> Vec<String>) -> bool {
        arguments().get(1).is_some_and(|first| first == "--input-type=commonjs")
    }

    fn decode(&self, payload: &str, caller: &Caller) -> Option<Report> {
        let payload: Payload = serde_json::from_str(payload).ok()?;
        let kind = kind(&payload)?;
        let subagent = payload.agent_id.name();
        let tasks = payload.background_tasks.0.filter(|_| kind == Kind::Finished);
        let running = tasks.iter().flatten().filter(|task| task.status.as_str() == "running");
        let error = payload.error.name().filter(|kind| kind != "unknown");
        Some(Report {
            kind,
            unattended: caller.has_option("--prompt", 'p'),
            session_id: payload.session_id.name(),
            cwd: payload.cwd.path().filter(|_| subagent.is_none()),
            history: payload.transcript_path.path().filter(|_| subagent.is_none()).map(with_length),
            subagent,
            tool: payload.tool_name.name(),
            call_id: payload.tool_use_id.name(),
            // On other events `error` is a tool's output.
            error: (kind == Kind::Failed)
                .then(|| error.map_or("API error".into(), |kind| kind.replace('_', " "))),
            background_agents: running
                .filter_map(|task| task.id.name())
                .take(MAX_BACKGROUND_AGENTS)
                .collect(),
            ..Report::default()
        })
    }

    /// No hook may wait for an answer: the dialog stays hidden until `PermissionRequest` has ended.
    fn content(&self, payload: &str, report: &Report, _caller: &Caller) -> Option<Content> {
        #[derive(Deserialize)]
        struct Dialog {
            #[serde(deserialize_with = "loose::any")]
            tool_input: Value,
        }
        let kind = match report.kind {
            Kind::Finished | Kind::Failed => return tool_text::reply(payload),
            Kind::AskedPermission => ItemKind::Permission,
            Kind::AskedQuestion => ItemKind::Question,
            Kind::AskedPlan => ItemKind::Plan,
            _ => return None,
        };
        let Dialog { tool_input } = serde_json::from_str(payload).ok()?;
        let Value::Object(input) = tool_input else { return None };
        let request = tool_text::request(kind, report.tool.clone(), input);
        Some(Content::Request { request, waits: false })
    }
}

fn kind(payload: &Payload) -> Option<Kind> {
    let is_manual = payload.trigger.as_str() == "manual";
    Some(match (payload.hook_event_name.as_str(), payload.tool_name.as_str()) {
        ("PermissionRequest", "ask_user_question") => Kind::AskedQuestion,
        ("PermissionRequest", "exit_plan_mode") => Kind::AskedPlan,
        ("PermissionRequest", _) => Kind::AskedPermission,
        // It follows the approval. It starts no turn, since agents that tend the memory use tools
        // out of sight while the prompt is free.
        ("PreToolUse" | "PostToolBatch", _) => Kind::ToolsSettled,
        ("PostToolUse", _) => Kind::ToolFinished,
        ("SubagentStop", _) => Kind::SubagentStopped,
        _ if payload.agent_id.name().is_some() => return None,
        ("SessionStart", _) if payload.source.as_str() != "compact" => Kind::Opened,
        ("SessionEnd", _) if !matches!(payload.reason.as_str(), "clear" | "resume") => Kind::Closed,
        ("UserPromptSubmit", _) if payload.submitted_prompt.0.is_some() => Kind::Prompted,
        // It also runs before each later request of a turn.
        ("UserPromptSubmit", _) => Kind::Working,
        ("Stop", _) => Kind::Finished,
        ("StopFailure", _) => Kind::Failed,
        ("Notification", _) if payload.notification_type.as_str() == "idle_prompt" => {
            Kind::Abandoned
        }
        ("PreCompact", _) if is_manual => Kind::CompactionStarted,
        ("PostCompact", _) if is_manual => Kind::CompactionFinished,
        _ => return None,
    })
}
