//! A multiplexer's dump of a pane, such as that of tmux's `capture-pane -e`, as a screen.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};
use vte::ansi::{Attr, CharsetIndex, Color, Handler, Processor, StandardCharset};

use crate::terminals::screen::{Ink, Line, MAX_CELLS, Screen, Style};

const TAB_STOP: usize = 8;
const MAX_CELL_BYTES: usize = 32;

/// How tmux counts the cells of a character that has several code points. A capture does not say.
#[derive(Clone, Copy, Default)]
pub enum Widths {
    /// An emoji takes two cells, whatever follows it.
    #[default]
    ByCharacter,
    /// Before tmux 3.4 a variation selector adds no cell, and a skin tone has two of its own.
    ByCodePoint,
}

impl Widths {
    pub fn of_version(version: &str) -> Self {
        let mut numbers = version.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse::<u32>);
        // OpenBSD's is named after its release, such as 7.6.
        match numbers.next().zip(numbers.next()) {
            Some(version) if version < (3, 4) => Self::ByCodePoint,
            _ => Self::ByCharacter,
        }
    }

    fn cells(self, glyph: &str) -> usize {
        const JOINER: char = '\u{200d}';
        let before = [' '].into_iter().chain(glyph.chars());
        let unjoined = glyph.chars().zip(before).filter(|&(_, before)| before != JOINER);
        match self {
            Self::ByCharacter => glyph.width().min(2),
            Self::ByCodePoint => {
                unjoined.filter_map(|(c, _)| c.width()).sum::<usize>().min(TAB_STOP)
            }
        }
    }
}

/// Styles carry over the ends of lines, so a capture is read as one stream.
pub fn parse(capture: &str, widths: Widths) -> Screen {
    build(capture, ScreenBuilder { widths, ..ScreenBuilder::default() })
}

/// For a capture that has joined the lines which had wrapped.
pub fn parse_and_wrap(capture: &str, columns: usize) -> Screen {
    build(capture, ScreenBuilder { columns: Some(columns), ..ScreenBuilder::default() })
}

fn build(capture: &str, mut builder: ScreenBuilder) -> Screen {
    <Processor>::new().advance(&mut builder, capture.as_bytes());
    builder.linefeed();
    while builder.screen.lines.pop_if(|line| line.runs.is_empty()).is_some() {}
    builder.screen
}

#[derive(Default)]
struct ScreenBuilder {
    screen: Screen,
    line: Line,
    /// Text in the present style, held until it can be cut into whole characters.
    text: String,
    style: Style,
    charset: StandardCharset,
    widths: Widths,
    columns: Option<usize>,
}

impl ScreenBuilder {
    fn flush(&mut self) {
        for glyph in self.text.graphemes(true) {
            let cells = self.widths.cells(glyph);
            if self.columns.is_some_and(|columns| self.line.end() + cells > columns) {
                self.screen.lines.push(std::mem::take(&mut self.line).trimmed());
            }
            if cells > 0 && self.line.end() < MAX_CELLS {
                self.line.push(glyph, cells, self.style);
            }
        }
        self.text.clear();
    }
}

impl Handler for ScreenBuilder {
    fn input(&mut self, c: char) {
        if self.text.len() < MAX_CELLS * MAX_CELL_BYTES {
            self.text.push(self.charset.map(c));
        }
    }

    fn linefeed(&mut self) {
        self.flush();
        self.screen.lines.push(std::mem::take(&mut self.line).trimmed());
    }

    fn put_tab(&mut self, _count: u16) {
        self.flush();
        self.line.push("", TAB_STOP - self.line.end() % TAB_STOP, self.style);
    }

    /// tmux shifts out for line drawing without ever saying what it shifts to.
    fn set_active_charset(&mut self, index: CharsetIndex) {
        self.charset = match index {
            CharsetIndex::G0 => StandardCharset::Ascii,
            _ => StandardCharset::SpecialCharacterAndLineDrawing,
        };
    }

    fn terminal_attribute(&mut self, attribute: Attr) {
        self.flush();
        let style = &mut self.style;
        match attribute {
            Attr::Reset => *style = Style::default(),
            Attr::Foreground(color) => style.foreground = ink(color),
            Attr::Background(color) => style.background = ink(color),
            Attr::Bold => style.bold = true,
            Attr::Dim => style.faint = true,
            Attr::CancelBold => style.bold = false,
            Attr::CancelBoldDim => (style.bold, style.faint) = (false, false),
            Attr::Italic | Attr::CancelItalic => style.italic = attribute == Attr::Italic,
            Attr::Reverse | Attr::CancelReverse => style.inverse = attribute == Attr::Reverse,
            Attr::Hidden | Attr::CancelHidden => style.concealed = attribute == Attr::Hidden,
            Attr::Strike | Attr::CancelStrike => style.strikethrough = attribute == Attr::Strike,
            Attr::Underline
            | Attr::DoubleUnderline
            | Attr::Undercurl
            | Attr::DottedUnderline
            | Attr::DashedUnderline => style.underline = true,
            Attr::CancelUnderline => style.underline = false,
            _ => {}
        }
    }
}

