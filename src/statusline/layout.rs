//! Styled text, and fitting a line of it to a width.

use std::fmt::Write;

use anstyle::Style;

use crate::domain::text;

/// Escape sequences are made only when it is written, so nothing can cut one or bring one in.
#[derive(Clone, Debug, Default)]
pub struct Text {
    spans: Vec<(Style, String)>,
    width: usize,
}

impl Text {
    pub fn new(style: Style, text: impl AsRef<str>) -> Self {
        Self::default().then(style, text)
    }

    pub fn then(mut self, style: Style, text: impl AsRef<str>) -> Self {
        let text = text::plain(text.as_ref());
        self.width += text::width(&text);
        self.spans.extend((!text.is_empty()).then_some((style, text)));
        self
    }

    /// Adds `other` after a space, if there is anything on both sides of it.
    pub fn and(self, other: &Self) -> Self {
        self.joined(&Self::new(Style::new(), " "), other)
    }

    pub fn joined(mut self, separator: &Self, other: &Self) -> Self {
        let separator = (self.width > 0 && other.width > 0).then_some(separator);
        for part in separator.into_iter().chain([other]) {
            self.spans.extend_from_slice(&part.spans);
            self.width += part.width;
        }
        self
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn write(&self, output: &mut String, has_color: bool) {
        for (style, text) in &self.spans {
            let style = if has_color { *style } else { Style::new() };
            let _ = write!(output, "{style}{text}{style:#}");
        }
    }

    fn cut(self, width: usize, ellipsis: &str) -> Self {
        if self.width <= width {
            return self;
        }
        let mut kept = Self::default();
        for (style, text) in self.spans {
            let room = width - kept.width;
            if text::width(&text) >= room {
                return kept.then(style, clip(&(text + " "), room, ellipsis));
            }
            kept = kept.then(style, text);
        }
        kept
    }
}

/// `text` in at most `columns`. `ellipsis` is one column wide.
pub fn clip(text: &str, columns: usize, ellipsis: &str) -> String {
    text::fit(&text::plain(text), columns).replace('…', ellipsis)
}

/// The alternative texts of one segment, longest first. Never empty.
pub type Forms = Vec<Text>;

/// Joins segments in the order given. The lower `Rank`, the more a segment matters.
///
/// A segment is dropped only if the shortest forms of all do not fit. The remaining width is
/// then given out in rounds, most important segment first, one longer form at a time.
pub fn fit<Rank: Ord + Copy>(
    segments: Vec<(Rank, Forms)>,
    separator: &Text,
    width: usize,
    ellipsis: &str,
) -> Text {
    let mut by_rank: Vec<usize> = (0..segments.len()).collect();
    by_rank.sort_by_key(|&index| segments[index].0);
    let mut chosen: Vec<Option<usize>> = vec![None; segments.len()];
    let mut used = 0;
    for &index in &by_rank {
        let forms = &segments[index].1;
        let needed = forms[forms.len() - 1].width + if used > 0 { separator.width } else { 0 };
        if used > 0 && used + needed > width {
            break;
        }
        (chosen[index], used) = (Some(forms.len() - 1), used + needed);
    }
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for &index in &by_rank {
            let (Some(form @ 1..), forms) = (chosen[index], &segments[index].1) else { continue };
            let grown = used - forms[form].width + forms[form - 1].width;
            if grown <= width {
                (chosen[index], used, has_grown) = (Some(form - 1), grown, true);
            }
        }
    }
    let forms = segments.iter().zip(chosen).filter_map(|((_, forms), form)| Some(&forms[form?]));
    forms.fold(Text::default(), |line, form| line.joined(separator, form)).cut(width, ellipsis)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn segments_are_shortened_then_dropped_then_cut() {
        let text = |text| Text::new(Style::new(), text);
        let line = |width| {
            let segments = vec![
                (2, vec![text("minor"), text("m")]),
                (1, vec![text("日本語です"), text("日本")]),
            ];
            let mut output = String::new();
            fit(segments, &text("|"), width, "…").write(&mut output, false);
            output
        };
        let expected = ["minor|日本語です", "m|日本語です", "minor|日本", "m|日本", "日本", "日…"];
        assert_eq!([16, 15, 11, 6, 5, 3].map(line), expected);
    }
}
