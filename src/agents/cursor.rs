//! Cursor's agent, written from descriptions of its hooks. No hook tells of a dialog.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;

use super::hook_list::Shape;
use super::loose::{Lenient, Text};
use super::wiring::{Method, Wiring};
use super::{Agent, Caller, Decoder, Resume};
use crate::platform::paths::Paths;
use crate::protocol::journal::record::{Kind, Report};
use crate::usage::scan::Source;

/// None of those that decide on a tool, since their output is taken as the decision.
const EVENTS: &[&str] = &["sessionStart", "sessionEnd", "beforeSubmitPrompt", "stop"];

pub struct Cursor;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    hook_event_name: Text,
    conversation_id: Text,
    status: Text,
    workspace_roots: Lenient<Vec<PathBuf>>,
}

impl Decoder for Cursor {
    fn name(&self) -> &'static str {
        "cursor"
    }

    fn title(&self) -> &'static str {
        "Cursor"
    }

    /// So is the editor, which may have inherited the variables of some terminal's tab.
    fn is_headless_when_piped(&self) -> bool {
        true
    }

    fn decode(&self, payload: &str, caller: &Caller) -> Option<Report> {
        let payload: Payload = serde_json::from_str(payload).ok()?;
        let kind = match (payload.hook_event_name.as_str(), payload.status.as_str()) {
            // Cursor does not wait for this hook, so it may come after the first prompt's.
            ("sessionStart", _) => Kind::Noted,
            ("sessionEnd", _) => Kind::Closed,
            ("beforeSubmitPrompt", _) => Kind::Working,
            ("stop", "aborted") => Kind::Stopped,
            ("stop", "error") => Kind::Failed,
            ("stop", _) => Kind::Finished,
            _ => return None,
        };
        Some(Report {
            kind,
            unattended: caller.has_option("--print", 'p'),
            thread: payload.conversation_id.name(),
            session_id: payload.conversation_id.name(),
            cwd: payload.workspace_roots.0.and_then(|roots| roots.into_iter().next()),
            ..Report::default()
        })
    }
}

impl Agent for Cursor {
    fn wiring(&self, paths: &Paths) -> Option<Wiring> {
        Some(Wiring {
            home: paths.home.join(".cursor"),
            file: "hooks.json",
            method: Method::Hooks {
                shape: Shape::Flat,
                events: EVENTS,
                // Only exit status 2 blocks, which neither our hook nor a shell that lacks it gives.
                entry: |_, command| json!({"command": command, "timeout": 5}),
                allows_comments: true,
            },
            after_install: "Cursor tells its hooks of no dialog, so one shows as working",
            after_uninstall: None,
            title_setting: None,
        })
    }

    fn resume(&self) -> Option<Resume> {
        Some(Resume {
            program: "cursor-agent",
            before_id: "--resume=",
            home_variable: "CURSOR_CONFIG_DIR",
            switches: "-f --force",
            options: "--model",
            skips_permissions: "-f --force",
            safe_values: "",
        })
    }

    fn sources(&self, _paths: &Paths) -> Vec<Source> {
        Vec::new()
    }
}
