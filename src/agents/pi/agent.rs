//! pi as an `Agent`.

use std::path::PathBuf;

use serde::Deserialize;

use super::{NAME, Pi, sessions};
use crate::agents::decoder::with_length;
use crate::agents::loose::{Lenient, Text};
use crate::agents::wiring::{Method, Wiring};
use crate::agents::{Agent, Caller, Decoder, Resume, plain, tool_text};
use crate::domain::{ItemKind, PendingRequest};
use crate::platform::paths::{Paths, env_path};
use crate::protocol::inbox::Content;
use crate::protocol::journal::record::{Kind, Report};
use crate::usage::scan::Source;

const HOME_VARIABLE: &str = "PI_CODING_AGENT_DIR";

/// What the extension adds to a plain payload.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    unattended: Lenient<bool>,
    history: Text,
    dialog: Text,
}

impl Decoder for Pi {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "pi"
    }

    fn decode(&self, payload: &str, caller: &Caller) -> Option<Report> {
        let Payload { unattended, history, .. } = serde_json::from_str(payload).ok()?;
        Some(Report {
            unattended: unattended.0 == Some(true),
            history: history.path().map(with_length),
            ..plain::Script.decode(payload, caller)?
        })
    }

    /// A dialog belongs to another extension. We are told only its title, and cannot answer it.
    fn content(&self, payload: &str, report: &Report, _caller: &Caller) -> Option<Content> {
        let kind = match report.kind {
            Kind::Finished | Kind::Stopped | Kind::Failed => return tool_text::reply(payload),
            Kind::AskedPermission => ItemKind::Permission,
            Kind::AskedQuestion => ItemKind::Question,
            _ => return None,
        };
        let title = serde_json::from_str::<Payload>(payload).ok()?.dialog.0?;
        let request = PendingRequest { is_cut: true, ..PendingRequest::new(kind, None, title) };
        Some(Content::Request { request, waits: false })
    }
}

impl Agent for Pi {
    fn wiring(&self, paths: &Paths) -> Option<Wiring> {
        Some(Wiring {
            home: home(paths),
            file: "extensions/headsup.js",
            method: Method::Plugin {
                source: include_str!("../../../config/pi/headsup.js"),
                companion: None,
            },
            after_install: "pi loads its extension at its next start, or on /reload",
            after_uninstall: None,
            title_setting: None,
        })
    }

    fn last_reply(&self, lines: &str) -> Option<String> {
        sessions::last_reply(lines)
    }

    /// It overwrites its own command line as it starts, so no flag can be kept.
    fn resume(&self) -> Option<Resume> {
        Some(Resume {
            program: NAME,
            before_id: "--session",
            home_variable: HOME_VARIABLE,
            switches: "",
            options: "",
            skips_permissions: "",
            safe_values: "",
        })
    }

    fn sources(&self, paths: &Paths) -> Vec<Source> {
        let home = home(paths);
        let moved = env_path("PI_CODING_AGENT_SESSION_DIR").map(|dir| paths.expand(&dir));
        let root = moved.unwrap_or_else(|| home.join("sessions"));
        vec![Source { agent: NAME, home, root, depth: 2, format_of: sessions::format_of }]
    }
}

fn home(paths: &Paths) -> PathBuf {
    env_path(HOME_VARIABLE).map_or_else(|| paths.home.join(".pi/agent"), |dir| paths.expand(&dir))
}
