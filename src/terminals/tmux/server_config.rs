//! The global options and key bindings of a server, as far as setting it up needs them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};

use super::client::{Client, words};

/// Printed between the answers. tmux 3.4 prints it as `\$headsup`, and so shows that it escapes `$`.
const SEPARATOR: &str = "$headsup";

#[derive(Debug, Default)]
pub struct ServerConfig {
    values: BTreeMap<&'static str, String>,
    /// Every option whose name starts with `@`, with its value as tmux would quote it.
    user_options: BTreeMap<String, String>,
    /// Of the prefix table, by key.
    pub bindings: BTreeMap<String, Binding>,
    /// The attached clients whose terminals can report focus.
    pub focus_ttys: Vec<String>,
}

#[derive(Debug)]
pub struct Binding {
    pub command: String,
    /// The tmux command that makes this binding again.
    pub definition: String,
}

impl ServerConfig {
    pub async fn read(client: &mut Client, options: &[&'static str]) -> Result<Self> {
        let questions = [words(["show", "-g"]), words(["show", "-gw"])]
            .into_iter()
            .chain(options.iter().map(|name| words(["show", "-gqv", name])))
            .flat_map(|question| [words(["display-message", "-p", SEPARATOR]), question]);
        let printed = client.run(questions.collect()).await?;
        // This fails while the server has no session, as when it reads tmux.conf.
        let format = "#{?#{m:*focus*,#{client_termfeatures}},#{client_tty},}";
        let ttys = client.run(vec![words(["list-clients", "-F", format])]).await;
        // Both fail where the user has removed every binding.
        let keys = client.run(vec![words(["list-keys", "-T", "prefix"])]).await;
        let notes = client.run(vec![words(["list-keys", "-N", "-T", "prefix"])]).await;

        let escapes_dollars = printed.starts_with('\\');
        let unescaped = |text: String| if escapes_dollars { unescape_dollars(&text) } else { text };
        let printed = unescaped(printed);
        let separator = format!("{SEPARATOR}\n");
        let mut answers = printed.split(&separator).skip(1);
        let mut answer = || answers.next().context("tmux did not list its options");
        let user_options = [answer()?, answer()?]
            .into_iter()
            .flat_map(str::lines)
            .filter_map(|line| line.split_once(' ').filter(|_| line.starts_with('@')))
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .collect();
        let focus_ttys = ttys.unwrap_or_default().split_whitespace().map(str::to_owned).collect();
        let mut values = BTreeMap::new();
        for name in options {
            values.insert(*name, answer()?.strip_suffix('\n').unwrap_or_default().to_owned());
        }
        let bindings = bindings(&unescaped(keys.unwrap_or_default()), &notes.unwrap_or_default());
        Ok(Self { values, user_options, bindings, focus_ttys })
    }

    /// Of an option that `read` was given. Empty if it is not set.
    pub fn value(&self, name: &str) -> &str {
        self.values.get(name).map_or("", String::as_str)
    }

    pub fn has_user_option(&self, name: &str) -> bool {
        self.user_options.contains_key(name)
    }

    /// Whether `format` shows one of our options, itself or through options that it names.
    pub fn shows_our_options(&self, format: &str) -> bool {
        let mut followed = BTreeSet::new();
        let mut formats = vec![format];
        while let Some(format) = formats.pop() {
            let is_in_a_name = |c: char| c.is_alphanumeric() || "@_-".contains(c);
            for name in format.split(|c| !is_in_a_name(c)).filter(|word| word.starts_with('@')) {
                if name.starts_with("@claude_") || name.starts_with("@headsup_") {
                    return true;
                }
                if followed.insert(name) {
                    formats.extend(self.user_options.get(name).map(String::as_str));
                }
            }
        }
        false
    }
}

/// tmux 3.4 puts a backslash before each `$` that could start a variable's name.
fn unescape_dollars(text: &str) -> String {
    let starts_a_name = |c: char| c.is_ascii_alphabetic() || "_{".contains(c);
    let mut parts = text.split(r"\$");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        text + if part.starts_with(starts_a_name) { "$" } else { r"\$" } + part
    })
}

/// `keys` has lines such as `bind-key -r -T prefix Up select-pane -U`; `notes`, a key and its note.
fn bindings(keys: &str, notes: &str) -> BTreeMap<String, Binding> {
    let binding = |line: &str| {
        let (_, rest) = line.split_once(" prefix ")?;
        let (quoted_key, command) = rest.trim_start().split_once(' ')?;
        let key = shlex::split(quoted_key)?.pop()?;
        let note = notes.lines().find_map(|line| line.strip_prefix(&key)?.strip_prefix(' '));
        let note = note.map(|note| format!(" -N '{}'", note.trim().replace('\'', r"'\''")));
        let definition =
            format!("bind-key{}{}", note.unwrap_or_default(), line.strip_prefix("bind-key")?);
        Some((key, Binding { command: command.trim().to_owned(), definition }))
    };
    keys.lines().filter_map(binding).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_options_are_found_through_the_users_own() {
        let options = [("@tab", "#{E:@icon}#W"), ("@icon", "#{@headsup_state}"), ("@a", "#{E:@a}")];
        let user_options = options.map(|(name, value)| (name.into(), value.into())).into();
        let config = ServerConfig { user_options, ..ServerConfig::default() };
        for (format, expected) in
            [("#{E:@claude_badge_win}", true), ("#{E:@tab}", true), ("#{E:@a} #W", false)]
        {
            assert_eq!(config.shows_our_options(format), expected, "{format}");
        }
    }

    #[test]
    fn only_the_backslashes_that_tmux_added_are_taken_out() {
        assert_eq!(unescape_dollars(r"\$HOME \\$x \${y} \$1 $2"), r"$HOME \$x ${y} \$1 $2");
    }
}
