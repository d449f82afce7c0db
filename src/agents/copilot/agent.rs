//! Copilot CLI as an `Agent`.

use std::path::Path;

use serde_json::{Value, json};

use super::{Copilot, EVENT_VARIABLE, HOME_VARIABLE, NAME, events, home, usage};
use crate::agents::hook_list::Shape;
use crate::agents::wiring::{Method, Wiring, never_failing};
use crate::agents::{Agent, Resume, TitleFile};
use crate::domain::{Description, Event, Time};
use crate::platform::paths::Paths;
use crate::usage::scan::Source;

const EVENTS: &[&str] = &[
    "sessionStart",
    "sessionEnd",
    "userPromptSubmitted",
    "preToolUse",
    "postToolUse",
    "postToolUseFailure",
    "notification",
    "agentStop",
    "subagentStop",
    "preCompact",
];

impl Agent for Copilot {
    fn label(&self) -> &'static str {
        "Copilot CLI"
    }

    fn wiring(&self, paths: &Paths) -> Option<Wiring> {
        Some(Wiring {
            home: home(paths),
            file: "hooks/headsup.json",
            method: Method::Hooks {
                shape: Shape::Flat,
                events: EVENTS,
                entry,
                allows_comments: false,
            },
            after_install: "Copilot CLI loads its hooks at its next start",
            after_uninstall: None,
            title_setting: None,
        })
    }

    fn read_history(&self, lines: &str, _launched: Option<Time>) -> Vec<Event> {
        events::read(lines)
    }

    /// Esc before any output takes the prompt back, and cuts its turn out of the file.
    fn rewritten_history_means(&self) -> Option<Event> {
        Some(Event::Abandoned)
    }

    fn title_file(&self, history: &Path) -> Option<TitleFile> {
        Some(TitleFile { path: history.with_file_name("workspace.yaml"), read: read_name })
    }

    fn last_reply(&self, lines: &str) -> Option<String> {
        events::last_reply(lines)
    }

    fn resume(&self) -> Option<Resume> {
        Some(Resume {
            program: NAME,
            before_id: "--resume=",
            home_variable: HOME_VARIABLE,
            switches: "--experimental --allow-all --yolo --allow-all-tools --allow-all-paths \
                --allow-all-urls",
            options: "--model --agent --add-dir",
            skips_permissions: "--allow-all --yolo --allow-all-tools --allow-all-paths \
                --allow-all-urls",
            safe_values: "",
        })
    }

    fn sources(&self, paths: &Paths) -> Vec<Source> {
        let home = home(paths);
        let root = home.join("session-state");
        vec![Source { agent: NAME, home, root, depth: 2, format_of: usage::format_of }]
    }
}

/// A `preToolUse` hook that fails denies the tool, so ours cannot fail, and runs for two tools only.
fn entry(event: &str, command: &str) -> Value {
    let mut entry = json!({
        "type": "command",
        "command": never_failing(command),
        "env": {EVENT_VARIABLE: event},
        "timeoutSec": 10,
    });
    if event.contains("ToolUse") {
        entry["matcher"] = "ask_user|exit_plan_mode".into();
    }
    entry
}

/// A name that the user did not give may be the first prompt itself, which we must not store.
fn read_name(description: &mut Description, yaml: &str) {
    let value = |key| yaml.lines().find_map(|line| line.strip_prefix(key)).map(str::trim);
    let name = value("name:").filter(|_| value("user_named:") == Some("true"));
    description.given_title = name.and_then(scalar).as_deref().and_then(crate::agents::loose::name);
}

fn scalar(yaml: &str) -> Option<String> {
    match yaml.chars().next()? {
        '"' => serde_json::from_str(yaml).ok(),
        '\'' => Some(yaml[1..].strip_suffix('\'')?.replace("''", "'")),
        // Its text is on the lines that follow.
        '|' | '>' => None,
        _ => Some(yaml.into()),
    }
}

#[test]
fn only_a_name_that_the_user_gave_is_a_title() {
    for (name, is_given, expected) in [
        ("Fix login", true, Some("Fix login")),
        ("'It''s: done'", true, Some("It's: done")),
        (r#""a \"b\"""#, true, Some(r#"a "b""#)),
        ("|-", true, None),
        ("my secret prompt", false, None),
    ] {
        let mut description = Description::default();
        let yaml = format!("client_name: cli\r\nname: {name}\r\nuser_named: {is_given}\r\n");
        read_name(&mut description, &yaml);
        assert_eq!(description.title().map(String::as_str), expected);
    }
}
