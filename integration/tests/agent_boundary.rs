//! An agent is one module and one line in a list, and the hook carries only its decoder.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

/// The status line is Claude Code's own feature, and `fuzz/` tests its parsers.
const MAY_KNOW_CLAUDE: [&str; 5] =
    ["statusline/", "cli/statusline.rs", "setup/statusline.rs", "daemon/statusline/", "fuzz/"];

fn listed_modules() -> Vec<&'static str> {
    let source = include_str!("../../src/agents/list.rs");
    let list = source.split_once("\nagents! {").unwrap().1.split_once('}').unwrap().0;
    list.lines().filter_map(|line| Some(line.trim().split_once("::")?.0)).collect()
}

/// Whether a path in `source` goes through `module`, or an import from `agents` has it.
fn names(source: &str, module: &str) -> bool {
    let has_word =
        |text: &str| text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|it| it == module);
    let mut imports = source.split("use crate::agents::").skip(1);
    source.contains(&format!("agents::{module}::"))
        || imports.any(|rest| has_word(rest.split(';').next().unwrap()))
}

#[test]
fn nothing_outside_agents_names_an_agents_module() {
    let modules = listed_modules();
    assert!(modules.contains(&"claude") && modules.contains(&"codex"), "{modules:?}");
    assert!(names("use crate::agents::{self, codex as other};", "codex"));
    assert!(names("crate::agents::pi::NAME", "pi") && !names("iterm_api::enable()", "pi"));
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut faults = Vec::new();
    for file in WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path()) {
        let path = file.strip_prefix(&root).unwrap().to_str().unwrap();
        if !path.ends_with(".rs")
            || path.starts_with("agents/")
            || path.starts_with("setup/import/")
        {
            continue;
        }
        let source = fs::read_to_string(&file).unwrap();
        let may_know_claude = MAY_KNOW_CLAUDE.iter().any(|start| path.starts_with(start));
        let forbidden = modules.iter().filter(|&&module| module != "claude" || !may_know_claude);
        let named = forbidden.filter(|module| names(&source, module));
        faults.extend(named.map(|module| format!("src/{path} names agents::{module}")));
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn the_hook_carries_no_history_parser_or_database() {
    let has = |program: &[u8], text: &str| memchr::memmem::find(program, text.as_bytes()).is_some();
    let hook = fs::read(env!("CARGO_BIN_EXE_headsup-hook")).unwrap();
    let headsup = fs::read(env!("CARGO_BIN_EXE_headsup")).unwrap();
    for text in ["SQLite format 3", "PLANNER_RESPONSE", "thread_settings_applied"] {
        assert!(has(&headsup, text), "{text} no longer marks a parser");
        assert!(!has(&hook, text), "the hook has {text}");
    }
}
