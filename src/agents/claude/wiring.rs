//! Our entries in Claude Code's `settings.json`, as changes to its JSON.

use std::path::{Path, PathBuf};

use semver::Version;
use serde_json::{Value, json};

use super::{Claude, homes};
use crate::agents::DefaultAgent;
use crate::agents::hook_list::{Json, command, entries};
use crate::platform::command::shell_word;
use crate::platform::files::{read_json, read_text};
use crate::platform::paths::Paths;

const TIMEOUT_SECONDS: u32 = 5;
/// The hook of a dialog waits for an answer for as long as the dialog is open.
const DIALOG_TIMEOUT_SECONDS: u32 = 86_400;

/// The oldest client that we have recorded. It takes `args`, which runs a hook with no shell.
const RECORDED: Version = Version::new(2, 1, 327);
const EVER: Version = Version::new(0, 0, 0);

/// Each event with a version that is known to have it. A client stops at a warning dialog when
/// its settings name an event that it does not know.
const EVENTS: &[(&str, Version)] = &[
    ("SessionStart", EVER),
    ("SessionEnd", EVER),
    ("UserPromptSubmit", EVER),
    ("PreToolUse", EVER),
    ("PostToolUse", EVER),
    ("Notification", EVER),
    ("Stop", EVER),
    ("SubagentStop", EVER),
    ("PreCompact", EVER),
    ("PermissionRequest", Version::new(2, 1, 201)),
    ("StopFailure", Version::new(2, 1, 201)),
    ("PostToolUseFailure", RECORDED),
    ("PostToolBatch", RECORDED),
    ("PostCompact", RECORDED),
    ("Elicitation", RECORDED),
    ("ElicitationResult", RECORDED),
    ("Interrupt", Version::new(2, 1, 337)),
];

pub fn settings_file(home: &Path) -> PathBuf {
    home.join("settings.json")
}

impl DefaultAgent for Claude {
    fn current_home(&self, paths: &Paths) -> PathBuf {
        homes::current(paths)
    }

    fn settings_file(&self, home: &Path) -> PathBuf {
        settings_file(home)
    }

    /// An unknown version is treated as the oldest recorded one.
    fn hook_events(&self, client: Option<&Version>) -> Vec<&'static str> {
        let client = client.cloned().unwrap_or(RECORDED);
        EVENTS.iter().filter(|(_, since)| *since <= client).map(|(name, _)| *name).collect()
    }

    fn hook_entry(&self, hook: &str, event: &str, client: Option<&Version>) -> Value {
        if client.is_none_or(|client| *client >= RECORDED) {
            let timeout =
                if event == "PermissionRequest" { DIALOG_TIMEOUT_SECONDS } else { TIMEOUT_SECONDS };
            json!({"type": "command", "command": hook, "args": [], "timeout": timeout})
        } else {
            json!({"type": "command", "command": shell_word(hook), "timeout": TIMEOUT_SECONDS})
        }
    }

    fn has_our_plugin(&self, settings: &Json) -> bool {
        let plugins = settings.get("enabledPlugins").and_then(Value::as_object);
        plugins.into_iter().flatten().any(|(id, is_on)| id.starts_with("headsup@") && is_on == true)
    }

    fn hooks_off_key(&self) -> &'static str {
        "disableAllHooks"
    }
}

/// Whether iTerm2's own integration is installed, and so owns the tab status.
pub fn has_iterm2_hooks(home: &Path) -> bool {
    let file = settings_file(home);
    // The daemon asks at each reconcile, and few files that it would parse have the word at all.
    if !file.is_file() || !read_text(&file).is_ok_and(|text| text.contains("cc-status")) {
        return false;
    }
    let settings: Json = read_json(&file).unwrap_or_default();
    entries(&settings).any(|(_, entry)| command(entry).contains("/cc-status"))
}
