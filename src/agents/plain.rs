//! The payload of programs that we write ourselves, which already use the journal's kinds.

use serde::Deserialize;

use super::loose::Text;
use super::{Caller, Decoder};
use crate::protocol::journal::record::{Kind, Report};

/// Whatever runs `headsup emit`.
pub struct Script;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    kind: Kind,
    shared: bool,
    session_id: Text,
    cwd: Text,
    subagent: Text,
    tool: Text,
    error: Text,
    title: Text,
    title_mark: Text,
}

impl Decoder for Script {
    fn name(&self) -> &'static str {
        "script"
    }

    fn title(&self) -> &'static str {
        "Script"
    }

    fn wants_branch_from_hook(&self) -> bool {
        false
    }

    fn decode(&self, payload: &str, _caller: &Caller) -> Option<Report> {
        let payload: Payload = serde_json::from_str(payload)
            .ok()
            .filter(|payload: &Payload| payload.kind != Kind::Unknown)?;
        Some(Report {
            kind: payload.kind,
            shared: payload.shared,
            session_id: payload.session_id.name(),
            cwd: payload.cwd.path(),
            subagent: payload.subagent.name(),
            tool: payload.tool.name(),
            error: payload.error.name(),
            title: payload.title.0.as_ref().map(|_| payload.title.name().unwrap_or_default()),
            title_mark: payload.title_mark.name(),
            ..Report::default()
        })
    }
}
