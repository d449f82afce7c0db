//! A TOML file of the user's, read and written with its comments and style.

use std::path::Path;

use anyhow::{Context, Result};
use toml_edit::{Decor, DocumentMut, Item, Table, Value};

use crate::platform::files::{self, TextStyle};

/// Ends each line that [`remove_marked_lines`] is to remove.
const MARK: &str = " # headsup removes this line";

pub(super) fn read(path: &Path) -> Result<(DocumentMut, TextStyle)> {
    let name = path.display();
    let (text, style) =
        files::read_settings(path).with_context(|| format!("cannot read {name}"))?;
    // The parser's own message quotes the line, which may hold a key.
    let document = text.parse().ok();
    Ok((document.with_context(|| format!("{name} is not valid TOML"))?, style))
}

pub(super) fn write(path: &Path, text: &str) -> Result<()> {
    files::replace_theirs(path, text.as_bytes())
        .with_context(|| format!("cannot write {}", path.display()))
}

// toml_edit removes the comments above an item along with it. So an item that has some is marked
// instead, and only its own lines are then taken out of the text.

/// Returns false, and marks nothing, if it has no comments and can simply be removed.
pub(super) fn mark_table(table: &mut Table) -> bool {
    let keys = Vec::from_iter(table.iter().map(|(key, _)| key.to_owned()));
    let is_marked = has_comment(table.decor()) || keys.iter().any(|key| is_commented(table, key));
    if is_marked {
        table.decor_mut().set_suffix(MARK);
        keys.iter().for_each(|key| mark(table, key));
    }
    is_marked
}

/// As [`mark_table`], for one key.
pub(super) fn mark_key(table: &mut Table, key: &str) -> bool {
    let is_marked = is_commented(table, key);
    if is_marked {
        mark(table, key);
    }
    is_marked
}

pub(super) fn remove_marked_lines(document: &mut DocumentMut) -> Result<()> {
    let text = document.to_string();
    let kept = text.split_inclusive('\n').filter(|line| !line.trim_end().ends_with(MARK));
    *document = String::from_iter(kept).parse().ok().context("its comments cannot be kept")?;
    Ok(())
}

fn mark(table: &mut Table, key: &str) {
    // The value may have several lines.
    table[key] = Item::Value(Value::from(true).decorated(" ", MARK));
}

fn is_commented(table: &Table, key: &str) -> bool {
    table.key(key).is_some_and(|key| has_comment(key.leaf_decor()))
}

fn has_comment(decor: &Decor) -> bool {
    decor.prefix().and_then(|it| it.as_str()).is_some_and(|text| text.contains('#'))
}
