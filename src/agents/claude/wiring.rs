//! Our entries in Claude Code's `settings.json`, as changes to its JSON.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use semver::Version;
use serde_json::json;

use crate::agents::hook_list::{self, Json, command, entries};
use crate::platform::command::shell_word;
use crate::platform::files::without_bom;

const TIMEOUT_SECONDS: u32 = 5;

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

/// The version in what `claude --version` prints.
pub fn parse_version(printed: &str) -> Option<Version> {
    let mut version = printed.split_whitespace().find_map(|word| Version::parse(word).ok())?;
    version.pre = semver::Prerelease::EMPTY;
    Some(version)
}

/// The events to wire. A client that cannot be asked is taken for the oldest recorded one.
pub fn events(client: Option<&Version>) -> Vec<&'static str> {
    let client = client.cloned().unwrap_or(RECORDED);
    EVENTS.iter().filter(|(_, since)| *since <= client).map(|(name, _)| *name).collect()
}

/// Leaves exactly one entry of ours on each event that the client knows, and none elsewhere.
pub fn wire(settings: &mut Json, hook: &str, client: Option<&Version>) -> Result<()> {
    let entry = if client.is_none_or(|client| *client >= RECORDED) {
        json!({"type": "command", "command": hook, "args": [], "timeout": TIMEOUT_SECONDS})
    } else {
        json!({"type": "command", "command": shell_word(hook), "timeout": TIMEOUT_SECONDS})
    };
    hook_list::wire(settings, &events(client), &entry)
}

/// Whether iTerm2's own integration is installed, and so owns the tab status.
pub fn has_iterm2_hooks(home: &Path) -> bool {
    let text = fs::read_to_string(settings_file(home)).unwrap_or_default();
    let settings: Json = serde_json::from_str(without_bom(&text)).unwrap_or_default();
    entries(&settings).any(|(_, entry)| command(entry).contains("/cc-status"))
}
