//! How many CLAUDE.md files, rules, MCP servers and hooks apply in a project.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;
use walkdir::WalkDir;

use super::account;
use crate::agents::vitals::Counts;
use crate::platform::files::read_json;
use crate::platform::paths::Paths;

/// What the settings files, `.mcp.json` and `.claude.json` have in common.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WireConfig {
    mcp_servers: BTreeMap<String, IgnoredAny>,
    disabled_mcp_servers: Vec<String>,
    disabled_mcpjson_servers: Vec<String>,
    hooks: BTreeMap<String, Vec<WireHookGroup>>,
    projects: BTreeMap<PathBuf, WireConfig>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WireHookGroup {
    hooks: Vec<WireHook>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WireHook {
    command: String,
}

pub fn count(paths: &Paths, home: &Path, project: &Path) -> Counts {
    // A set, since a session in the home folder has one folder in both roles.
    let folders = BTreeSet::from([home.to_owned(), project.join(".claude")]);
    let within = |name: &'static str| folders.iter().map(move |dir| dir.join(name));

    let above = (project.ancestors())
        .flat_map(|dir| ["CLAUDE.md", "CLAUDE.local.md"].map(|name| dir.join(name)));
    let memories: BTreeSet<_> =
        above.chain(within("CLAUDE.md")).filter(|it| it.is_file()).collect();
    let rules = within("rules")
        .flat_map(|dir| WalkDir::new(dir).follow_links(true).max_depth(8))
        .flatten()
        .filter(|file| file.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("md")));

    let files = (within("settings.json").chain(within("settings.local.json")))
        .chain([project.join(".mcp.json")])
        .chain(account::file(paths, home));
    let mut configs: Vec<WireConfig> = files.filter_map(|file| read_json(&file)).collect();
    let of_project: Vec<_> =
        configs.iter_mut().filter_map(|it| it.projects.remove(project)).collect();
    configs.extend(of_project);
    let mut servers: BTreeSet<_> = configs.iter().flat_map(|it| it.mcp_servers.keys()).collect();
    for config in &configs {
        for name in config.disabled_mcp_servers.iter().chain(&config.disabled_mcpjson_servers) {
            servers.remove(name);
        }
    }
    let hooks = configs.iter().flat_map(|it| it.hooks.values()).flatten().flat_map(|it| &it.hooks);
    Counts {
        memories: memories.len(),
        rules: rules.count(),
        mcp_servers: servers.len(),
        // Ours are left out, since they would outnumber the user's.
        hooks: hooks.filter(|hook| !hook.command.contains("headsup-hook")).count(),
    }
}
