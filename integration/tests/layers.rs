//! The order of the top-level modules, as `docs/architecture.md` gives it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use walkdir::WalkDir;

/// Each module's distance from the top.
fn depths() -> BTreeMap<&'static str, usize> {
    let page = include_str!("../../docs/architecture.md");
    let list = page.split_once("```layers").unwrap().1.split_once("```").unwrap().0;
    let names = list.lines().filter_map(|line| line.split_whitespace().next());
    names.zip(0..).collect()
}

/// The first word of each path from the crate's root, in a file that is `nesting` modules below it.
fn used(source: &str, nesting: usize) -> impl Iterator<Item = &str> {
    let product = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let by_super: Vec<_> = product.split(&"super::".repeat(nesting)).skip(1).collect();
    let paths = source.split("crate::").skip(1).chain(by_super).flat_map(|rest| {
        let group = rest.strip_prefix('{').and_then(|group| group.split(';').next());
        group.map_or(vec![rest], |group| group.split(',').map(str::trim).collect())
    });
    paths.filter_map(|path| path.split(|c: char| !c.is_alphanumeric() && c != '_').next())
}

#[test]
fn a_module_uses_only_the_layers_below_it() {
    let (depths, root) = (depths(), Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let (mut found, mut faults) = (BTreeSet::new(), Vec::new());
    for file in WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path()) {
        let path = file.strip_prefix(&root).unwrap().to_str().unwrap();
        let Some(stem) = path.strip_suffix(".rs") else { continue };
        let parts: Vec<_> = stem.trim_end_matches("/mod").split('/').collect();
        let module = parts[0];
        if ["bin", "fuzz", "lib"].contains(&module) {
            continue;
        }
        found.insert(module.to_owned());
        let depth = depths.get(module).unwrap_or_else(|| panic!("{module} has no layer"));
        for other in used(&fs::read_to_string(&file).unwrap(), parts.len()) {
            if other != module && depths.get(other).is_some_and(|it| it <= depth) {
                faults.push(format!("src/{path} uses crate::{other}"));
            }
        }
    }
    assert_eq!(faults, [""; 0]);
    assert!(found.iter().eq(depths.keys()), "the list names a module that is gone");
}

/// What may name a terminal's module, and why. All else goes through `Terminal`.
const MAY_NAME_A_TERMINAL: &[(&str, &str, &str)] = &[
    ("daemon/iterm/", "iterm2", "the actor that holds the one connection to its API"),
    ("daemon/tmux.rs", "tmux", "the actor that tells the others which terminals are around tmux"),
    ("cli/tmux.rs", "tmux", "`headsup tmux init`"),
    ("cli/install.rs", "tmux", "uninstalling undoes `tmux init`"),
    ("cli/lifecycle.rs", "tmux", "disabling undoes `tmux init`"),
    ("cli/notifications.rs", "tmux", "its status line is a route for notifications"),
    ("notifications/tmux_messages.rs", "tmux", "that route"),
    ("web/hook.rs", "iterm2", "a session's first process there cannot be watched"),
];

#[test]
fn a_terminal_is_one_module_and_one_line_in_a_list() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let list = fs::read_to_string(root.join("terminals/list.rs")).unwrap();
    let names = list.split_once("\nterminals!(").unwrap().1.split_once(')').unwrap().0;
    let listed: BTreeSet<_> = names.split(',').map(str::trim).filter(|it| !it.is_empty()).collect();
    let import = regex::Regex::new(r"\bterminals::(\w+|\{[^;]*)").unwrap();
    let mut defined = BTreeSet::new();
    let mut unused = MAY_NAME_A_TERMINAL.to_vec();
    for file in WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path()) {
        let path = file.strip_prefix(&root).unwrap().to_str().unwrap();
        let Some(stem) = path.strip_suffix(".rs") else { continue };
        let source = fs::read_to_string(&file).unwrap();
        if let Some(inner) = stem.strip_prefix("terminals/") {
            let module = inner.split('/').next().unwrap().to_owned();
            defined.extend(source.contains("const TERMINAL:").then_some(module));
            continue;
        }
        let words =
            import.find_iter(&source).flat_map(|it| it.as_str().split([':', '{', '}', ',']));
        for name in words.map(str::trim).filter(|word| listed.contains(word)) {
            let allows = |it: &(&str, &str, &str)| path.starts_with(it.0) && it.1 == name;
            assert!(MAY_NAME_A_TERMINAL.iter().any(allows), "src/{path} names terminals::{name}");
            unused.retain(|it| !allows(it));
        }
    }
    assert!(defined.iter().eq(&listed), "{defined:?} are terminals, but the list has {listed:?}");
    assert_eq!(unused, [], "these exceptions are no longer needed");
}

/// The modules that `source` imports from, as paths from the crate's root.
fn imported(source: &str, module: &[String], all: &BTreeSet<&Vec<String>>) -> Vec<Vec<String>> {
    let product = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let import = regex::Regex::new(r"(?m)^(?:pub )?use ((?:crate|super)[\w:]*)([^;]*);").unwrap();
    let mut found = Vec::new();
    for (_, [start, group]) in import.captures_iter(product).map(|it| it.extract()) {
        for end in group.trim_matches(['{', '}']).split(',') {
            let mut path = module.to_vec();
            for word in format!("{start}{}", end.trim()).split("::") {
                match word {
                    "crate" => path.clear(),
                    "super" => drop(path.pop()),
                    word => path.push(word.split(' ').next().unwrap().into()),
                }
            }
            while !all.contains(&path) && path.pop().is_some() {}
            // A module's files share what their `mod.rs` holds.
            found.extend((!module.starts_with(&path)).then_some(path));
        }
    }
    found
}

#[test]
fn no_files_import_each_other() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut sources = BTreeMap::<Vec<String>, String>::new();
    for file in WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path()) {
        let path = file.strip_prefix(&root).unwrap().to_str().unwrap();
        if let Some(stem) = path.strip_suffix(".rs") {
            let module = stem.trim_end_matches("/mod").split('/').map(String::from).collect();
            sources.insert(module, fs::read_to_string(&file).unwrap());
        }
    }
    let all = sources.keys().collect();
    let mut left: BTreeMap<_, _> =
        sources.iter().map(|(module, source)| (module, imported(source, module, &all))).collect();
    assert!(left.values().flatten().count() > sources.len(), "the imports were not understood");
    // Take away the files that import none of those left, or that none imports. Circles remain.
    loop {
        let before = left.clone();
        let wanted: BTreeSet<_> = before.values().flatten().collect();
        left.retain(|module, imports| {
            wanted.contains(module) && imports.iter().any(|it| before.contains_key(it))
        });
        if left.len() == before.len() {
            break;
        }
    }
    assert_eq!(left.keys().map(|module| module.join("/")).collect::<Vec<_>>(), [""; 0]);
}
