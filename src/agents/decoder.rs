//! The part of an agent that runs inside the hook.

use std::path::PathBuf;

use crate::domain::Answer;
use crate::platform::paths::Paths;
use crate::protocol::inbox::Content;
use crate::protocol::journal::record::Report;

/// This is apart from `Agent` because a program links every method of each trait object that it
/// holds, and the hook must carry no history parser or database.
pub trait Decoder: Sync {
    /// As in `headsup-hook --agent NAME` and in JSON.
    fn name(&self) -> &'static str;

    /// As in a tab's title.
    fn title(&self) -> &'static str;

    /// Turns a hook's payload into a report. `None` if it says nothing about the session.
    fn decode(&self, _payload: &str, _caller: &Caller) -> Option<Report> {
        None
    }

    /// The words in a payload that the inbox shows: what a dialog asks, or a turn's last reply.
    fn content(&self, _payload: &str, _report: &Report, _caller: &Caller) -> Option<Content> {
        None
    }

    /// What a waiting hook prints, to give the agent this answer to the request in `payload`.
    fn encode_answer(&self, _payload: &str, _answer: &Answer) -> Option<String> {
        None
    }

    /// Whether a hook that is about to wait prints an empty line, to say that its record is written.
    fn wants_notice_of_a_wait(&self) -> bool {
        false
    }

    /// The variable in which the agent tells its hooks its pid.
    fn pid_variable(&self) -> Option<&'static str> {
        None
    }

    /// Whether the process with this command line, which ran the hook, is only the agent's child.
    fn is_helper_process(&self, _arguments: &dyn Fn() -> Vec<String>) -> bool {
        false
    }

    /// Whether the hook reads the project's branch, which the daemon may not open a file to learn.
    fn wants_branch_from_hook(&self) -> bool {
        true
    }

    /// Whether it runs with no interface when its input or its output is not a terminal.
    fn is_headless_when_piped(&self) -> bool {
        false
    }
}

/// What a hook can learn of the agent that ran it.
pub struct Caller<'a> {
    pub paths: &'a Paths,
    pub variable: &'a dyn Fn(&str) -> Option<String>,
    /// The command line of the agent's process.
    pub arguments: &'a dyn Fn() -> Vec<String>,
}

impl Caller<'_> {
    /// Whether one of `commands` is among the arguments, other than as the value that follows one
    /// of `before_a_value`. Both are lists of words.
    pub(super) fn has_command(&self, commands: &str, before_a_value: &str) -> bool {
        let is_in = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
        let is_command =
            |pair: &[String]| is_in(commands, &pair[1]) && !is_in(before_a_value, &pair[0]);
        (self.arguments)().windows(2).any(is_command)
    }

    /// The option may have its value after `=`, and its letter may end a group such as `-yp`.
    pub(super) fn has_option(&self, long: &str, letter: char) -> bool {
        (self.arguments)().iter().any(|argument| {
            let name = argument.split('=').next().unwrap_or_default();
            let others = name.strip_prefix('-').and_then(|letters| letters.strip_suffix(letter));
            name == long || others.is_some_and(|it| it.chars().all(|c| c.is_ascii_alphabetic()))
        })
    }
}

/// A history file with its present length.
pub(super) fn with_length(path: PathBuf) -> (PathBuf, u64) {
    let length = path.metadata().map_or(0, |metadata| metadata.len());
    (path, length)
}
