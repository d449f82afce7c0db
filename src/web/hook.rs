//! `POST /api/hook`, which takes TermSupervisor's events and puts them in the journal.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::mirror::names_pane;
use super::refusal::{Answer, Body, Refusal};
use super::shared::{self, MirrorCommand, Shared};
use crate::agents::{AGENTS, shell};
use crate::hosts::{Role, SessionView};
use crate::platform::paths::Paths;
use crate::platform::process::ProcessId;
use crate::protocol::journal::record::{Entry, Hook, Report};
use crate::terminals::iterm2;

#[derive(Deserialize)]
pub struct Posted {
    source: String,
    event: String,
    pane_id: String,
    #[serde(default)]
    data: Option<Map<String, Value>>,
}

pub async fn receive(State(shared): State<Arc<Shared>>, Body(posted): Body<Posted>) -> Answer {
    if shared.inputs.daemon.is_disabled() {
        let why = "headsup is disabled; run `headsup enable`";
        return Err(Refusal::new(StatusCode::CONFLICT, why));
    }
    if (&*posted.source, &*posted.event) == ("shell", "command_end") && posted.exit_code().is_none()
    {
        return Err(Refusal::new(StatusCode::BAD_REQUEST, "exit_code must be a whole number"));
    }
    let (agent, mut report) = posted.reduce(&shared.inputs.paths).ok_or_else(|| {
        let why =
            "headsup has no use for that source and event; see docs/reference/dashboard-api.md";
        Refusal::new(StatusCode::UNPROCESSABLE_ENTITY, why)
    })?;
    // This brings the views up to date with the events that were posted just before.
    shared.inputs.daemon.status().await;
    let sessions = shared.sessions();
    // An agent that is already known there must not be listed twice.
    let mut known = Vec::from_iter(&sessions);
    known.retain(|it| {
        it.info.agent == agent && it.pane().is_some_and(|pane| names_pane(&posted.pane_id, pane))
    });
    let (process, pane) = match known.as_slice() {
        [session] => {
            report.home.clone_from(&session.info.home);
            report.thread.clone_from(&session.info.thread);
            (session.process, session.info.pane.clone())
        }
        _ => {
            let find = |reply| MirrorCommand::Find(posted.pane_id, reply);
            let tile = shared::ask(&shared, StatusCode::NOT_FOUND, find).await?;
            let dead = || Refusal::new(StatusCode::NOT_FOUND, "that pane has no live process");
            report.cwd.get_or_insert(tile.path.into());
            let process = match &*tile.pane.terminal {
                iterm2::NAME => {
                    report.thread = Some(tile.pane.id.clone());
                    iterm2::session_process(tile.pid)
                }
                _ => tile.pid.and_then(ProcessId::of),
            };
            (process.ok_or_else(dead)?, Some(tile.pane))
        }
    };
    let ProcessId { pid, started } = process;
    // A session is known by its process, which a posted agent shares with its pane's shell.
    let would_replace = |it: &SessionView| {
        (it.process, &it.info.thread) == (process, &report.thread) && it.info.role != Role::Shell
    };
    if posted.source != "shell" || !sessions.iter().any(would_replace) {
        let hook = Hook { agent: agent.into(), pid, started, pane, report };
        shared::append(&shared, Entry::Hook(Box::new(hook)))?;
    }
    Ok(Json(json!({"success": true, "pid": pid})))
}

impl Posted {
    /// A missing one is 0, and digits in a string are a number too.
    fn exit_code(&self) -> Option<i32> {
        match self.data.as_ref().and_then(|data| data.get("exit_code")) {
            None | Some(Value::Null) => Some(0),
            Some(code) => code.to_string().trim_matches('"').parse().ok(),
        }
    }

    /// The agent's name, and what it reports.
    fn reduce(&self, paths: &Paths) -> Option<(&'static str, Report)> {
        let data = self.data.clone().unwrap_or_default();
        match self.source.as_str() {
            "shell" => {
                let report = match self.event.as_str() {
                    "command_start" => shell::started(
                        data.get("command").and_then(Value::as_str).unwrap_or_default(),
                    ),
                    "command_end" => shell::ended(self.exit_code()?),
                    _ => return None,
                };
                Some((shell::NAME, report))
            }
            source => AGENTS.iter().find_map(|agent| {
                Some((agent.name(), agent.decode_posted(source, &self.event, &data, paths)?))
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::protocol::journal::record::Kind;

    fn reduced(source: &str, event: &str, data: Value) -> Option<Report> {
        let paths = Paths { home: "/h".into(), config_dir: "/c".into(), state_dir: "/s".into() };
        let body = json!({"source": source, "event": event, "pane_id": "A", "data": data});
        Some(serde_json::from_value::<Posted>(body).unwrap().reduce(&paths)?.1)
    }

    #[test]
    fn events_become_kinds() {
        for (source, event, data, kind) in [
            ("claude-code", "PreToolUse", json!({"tool_name": "Bash"}), Some(Kind::ToolStarted)),
            (
                "claude-code",
                "Notification:permission_prompt",
                json!(null),
                Some(Kind::AskedPermission),
            ),
            (
                "claude-code",
                "Notification",
                json!({"notification_type": "idle_prompt"}),
                Some(Kind::PromptFree),
            ),
            ("shell", "command_end", json!({"exit_code": 0}), Some(Kind::Finished)),
            ("shell", "command_end", json!({"exit_code": "2"}), Some(Kind::Failed)),
            ("shell", "Stop", json!({}), None),
            ("iterm", "focus", json!({}), None),
        ] {
            assert_eq!(reduced(source, event, data).map(|report| report.kind), kind, "{event}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_text_and_no_file_reaches_the_journal(key in "transcript_path|prompt|command|tool_input", text in "/secret[a-z]{1,8}") {
            let report = reduced("claude-code", "UserPromptSubmit", json!({key: text})).unwrap();
            prop_assert_eq!(report, Report { kind: Kind::Prompted, ..Report::default() });
        }
    }
}
