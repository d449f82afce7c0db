//! Changing one value in `config.toml`, and nothing else in it.

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, Item, TableLike, Value};

use super::load::{normal_key, read_text};
use super::{Loaded, TEMPLATE};
use crate::platform::files::{self, TextStyle, without_bom};
use crate::platform::paths::Paths;

pub struct Editor {
    document: DocumentMut,
    style: TextStyle,
}

impl Editor {
    /// With no file yet, it starts from the commented template.
    pub fn open(paths: &Paths) -> Result<Self> {
        let text =
            if paths.config_file().exists() { read_text(paths)? } else { TEMPLATE.to_owned() };
        let document = without_bom(&text).parse().or_else(|error| {
            // Our own message has the line and the key.
            Loaded::parse(text.clone())?;
            Err(anyhow::Error::new(error))
        })?;
        Ok(Self { document, style: TextStyle::of(&text) })
    }

    pub fn has(&self, section: &str, key: &str) -> bool {
        let table = spelling(self.document.as_table(), section);
        let table = self.document.get(&table).and_then(Item::as_table_like);
        table.is_some_and(|table| table.contains_key(&spelling(table, key)))
    }

    /// `None` goes back to the default.
    pub fn set(&mut self, section: &str, key: &str, value: Option<Value>) -> Result<()> {
        let name = spelling(self.document.as_table(), section);
        let table = self.document.entry(&name).or_insert_with(toml_edit::table).as_table_like_mut();
        let table = table.with_context(|| format!("config.toml: {section} is not a section"))?;
        let key = spelling(table, key);
        match (value, table.get_mut(&key).and_then(Item::as_value_mut)) {
            (None, _) => drop(table.remove(&key)),
            (Some(mut new), Some(old)) => {
                // The comment at the end of the line.
                *new.decor_mut() = old.decor().clone();
                *old = new;
            }
            (Some(new), None) => drop(table.insert(&key, Item::Value(new))),
        }
        Ok(())
    }

    /// Refuses to write a file that would not load.
    pub fn save(&self, paths: &Paths) -> Result<()> {
        let text = self.style.apply(&self.document.to_string());
        Loaded::parse(text.clone())?;
        let path = paths.config_file();
        files::replace_theirs(&path, text.as_bytes())
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

/// `key` as the user has written it, if they have.
fn spelling(table: &dyn TableLike, key: &str) -> String {
    table
        .iter()
        .map(|(theirs, _)| theirs)
        .find(|theirs| normal_key(theirs) == key)
        .unwrap_or(key)
        .to_owned()
}
