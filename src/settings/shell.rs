//! `[shell]`.

use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct Shell {
    /// Whether commands colour their tabs, as agents do.
    pub colors: bool,
    /// Whether iTerm2's shell integration counts as a source of commands.
    pub iterm2_prompts: bool,
}

impl Default for Shell {
    fn default() -> Self {
        Self { colors: false, iterm2_prompts: true }
    }
}
