//! Factory's Droid, written from its documentation.

use std::path::Path;

use serde_json::json;

use super::hook_list::{Json, Shape};
use super::hook_payload::Payload;
use super::wiring::{Method, Wiring, never_failing};
use super::{Agent, Caller, Decoder, Resume};
use crate::platform::files::read_text;
use crate::platform::paths::Paths;
use crate::protocol::journal::record::{Kind, Report};
use crate::usage::scan::Source;

const NAME: &str = "droid";

const EVENTS: &[&str] =
    &["SessionStart", "SessionEnd", "UserPromptSubmit", "PostToolUse", "Notification", "Stop"];

pub struct Droid;

impl Decoder for Droid {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Droid"
    }

    fn decode(&self, payload: &str, caller: &Caller) -> Option<Report> {
        let payload: Payload = serde_json::from_str(payload).ok()?;
        let kind = match (payload.hook_event_name.as_str(), payload.notification_type.as_str()) {
            ("SessionStart", _) if payload.source.as_str() != "compact" => Kind::Opened,
            ("SessionEnd", _) if payload.reason.as_str() != "clear" => Kind::Closed,
            ("UserPromptSubmit", _) => Kind::Working,
            ("PostToolUse", _) => Kind::ToolFinished,
            ("Stop", _) => Kind::Finished,
            ("Notification", "permission_prompt") => Kind::AskedPermission,
            ("Notification", "elicitation_dialog") => Kind::AskedQuestion,
            ("Notification", "idle_prompt") => Kind::Abandoned,
            _ => return None,
        };
        Some(Report {
            kind,
            unattended: caller.has_command("exec", "-m --model --cwd"),
            session_id: payload.session_id.name(),
            cwd: payload.cwd.path(),
            ..Report::default()
        })
    }
}

impl Agent for Droid {
    fn wiring(&self, paths: &Paths) -> Option<Wiring> {
        let home = paths.home.join(".factory");
        let (file, shape) = file_in_use(&home);
        Some(Wiring {
            home,
            file,
            method: Method::Hooks {
                shape,
                events: EVENTS,
                entry: |_, command| json!({"type": "command", "command": never_failing(command), "timeout": 5}),
                allows_comments: true,
            },
            after_install: "Droid loads its hooks at its next start",
            after_uninstall: None,
            title_setting: None,
        })
    }

    fn resume(&self) -> Option<Resume> {
        Some(Resume {
            program: NAME,
            before_id: "--resume",
            home_variable: "FACTORY_HOME_OVERRIDE",
            switches: "",
            options: "",
            skips_permissions: "",
            safe_values: "",
        })
    }

    fn sources(&self, _paths: &Paths) -> Vec<Source> {
        Vec::new()
    }
}

/// Droid reads only the first of these that exists, so a new file would silence the user's hooks.
fn file_in_use(home: &Path) -> (&'static str, Shape) {
    let Some(file) =
        ["hooks.json", "hooks/hooks.json"].into_iter().find(|it| home.join(it).exists())
    else {
        return ("settings.json", Shape::Grouped);
    };
    let text = read_text(&home.join(file)).unwrap_or_default();
    let json = jsonc_parser::parse_to_serde_value::<Option<Json>>(&text, &Default::default());
    let is_wrapped = json.ok().flatten().is_some_and(|it| it.contains_key("hooks"));
    (file, if is_wrapped { Shape::Grouped } else { Shape::Bare })
}

#[test]
fn a_comment_does_not_hide_the_shape_of_a_file() {
    let home = tempfile::tempdir().unwrap();
    std::fs::write(home.path().join("hooks.json"), "// mine\n{\"hooks\": {}}").unwrap();
    assert!(matches!(file_in_use(home.path()), ("hooks.json", Shape::Grouped)));
}
