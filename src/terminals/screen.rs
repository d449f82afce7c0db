//! What a pane shows: styled text, with every character in its column.

/// Wider than any pane; it bounds what a wrong count of repeats can cost.
pub const MAX_CELLS: usize = 2000;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Screen {
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Line {
    pub runs: Vec<Run>,
}

/// Neighbouring cells that can be drawn as one piece of text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub column: usize,
    pub cells: usize,
    pub text: String,
    pub style: Style,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub foreground: Option<Ink>,
    pub background: Option<Ink>,
    pub bold: bool,
    pub faint: bool,
    pub italic: bool,
    pub underline: bool,
    pub strikethrough: bool,
    pub inverse: bool,
    pub concealed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    /// One of the 256 numbered colours.
    Indexed(u8),
    Rgb([u8; 3]),
}

impl Line {
    /// The first free column.
    pub fn end(&self) -> usize {
        self.runs.last().map_or(0, |run| run.column + run.cells)
    }

    /// Adds one character, with its combining marks, that takes up `cells` columns.
    pub fn push(&mut self, glyph: &str, cells: usize, style: Style) {
        // What the terminal hides, such as a password, goes no further than here.
        let is_blank = style.concealed || glyph.is_empty() || glyph.contains(char::is_control);
        let blanks;
        let glyph = if is_blank {
            blanks = " ".repeat(cells);
            &blanks
        } else {
            glyph
        };
        let column = self.end();
        let is_regular = |text: &str, cells| {
            text.chars().count() == cells && text.chars().all(is_in_every_monospace_font)
        };
        match self.runs.last_mut() {
            Some(run)
                if run.style == style
                    && is_regular(glyph, cells)
                    && run.text.ends_with(is_in_every_monospace_font) =>
            {
                run.text.push_str(glyph);
                run.cells += cells;
            }
            _ => self.runs.push(Run { column, cells, text: glyph.into(), style }),
        }
    }

    /// Drops the blanks at the end that show nothing.
    pub fn trimmed(mut self) -> Self {
        while let Some(run) = self.runs.last_mut() {
            let Style { background, inverse, underline, strikethrough, .. } = run.style;
            if background.is_some() || inverse || underline || strikethrough {
                break;
            }
            let blanks = run.text.len() - run.text.trim_end_matches(' ').len();
            run.text.truncate(run.text.len() - blanks);
            run.cells = run.cells.saturating_sub(blanks);
            if !run.text.is_empty() {
                break;
            }
            self.runs.pop();
        }
        self
    }

    /// Without its styles, and with spaces for its gaps.
    pub fn text(&self) -> String {
        let ends = [0].into_iter().chain(self.runs.iter().map(|run| run.column + run.cells));
        self.runs
            .iter()
            .zip(ends)
            .map(|(run, end)| " ".repeat(run.column.saturating_sub(end)) + &run.text)
            .collect()
    }
}

/// Any other character may come from a font of another width, and would shift its neighbours.
fn is_in_every_monospace_font(c: char) -> bool {
    matches!(c, ' '..='~' | '\u{a0}'..='\u{17f}' | '\u{391}'..='\u{45f}' | '\u{2500}'..='\u{259f}')
}

#[cfg(test)]
impl Line {
    pub fn chars(&self) -> impl Iterator<Item = char> {
        self.runs.iter().flat_map(|run| run.text.chars())
    }

    /// Each run's column and text.
    pub fn placed(&self) -> Vec<(usize, &str)> {
        self.runs.iter().map(|run| (run.column, run.text.as_str())).collect()
    }
}
