//! The place in an agent's JavaScript plugin that names our hook.

use anyhow::Result;

use crate::platform::program::Program;

const PLACEHOLDER: &str = "\"headsup-hook\"";
const FIND: &str = ".map((path) => path.replace(/^~/, () => homeFolder())).find((path) => !path.includes(\"/\") || fileExists(path))";
/// JavaScript takes imports anywhere, and the first line has to stay our mark.
const IMPORTS: &str = "import { existsSync as fileExists } from \"node:fs\";\nimport { homedir as homeFolder } from \"node:os\";\n";

pub(super) fn with_hook(template: &str, hook: &Program) -> Result<String> {
    Ok(match hook {
        Program::At(path) => template.replacen(PLACEHOLDER, &serde_json::to_string(path)?, 1),
        Program::FirstOf(places) => {
            template.replacen(PLACEHOLDER, &(serde_json::to_string(places)? + FIND), 1) + IMPORTS
        }
    })
}

/// The hook that `installed`, which was made from some version of `template`, names.
pub(super) fn hook(template: &str, installed: &str) -> Option<Program> {
    let start_of_line = template.split_once(PLACEHOLDER)?.0.rsplit('\n').next()?;
    let rest = installed.lines().find_map(|line| line.strip_prefix(start_of_line))?;
    let mut values = serde_json::Deserializer::from_str(rest).into_iter::<serde_json::Value>();
    let value = values.next()?.ok()?;
    match value.as_str() {
        Some(path) => Some(Program::At(path.into())),
        None => serde_json::from_value(value).ok().map(Program::FirstOf),
    }
}
