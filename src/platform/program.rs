//! How another program's settings name one of headsup's programs.

use std::path::{Path, PathBuf};

use super::command::shell_word;
use super::paths::Paths;

const SEARCH_START: &str = "for it in ";
/// With no program to run, the input is still read, so that its writer sees no broken pipe.
const SEARCH_END: &str =
    r#"; do command -v "$it" >/dev/null && exec "$it" "$@"; done; cat >/dev/null"#;

#[derive(Clone, Debug, PartialEq)]
pub enum Program {
    At(PathBuf),
    /// For a file that several machines read: each runs the first that it has, or else nothing.
    /// A path may start with `~`. The last is a bare name, to look up in `PATH`.
    FirstOf(Vec<PathBuf>),
}

impl Program {
    /// What a shell command runs first.
    pub fn of_command(command: &str) -> Option<Self> {
        let mut words = shlex::Shlex::new(command);
        let first = words.next()?;
        let inner = (first == "sh" && words.next().is_some_and(|flag| flag == "-c"))
            .then(|| words.next())
            .flatten();
        let script = inner.as_deref().unwrap_or(command);
        let places = script.strip_prefix(SEARCH_START).and_then(|it| it.strip_suffix(SEARCH_END));
        Some(match places.and_then(shlex::split) {
            Some(places) => Self::FirstOf(places.into_iter().map(PathBuf::from).collect()),
            None => Self::At(first.into()),
        })
    }

    /// A shell command that runs it.
    pub fn command(&self, arguments: &[&str]) -> String {
        let word = |path: &Path| shell_word(&path.to_string_lossy());
        let program = match self {
            Self::At(path) => word(path),
            Self::FirstOf(places) => {
                let places: Vec<_> = places.iter().map(|place| shell_path(place)).collect();
                let script = format!("{SEARCH_START}{}{SEARCH_END}", places.join(" "));
                if arguments.is_empty() {
                    return script;
                }
                // Single quotes mean the same to fish, which an agent may run this with.
                format!("sh -c '{}' sh", script.replace('\'', r"'\''"))
            }
        };
        arguments.iter().fold(program, |command, argument| command + " " + &shell_word(argument))
    }

    pub fn places(&self) -> &[PathBuf] {
        match self {
            Self::At(path) => std::slice::from_ref(path),
            Self::FirstOf(places) => places,
        }
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.places().last().is_some_and(|path| path.ends_with(name))
    }

    /// The file that it would run on this machine.
    pub fn find(&self, paths: &Paths) -> Option<PathBuf> {
        self.places().iter().find_map(|place| which::which(paths.expand(place)).ok())
    }
}

/// `path` as one word of a shell command, in which a leading `~` is the home folder.
pub fn shell_path(path: &Path) -> String {
    match path.strip_prefix("~") {
        Ok(rest) => format!("~/{}", shell_word(&rest.to_string_lossy())),
        Err(_) => shell_word(&path.to_string_lossy()),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_command_reads_back_as_the_program_that_it_was_made_from(
            places in prop::collection::vec(r#"~?/[a-z '"$;#\\é]{1,12}/hook"#, 1..4),
            has_arguments: bool,
        ) {
            let arguments: &[&str] = if has_arguments { &["--agent", "codex"] } else { &[] };
            let places: Vec<_> = places.into_iter().map(PathBuf::from).collect();
            for program in [Program::At(places[0].clone()), Program::FirstOf(places.clone())] {
                prop_assert_eq!(Program::of_command(&program.command(arguments)), Some(program));
            }
        }
    }
}
