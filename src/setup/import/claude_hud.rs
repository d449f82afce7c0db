//! Claude HUD's `config.json`, as far as it maps to `[statusline]`.

use std::path::Path;

use anyhow::Result;
use serde_json::Value as Json;
use toml_edit::{InlineTable, Value};

use crate::settings::Editor;
use crate::settings::language::Language;
use crate::settings::statusline::{Segment, TextColor};
use crate::setup::Run;
use crate::setup::json_file::JsonFile;

/// The switch under `display` for each segment, whether it is on unless set, and our line for it.
const SWITCHES: &[(&str, bool, Segment, usize)] = &[
    ("showModel", true, Segment::Model, 0),
    ("showProject", true, Segment::Project, 0),
    ("showDuration", false, Segment::Duration, 0),
    ("showCost", false, Segment::Cost, 0),
    ("showUsage", true, Segment::Session, 1),
    ("showUsage", true, Segment::Week, 1),
    ("showPromptCache", false, Segment::Cache, 2),
    ("showConfigCounts", false, Segment::Counts, 2),
    ("showTools", false, Segment::Tools, 3),
    ("showSkills", false, Segment::Skills, 3),
    ("showMcp", false, Segment::Mcp, 3),
    ("showAgents", false, Segment::Agents, 4),
    ("showTodos", false, Segment::Todos, 5),
];

/// Their name for a colour, and ours.
const COLORS: [(&str, &str); 7] = [
    ("model", "model"),
    ("project", "project"),
    ("gitBranch", "git"),
    ("label", "label"),
    ("context", "good"),
    ("warning", "warn"),
    ("critical", "danger"),
];

/// What the user has already set here wins.
pub fn import(run: &mut Run<'_>, home: &Path) -> Result<()> {
    let file = JsonFile::open(&home.join("plugins/claude-hud/config.json"))?;
    if file.json.is_empty() {
        return Ok(());
    }
    let mut editor = Editor::open(run.paths)?;
    let mut settings = settings(&file.json.into());
    let has_preset = editor.has("statusline", "preset");
    settings.retain(|&(key, _)| !(editor.has("statusline", key) || key == "lines" && has_preset));
    let keys: Vec<_> = settings.iter().map(|(key, _)| *key).collect();
    let place = run.short(&run.paths.config_file());
    if !keys.is_empty()
        && run.change(format!("import from Claude HUD into {place}: {}", keys.join(", ")))
    {
        for (key, value) in settings {
            editor.set("statusline", key, Some(value))?;
        }
        editor.save(run.paths)?;
    }
    Ok(())
}

fn settings(hud: &Json) -> Vec<(&'static str, Value)> {
    let display = &hud["display"];
    let git = &hud["gitStatus"];
    let switch = |json: &Json| json.as_bool().map(Value::from);
    let number = |json: &Json| json.as_i64().filter(|it| (1..=100).contains(it)).map(Value::from);
    let language = hud["language"].as_str().and_then(Language::named);
    let time_format = match display["timeFormat"].as_str() {
        Some("relative") => Some("relative"),
        Some("absolute") => Some("24h"),
        _ => None,
    };
    let colors: InlineTable = (COLORS.into_iter())
        .filter_map(|(theirs, ours)| {
            let color = &hud["colors"][theirs];
            let color = color.as_str().map_or_else(|| color.to_string(), str::to_owned);
            TextColor::try_from(color.clone()).is_ok().then_some((ours, color))
        })
        .collect();
    let settings = [
        ("lines", Some(Segment::as_setting(&lines(hud)))),
        ("language", language.map(|it| it.code().into())),
        ("time_format", time_format.map(Value::from)),
        ("path_depth", number(&hud["pathLevels"])),
        ("bars", Some((display["showContextBar"] != false).into())),
        ("warn_at", number(&display["contextWarningThreshold"])),
        ("danger_at", number(&display["contextCriticalThreshold"])),
        ("git_dirty", switch(&git["showDirty"])),
        ("git_ahead_behind", switch(&git["showAheadBehind"])),
        ("git_counts", switch(&git["showFileStats"])),
        ("jujutsu", switch(&hud["jjStatus"]["enabled"])),
        ("colors", (!colors.is_empty()).then(|| colors.into())),
    ];
    settings.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

fn lines(hud: &Json) -> Vec<Vec<Segment>> {
    let mut lines = vec![Vec::new(); 6];
    lines[1].push(Segment::Context);
    for &(key, is_usual, segment, line) in SWITCHES {
        if hud["display"][key].as_bool().unwrap_or(is_usual) {
            lines[line].push(segment);
        }
        if segment == Segment::Project && hud["gitStatus"]["enabled"] != false {
            lines[line].push(Segment::Git);
        }
    }
    if hud["lineLayout"] == "compact" {
        let gauges = std::mem::take(&mut lines[1]);
        lines[0].extend(gauges);
    }
    lines[0].push(Segment::Waiting);
    lines.retain(|line| !line.is_empty());
    lines
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::settings::Loaded;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn whatever_is_imported_loads(value in r#"null|true|-?[1-9][0-9]{0,3}|\[\]|"(zh-Hans|red|#ff00aa|日本|x)""#) {
            let hud = format!(
                r#"{{"language": {value}, "pathLevels": {value}, "gitStatus": {value},
                    "colors": {{"warning": {value}}},
                    "display": {{"timeFormat": {value}, "contextWarningThreshold": {value}}}}}"#
            );
            let settings = settings(&serde_json::from_str(&hud).unwrap());
            let lines = settings.iter().map(|(key, value)| format!("statusline.{key} = {value}\n"));
            prop_assert_eq!(Loaded::parse(lines.collect()).map(|it| it.unknown), Ok(Vec::new()));
        }
    }
}
