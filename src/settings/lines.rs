//! The line on which each key of `config.toml` stands.

use std::collections::HashMap;

use toml_edit::{Document, Item};

use super::normal_key;
use super::repeats::Repeats;

/// A key, and those below it by their normal names. A section may be there in several spellings.
#[derive(Default)]
pub struct KeyLines {
    line: Option<usize>,
    children: HashMap<String, KeyLines>,
}

impl KeyLines {
    /// Empty if the text is not TOML.
    pub fn read(source: &str) -> Self {
        let with_repeats = |_| {
            let mut renamed = source.to_owned();
            Repeats::rename(&mut renamed);
            Document::parse(renamed)
        };
        let mut root = Self::default();
        if let Ok(document) = Document::parse(source.to_owned()).or_else(with_repeats) {
            let line_ends = Vec::from_iter(document.raw().match_indices('\n').map(|it| it.0));
            root.add_children(document.as_item(), &line_ends);
        }
        root
    }

    /// The line of `a.b[0].c`, or of as much of that path as the file has.
    pub fn line_of(&self, path: &str) -> Option<usize> {
        let steps = path.split(['.', '[', ']']).filter(|step| !step.is_empty());
        let keys = steps.scan(self, |key, step| {
            *key = key.children.get(step)?;
            Some(*key)
        });
        keys.filter_map(|key| key.line).last()
    }

    fn add_children(&mut self, item: &Item, line_ends: &[usize]) {
        let named = item.as_table_like().into_iter().flat_map(|table| table.iter());
        let numbered = (0..).map_while(|index: usize| Some((index.to_string(), item.get(index)?)));
        for (name, item) in named.map(|(name, item)| (normal_key(name), item)).chain(numbered) {
            let line = item.span().map(|it| 1 + line_ends.partition_point(|&end| end < it.start));
            let child = self.children.entry(name).or_default();
            child.line = child.line.max(line);
            child.add_children(item, line_ends);
        }
    }
}