fn ink(color: Color) -> Option<Ink> {
    match color {
        // The names past the first sixteen are the default colours.
        Color::Named(name) => u8::try_from(name as usize).ok().map(Ink::Indexed),
        Color::Indexed(index) => Some(Ink::Indexed(index)),
        Color::Spec(rgb) => Some(Ink::Rgb([rgb.r, rgb.g, rgb.b])),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parse(capture: &str) -> Screen {
        super::parse(capture, Widths::default())
    }

    #[test]
    fn emoji_are_as_wide_as_that_tmux_counts_them() {
        let ends = |version| {
            ["❤\u{fe0f}", "👍🏽", "👩\u{200d}💻", "日"]
                .map(|glyph| super::parse(glyph, Widths::of_version(version)).lines[0].end())
        };
        assert_eq!(ends("3.3a"), [1, 4, 2, 2]);
        assert_eq!([ends("3.4"), ends("next-3.10"), ends("master")], [[2; 4]; 3]);
    }

    #[test]
    fn every_character_is_in_its_column() {
        for (capture, placed) in [
            ("a日本b  ", vec![(0, "a"), (1, "日"), (3, "本"), (5, "b")]),
            ("e\u{301}x👍🏽y", vec![(0, "e\u{301}"), (1, "x"), (2, "👍🏽"), (4, "y")]),
            ("ab\tc", vec![(0, "ab      c")]),
            ("\x0elqk\x0f lqk", vec![(0, "┌─┐ lqk")]),
            ("\x1b]8;;http://x\x1b\\link\x1b]8;;\x1b\\!", vec![(0, "link!")]),
            ("\x1b[8msecret\x1b[0m.", vec![(0, "      "), (6, ".")]),
        ] {
            assert_eq!(parse(capture).lines[0].placed(), placed, "{capture:?}");
        }
    }

    #[test]
    fn a_joined_line_wraps_where_the_pane_did() {
        let lines = parse_and_wrap("abcd\nabc日x", 4).lines;
        assert_eq!(Vec::from_iter(lines.iter().map(Line::text)), ["abcd", "abc", "日x"]);
    }

    #[test]
    fn styles_carry_over_the_end_of_a_line() {
        let screen = parse("\x1b[38;2;1;2;3m\x1b[4:3m\x1b[101ma\nb\x1b[39mc\n\n");
        let style = Style {
            foreground: Some(Ink::Rgb([1, 2, 3])),
            background: Some(Ink::Indexed(9)),
            underline: true,
            ..Style::default()
        };
        let styles: Vec<_> = screen.lines[1].runs.iter().map(|run| run.style).collect();
        assert_eq!(styles, [style, Style { foreground: None, ..style }]);
        assert_eq!(screen.lines.len(), 2);
    }

    #[test]
    fn a_repeat_cannot_make_a_line_wider_than_any_pane() {
        assert_eq!(parse("a\x1b[65535b").lines[0].end(), MAX_CELLS);
    }

    #[test]
    fn fuzz_screens() {
        let samples = [
            "\x1b[1;38;2;1;2;3ma日\tb\x1b[4:3m\n\x0elqk\x0f\x1b[48;5;200me\u{301}",
            "\x1b]8;;http://x\x1b\\link\x1b]8;;\x1b\\\x1b[9b\x1b[3I",
        ];
        crate::fuzz::text(&samples, |capture| {
            for line in parse(capture).lines {
                assert!(!line.chars().any(char::is_control));
                assert!(line.end() <= MAX_CELLS + TAB_STOP * capture.len());
            }
        });
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn runs_abut_and_hold_no_control(capture in "([a 日\u{301}\t\n\x0e\x0f\x7f\x1b]|\x1b\\[[0-9;:]{0,6}m){0,40}") {
            for line in parse(&capture).lines {
                prop_assert!(!line.chars().any(char::is_control));
                let mut column = 0;
                for run in &line.runs {
                    prop_assert_eq!(run.column, column);
                    column += run.cells;
                }
            }
        }
    }
}
