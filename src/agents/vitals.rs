//! What an agent tells of a running session, for the status line.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::usage::call::Millis;

/// What the agent itself says of its session.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub session_id: Option<String>,
    pub transcript: Option<PathBuf>,
    pub dir: Option<PathBuf>,
    pub project_dir: Option<PathBuf>,
    pub model: Option<String>,
    pub model_id: Option<String>,
    pub effort: Option<String>,
    pub context_percent: Option<f64>,
    pub context_tokens: Option<i64>,
    pub dollars: Option<f64>,
    pub duration: Option<Millis>,
    pub lines_added: u64,
    pub lines_removed: u64,
    pub cache_expires_at: Option<Millis>,
}

/// What is configured for a session.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    pub memories: usize,
    pub rules: usize,
    pub mcp_servers: usize,
    pub hooks: usize,
}

/// What a session is doing: its tools, agents and todos.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    /// Oldest first.
    pub running: Vec<RunningTool>,
    pub tools: Tally,
    pub skills: Tally,
    /// By server.
    pub mcp: Tally,
    pub agents: Vec<RunningAgent>,
    pub todos: Option<Todos>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunningTool {
    pub name: String,
    pub target: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunningAgent {
    pub kind: String,
    pub model: Option<String>,
    pub task: Option<String>,
    pub since: Option<Millis>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Todos {
    /// The one in progress, or else the next.
    pub current: Option<String>,
    pub done: usize,
    pub total: usize,
}

/// Finished calls by name, the latest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally(pub Vec<(String, u32)>);

impl Tally {
    pub fn count(&mut self, name: &str) {
        const MAX_NAMES: usize = 32;
        let before = self.0.iter().position(|(known, _)| known == name);
        let before = before.map_or(0, |index| self.0.remove(index).1);
        self.0.insert(0, (name.to_owned(), before + 1));
        self.0.truncate(MAX_NAMES);
    }
}
