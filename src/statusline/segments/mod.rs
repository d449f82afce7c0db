//! Each segment is a function from a `Context` to its forms, or to `None` with nothing to say.

mod activity;
mod gauges;
mod session;

use std::time::Duration;

use anstyle::Style;

use super::layout::{self, Forms, Text};
use super::scene::LineData;
use crate::domain::text;
use crate::settings::language::Language;
use crate::settings::statusline::{Palette, Preset, Segment, Statusline};
use crate::usage::call::Millis;
use crate::usage::quota::Window;

const PLAIN: Style = Style::new();

pub struct Context<'a> {
    pub scene: &'a LineData,
    pub settings: &'a Statusline,
}

impl Context<'_> {
    pub fn forms(&self, segment: Segment) -> Option<Forms> {
        let mut forms = match segment {
            Segment::Account => session::account(self),
            Segment::Model => session::model(self),
            Segment::Project => session::project(self),
            Segment::Git => session::git(self),
            Segment::Duration => session::duration(self),
            Segment::Changes => session::changes(self),
            Segment::Waiting => session::waiting(self),
            Segment::Context => gauges::context(self),
            Segment::Session => gauges::quota(self, Window::FIVE_HOUR),
            Segment::Week => gauges::quota(self, Window::SEVEN_DAY),
            Segment::Cost => gauges::cost(self),
            Segment::Budget => gauges::budget(self),
            Segment::Cache => gauges::cache(self),
            Segment::Tools => activity::tools(self),
            Segment::Skills => activity::skills(self),
            Segment::Mcp => activity::mcp(self),
            Segment::Agents => activity::agents(self),
            Segment::Todos => activity::todos(self),
            Segment::Counts => activity::counts(self),
        }?;
        forms.retain(|form| form.width() > 0);
        forms.dedup_by(|later, earlier| later.width() >= earlier.width());
        Some(forms).filter(|forms| !forms.is_empty())
    }

    pub fn separator(&self) -> Text {
        if self.is_classic() {
            Text::new(PLAIN, "  ")
        } else {
            self.label(self.glyph(" │ ", " | "))
        }
    }

    pub fn ellipsis(&self) -> &'static str {
        self.glyph("…", "~")
    }

    fn is_classic(&self) -> bool {
        self.settings.preset == Preset::Classic
    }

    fn colors(&self) -> &Palette {
        &self.settings.colors
    }

    fn glyph(&self, unicode: &'static str, ascii: &'static str) -> &'static str {
        if self.settings.ascii { ascii } else { unicode }
    }

    fn word<T>(&self, english: T, chinese: T) -> T {
        match self.settings.language {
            Language::English => english,
            Language::Chinese => chinese,
        }
    }

    fn label(&self, text: impl AsRef<str>) -> Text {
        Text::new(self.colors().label.0, text)
    }

    fn clip(&self, text: &str, columns: usize) -> String {
        layout::clip(text, columns, self.ellipsis())
    }

    fn span(&self, length: Millis) -> String {
        let short = text::short_duration(Duration::from_millis(length.max(0) as u64));
        match self.settings.language {
            Language::English => short,
            Language::Chinese => [("d", "天"), ("h", "小时"), ("m", "分"), ("s", "秒")]
                .into_iter()
                .fold(short, |text, (unit, word)| text.replace(unit, word)),
        }
    }
}

/// Forms of a list, from its first `most` items down to the first alone.
fn list(items: impl Iterator<Item = Text>, separator: &Text, most: usize) -> Forms {
    let mut forms = Forms::new();
    for item in items.take(most) {
        forms.insert(0, forms.first().cloned().unwrap_or_default().joined(separator, &item));
    }
    forms
}
