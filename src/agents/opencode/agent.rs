//! opencode as an `Agent`.

use super::{NAME, Opencode, database, dialogs};
use crate::agents::wiring::{Method, Wiring};
use crate::agents::{Agent, Caller, Decoder, Resume, plain};
use crate::domain::Answer;
use crate::platform::paths::{Paths, env_path};
use crate::protocol::inbox::Content;
use crate::protocol::journal::record::Report;
use crate::usage::scan::Source;

const BEFORE_A_VALUE: &str = "--agent --prompt -m --model -s --session";

impl Decoder for Opencode {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "opencode"
    }

    fn decode(&self, payload: &str, caller: &Caller) -> Option<Report> {
        let report = plain::Script.decode(payload, caller)?;
        // The plugin of version 1 is in a shared server too when a TUI attaches to one.
        let shared = report.shared || caller.has_command("serve web", BEFORE_A_VALUE);
        Some(Report {
            shared,
            unattended: !shared && caller.has_command("run", BEFORE_A_VALUE),
            ..report
        })
    }

    fn content(&self, payload: &str, report: &Report, _caller: &Caller) -> Option<Content> {
        dialogs::content(payload, report)
    }

    fn encode_answer(&self, payload: &str, answer: &Answer) -> Option<String> {
        dialogs::encode_answer(payload, answer)
    }

    fn wants_notice_of_a_wait(&self) -> bool {
        true
    }
}

impl Agent for Opencode {
    fn wiring(&self, paths: &Paths) -> Option<Wiring> {
        Some(Wiring {
            home: paths.xdg_config_home().join("opencode"),
            file: "plugins/headsup.js",
            method: Method::Plugin {
                source: include_str!("../../../config/opencode/headsup.js"),
                companion: Some((
                    "headsup-tui/tui.js",
                    include_str!("../../../config/opencode/tui.js"),
                )),
            },
            after_install: "opencode loads its plugin at its next start",
            after_uninstall: None,
            title_setting: None,
        })
    }

    fn pane_advice(&self) -> &'static str {
        "keep opencode's terminal title on, and give its sessions titles that differ"
    }

    fn resume(&self) -> Option<Resume> {
        Some(Resume {
            program: "opencode",
            before_id: "--session",
            home_variable: "OPENCODE_CONFIG_DIR",
            switches: "",
            options: "-m --model --agent",
            skips_permissions: "",
            safe_values: "",
        })
    }

    fn sources(&self, paths: &Paths) -> Vec<Source> {
        let data = env_path("XDG_DATA_HOME").unwrap_or_else(|| paths.home.join(".local/share"));
        let home = data.join("opencode");
        let source = |root, depth, format_of| Source {
            agent: NAME,
            home: home.clone(),
            root,
            depth,
            format_of,
        };
        // A file of any name, from the data folder unless its path is absolute.
        let named = env_path("OPENCODE_DB").map(|file| home.join(file));
        let named = named.map(|file| source(file, 0, |_| Some(&database::FORMAT)));
        named.into_iter().chain([source(home.clone(), 1, database::format_of)]).collect()
    }
}
