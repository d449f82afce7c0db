//! Claude Code's hook payloads.

use std::path::{Path, PathBuf};

use super::{Claude, NAME, dialogs, error_kind, homes, is_headless};
use crate::agents::decoder::{Caller, Decoder, with_length};
use crate::agents::hook_payload::{Part, Payload};
use crate::domain::Answer;
use crate::protocol::inbox::Content;
use crate::protocol::journal::record::{Kind, Report};

const MAX_BACKGROUND_AGENTS: usize = 100;

impl Decoder for Claude {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Claude"
    }

    fn content(&self, payload: &str, report: &Report, caller: &Caller) -> Option<Content> {
        // Clients from before this variable may hide a dialog until its hooks have exited.
        dialogs::content(payload, report, (caller.variable)("CLAUDE_PID").is_some())
    }

    fn encode_answer(&self, payload: &str, answer: &Answer) -> Option<String> {
        dialogs::encode_answer(payload, answer)
    }

    fn wants_branch_from_hook(&self) -> bool {
        false
    }

    fn pid_variable(&self) -> Option<&'static str> {
        Some("CLAUDE_PID")
    }

    fn decode(&self, payload: &str, Caller { variable, paths, .. }: &Caller) -> Option<Report> {
        let payload: Payload = serde_json::from_str(payload).ok()?;
        // Cursor and Copilot CLI run the hooks in Claude Code's settings too.
        let is_copilots =
            variable("COPILOT_PROJECT_DIR").is_some() && variable("CLAUDE_PID").is_none();
        let kind = kind(&payload).filter(|_| payload.cursor_version.0.is_none() && !is_copilots)?;
        let subagent = payload.agent_id.name();
        // A subagent may run in a worktree, which says nothing about where the session is.
        let cwd = payload.cwd.path().filter(|_| subagent.is_none());
        let is_above_cwd =
            |dir: &PathBuf| cwd.as_ref().is_some_and(|cwd| cwd != dir && cwd.starts_with(dir));
        let home = variable(homes::VARIABLE).filter(|dir| !dir.is_empty());
        let mut report = Report {
            kind,
            unattended: variable("CLAUDE_CODE_SESSION_ATTENDED").is_some_and(|value| value == "0")
                || variable("CLAUDE_CODE_ENTRYPOINT").is_some_and(|entry| is_headless(&entry)),
            session_id: payload.session_id.name(),
            project_dir: variable("CLAUDE_PROJECT_DIR").map(PathBuf::from).filter(is_above_cwd),
            cwd,
            home: match home {
                Some(dir) => std::path::absolute(paths.expand(Path::new(&dir))).ok(),
                None => Some(homes::default(paths)),
            },
            history: payload.transcript_path.path().map(with_length),
            subagent,
            tool: payload.tool_name.name(),
            call_id: payload.tool_use_id.name(),
            ..Report::default()
        };
        match kind {
            // On other events `error` is a tool's output.
            Kind::Failed => report.error = Some(error_kind(payload.error.name())),
            // A closed tab and a shutdown both give `other`.
            Kind::Closed => {
                report.on_purpose =
                    matches!(payload.reason.as_str(), "prompt_input_exit" | "logout")
            }
            Kind::Finished => {
                count_background(payload.background_tasks.0.unwrap_or_default(), &mut report)
            }
            _ => {}
        }
        Some(report)
    }
}

