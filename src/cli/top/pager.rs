//! A text that scrolls, and how much of it has been on screen.

use unicode_segmentation::UnicodeSegmentation;

use crate::domain::text;

/// On a narrower screen nothing can be read, so nothing counts as shown.
const MIN_COLUMNS: usize = 8;

pub struct Row {
    pub text: String,
    /// It goes on with the line above, which was too long.
    pub is_continued: bool,
}

#[derive(Default)]
pub struct Pager {
    text: String,
    rows: Vec<Row>,
    columns: usize,
    height: usize,
    first_row: usize,
    /// Every row before this one has been on screen.
    rows_shown: usize,
    was_all_shown: bool,
    starts_at_end: bool,
}

impl Pager {
    pub fn new(raw: &str, starts_at_end: bool) -> Self {
        Self { text: text::visible(raw).replace('\t', "    "), starts_at_end, ..Self::default() }
    }

    /// The rows for an area of this size, which from now on count as shown.
    pub fn show(&mut self, columns: usize, height: usize) -> &[Row] {
        if columns < MIN_COLUMNS || height == 0 {
            return &[];
        }
        if columns != self.columns {
            self.rows = self.text.split('\n').flat_map(|line| wrap(line, columns)).collect();
            self.columns = columns;
            self.first_row = if self.starts_at_end { self.rows.len() } else { 0 };
            self.rows_shown = 0;
        }
        self.height = height;
        self.first_row = self.first_row.min(self.rows.len().saturating_sub(height));
        let end = self.rows.len().min(self.first_row + height);
        self.rows_shown = self.rows_shown.max(end);
        self.was_all_shown |= self.rows_shown == self.rows.len() && !self.starts_at_end;
        &self.rows[self.first_row..end]
    }

    /// It stops at the first row that has not been shown, so that fast keys skip none.
    pub fn scroll(&mut self, pages: isize) {
        let wanted = self.first_row.saturating_add_signed(pages * self.height as isize);
        self.first_row = wanted.min(self.rows_shown);
    }

    pub fn was_all_shown(&self) -> bool {
        self.was_all_shown
    }

    /// Such as `1-20 of 45`. `None` if all of it fits.
    pub fn position(&self) -> Option<String> {
        let (first, count) = (self.first_row, self.rows.len());
        (count > self.height).then(|| format!("{}-{} of {count}", first + 1, first + self.height))
    }
}

/// Not between words, since that would drop spaces, which matter in a command.
fn wrap(line: &str, columns: usize) -> Vec<Row> {
    let mut rows = Vec::new();
    let mut row = Row { text: String::new(), is_continued: false };
    let mut used = 0;
    for grapheme in line.graphemes(true) {
        let width = text::width(grapheme);
        if used + width > columns {
            rows.push(std::mem::replace(&mut row, Row { text: String::new(), is_continued: true }));
            used = 0;
        }
        row.text += grapheme;
        used += width;
    }
    rows.push(row);
    rows
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn wrapping_loses_nothing(line in "[a 日👍]{0,60}", columns in MIN_COLUMNS..20) {
            let rows = wrap(&line, columns);
            prop_assert!(rows.iter().all(|row| text::width(&row.text) <= columns));
            prop_assert_eq!(rows.into_iter().map(|row| row.text).collect::<String>(), line);
        }

        #[test]
        fn it_counts_as_shown_only_once_every_line_has_been(
            steps in prop::collection::vec((-1..4isize, 7..10usize, 0..8usize), 0..30),
        ) {
            let lines: Vec<_> = (0..12).map(|number| number.to_string()).collect();
            let mut pager = Pager::new(&lines.join("\n"), false);
            let mut shown = BTreeSet::new();
            for (pages, columns, height) in steps {
                pager.scroll(pages);
                shown.extend(pager.show(columns, height).iter().map(|row| row.text.clone()));
                prop_assert!(!pager.was_all_shown() || shown.len() == lines.len());
            }
        }
    }
}
