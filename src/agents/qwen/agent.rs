//! Qwen Code as an `Agent`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{NAME, Qwen, chats};
use crate::agents::hook_list::Shape;
use crate::agents::wiring::{Method, Wiring, never_failing};
use crate::agents::{Agent, Resume};
use crate::domain::{Description, Event, Time};
use crate::platform::paths::{Paths, env_path};
use crate::usage::scan::Source;

const HOME_VARIABLE: &str = "QWEN_HOME";

const EVENTS: &[&str] = &[
    "SessionStart",
    "SessionEnd",
    "UserPromptSubmit",
    "PermissionRequest",
    "PreToolUse",
    "PostToolUse",
    "PostToolBatch",
    "Notification",
    "Stop",
    "StopFailure",
    "SubagentStop",
    "PreCompact",
    "PostCompact",
];

impl Agent for Qwen {
    fn label(&self) -> &'static str {
        "Qwen Code"
    }

    fn wiring(&self, paths: &Paths) -> Option<Wiring> {
        Some(Wiring {
            home: home(paths),
            file: "settings.json",
            method: Method::Hooks {
                shape: Shape::Grouped,
                events: EVENTS,
                // Old versions count milliseconds, and new ones do from 1,000 up.
                entry: |_, command| json!({"type": "command", "command": never_failing(command), "timeout": 5000}),
                allows_comments: true,
            },
            after_install: "Qwen Code loads its hooks at its next start",
            after_uninstall: None,
            title_setting: None,
        })
    }

    fn read_history(&self, lines: &str, _launched: Option<Time>) -> Vec<Event> {
        chats::events(lines)
    }

    fn describe(&self, description: &mut Description, lines: &str, _project_dir: &Path) {
        chats::describe(description, lines);
    }

    fn last_reply(&self, lines: &str) -> Option<String> {
        chats::last_reply(lines)
    }

    fn resume(&self) -> Option<Resume> {
        Some(Resume {
            program: NAME,
            before_id: "--resume",
            home_variable: HOME_VARIABLE,
            switches: "-s --sandbox -y --yolo",
            options: "-m --model --approval-mode",
            skips_permissions: "-y --yolo --approval-mode",
            safe_values: "default plan",
        })
    }

    fn sources(&self, paths: &Paths) -> Vec<Source> {
        let home = home(paths);
        let root = env_path("QWEN_RUNTIME_DIR").unwrap_or_else(|| home.clone()).join("projects");
        vec![Source { agent: NAME, home, root, depth: 4, format_of: chats::format_of }]
    }
}

fn home(paths: &Paths) -> PathBuf {
    env_path(HOME_VARIABLE).map_or_else(|| paths.home.join(".qwen"), |dir| paths.expand(&dir))
}
