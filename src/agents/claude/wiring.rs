//! Our entries in Claude Code's `settings.json`, as changes to its JSON.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use semver::Version;
use serde_json::{Map, Value, json};

use crate::platform::command::shell_word;
use crate::platform::files::without_bom;

const HOOK_PROGRAM: &str = "headsup-hook";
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

pub type Json = Map<String, Value>;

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
pub fn events(client: Option<&Version>) -> impl Iterator<Item = &'static str> {
    let client = client.unwrap_or(&RECORDED).clone();
    EVENTS.iter().filter(move |(_, since)| *since <= client).map(|(name, _)| *name)
}

/// Leaves exactly one entry of ours on each event that the client knows, and none elsewhere.
pub fn wire(settings: &mut Json, hook: &str, client: Option<&Version>) -> Result<()> {
    let entry = if client.is_none_or(|client| *client >= RECORDED) {
        json!({"type": "command", "command": hook, "args": [], "timeout": TIMEOUT_SECONDS})
    } else {
        json!({"type": "command", "command": shell_word(hook), "timeout": TIMEOUT_SECONDS})
    };
    let mut missing: Vec<&str> = events(client).collect();
    // An entry that is already right stays where it is.
    take_entries(settings, |event, found| {
        let first = missing.iter().position(|name| *name == event).filter(|_| *found == entry);
        is_ours(found) && first.map(|index| missing.remove(index)).is_none()
    });
    for event in missing {
        add_group(settings, event, json!({"hooks": [entry]}))?;
    }
    Ok(())
}

pub fn unwire(settings: &mut Json) {
    take_entries(settings, |_, entry| is_ours(entry));
}

/// The events that every supported client has, and on which no hook of ours would run.
pub fn unwired_events(settings: &Json, client: Option<&Version>) -> Vec<&'static str> {
    let works =
        |entry: &Value| is_ours(entry) && program(entry).is_some_and(|program| program.is_file());
    events(client)
        .filter(|event| !entries(settings).any(|(on, entry)| on == *event && works(entry)))
        .collect()
}

/// Whether iTerm2's own integration is installed, and so owns the tab status.
pub fn has_iterm2_hooks(home: &Path) -> bool {
    let text = fs::read_to_string(settings_file(home)).unwrap_or_default();
    let settings: Json = serde_json::from_str(without_bom(&text)).unwrap_or_default();
    entries(&settings).any(|(_, entry)| command(entry).contains("/cc-status"))
}

pub fn command(entry: &Value) -> &str {
    entry["command"].as_str().unwrap_or_default()
}

pub fn add_group(settings: &mut Json, event: &str, group: Value) -> Result<()> {
    let hooks = settings
        .entry("hooks")
        .or_insert(json!({}))
        .as_object_mut()
        .context("\"hooks\" is not an object")?;
    let groups = hooks.entry(event).or_insert(json!([])).as_array_mut();
    groups.with_context(|| format!("\"hooks.{event}\" is not a list"))?.push(group);
    Ok(())
}

/// Removes the entries that `take` picks, with whatever that leaves empty. Returns each with its
/// event, in a group of its own.
pub fn take_entries(
    settings: &mut Json,
    mut take: impl FnMut(&str, &Value) -> bool,
) -> Vec<(String, Value)> {
    let mut taken = Vec::new();
    let Some(hooks) = settings.get_mut("hooks").and_then(Value::as_object_mut) else {
        return taken;
    };
    hooks.retain(|event, groups| {
        let Some(groups) = groups.as_array_mut().filter(|groups| !groups.is_empty()) else {
            return true;
        };
        groups.retain_mut(|group| {
            let mut own_group = group.clone();
            let entries = group.get_mut("hooks").and_then(Value::as_array_mut);
            let Some(entries) = entries.filter(|entries| !entries.is_empty()) else { return true };
            for entry in entries.extract_if(.., |entry| take(event, entry)) {
                own_group["hooks"] = json!([entry]);
                taken.push((event.clone(), own_group.clone()));
            }
            !entries.is_empty()
        });
        !groups.is_empty()
    });
    if hooks.is_empty() && !taken.is_empty() {
        settings.shift_remove("hooks");
    }
    taken
}

pub fn entries(settings: &Json) -> impl Iterator<Item = (&str, &Value)> {
    fn list(value: &Value) -> impl Iterator<Item = &Value> {
        value.as_array().into_iter().flatten()
    }
    let hooks = settings.get("hooks").and_then(Value::as_object).into_iter().flatten();
    hooks.flat_map(|(event, groups)| {
        list(groups)
            .flat_map(|group| list(&group["hooks"]))
            .map(move |entry| (event.as_str(), entry))
    })
}

fn is_ours(entry: &Value) -> bool {
    program(entry).is_some_and(|program| program.ends_with(HOOK_PROGRAM))
}

fn program(entry: &Value) -> Option<PathBuf> {
    match entry.get("args") {
        Some(_) => Some(command(entry).into()),
        None => shlex::Shlex::new(command(entry)).next().map(PathBuf::from),
    }
}
