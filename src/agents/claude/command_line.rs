//! What a process's arguments tell of a Claude Code that has not yet said anything itself.

use std::path::Path;

/// With any of these, the process runs no session in its terminal.
const OTHER_USES: &str = "-p --print --bg --background --cloud --desktop --environment -h --help \
    -v --version accept-program agents attach auth auto-mode doctor gateway import install kill \
    logs mcp plugin plugins purge remote-control respawn rm setup-token stop ultrareview update \
    upgrade";
const PICKERS: [&str; 4] = ["-r", "--resume", "--from-pr", "--teleport"];

pub fn starts_a_session(arguments: &[String]) -> bool {
    let Some((program, rest)) = arguments.split_first() else { return false };
    // A prompt has more than one word, so a lone one is taken for a command that we do not know.
    let is_command = |word: &String| {
        !word.starts_with('-') && word.chars().all(|c| c.is_ascii_lowercase() || c == '-')
    };
    Path::new(program).file_name().is_some_and(|name| name == "claude" || name == "claude.exe")
        && !rest.first().is_some_and(is_command)
        && !names(rest).any(|name| OTHER_USES.split(' ').any(|other| other == name))
}

/// Whether it may show a list of conversations to choose from.
pub fn may_open_a_picker(arguments: &[String]) -> bool {
    names(arguments).any(|name| PICKERS.contains(&name))
}

/// Each argument without any `=value`.
fn names(arguments: &[String]) -> impl Iterator<Item = &str> {
    arguments.iter().filter_map(|argument| argument.split('=').next())
}

#[test]
fn only_an_interactive_claude_starts_a_session() {
    for (line, expected) in [
        ("claude", true),
        ("/opt/bin/claude.exe --model opus --resume", true),
        ("claude 'update the docs'", true),
        ("claude -p hello", false),
        ("claude --verbose mcp serve", false),
        ("claude --cloud=task", false),
        ("claude new-command", false),
        ("/bin/sh /opt/bin/claude", false),
        ("claude-monitor", false),
        ("", false),
    ] {
        assert_eq!(starts_a_session(&shlex::split(line).unwrap()), expected, "{line}");
    }
}
