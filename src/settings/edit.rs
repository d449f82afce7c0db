//! Changing one value in `config.toml`, and nothing else in it.

use anyhow::{Context, Result};
use toml_edit::{Array, ArrayOfTables, Document, DocumentMut, Item, Table, TableLike, Value};

use super::load::{normal_key, read_text};
use super::repeats::Repeats;
use super::{Host, Loaded, TEMPLATE};
use crate::platform::files::{self, TextStyle};
use crate::platform::paths::Paths;

pub struct Editor {
    document: DocumentMut,
    style: TextStyle,
    repeats: Repeats,
}

impl Editor {
    /// With no file yet, it starts from the commented template.
    pub fn open(paths: &Paths) -> Result<Self> {
        let (mut text, style) = if paths.config_file().exists() {
            read_text(paths)?
        } else {
            (TEMPLATE.to_owned(), TextStyle::default())
        };
        let repeats = Repeats::rename(&mut text);
        let document = text.parse().or_else(|error| {
            // Our own message has the line and the key.
            Loaded::parse(text.clone())?;
            Err(anyhow::Error::new(error))
        })?;
        Ok(Self { document, style, repeats })
    }

    pub fn has(&self, section: &str, key: &str) -> bool {
        self.section_with(section, key).is_some()
    }

    /// The name of the section that has `key`. A file may spell one section in several ways.
    fn section_with(&self, section: &str, key: &str) -> Option<String> {
        let has_key = |table: &dyn TableLike| table.contains_key(&spelling(table, key));
        let mut sections = self.document.iter().filter(|(name, _)| normal_key(name) == section);
        let (name, _) = sections.find(|(_, item)| item.as_table_like().is_some_and(has_key))?;
        Some(name.to_owned())
    }

    /// `None` goes back to the default.
    pub fn set(&mut self, section: &str, key: &str, value: Option<Value>) -> Result<()> {
        let name = self.section_with(section, key);
        let name = name.unwrap_or_else(|| spelling(self.document.as_table(), section));
        if value.is_none() && self.remove_line(&name, key).is_some() {
            return Ok(());
        }
        if !self.document.contains_key(&name) {
            if value.is_none() {
                return Ok(());
            }
            let table = self.new_last_table();
            self.document[&name] = table.into();
        }
        let table = self.document[&name].as_table_like_mut();
        let table = table.with_context(|| format!("config.toml: {section} is not a section"))?;
        let key = spelling(table, key);
        match (value, table.get_mut(&key).and_then(Item::as_value_mut)) {
            (None, _) => drop(table.remove(&key)),
            (Some(mut new), Some(old)) => {
                // Keeps the comment at the end of the line.
                *new.decor_mut() = old.decor().clone();
                *old = new;
            }
            (Some(new), None) => drop(table.insert(&key, Item::Value(new))),
        }
        Ok(())
    }

    /// Replaces, adds or with `None` removes the `[[hosts]]` entry of this name. Returns whether
    /// there was one.
    pub fn set_host(&mut self, name: &str, host: Option<&Host>) -> Result<bool> {
        let key = spelling(self.document.as_table(), "hosts");
        let mut hosts = match self.document.remove(&key) {
            Some(item) if item.as_array().is_none_or(|list| !list.is_empty()) => {
                item.into_array_of_tables().ok().context("config.toml: hosts is not a list")?
            }
            _ => ArrayOfTables::new(),
        };
        let is_it = |table: &Table| {
            let written = table.get(&spelling(table, "name")).and_then(Item::as_str);
            written.is_some_and(|written| written.eq_ignore_ascii_case(name))
        };
        let known = hosts.iter().position(is_it);
        match (host, known) {
            (None, None) => {}
            (None, Some(index)) => {
                // The comments above it may be the settings of the section before.
                let above = hosts.get(index).map(prefix_of).filter(|it| it.contains('#'));
                hosts.remove(index);
                match (above, hosts.get_mut(index)) {
                    (None, _) => {}
                    (Some(above), Some(next)) => {
                        let prefix = above + &prefix_of(next);
                        next.decor_mut().set_prefix(prefix);
                    }
                    (Some(above), None) => {
                        let below = self.document.trailing().as_str().unwrap_or_default();
                        self.document.set_trailing(above.trim_end().to_owned() + "\n" + below);
                    }
                }
            }
            (Some(host), _) => {
                let index = known.unwrap_or(hosts.len());
                if known.is_none() {
                    hosts.push(self.new_last_table());
                }
                let table = hosts.get_mut(index).context("the new host is missing")?;
                let [name, command] = ["name", "command"].map(|key| spelling(table, key));
                table[&name] = toml_edit::value(host.name.as_str());
                table.remove(&command);
                if !host.command.is_empty() {
                    table[&command] = toml_edit::value(Array::from_iter(&host.command));
                }
            }
        }
        self.document.insert(&key, Item::ArrayOfTables(hosts));
        Ok(known.is_some())
    }

    /// It goes below the comments at the file's end, which belong to the section before it.
    fn new_last_table(&mut self) -> Table {
        let (mut table, above) = (Table::new(), self.document.trailing().as_str());
        if let Some(above) = above.filter(|it| !it.is_empty()) {
            table.decor_mut().set_prefix(format!("{above}\n"));
        }
        self.document.set_trailing("");
        table
    }

    /// Removes a key that has lines of its own. toml_edit would take the comments above it along.
    fn remove_line(&mut self, section: &str, key: &str) -> Option<()> {
        let mut text = self.document.to_string();
        let spanned = Document::parse(&text).ok()?;
        let table = spanned.get(section)?.as_table()?;
        let (key, item) = table.get_key_value(&spelling(table, key))?;
        let (start, end) = (key.span()?.start, item.as_value()?.span()?.end);
        let start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let end = text[end..].find('\n').map_or(text.len(), |newline| end + newline + 1);
        text.replace_range(start..end, "");
        self.document = text.parse().ok()?;
        Some(())
    }

    /// Refuses to write a file that would not load.
    pub fn save(&self, paths: &Paths) -> Result<()> {
        let text = self.style.apply(&self.repeats.name_back(self.document.to_string()));
        Loaded::parse(text.clone())?;
        let path = paths.config_file();
        files::replace_theirs(&path, text.as_bytes())
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

/// `key` as the user has written it, if they have.
fn spelling(table: &dyn TableLike, key: &str) -> String {
    let mut written = table.iter().map(|(name, _)| name);
    written.find(|name| normal_key(name) == key).unwrap_or(key).to_owned()
}

fn prefix_of(table: &Table) -> String {
    table.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default().to_owned()
}
