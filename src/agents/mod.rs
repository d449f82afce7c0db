//! One module for each agent, which turns what it writes into our events.
//! To add an agent, write its module and put it in [`AGENTS`], or in `histories` for its usage.

mod antigravity;
pub mod claude;
pub mod codex;
mod gemini;
pub mod histories;
pub mod hook_list;
mod hook_payload;
mod loose;
mod opencode;
pub mod plain;
pub mod shell;
pub mod vitals;
mod workbuddy;

use std::path::PathBuf;

use crate::domain::{Activity, Event, Time};
use crate::platform::paths::Paths;
use crate::protocol::journal::record::Report;

pub const AGENTS: &[Agent] = &[
    claude::AGENT,
    codex::AGENT,
    gemini::AGENT,
    opencode::AGENT,
    shell::AGENT,
    plain::SCRIPT,
    PROBE,
];

/// `headsup diagnose` posing as Claude Code. Its state outranks the true one while it runs.
pub const PROBE: Agent = Agent { name: "probe", ..claude::AGENT };

pub struct Agent {
    /// As in `headsup-hook --agent NAME` and in JSON.
    pub name: &'static str,
    /// As in a tab's title.
    pub title: &'static str,
    /// The variable in which the agent tells its hooks its pid.
    pub pid_variable: Option<&'static str>,
    /// Whether it runs with no interface when its input or its output is not a terminal.
    pub is_headless_when_piped: bool,
    /// Reduces a hook's payload. `None` for one that says nothing about the session.
    pub reduce: fn(&str, &Caller) -> Option<Report>,
    /// The events in new lines of its history, given when its process was launched.
    pub read_history: fn(&str, Option<Time>) -> Vec<Event>,
    /// What its terminal title says that it is doing.
    pub read_title: Option<fn(&str) -> Option<Activity>>,
    /// How `install` wires it. Claude Code, which gets more than hooks, has its own steps.
    pub wiring: Option<Wiring>,
    /// What would help when a session runs in a shared server and its pane cannot be found.
    pub pane_advice: &'static str,
}

impl Agent {
    /// For the fields that most agents have no use for.
    const BASE: Self = Self {
        name: "",
        title: "",
        pid_variable: None,
        is_headless_when_piped: false,
        reduce: plain::reduce,
        read_history: |_, _| Vec::new(),
        read_title: None,
        wiring: None,
        pane_advice: "",
    };
}

/// What a hook can learn of the agent that ran it.
pub struct Caller<'a> {
    pub paths: &'a Paths,
    pub variable: &'a dyn Fn(&str) -> Option<String>,
    /// The command line of the agent's process.
    pub arguments: &'a dyn Fn() -> Vec<String>,
}

impl Caller<'_> {
    /// Whether one of `commands` is among the arguments, other than as the value that follows one
    /// of `before_a_value`. Both are lists of words.
    fn has_command(&self, commands: &str, before_a_value: &str) -> bool {
        let is_in = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
        let is_command =
            |pair: &[String]| is_in(commands, &pair[1]) && !is_in(before_a_value, &pair[0]);
        (self.arguments)().windows(2).any(is_command)
    }
}

pub struct Wiring {
    /// The agent's config folder. The agent is present if that or its program is.
    pub home: fn(&Paths) -> PathBuf,
    /// Relative to `home`.
    pub file: &'static str,
    pub method: Method,
    /// Whether the agent reads past comments in that file.
    pub allows_comments: bool,
    /// What the user still has to do after `install`, and after `uninstall`.
    pub after_install: Option<&'static str>,
    pub after_uninstall: Option<&'static str>,
}

pub enum Method {
    /// Entries in a JSON file of the user's. `timeout` is in the agent's own unit.
    Hooks { events: &'static [&'static str], timeout: u32 },
    /// A JavaScript file of our own, in which `"headsup-hook"` becomes the hook's path.
    Plugin(&'static str),
}

pub fn named(name: &str) -> Option<&'static Agent> {
    AGENTS.iter().find(|agent| agent.name == name)
}

/// A history file with its present length.
fn history_so_far(path: PathBuf) -> (PathBuf, u64) {
    let length = path.metadata().map_or(0, |metadata| metadata.len());
    (path, length)
}
