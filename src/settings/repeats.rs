//! A `[section]` line that comes twice, as when an example is pasted at the end of the file.
//!
//! TOML forbids that. So each repeat gets a name of its own for the parser, and is then merged
//! like any other spelling of that section.

use std::ops::Range;

use toml_edit::Document;

const SUFFIX: &str = " (again ";
/// Each costs a pass over the file.
const MAX_REPEATS: usize = 32;

/// Each new name, and the one that the user wrote.
#[derive(Default)]
pub struct Repeats(Vec<(String, String)>);

impl Repeats {
    /// The text keeps its lines.
    pub fn rename(text: &mut String) -> Self {
        let mut names = Vec::new();
        while let Some(span) = first_repeat(text).filter(|_| names.len() < MAX_REPEATS) {
            let written = text[span.clone()].to_owned();
            let new = format!("\"{written}{SUFFIX}{})\"", names.len());
            text.replace_range(span, &new);
            names.push((new, written));
        }
        Self(names)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn name_back(&self, text: String) -> String {
        self.0.iter().fold(text, |text, (new, written)| text.replace(new, written))
    }
}

pub fn written_name(key: &str) -> &str {
    key.split_once(SUFFIX).map_or(key, |(name, _)| name)
}

fn first_repeat(text: &str) -> Option<Range<usize>> {
    let error =
        Document::parse(text).err().filter(|it| it.message().starts_with("duplicate key"))?;
    let span = error.span()?;
    let before = text[..span.start].rsplit('\n').next()?;
    let is_section = before.trim_start().strip_prefix('[').is_some_and(|it| !it.starts_with('['));
    (is_section && !text[span.clone()].contains(['"', '\''])).then_some(span)
}
