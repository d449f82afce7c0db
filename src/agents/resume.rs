//! How an agent takes up an earlier conversation, and which of its flags are kept for that.

/// Any other argument may be a prompt or a secret, so it is never stored. Lists are of words.
#[derive(Clone, Copy)]
pub struct Resume {
    pub program: &'static str,
    /// What comes before the conversation's id. If it ends in `=`, the two are one argument.
    pub before_id: &'static str,
    /// The variable that moves its config folder.
    pub home_variable: &'static str,
    /// The kept flags that take no value.
    pub switches: &'static str,
    /// The kept flags that take one value.
    pub options: &'static str,
    /// Those of both kinds that can let it act without asking.
    pub skips_permissions: &'static str,
    /// The values with which such an option skips nothing.
    pub safe_values: &'static str,
}

const MAX_FLAGS: usize = 16;
const MAX_WORD_BYTES: usize = 300;

fn has(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// A value or an id that cannot be taken for a flag, and is not a sentence.
fn is_plain(word: &str) -> bool {
    (1..=MAX_WORD_BYTES).contains(&word.len())
        && !word.starts_with('-')
        && word.chars().all(|c| c.is_alphanumeric() || "_-./:@+[],".contains(c))
}

impl Resume {
    /// Each kept flag among `arguments`, with its value if it takes one.
    fn flags<'a>(&self, arguments: &'a [String]) -> Vec<Vec<&'a str>> {
        let mut words =
            arguments.iter().map(String::as_str).take_while(|it| *it != "--").peekable();
        let mut flags = Vec::new();
        while let Some(word) = words.next() {
            let (name, joined) = word.split_once('=').map_or((word, None), |it| (it.0, Some(it.1)));
            if has(self.switches, word) {
                flags.push(vec![word]);
            } else if has(self.options, name) {
                let value = joined.or_else(|| words.next_if(|next| !next.starts_with('-')));
                flags.extend(value.filter(|it| is_plain(it)).map(|value| vec![name, value]));
            }
        }
        flags.truncate(MAX_FLAGS);
        flags
    }

    /// What may be stored of a command line.
    pub fn kept(&self, arguments: &[String]) -> Vec<String> {
        self.flags(arguments).concat().into_iter().map(Into::into).collect()
    }

    /// The kept flags in two parts: those that are safe, and those that skip permissions.
    pub fn sorted(&self, kept: &[String]) -> [Vec<String>; 2] {
        let (unsafe_flags, safe): (Vec<_>, Vec<_>) =
            self.flags(kept).into_iter().partition(|flag| {
                has(self.skips_permissions, flag[0])
                    && !flag.get(1).is_some_and(|value| has(self.safe_values, value))
            });
        [safe, unsafe_flags].map(|flags| flags.concat().into_iter().map(Into::into).collect())
    }

    /// `None` for an id that the agent could take for something else.
    pub fn command(&self, id: &str, flags: &[String]) -> Option<Vec<String>> {
        let mut command = vec![self.program.to_owned()];
        match self.before_id.ends_with('=') {
            true => command.push(format!("{}{id}", self.before_id)),
            false => command.extend([self.before_id.into(), id.into()]),
        }
        is_plain(id).then(|| [&command, flags].concat())
    }

    /// Whether this is the agent's command line, with this conversation on it.
    pub fn is_resuming(&self, arguments: &[String], id: &str) -> bool {
        let names_it = |word: &String| word.rsplit('=').next() == Some(id);
        // A script's name comes after its interpreter, and that one's options.
        let is_program = |word: &String| word.contains(self.program);
        arguments.iter().position(names_it).is_some_and(|at| arguments[..at].iter().any(is_program))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::agents::{AGENTS, DEFAULT};

    #[test]
    fn only_listed_flags_are_kept_and_those_that_skip_permissions_are_set_apart() {
        let resume = DEFAULT.resume().unwrap();
        for (line, safe, skipping) in [
            ("claude --model opus 'fix it' --settings x.json", "--model opus", ""),
            (
                "claude --model=opus[1m] --permission-mode plan",
                "--model opus[1m] --permission-mode plan",
                "",
            ),
            ("claude --dangerously-skip-permissions -r old", "", "--dangerously-skip-permissions"),
            ("claude --permission-mode=novel --verbose", "--verbose", "--permission-mode novel"),
            ("claude --model 'my key' --model --verbose -- --model x", "--verbose", ""),
        ] {
            let kept = resume.kept(&shlex::split(line).unwrap());
            assert_eq!(resume.sorted(&kept).map(|it| it.join(" ")), [safe, skipping], "{line}");
        }
        assert_eq!(resume.command("--dangerously-skip-permissions", &[]), None);
    }

    #[test]
    fn a_flag_that_skips_permissions_is_one_of_the_kept() {
        for resume in AGENTS.iter().filter_map(|agent| agent.resume()) {
            let kept = format!("{} {}", resume.switches, resume.options);
            assert!(resume.skips_permissions.split_whitespace().all(|it| super::has(&kept, it)));
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_word_is_kept_only_as_the_value_of_a_listed_flag(
            words in prop::collection::vec("--model|--verbose|--system-prompt|secret|--x=secret", 0..8),
        ) {
            let kept = DEFAULT.resume().unwrap().kept(&words);
            let values = words.windows(2).filter(|it| it[0] == "--model" && it[1] == "secret");
            prop_assert_eq!(kept.iter().filter(|it| it.contains("secret")).count(), values.count());
        }
    }
}
