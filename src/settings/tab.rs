//! `[tab]` and `[sessions]`.

use serde::Deserialize;
use smart_default::SmartDefault;

use super::values::choice;
use crate::domain::Rules;

#[derive(Clone, Debug, SmartDefault, PartialEq, Deserialize)]
#[serde(default)]
pub struct Tab {
    #[default(Template("{name}".into()))]
    pub badge: Template,
    #[default(Template("{agent} · {name}".into()))]
    pub title: Template,
    #[default(true)]
    pub attention: bool,
    #[default(true)]
    pub status: bool,
    pub clear_on_focus: bool,
}

#[derive(Clone, Debug, SmartDefault, PartialEq, Deserialize)]
#[serde(default)]
pub struct Sessions {
    /// The state of a free prompt while a background shell runs.
    #[default(BackgroundShell::Done)]
    pub background_shell: BackgroundShell,
}

impl Sessions {
    pub fn rules(&self) -> Rules {
        Rules { background_shell_is_work: self.background_shell == BackgroundShell::Working }
    }
}

choice!(BackgroundShell, "a background shell's state": Done "done", Working "working");

/// Text with `{name}` placeholders.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Template(String);

#[derive(Default)]
pub struct TemplateValues<'a> {
    pub agent: &'a str,
    pub name: &'a str,
    pub label: &'a str,
    pub project: &'a str,
    pub state: &'a str,
    pub detail: &'a str,
}

impl Template {
    /// `None` for an empty template, which leaves that part of the tab alone.
    pub fn render(&self, values: &TemplateValues) -> Option<String> {
        fill(&self.0, values).ok().filter(|_| !self.0.is_empty())
    }
}

impl TryFrom<String> for Template {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        fill(&text, &TemplateValues::default())?;
        Ok(Self(crate::domain::text::plain(&text)))
    }
}

/// One pass, so that a value which looks like a placeholder stays as it is.
fn fill(template: &str, values: &TemplateValues) -> Result<String, String> {
    let mut filled = String::new();
    let mut rest = template;
    while let Some((before, after)) = rest.split_once('{')
        && let Some((name, after)) = after.split_once('}')
    {
        filled += before;
        filled += match name.trim().to_lowercase().as_str() {
            "agent" => values.agent,
            "name" => values.name,
            "label" => values.label,
            "project" => values.project,
            "state" => values.state,
            "detail" => values.detail,
            _ => {
                return Err(format!(
                    "{{{name}}} is not one of {{agent}}, {{name}}, {{label}}, {{project}}, {{state}}, {{detail}}"
                ));
            }
        };
        rest = after;
    }
    Ok(filled + rest)
}
