//! Text from agents and file systems, made safe to show.

use std::time::Duration;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// `text` on one line, without anything that a terminal would obey.
pub fn plain(text: &str) -> String {
    if is_printable_ascii(text) {
        return text.to_owned();
    }
    let reorders_text = |c: char| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|c| if matches!(c, '\n' | '\t' | '\u{2028}' | '\u{2029}') { ' ' } else { c })
        .filter(|&c| !c.is_control() && !reorders_text(c))
        .collect()
}

/// All of `text`, with an escape such as `\u{1b}` in place of each character that a terminal would
/// obey or a reader could not see.
pub fn visible(text: &str) -> String {
    let is_unseen = |c: char| {
        matches!(
            c,
            '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}'
        ) || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{e0000}'..='\u{e007f}')
    };
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' | '\t' => shown.push(c),
            _ if c.is_control() || is_unseen(c) => shown.extend(c.escape_unicode()),
            _ => shown.push(c),
        }
    }
    shown
}

/// The columns that `text` takes in a terminal.
pub fn width(text: &str) -> usize {
    if is_printable_ascii(text) { text.len() } else { text.width() }
}

/// Most text is, and then needs no look at each character's kind.
fn is_printable_ascii(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

/// `text` cut to at most `columns`, between characters, with `…` marking a cut.
pub fn fit(text: &str, columns: usize) -> String {
    if width(text) <= columns {
        return text.to_owned();
    }
    let mut used = 1;
    let kept = text.graphemes(true).take_while(|grapheme| {
        used += width(grapheme);
        used <= columns
    });
    kept.chain((columns > 0).then_some("…")).collect()
}

/// `45s`, `3m`, `2h05m`, `3d`.
pub fn short_duration(duration: Duration) -> String {
    match duration.as_secs() {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m", seconds / 60),
        seconds @ ..86_400 => format!("{}h{:02}m", seconds / 3600, seconds % 3600 / 60),
        seconds => format!("{}d", seconds / 86_400),
    }
}

/// `1 agent`, `2 agents`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn escape_bytes_are_dropped_and_the_rest_stays() {
        assert_eq!(plain("a\x1b]0;x\x07\u{9b}b\nc\u{202e}"), "a]0;xb c");
    }

    #[test]
    fn wide_characters_count_twice() {
        assert_eq!(fit("日本語です", 6), "日本…");
        assert_eq!(fit("日本語", 6), "日本語");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn fitted_text_fits(text in "[a-z 日本é👍]{0,20}", columns in 0..30usize) {
            prop_assert!(width(&fit(&text, columns)) <= columns);
        }
    }
}
