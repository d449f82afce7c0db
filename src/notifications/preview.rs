//! What a desktop notification shows of a request, and the buttons that answer it.

use super::protocol::{BUTTON_PREFIX, Button};
use crate::domain::text::{fit, visible, width};
use crate::domain::{Answer, ItemKind, Question};
use crate::protocol::inbox::Item;

/// No desktop says how much it shows, so these are meant to fit a small banner.
const ROWS: usize = 4;
const COLUMNS: usize = 36;
/// More than can fit, so that a long text is not worked through.
const MAX_CHARS: usize = 400;
const MAX_OPTIONS: usize = 4;

/// It has no `Debug`, through which it could reach a log.
pub struct Preview {
    pub text: String,
    pub buttons: Vec<Button>,
}

impl Preview {
    /// `None` if the item adds nothing to its session's state.
    pub fn of(item: &Item) -> Option<Self> {
        let (text, choices) = offer(item);
        let buttons = choices.into_iter().map(|(button, _)| button).collect();
        item.has_own_text().then_some(Self { text, buttons })
    }
}

/// The id of the item that offers the button `key`, and the answer that the button gives.
pub fn answer_of(key: &str, items: &[Item]) -> Option<(String, Answer)> {
    let item = items.iter().find(|item| key.contains(&item.id))?;
    let (_, answer) = offer(item).1.into_iter().find(|(button, _)| button.key == key)?;
    Some((item.id.clone(), answer))
}

fn offer(item: &Item) -> (String, Vec<(Button, Answer)>) {
    let (text, is_whole) = match (item.kind, &item.tool, &item.questions[..]) {
        (ItemKind::Done, ..) => (end_of(&item.text), false),
        (ItemKind::Permission, Some(tool), _) => start_of(&format!("{tool}: {}", item.text)),
        // The buttons name the options, if there is no room to describe them.
        (_, _, [question]) if !start_of(&item.text).1 && fits_buttons(question) => {
            start_of(&question.text)
        }
        _ => start_of(&item.text),
    };
    let may_agree = is_whole && !item.cut;
    let deny = ("Deny".to_owned(), Answer::Deny(None));
    let choices = match (item.kind, &item.questions[..]) {
        _ if !item.answerable => Vec::new(),
        (ItemKind::Question, [question]) if may_agree && fits_buttons(question) => {
            let choice = |label: &String| (visible(label), Answer::Text(vec![label.clone()]));
            question.options.iter().map(choice).collect()
        }
        (ItemKind::Question, _) => Vec::new(),
        (ItemKind::Plan, _) if may_agree => vec![("Approve".into(), Answer::Allow), deny],
        _ if may_agree => vec![("Allow".into(), Answer::Allow), deny],
        _ => vec![deny],
    };
    let with_key = |(index, (label, answer)): (usize, (String, Answer))| {
        (
            Button { key: format!("{BUTTON_PREFIX}{}-{}-{index}", item.id, answer.name()), label },
            answer,
        )
    };
    (text, choices.into_iter().enumerate().map(with_key).collect())
}

fn fits_buttons(question: &Question) -> bool {
    let fits = |label: &String| width(&visible(label)) <= COLUMNS && !label.contains('\n');
    !question.allows_several
        && (1..=MAX_OPTIONS).contains(&question.options.len())
        && question.options.iter().all(fits)
}

/// With whether that is all of it.
fn start_of(text: &str) -> (String, bool) {
    let start: String = text.chars().take(MAX_CHARS).collect();
    // Some desktops join lines, which would make two commands look like one.
    let shown = visible(&start).replace('\t', " ").replace('\n', " ⏎\n");
    let rows = textwrap::wrap(&shown, COLUMNS);
    if start.len() == text.len() && rows.len() <= ROWS && width(&shown) <= ROWS * COLUMNS {
        return (shown, true);
    }
    let kept = rows[..rows.len().min(ROWS - 1)].join("\n");
    (format!("{}\n… (there is more)", fit(&kept, ROWS * COLUMNS)), false)
}

fn end_of(text: &str) -> String {
    let text = text.trim();
    let start = text.ceil_char_boundary(text.len().saturating_sub(ROWS * COLUMNS));
    let words: Vec<_> = text[start..].split_whitespace().collect();
    format!("{}{}", if start > 0 { "…" } else { "" }, visible(&words.join(" ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_short_text_counts_as_whole() {
        assert_eq!(start_of("ls\nrm \u{202e}x"), ("ls ⏎\nrm \\u{202e}x".into(), true));
        let padded = format!("ls{}; rm x", " ".repeat(200));
        for text in ["a\nb\nc\nd\ne", &"x".repeat(145), &"\x1b".repeat(30), &padded] {
            let (shown, is_whole) = start_of(text);
            assert!(!is_whole && shown.ends_with("(there is more)"), "{shown}");
        }
    }
}
