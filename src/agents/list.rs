//! Every agent. To add one, write its module and add a line here.

use super::discovery::Discovery;
use super::{Agent, Decoder, DefaultAgent, plain, probe, shell};

macro_rules! agents {
    ($($module:ident::$agent:ident,)*) => {
        pub const AGENTS: &[&dyn Agent] = &[$(&super::$module::$agent),*];
        /// All that the hook links: the agents, then headsup's own sources of events.
        pub const DECODERS: &[&dyn Decoder] =
            &[$(&super::$module::$agent,)* &shell::Shell, &plain::Script, &probe::Probe];
    };
}

agents! {
    claude::Claude,
    codex::Codex,
    opencode::Opencode,
    gemini::Gemini,
    copilot::Copilot,
    qwen::Qwen,
    kimi::Kimi,
    pi::Pi,
    cursor::Cursor,
    droid::Droid,
    antigravity::Antigravity,
    workbuddy::WorkBuddy,
}

/// The agent that is meant where none is named. It is also the first in the list.
pub const DEFAULT: &dyn DefaultAgent = &super::claude::Claude;

pub fn named(name: &str) -> Option<&'static dyn Agent> {
    AGENTS.iter().copied().find(|agent| agent.name() == name)
}

pub fn decoder(name: &str) -> Option<&'static dyn Decoder> {
    DECODERS.iter().copied().find(|decoder| decoder.name() == name)
}

pub fn discovery(name: &str) -> Option<&'static dyn Discovery> {
    named(name)?.discovery()
}
