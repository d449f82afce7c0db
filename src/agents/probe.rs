//! `headsup diagnose` posing as Claude Code. Its state outranks the true one while it runs.

use super::claude::Claude;
use super::{Caller, Decoder};
use crate::protocol::journal::record::Report;

pub struct Probe;

impl Decoder for Probe {
    fn name(&self) -> &'static str {
        "probe"
    }

    fn title(&self) -> &'static str {
        Claude.title()
    }

    fn decode(&self, payload: &str, caller: &Caller) -> Option<Report> {
        Claude.decode(payload, caller)
    }

    fn wants_branch_from_hook(&self) -> bool {
        false
    }

    fn pid_variable(&self) -> Option<&'static str> {
        Claude.pid_variable()
    }
}
