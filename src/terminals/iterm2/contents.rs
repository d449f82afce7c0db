//! iTerm2's lines of cells, as a screen.

use std::iter::repeat_n;

use unicode_width::UnicodeWidthStr;

use super::wire;
use crate::terminals::screen::{Ink, Line, MAX_CELLS, Screen, Style};

pub(super) fn screen(lines: &[wire::Line]) -> Screen {
    let mut lines: Vec<Line> = lines.iter().map(line).collect();
    while lines.pop_if(|line| line.runs.is_empty()).is_some() {}
    Screen { lines }
}

/// Styles and code points are both counted by cell. A cell with no code point is a gap, or the
/// second half of a wide character.
fn line(wire: &wire::Line) -> Line {
    let count = |number: i32| usize::try_from(number).unwrap_or(0);
    let lengths = (wire.code_points_per_cell.iter())
        .flat_map(|run| repeat_n(count(run.code_points.unwrap_or(1)), count(run.repeats())));
    let mut styles =
        wire.styles.iter().flat_map(|run| repeat_n(style(run), run.repeats.unwrap_or(1) as usize));
    let (mut line, mut chars) = (Line::default(), wire.text().chars());
    let mut lengths = lengths.take(MAX_CELLS).peekable();
    while let Some(length) = lengths.next() {
        let glyph: String = chars.by_ref().take(length).collect();
        let style = styles.next().unwrap_or_default();
        // Blanks at the end are left out, and a second half with them.
        let is_wide = glyph.width() > 1 && lengths.peek().is_none_or(|&next| next == 0);
        if is_wide {
            lengths.next();
            styles.next();
        }
        line.push(&glyph, if is_wide { 2 } else { 1 }, style);
    }
    line.trimmed()
}

fn style(wire: &wire::Style) -> Style {
    let ink = |index: Option<u32>, rgb: Option<wire::Rgb>| match rgb {
        Some(rgb) => Some(Ink::Rgb([rgb.red(), rgb.green(), rgb.blue()].map(|part| part as u8))),
        None => u8::try_from(index?).ok().map(Ink::Indexed),
    };
    Style {
        foreground: ink(wire.foreground_index, wire.foreground_rgb),
        background: ink(wire.background_index, wire.background_rgb),
        bold: wire.bold(),
        faint: wire.faint(),
        italic: wire.italic(),
        underline: wire.underline(),
        strikethrough: wire.strikethrough(),
        inverse: wire.inverse(),
        concealed: wire.invisible(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn wire_line(text: &str, cells: &[(i32, i32)], styles: Vec<wire::Style>) -> wire::Line {
        let run = |&(length, repeats)| wire::CellRun {
            code_points: Some(length),
            repeats: Some(repeats),
        };
        wire::Line {
            text: Some(text.into()),
            code_points_per_cell: cells.iter().map(run).collect(),
            styles,
        }
    }

    #[test]
    fn gaps_and_wide_characters_keep_their_columns_and_styles() {
        let plain = wire::Style { repeats: Some(5), ..Default::default() };
        let red = wire::Style { foreground_index: Some(1), repeats: Some(1), ..Default::default() };
        let cells = [(1, 1), (0, 2), (1, 1), (0, 1), (2, 1)];
        let line = line(&wire_line("a日e\u{301}", &cells, vec![plain, red]));
        assert_eq!(line.placed(), [(0, "a  "), (3, "日"), (5, "e\u{301}")]);
        assert_eq!(line.runs[2].style.foreground, Some(Ink::Indexed(1)));
    }

    #[test]
    fn fuzz_iterm2_lines() {
        use prost::Message;

        let red = wire::Style { foreground_index: Some(1), repeats: Some(3), ..Default::default() };
        let sample = wire_line("a日e\u{301}", &[(1, 2), (0, 1), (2, 1)], vec![red]);
        crate::fuzz::bytes(&[sample.encode_to_vec()], |bytes| {
            let line = line(&wire::Line::decode(bytes).unwrap_or_default());
            assert!(line.end() <= 2 * MAX_CELLS && !line.chars().any(char::is_control));
        });
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn wrong_counts_do_no_harm(text in "[a日\x1b]{0,8}", cells in prop::collection::vec((-1..4, any::<i32>()), 0..4)) {
            let line = line(&wire_line(&text, &cells, Vec::new()));
            prop_assert!(line.end() <= MAX_CELLS + 1 && !line.chars().any(char::is_control));
        }
    }
}
