//! `[[hooks]]` tables with an `event` and a `command`, in an agent's TOML settings.

use anyhow::{Result, bail};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike, value};

use super::toml_file;
use crate::agents::hook_list::HOOK_PROGRAM;
use crate::platform::program::Program;

const KEY: &str = "hooks";
const TIMEOUT_SECONDS: i64 = 5;

/// Each with its matcher, if it has one.
pub(super) type Events = &'static [(&'static str, Option<&'static str>)];

/// Leaves one entry of ours for each of `events`. Returns whether that changed anything.
pub(super) fn wire(document: &mut DocumentMut, events: Events, command: &str) -> Result<bool> {
    let wanted = events.iter().map(|&(event, matcher)| [Some(event), matcher, Some(command)]);
    let present = ours(document).map(|it| ["event", "matcher", "command"].map(|key| text(it, key)));
    if present.eq(wanted) {
        return Ok(false);
    }
    unwire(document)?;
    for &(event, matcher) in events {
        let mut entry = Table::new();
        entry["event"] = value(event);
        entry.extend(matcher.map(|matcher| ("matcher", matcher)));
        entry["command"] = value(command);
        entry["timeout"] = value(TIMEOUT_SECONDS);
        match document.entry(KEY).or_insert(ArrayOfTables::new().into()) {
            Item::ArrayOfTables(tables) => tables.push(entry),
            Item::Value(toml_edit::Value::Array(list)) => list.push(entry.into_inline_table()),
            _ => bail!("{KEY} is not a list"),
        }
    }
    Ok(true)
}

/// Returns whether there was anything of ours.
pub(super) fn unwire(document: &mut DocumentMut) -> Result<bool> {
    let had_ours = ours(document).next().is_some();
    match document.get_mut(KEY) {
        Some(Item::ArrayOfTables(tables)) => {
            let all = std::mem::take(tables).into_iter();
            *tables = all.filter_map(kept).collect();
        }
        Some(Item::Value(toml_edit::Value::Array(list))) => {
            list.retain(|entry| entry.as_inline_table().is_none_or(|it| program(it).is_none()));
        }
        _ => {}
    }
    toml_file::remove_marked_lines(document)?;
    Ok(had_ours)
}

fn kept(mut entry: Table) -> Option<Table> {
    (program(&entry).is_none() || toml_file::mark_table(&mut entry)).then_some(entry)
}

/// The event of each entry of ours, and how it names the hook.
pub(super) fn our_programs(document: &DocumentMut) -> Vec<(&str, Program)> {
    ours(document).filter_map(|entry| text(entry, "event").zip(program(entry))).collect()
}

fn ours(document: &DocumentMut) -> impl Iterator<Item = &dyn TableLike> {
    let entries = (0..).map_while(|index: usize| document.get(KEY)?.get(index));
    entries.filter_map(Item::as_table_like).filter(|entry| program(*entry).is_some())
}

fn text<'a>(entry: &'a dyn TableLike, key: &str) -> Option<&'a str> {
    entry.get(key)?.as_str()
}

fn program(entry: &dyn TableLike) -> Option<Program> {
    Program::of_command(text(entry, "command")?).filter(|program| program.is_named(HOOK_PROGRAM))
}
