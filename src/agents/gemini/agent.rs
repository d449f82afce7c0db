//! Gemini CLI as an `Agent`.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;

use super::{Gemini, NAME, chats, dialogs};
use crate::agents::decoder::{Caller, Decoder, with_length};
use crate::agents::hook_list::Shape;
use crate::agents::hook_payload::Payload;
use crate::agents::wiring::{Method, Wiring};
use crate::agents::{Agent, Resume};
use crate::domain::{Activity, Event, Request, Time};
use crate::platform::paths::{Paths, env_path};
use crate::protocol::inbox::Content;
use crate::protocol::journal::record::{Kind, Report};
use crate::usage::scan::Source;

const EVENTS: &[&str] = &[
    "SessionStart",
    "SessionEnd",
    "BeforeAgent",
    "AfterAgent",
    "BeforeTool",
    "AfterTool",
    "Notification",
];

impl Decoder for Gemini {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Gemini"
    }

    fn is_headless_when_piped(&self) -> bool {
        true
    }

    fn decode(&self, payload: &str, caller: &Caller) -> Option<Report> {
        let payload: Payload = serde_json::from_str(payload).ok()?;
        let details = payload.details.0.unwrap_or_default();
        let kind = match payload.hook_event_name.as_str() {
            "SessionStart" => Kind::Opened,
            "SessionEnd" if payload.reason.as_str() != "clear" => Kind::Closed,
            "BeforeAgent" => Kind::Working,
            "AfterAgent" if payload.prompt_response.as_str() == "[no response text]" => {
                Kind::Failed
            }
            "AfterAgent" => Kind::Finished,
            // The notification that follows does not have the question's text.
            "BeforeTool" if payload.tool_name.as_str() == "ask_user" => Kind::AskedQuestion,
            "BeforeTool" => Kind::ToolStarted,
            "AfterTool" => Kind::ToolFinished,
            "Notification" if details.r#type.as_str() == "ask_user" => Kind::AskedQuestion,
            "Notification" if payload.notification_type.as_str() == "ToolPermission" => {
                Kind::AskedPermission
            }
            _ => return None,
        };
        Some(Report {
            kind,
            unattended: caller.has_option("--prompt", 'p'),
            session_id: payload.session_id.name(),
            cwd: payload.cwd.path(),
            history: payload.transcript_path.path().map(with_length),
            call_id: payload.tool_name.name(),
            error: (kind == Kind::Failed).then(|| "API error".into()),
            ..Report::default()
        })
    }

    fn content(&self, payload: &str, report: &Report, _caller: &Caller) -> Option<Content> {
        dialogs::content(payload, report)
    }
}

impl Agent for Gemini {
    fn label(&self) -> &'static str {
        "Gemini CLI"
    }

    fn wiring(&self, paths: &Paths) -> Option<Wiring> {
        Some(Wiring {
            home: home(paths),
            file: "settings.json",
            method: Method::Hooks {
                shape: Shape::Grouped,
                events: EVENTS,
                entry: |_, command| json!({"type": "command", "command": command, "timeout": 5000}),
                allows_comments: true,
            },
            after_install: "Gemini CLI runs hooks only in folders that you have trusted",
            after_uninstall: None,
            title_setting: None,
        })
    }

    fn read_history(&self, lines: &str, _launched: Option<Time>) -> Vec<Event> {
        let lines = lines.lines().filter_map(|line| serde_json::from_str::<Line>(line).ok());
        let events = lines.flat_map(|line| match line.r#type.as_str() {
            "info" if line.content.starts_with("Request cancelled") => {
                vec![Event::Output, Event::Interrupted]
            }
            "error" if line.content.starts_with("[API Error") => {
                vec![Event::Failed { kind: "API error".into() }]
            }
            _ => Vec::new(),
        });
        events.collect()
    }

    fn last_reply(&self, lines: &str) -> Option<String> {
        dialogs::last_reply(lines)
    }

    fn title_reader(&self) -> Option<fn(&str) -> Option<Activity>> {
        Some(read_title)
    }

    fn resume(&self) -> Option<Resume> {
        Some(Resume {
            program: "gemini",
            before_id: "--resume",
            home_variable: "GEMINI_CLI_HOME",
            switches: "-s --sandbox -y --yolo",
            options: "-m --model --approval-mode",
            skips_permissions: "-y --yolo --approval-mode",
            safe_values: "default plan",
        })
    }

    fn sources(&self, paths: &Paths) -> Vec<Source> {
        // In its macOS sandbox, Gemini keeps its history under `.cache`.
        let roots = [home(paths).join("tmp"), home(paths).with_file_name(".cache/.gemini/tmp")];
        let source = |root| Source {
            agent: NAME,
            home: home(paths),
            root,
            depth: 4,
            format_of: chats::format_of,
        };
        roots.map(source).into()
    }
}

fn home(paths: &Paths) -> PathBuf {
    env_path("GEMINI_CLI_HOME").unwrap_or_else(|| paths.home.clone()).join(".gemini")
}

#[derive(Deserialize)]
struct Line {
    r#type: String,
    content: String,
}

/// Reads only the first symbol, since the words after it can be the model's own.
fn read_title(title: &str) -> Option<Activity> {
    match title.trim_start().chars().next()? {
        '✋' => Some(Activity::Dialog(Request::Permission)),
        '✦' => Some(Activity::Busy),
        '◇' => Some(Activity::Free),
        _ => None,
    }
}
