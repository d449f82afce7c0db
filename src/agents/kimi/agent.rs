//! Kimi Code as an `Agent`.

use std::path::Path;

use super::{HOME_VARIABLE, Kimi, NAME, QUESTION_TOOL, home, usage, wire};
use crate::agents::wiring::{Method, Wiring};
use crate::agents::{Agent, Resume, TitleFile};
use crate::domain::{Event, Time};
use crate::platform::paths::Paths;
use crate::usage::scan::Source;

const EVENTS: &[(&str, Option<&str>)] = &[
    ("SessionStart", None),
    ("SessionEnd", None),
    ("UserPromptSubmit", None),
    ("TurnStarted", None),
    ("PermissionRequest", None),
    ("PermissionResult", None),
    ("PreToolUse", Some(QUESTION_TOOL)),
    ("PostToolUse", Some(QUESTION_TOOL)),
    ("PostToolUseFailure", Some(QUESTION_TOOL)),
    ("Notification", None),
    ("Stop", None),
    ("StopFailure", None),
    ("Interrupt", None),
    ("PreCompact", None),
];

impl Agent for Kimi {
    fn label(&self) -> &'static str {
        "Kimi Code"
    }

    fn wiring(&self, paths: &Paths) -> Option<Wiring> {
        Some(Wiring {
            home: home(paths),
            file: "config.toml",
            method: Method::TomlHooks { events: EVENTS },
            after_install: "Kimi Code loads its hooks at its next start",
            after_uninstall: None,
            title_setting: None,
        })
    }

    fn read_history(&self, lines: &str, _launched: Option<Time>) -> Vec<Event> {
        wire::events(lines)
    }

    fn title_file(&self, history: &Path) -> Option<TitleFile> {
        Some(TitleFile { path: wire::state_file(history)?, read: wire::read_title })
    }

    fn last_reply(&self, lines: &str) -> Option<String> {
        wire::last_reply(lines)
    }

    /// It overwrites its own command line as it starts, so no flag can be kept.
    fn resume(&self) -> Option<Resume> {
        Some(Resume {
            program: NAME,
            before_id: "--session",
            home_variable: HOME_VARIABLE,
            switches: "",
            options: "",
            skips_permissions: "",
            safe_values: "",
        })
    }

    fn sources(&self, paths: &Paths) -> Vec<Source> {
        let home = home(paths);
        let root = home.join("sessions");
        vec![Source { agent: NAME, home, root, depth: 5, format_of: usage::format_of }]
    }
}
