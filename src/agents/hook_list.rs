//! `{"hooks": {EVENT: [{"hooks": [ENTRY]}]}}`, the shape in which several agents list their hooks.

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

use crate::platform::paths::Paths;
use crate::platform::program::Program;

pub const HOOK_PROGRAM: &str = "headsup-hook";

pub type Json = Map<String, Value>;

/// How a file lists its hooks. The functions below take the first of these.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Grouped,
    /// `{"version": 1, "hooks": {EVENT: [ENTRY]}}`
    Flat,
    /// `{EVENT: [{"hooks": [ENTRY]}]}`
    Bare,
}

impl Shape {
    pub const ALL: [Self; 3] = [Self::Grouped, Self::Flat, Self::Bare];

    /// Runs `work` on `settings` as they would be if they were grouped.
    pub fn as_grouped<T>(self, settings: &mut Json, work: impl FnOnce(&mut Json) -> T) -> T {
        match self {
            Self::Grouped => work(settings),
            Self::Flat => {
                items(settings).for_each(|entry| *entry = json!({"hooks": [entry.take()]}));
                let result = work(settings);
                items(settings).for_each(|group| *group = group["hooks"][0].take());
                result
            }
            Self::Bare => {
                let mut whole =
                    Json::from_iter([("hooks".into(), std::mem::take(settings).into())]);
                let result = work(&mut whole);
                if let Some(Value::Object(hooks)) = whole.remove("hooks") {
                    *settings = hooks;
                }
                result
            }
        }
    }
}

fn items(settings: &mut Json) -> impl Iterator<Item = &mut Value> {
    let hooks = settings.get_mut("hooks").and_then(Value::as_object_mut).into_iter().flatten();
    hooks.filter_map(|(_, list)| list.as_array_mut()).flatten()
}

/// Leaves its `entry` exactly once on each of `events`, and nothing else of ours. An entry that is
/// already right stays where it is, and a new one goes last: Codex ties its trust to positions.
pub fn wire(settings: &mut Json, events: &[&str], entry: impl Fn(&str) -> Value) -> Result<()> {
    let mut missing = events.to_vec();
    take_entries(settings, |event, found| {
        let first =
            missing.iter().position(|name| *name == event).filter(|_| *found == entry(event));
        is_ours(found) && first.map(|index| missing.remove(index)).is_none()
    });
    missing
        .into_iter()
        .try_for_each(|event| add_group(settings, event, json!({"hooks": [entry(event)]})))
}

pub fn unwire(settings: &mut Json) {
    take_entries(settings, |_, entry| is_ours(entry));
}

/// Those of `events` on which no hook of ours would run.
pub fn unwired<'a>(paths: &Paths, settings: &Json, events: &[&'a str]) -> Vec<&'a str> {
    let works = |entry: &Value| {
        is_ours(entry) && program(entry).is_some_and(|program| program.find(paths).is_some())
    };
    let is_wired = |event| entries(settings).any(|(on, entry)| on == event && works(entry));
    events.iter().copied().filter(|event| !is_wired(*event)).collect()
}

/// How each entry of ours names the hook.
pub fn our_programs(settings: &Json) -> Vec<Program> {
    let programs = entries(settings).filter_map(|(_, entry)| program(entry));
    programs.filter(|program| program.is_named(HOOK_PROGRAM)).collect()
}

/// `entry`, with a shell command in place of what it ran.
pub fn with_shell_command(mut entry: Value, command: &str) -> Value {
    entry.as_object_mut().map(|entry| entry.shift_remove("args"));
    entry["command"] = command.into();
    entry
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
    program(entry).is_some_and(|program| program.is_named(HOOK_PROGRAM))
}

fn program(entry: &Value) -> Option<Program> {
    match entry.get("args") {
        Some(_) => Some(Program::At(command(entry).into())),
        None => Program::of_command(command(entry)),
    }
}
