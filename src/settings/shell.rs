//! `[shell]`.

use serde::Deserialize;
use smart_default::SmartDefault;

#[derive(Clone, Debug, SmartDefault, PartialEq, Deserialize)]
#[serde(default)]
pub struct Shell {
    /// Whether commands colour their tabs, as agents do.
    pub colors: bool,
    /// Whether iTerm2's shell integration counts as a source of commands.
    #[default(true)]
    pub iterm2_prompts: bool,
}
