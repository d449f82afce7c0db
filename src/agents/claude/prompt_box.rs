//! Reading Claude Code's prompt off the screen: `❯` and a draft, between two rules.

use crate::terminals::screen::{Line, Screen};

const MARK: &str = "❯\u{a0}";
/// The upper rule of a draft so tall that its first lines, with the mark, are hidden.
const SCROLLED: &str = "─── ↑ ";

/// What has been typed at the prompt. `None` if there is no prompt, as in a dialog or shell mode.
pub fn draft(screen: &Screen) -> Option<String> {
    let is_rule = |line: &Line| line.text().starts_with('─');
    let bottom = screen.lines.iter().rposition(is_rule)?;
    let top = screen.lines[..bottom].iter().rposition(is_rule)?;
    let lines = &screen.lines[top + 1..bottom];
    let text = lines.iter().map(Line::text).collect::<Vec<_>>().join("\n");
    if screen.lines[top].text().starts_with(SCROLLED) {
        return Some(text);
    }
    let typed = text.strip_prefix(MARK).or_else(|| text.strip_prefix("❯ "));
    let typed = typed.or((text == "❯").then_some(""))?;
    Some(if is_suggestion(lines) { String::new() } else { typed.trim_end_matches(' ').to_owned() })
}

/// An empty prompt may show a faint suggestion, whose first letter is under the cursor.
fn is_suggestion(lines: &[Line]) -> bool {
    let styles = lines
        .iter()
        .flat_map(|line| &line.runs)
        .flat_map(|run| run.text.chars().filter(|c| !c.is_whitespace()).map(move |_| run.style));
    let mut after_mark = styles.skip(1).peekable();
    after_mark.next_if(|style| style.inverse);
    after_mark.peek().is_some() && after_mark.all(|style| style.faint)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terminals::screen::Style;

    /// `^` puts the cursor on the next character, and `~` makes the rest of the line faint.
    fn line(marked: &str) -> Line {
        let (mut line, mut style) = (Line::default(), Style::default());
        for c in marked.chars() {
            match c {
                '^' => style.inverse = true,
                '~' => style.faint = true,
                _ => {
                    line.push(&c.to_string(), 1, style);
                    style.inverse = false;
                }
            }
        }
        line.trimmed()
    }

    #[test]
    fn only_an_empty_prompt_or_a_suggestion_is_no_draft() {
        for (screen, expected) in [
            ("❯ old\n── name ──\n❯\u{a0}^ \n──\n  status", Some("")),
            ("──\n❯\u{a0}^T~ry this\n──", Some("")),
            ("──\n❯\u{a0}~Try this\n──", Some("")),
            ("──\n❯\u{a0}^a\n──", Some("a")),
            ("──\n❯\u{a0}/a^d~d-dir\n──", Some("/add-dir")),
            ("──\n❯\u{a0}\n  b\n──", Some("\n  b")),
            ("──\n!\u{a0}^ \n──", None),
            ("──\n❯\u{a0}\n──\n──\n Proceed?\n ❯ 1. Yes", None),
            ("─── ↑ 9 more ──\n  b\n──", Some("  b")),
            ("❯ ", None),
        ] {
            let lines = screen.lines().map(line).collect();
            assert_eq!(draft(&Screen { lines }).as_deref(), expected, "{screen}");
        }
    }
}
