//! The prompts in Codex's index of its threads, which may outlive their rollouts.
//! It has the same ids as they do, so no prompt counts twice.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::rollout::{self, WireItem};
use crate::platform::database::{has_table, open_theirs};
use crate::usage::calendar::{self, HOUR};
use crate::usage::call::Millis;
use crate::usage::scan::{Format, Found, Place, has_extension};

pub fn format_of(path: &Path) -> Option<&'static Format> {
    is_named(path, "thread_history_").then_some(&Format::Whole(read))
}

/// The number that follows is a generation of the schema.
fn is_named(path: &Path, prefix: &str) -> bool {
    has_extension(path, "sqlite")
        && path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(prefix))
}

/// The memo is the time of the newest prompt so far.
fn read(place: Place, found: &mut Found) -> Result<String> {
    let db = open_theirs(place.path)?;
    ensure!(has_table(&db, "thread_items")?, "its format is unknown: it has no thread_items table");
    let mut newest: Millis = place.memo.parse().unwrap_or(0);
    let mut select = db.prepare(
        "SELECT thread_id, item_id, created_at_ms, item_json FROM thread_items
         WHERE item_type = 'userMessage' AND created_at_ms >= ?",
    )?;
    let mut rows = select.query([newest - HOUR])?;
    let attended = attended_threads(place.path);
    while let Some(row) = rows.next()? {
        let (thread, id, at): (String, String, Millis) = (row.get(0)?, row.get(1)?, row.get(2)?);
        let item: WireItem =
            serde_json::from_slice(row.get_ref(3)?.as_bytes()?).unwrap_or_default();
        if attended.get(&thread).copied().unwrap_or(item.client_id.text().is_some()) {
            let id = rollout::item_id(&thread, &id, at, found);
            found.prompts.push(rollout::prompt(
                id,
                at,
                item.content.as_ref().map_or("", |it| &it.0),
            ));
        }
        newest = newest.max(at);
    }
    Ok(newest.min(calendar::now()).to_string())
}

/// Whatever the databases beside `path` can say. Each prompt also has a hint of its own.
fn attended_threads(path: &Path) -> HashMap<String, bool> {
    let threads = |path: &Path| -> Result<Vec<(String, bool)>> {
        let db = open_theirs(path)?;
        let mut select = db.prepare("SELECT id, source, thread_source FROM threads")?;
        let rows = select.query_map([], |row| {
            let word = Some(row.get_ref(1)?.as_str()?).filter(|source| !source.starts_with('{'));
            Ok((row.get(0)?, rollout::is_attended(word, row.get_ref(2)?.as_str_or_null()?)))
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    };
    let siblings =
        path.parent().and_then(|dir| fs::read_dir(dir).ok()).into_iter().flatten().flatten();
    let states = siblings.map(|entry| entry.path()).filter(|path| is_named(path, "state_"));
    states.flat_map(|path| threads(&path).unwrap_or_default()).collect()
}
