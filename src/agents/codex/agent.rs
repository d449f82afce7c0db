//! Codex as an `Agent`.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::json;

use super::server::Server;
use super::{Codex, NAME, database, dialogs, review, rollout};
use crate::agents::decoder::{Caller, Decoder, with_length};
use crate::agents::hook_list::Shape;
use crate::agents::hook_payload::Payload;
use crate::agents::loose::Text;
use crate::agents::wiring::{Method, TitleSetting, Wiring};
use crate::agents::{Agent, DialogServer, Resume};
use crate::domain::{Activity, Event, Request, Time};
use crate::platform::paths::{Paths, env_path};
use crate::protocol::inbox::Content;
use crate::protocol::journal::record::{Kind, Report};
use crate::usage::scan::Source;

/// How much of a session's id its TUI can be told to put in the title.
const ID_IN_TITLE: usize = 29;
const BEFORE_A_VALUE: &str = "-- resume fork -c --config -m --model -p --profile -C --cd -i --image \
                              --add-dir --enable --disable";

const EVENTS: &[&str] = &[
    "SessionStart",
    "SessionEnd",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PermissionRequest",
    "Stop",
    "Interrupt",
    "PreCompact",
    "PostCompact",
];

impl Decoder for Codex {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn decode(&self, payload: &str, caller: &Caller) -> Option<Report> {
        let payload: Payload = serde_json::from_str(payload).ok()?;
        let subagent = payload.agent_id.name();
        let is_manual = payload.trigger.as_str() == "manual";
        let kind = match payload.hook_event_name.as_str() {
            "PreToolUse" if payload.tool_name.as_str() == "request_user_input" => {
                Kind::AskedQuestion
            }
            "PreToolUse" => Kind::ToolStarted,
            "PostToolUse" => Kind::ToolFinished,
            // It comes before the review. If a dialog follows after all, the title tells of it.
            "PermissionRequest"
                if payload.transcript_path.path().is_some_and(|it| review::is_automatic(&it)) =>
            {
                return None;
            }
            "PermissionRequest" => Kind::AskedPermission,
            // A subagent's prompt comes under its parent's session id.
            _ if subagent.is_some() => return None,
            "SessionStart" if payload.source.as_str() != "compact" => Kind::Opened,
            "SessionEnd" => Kind::Closed,
            "UserPromptSubmit" => Kind::Working,
            "Stop" => Kind::Finished,
            "Interrupt" => Kind::Stopped,
            "PreCompact" if is_manual => Kind::CompactionStarted,
            "PostCompact" if is_manual => Kind::CompactionFinished,
            _ => return None,
        };
        let session_id = payload.session_id.name();
        let shared = caller.has_command("app-server", BEFORE_A_VALUE);
        Some(Report {
            kind,
            shared,
            unattended: !shared && caller.has_command("exec e review mcp-server", BEFORE_A_VALUE),
            title_mark: session_id
                .as_ref()
                .filter(|_| shared)
                .map(|id| id.chars().take(ID_IN_TITLE).collect()),
            session_id,
            cwd: payload.cwd.path().filter(|_| subagent.is_none()),
            history: payload.transcript_path.path().filter(|_| subagent.is_none()).map(with_length),
            subagent,
            tool: payload.tool_name.name(),
            call_id: payload.tool_use_id.name(),
            ..Report::default()
        })
    }

    fn content(&self, payload: &str, report: &Report, _caller: &Caller) -> Option<Content> {
        dialogs::content(payload, report)
    }
}

impl Agent for Codex {
    fn wiring(&self, paths: &Paths) -> Option<Wiring> {
        Some(Wiring {
            home: home(paths),
            file: "hooks.json",
            // Codex asks the user to trust an entry again after any change, so keep these.
            method: Method::Hooks {
                shape: Shape::Grouped,
                events: EVENTS,
                entry: |_, command| json!({"type": "command", "command": command, "timeout": 3}),
                allows_comments: false,
            },
            after_install: "Codex runs no hook until you trust it: accept the review at its next \
                            start, or use /hooks",
            after_uninstall: Some("Codex may ask you to trust again any hook that came after ours"),
            title_setting: Some(TitleSetting {
                file: "config.toml",
                table: "tui",
                key: "terminal_title",
                id: "thread-id",
                items: &["activity", "thread-id", "run-state"],
                if_declined: "Codex's tabs get no colour, except under `codex --no-daemon`; \
                              `headsup install --yes` sets the title that they need",
            }),
        })
    }

