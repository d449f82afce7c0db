//! Text that may be pasted at an agent's prompt.

/// With JSON's escapes it still fits a request to the daemon.
const MAX_BYTES: usize = 30_000;
const PASTE_BYTES: usize = 500;
/// Each takes a call to the terminal. The last holds all that is left.
const MAX_PASTES: usize = 100;

/// It has no `Debug`, through which it could reach a log.
pub struct Prompt(String);

impl Prompt {
    /// Fails, with the reason, for text that an agent would take as anything but text.
    pub fn new(text: &str) -> Result<Self, &'static str> {
        let text = text.replace("\r\n", "\n");
        let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if text.is_empty() {
            Err("the text is empty")
        } else if text.len() > MAX_BYTES {
            Err("the text is over the limit of 30,000 bytes; put it in a file and name that")
        } else if text.starts_with('!') {
            Err("a leading ! would run a shell command without asking")
        } else if text.contains(|c: char| c.is_control() && c != '\n' && c != '\t') {
            Err("the text has a control character, which would act as a key")
        } else {
            Ok(Self(text.to_owned()))
        }
    }

    /// Whether it is one of the client's own commands, which start no turn and may open a dialog.
    pub fn is_command(&self) -> bool {
        self.0.starts_with('/')
    }

    /// The text in small pieces, each to be pasted by itself. An agent folds a large paste away,
    /// and hands it to the model as quoted material rather than as the user's own words.
    pub fn pastes(&self) -> Vec<String> {
        // Without a space, Enter would complete a name or begin a new line.
        let last_word = self.0.rsplit(char::is_whitespace).next().unwrap_or_default();
        let needs_space = last_word.starts_with(['@', '/', '#', ':']) || last_word.ends_with('\\');
        let mut pastes = Vec::new();
        let mut paste = String::new();
        for c in self.0.chars().chain(needs_space.then_some(' ')) {
            let is_full = c == '\n' || paste.len() >= PASTE_BYTES;
            if is_full && pastes.len() + 1 < MAX_PASTES {
                pastes.push(std::mem::take(&mut paste));
            }
            paste.push(c);
        }
        pastes.push(paste);
        pastes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        for (text, expected) in [
            ("a\r\n!b\tc\n", Some("a|\n!b\tc")),
            ("see @src", Some("see @src ")),
            ("C:\\", Some("C:\\ ")),
            ("\u{feff}\n !ls", None),
            ("a\x1b[201~", None),
            ("a\rb", None),
            ("a\u{9b}b", None),
            (" ", None),
            (&"é".repeat(251), Some(&*format!("{}|é", "é".repeat(250)))),
            (&"a\n".repeat(101), Some(&*format!("{}a\na", "a|\n".repeat(99)))),
            (&"a".repeat(MAX_BYTES + 1), None),
        ] {
            assert_eq!(Prompt::new(text).ok().map(|it| it.pastes().join("|")).as_deref(), expected);
        }
    }
}