fn kind(payload: &Payload) -> Option<Kind> {
    let on_main_thread = payload.agent_id.name().is_none();
    let is_manual = payload.trigger.as_str() == "manual";
    Some(match (payload.hook_event_name.as_str(), payload.tool_name.as_str()) {
        ("PreToolUse" | "PermissionRequest", "AskUserQuestion") | ("Elicitation", _) => {
            Kind::AskedQuestion
        }
        ("PreToolUse" | "PermissionRequest", "ExitPlanMode") => Kind::AskedPlan,
        ("PermissionRequest", _) => Kind::AskedPermission,
        ("ElicitationResult", _) => Kind::Answered,
        ("PreToolUse", _) => Kind::ToolStarted,
        ("PostToolUse" | "PostToolUseFailure", _) => Kind::ToolFinished,
        ("PostToolBatch", _) => Kind::ToolsSettled,
        ("SubagentStop", _) => Kind::SubagentStopped,
        ("Notification", _) => match payload.notification_type.as_str() {
            "permission_prompt" => Kind::AskedPermission,
            "elicitation_dialog" => Kind::AskedQuestion,
            "elicitation_response" => Kind::Answered,
            "idle_prompt" => Kind::PromptFree,
            _ => return None,
        },
        ("StopFailure", _) if !on_main_thread => Kind::SubagentStopped,
        _ if !on_main_thread => return None,
        // `compact` comes in mid-turn, and `clear` and `resume` keep the process.
        ("SessionStart", _) if payload.source.as_str() != "compact" => Kind::Opened,
        ("SessionEnd", _) if !matches!(payload.reason.as_str(), "clear" | "resume") => Kind::Closed,
        ("UserPromptSubmit", _) => Kind::Prompted,
        ("Stop", _) => Kind::Finished,
        ("StopFailure", _) => Kind::Failed,
        ("Interrupt", _) => Kind::Interrupted,
        ("PreCompact", _) if is_manual => Kind::CompactionStarted,
        ("PostCompact", _) if is_manual => Kind::CompactionFinished,
        _ => return None,
    })
}

/// Only a subagent is known to end, so any other kind of task counts with the shells.
fn count_background(tasks: Vec<Part>, report: &mut Report) {
    let (agents, shells): (Vec<_>, Vec<_>) = tasks
        .into_iter()
        .filter(|task| matches!(task.status.as_str(), "running" | "pending" | ""))
        .partition(|task| task.r#type.as_str() == "subagent");
    let ids = agents.iter().filter_map(|agent| agent.id.name());
    report.background_agents = ids.take(MAX_BACKGROUND_AGENTS).collect();
    report.background_shells = Some(shells.len()).filter(|&count| count > 0);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::platform::paths::Paths;

    fn decoded(payload: &str) -> Option<Report> {
        Claude.decode(
            payload,
            &Caller {
                paths: &Paths {
                    home: "/h".into(),
                    config_dir: "/c".into(),
                    state_dir: "/s".into(),
                },
                variable: &|_| None,
                arguments: &Vec::new,
            },
        )
    }

    #[test]
    fn events_that_say_nothing_about_the_state_are_dropped() {
        for payload in [
            json!({"hook_event_name": "SessionStart", "source": "compact"}),
            json!({"hook_event_name": "SessionEnd", "reason": "clear"}),
            json!({"hook_event_name": "SessionEnd", "reason": "resume"}),
            json!({"hook_event_name": "PostCompact", "trigger": "auto"}),
            json!({"hook_event_name": "PreCompact", "trigger": "manual", "agent_id": "a"}),
            json!({"hook_event_name": "Notification", "notification_type": "auth_success"}),
            json!({"hook_event_name": "SomethingNew"}),
        ] {
            assert_eq!(decoded(&payload.to_string()), None, "{payload}");
        }
    }

    #[test]
    fn a_field_of_an_odd_type_does_not_cost_the_event() {
        let payload =
            r#"{"hook_event_name":"Stop","cwd":7,"error":"\ud83d","background_tasks":{}}"#;
        assert_eq!(decoded(payload).unwrap().kind, Kind::Finished);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_was_said_is_never_kept(
            event in "UserPromptSubmit|PreToolUse|PostToolUseFailure|PermissionRequest|Stop",
            text in ".{0,40}",
        ) {
            let said = format!("secret{text}");
            let payload = json!({
                "hook_event_name": event, "prompt": said, "tool_input": {"command": said},
                "tool_response": said, "error": said, "last_assistant_message": said,
            });
            let record = serde_json::to_string(&decoded(&payload.to_string()).unwrap()).unwrap();
            prop_assert!(!record.contains("secret"));
        }
    }
}
