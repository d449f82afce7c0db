//! Whether Claude Code is set up to pay by the token, which outranks any login to a plan.

use std::path::Path;

use serde_json::Value;

use super::wiring;
use crate::platform::files::read_json;

const VARIABLES: [(&str, &str); 8] = [
    ("CLAUDE_CODE_USE_BEDROCK", "Bedrock"),
    ("CLAUDE_CODE_USE_MANTLE", "Bedrock"),
    ("CLAUDE_CODE_USE_ANTHROPIC_AWS", "AWS"),
    ("CLAUDE_CODE_USE_VERTEX", "Vertex"),
    ("CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD", "Google Cloud"),
    ("CLAUDE_CODE_USE_FOUNDRY", "Foundry"),
    ("ANTHROPIC_AUTH_TOKEN", API),
    ("ANTHROPIC_API_KEY", API),
];

/// The provider of someone who has a key of Anthropic's own.
pub const API: &str = "API";

pub fn is_switched_on(variable: &str) -> bool {
    std::env::var(variable).is_ok_and(|value| is_on(&value))
}

fn is_on(value: &str) -> bool {
    !matches!(value.trim().to_lowercase().as_str(), "" | "0" | "false" | "no" | "off")
}

/// Who bills a session that has this process's environment.
pub fn provider() -> Option<&'static str> {
    VARIABLES.into_iter().find(|(variable, _)| is_switched_on(variable)).map(|(_, name)| name)
}

/// Whether a config folder's `settings.json` names a provider, a key, or a program that gives one.
pub fn is_in_settings(home: &Path) -> bool {
    let settings: Value = read_json(&wiring::settings_file(home)).unwrap_or_default();
    let variables = VARIABLES.iter().map(|(variable, _)| &settings["env"][variable]);
    variables.chain([&settings["apiKeyHelper"]]).any(|value| match value {
        Value::Null => false,
        Value::String(text) => is_on(text),
        other => is_on(&other.to_string()),
    })
}