    fn read_history(&self, lines: &str, _launched: Option<Time>) -> Vec<Event> {
        let lines = lines.lines().filter_map(|line| serde_json::from_str::<Line>(line).ok());
        let events =
            lines.filter(|line| line.r#type == "event_msg").flat_map(|Line { payload, .. }| {
                match (payload.r#type.as_str(), payload.error) {
                    // The turns of a `/goal` have no prompt, and a `!` command has no hook at all.
                    ("task_started", _) => vec![Event::Continued],
                    ("task_complete", None) => vec![Event::PromptFree],
                    ("task_complete", Some(failure)) => {
                        let kind = failure.codex_error_info.name().filter(|kind| kind != "other");
                        vec![Event::Failed {
                            kind: kind.map_or("API error".into(), |kind| kind.replace('_', " ")),
                        }]
                    }
                    ("turn_aborted", _) => vec![Event::Output, Event::Interrupted],
                    _ => Vec::new(),
                }
            });
        events.collect()
    }

    fn last_reply(&self, lines: &str) -> Option<String> {
        dialogs::last_reply(lines)
    }

    fn dialog_server(&self, history: &Path) -> Option<Box<dyn DialogServer>> {
        Some(Box::new(Server::of(history)?))
    }

    fn title_reader(&self) -> Option<fn(&str) -> Option<Activity>> {
        Some(read_title)
    }

    fn pane_advice(&self) -> &'static str {
        "put terminal_title = [\"activity\", \"thread-id\", \"run-state\"] under [tui] in Codex's \
         config.toml, or run `codex --no-daemon`"
    }

    fn resume(&self) -> Option<Resume> {
        Some(Resume {
            program: "codex",
            before_id: "resume",
            home_variable: "CODEX_HOME",
            switches: "--no-daemon --search --oss --no-alt-screen --full-auto --yolo \
                --dangerously-bypass-approvals-and-sandbox",
            options: "-m --model -p --profile -s --sandbox -a --ask-for-approval",
            skips_permissions: "--full-auto --yolo --dangerously-bypass-approvals-and-sandbox \
                -p --profile -s --sandbox -a --ask-for-approval",
            safe_values: "read-only untrusted",
        })
    }

    fn sources(&self, paths: &Paths) -> Vec<Source> {
        let source = |root, depth, format_of| Source {
            agent: NAME,
            home: home(paths),
            root,
            depth,
            format_of,
        };
        vec![
            source(home(paths).join("sessions"), Source::ANY_DEPTH, rollout::format_of),
            source(home(paths).join("archived_sessions"), Source::ANY_DEPTH, rollout::format_of),
            source(home(paths), 1, database::format_of),
        ]
    }
}

fn home(paths: &Paths) -> PathBuf {
    env_path("CODEX_HOME").unwrap_or_else(|| paths.home.join(".codex"))
}

#[derive(Deserialize)]
struct Line {
    r#type: String,
    payload: Step,
}

#[derive(Deserialize)]
struct Step {
    r#type: String,
    error: Option<Failure>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Failure {
    codex_error_info: Text,
}

/// A plain title proves nothing: it may not be Codex's at all.
fn read_title(title: &str) -> Option<Activity> {
    let is_braille_spinner = |c: char| ('\u{2801}'..='\u{28ff}').contains(&c);
    if title.contains("Action Required") {
        Some(Activity::Dialog(Request::Permission))
    } else if title.starts_with(is_braille_spinner) {
        Some(Activity::Busy)
    } else {
        title.ends_with("| Ready").then_some(Activity::Free)
    }
}
