//! opencode 1 and 2. It has no command hooks: our plugin, `config/opencode/headsup.js`, follows
//! its events and runs the hook with a plain payload.

mod database;

use super::{Agent, Caller, Method, Wiring, plain};
use crate::platform::paths::{Paths, env_path};
use crate::protocol::journal::record::Report;
use crate::usage::scan::Source;

const BEFORE_A_VALUE: &str = "--agent --prompt -m --model -s --session";

pub const AGENT: Agent = Agent {
    name: "opencode",
    title: "opencode",
    reduce,
    wiring: Some(Wiring {
        home: |paths| paths.xdg_config_home().join("opencode"),
        file: "plugins/headsup.js",
        method: Method::Plugin(include_str!("../../../config/opencode/headsup.js")),
        allows_comments: false,
        after_install: Some("opencode loads its plugin at its next start"),
        after_uninstall: None,
    }),
    pane_advice: "keep opencode's terminal title on, and give its sessions titles that differ",
    ..Agent::BASE
};

pub fn sources(paths: &Paths) -> Vec<Source> {
    let data = env_path("XDG_DATA_HOME").unwrap_or_else(|| paths.home.join(".local/share"));
    let home = data.join("opencode");
    let source = |root, depth, format_of| Source {
        agent: AGENT.name,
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

fn reduce(payload: &str, caller: &Caller) -> Option<Report> {
    let report = plain::reduce(payload, caller)?;
    // The plugin of version 1 is in a shared server too when a TUI attaches to one.
    let shared = report.shared || caller.has_command("serve web", BEFORE_A_VALUE);
    Some(Report {
        shared,
        unattended: !shared && caller.has_command("run", BEFORE_A_VALUE),
        ..report
    })
}
