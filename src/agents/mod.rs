//! One module for each agent, which turns what it writes into our events.

pub mod claude;
mod lenient;

use crate::journal::record::Report;
use crate::platform::paths::Paths;

/// Looks up a variable in the environment that an agent gave its hook.
pub type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

pub struct Agent {
    /// As in `headsup-hook --agent NAME` and in JSON.
    pub name: &'static str,
    /// As in a tab's title.
    pub title: &'static str,
    /// The variable in which the agent tells its hooks its pid.
    pub pid_variable: Option<&'static str>,
    /// Reduces a hook's payload. `None` for one that says nothing about the session.
    pub reduce: fn(&str, Variables, &Paths) -> Option<Report>,
}

/// `headsup diagnose` posing as Claude Code. Its state outranks the true one while it runs.
pub const PROBE: Agent = Agent { name: "probe", ..claude::AGENT };

const AGENTS: &[Agent] = &[claude::AGENT, PROBE];

pub fn named(name: &str) -> Option<&'static Agent> {
    AGENTS.iter().find(|agent| agent.name == name)
}
