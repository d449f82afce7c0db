//! A shell's commands, as told by the snippets in `config/shell/` or by iTerm2's prompt events.

use super::{Caller, Decoder};
use crate::protocol::journal::record::{Kind, Report};

pub const NAME: &str = "shell";

pub struct Shell;

impl Decoder for Shell {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Shell"
    }

    fn wants_branch_from_hook(&self) -> bool {
        false
    }

    fn pid_variable(&self) -> Option<&'static str> {
        Some("HEADSUP_PID")
    }

    /// The snippets use variables, which need no quoting, rather than a payload.
    fn decode(&self, _payload: &str, caller: &Caller) -> Option<Report> {
        let report = match ((caller.variable)("HEADSUP_COMMAND"), (caller.variable)("HEADSUP_EXIT"))
        {
            (Some(command), _) => started(&command),
            (None, Some(status)) => ended(status.parse().ok()?),
            // After `exec`, the last command is not this shell's.
            (None, None) => {
                Report { kind: Kind::Opened, note: Some(String::new()), ..Report::default() }
            }
        };
        Some(Report { cwd: std::env::current_dir().ok(), ..report })
    }
}

/// Only the program's name is kept: the rest of a command line can hold a secret.
pub fn started(command: &str) -> Report {
    const MAX_CHARS: usize = 40;
    // After a substitution, the next word may be an argument inside it.
    let is_plain_assignment = |word: &String| word.contains('=') && !word.contains(['(', '{', '`']);
    let program = shlex::Shlex::new(command)
        .find(|word| !is_plain_assignment(word))
        .filter(|word| !word.contains('='))
        .unwrap_or_default();
    let name = crate::domain::text::plain(program.rsplit('/').next().unwrap_or_default());
    let is_a_name = name.chars().count() <= MAX_CHARS
        && name.chars().all(|c| c.is_alphanumeric() || "._+-".contains(c));
    Report {
        kind: Kind::Working,
        note: Some(if is_a_name { name } else { String::new() }),
        ..Report::default()
    }
}

pub fn ended(status: i32) -> Report {
    // Ctrl-C, and Ctrl-Z on macOS and on Linux.
    const BY_THE_USER: [i32; 3] = [130, 146, 148];
    let kind = match status {
        0 => Kind::Finished,
        _ if BY_THE_USER.contains(&status) => Kind::Stopped,
        _ => Kind::Failed,
    };
    Report { kind, error: Some(format!("exit {status}")), ..Report::default() }
}

#[cfg(test)]
mod tests {
    use super::started;

    #[test]
    fn only_the_programs_name_is_kept() {
        for (command, name) in [
            ("TOKEN='a b' ./bin/deploy --key x", "deploy"),
            ("make", "make"),
            ("X=1", ""),
            ("PW=$(echo hunter2) deploy", ""),
            ("PW=`cat a/b` deploy", ""),
            ("(cd x)", ""),
        ] {
            assert_eq!(started(command).note.unwrap(), name);
        }
    }
}
